from typing import Any

from apps.agents.models import Agent
from apps.core.forms import Form, choice, switch, text
from apps.organizations.forms import PasswordForm


def agent_choices() -> list[tuple[str, str]]:
    rows = Agent.objects.order_by("name").values_list("id", "name")
    return [(str(id), name) for id, name in rows]


class OrganizationForm(Form):
    name = text("Organization name", autocomplete="organization")


class FirstOwnerForm(OrganizationForm, PasswordForm):
    email = text("Your email address", inputmode="email", autocomplete="username")
    field_order = ["name", "email", "password"]


class OrganizationKeyForm(Form):
    name = text("Key name", placeholder="Deploy script")

    def __init__(self, data: Any) -> None:
        super().__init__(data, prefix="organization")


class AgentKeyForm(Form):
    name = text("Key name", placeholder="Production")
    agent = choice("Agent", agent_choices, error_messages={"required": "Choose an agent."})
    act_as_members = switch(
        "May act for members", "Lets the application name a member by their email address."
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data, prefix="agent")
