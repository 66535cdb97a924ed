from apps.agents.forms import agent_choices
from apps.core.forms import CommaList, Form, choice, switch, text
from apps.organizations.members import members
from apps.organizations.models import Role
from apps.privacy.models import IdentityKind


def _staff_choices() -> list[tuple[str, str]]:
    return [(str(member.id), member.email) for member in members().exclude(role=Role.USER)]


class SwitchesForm(Form):
    staff_access = switch(
        "Staff access",
        "Lets staff with a grant open one person at a time. While it is off, grants do nothing.",
    )
    special_category = switch(
        "Special-category data",
        "Lets agents ask for health, beliefs and the like, with a consent of its own. Turning it "
        "off stops all capture and use at once.",
    )
    accepted_languages = CommaList(
        "Further languages",
        "Text that is surely outside the sixteen covered languages is not kept. To keep it all the "
        "same, list codes such as sv, uk. The screens are weaker there, and the policy says so.",
    )


class GrantForm(Form):
    member = choice("Who", lambda: [*_staff_choices(), ("all", "All staff")])
    agent = choice("For", lambda: [*agent_choices(), ("all", "All agents")])


class LookUpForm(Form):
    kind = choice("Find by", IdentityKind.choices, "A ref is your application’s id for them.")
    person = text("Exact match", autocomplete="off", spellcheck="false")


class SubjectForm(LookUpForm):
    case = text(
        "Case reference",
        "It goes into the audit log, so leave the person’s name out.",
        placeholder="SAR-2031-014",
        autocomplete="off",
    )
    also_called = CommaList(
        "Their name",
        "Optional, to find documents and shared memories that mention them. Separate by commas.",
    )


class OfficerForm(Form):
    officer = choice("Member", lambda: [(str(each.id), each.email) for each in members()])


class RemovalForm(Form):
    erase = switch(
        "Also erase what is remembered about them",
        "Deletes their values, memories and transcripts across all agents. This cannot be undone.",
    )
