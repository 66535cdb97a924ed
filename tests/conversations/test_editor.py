import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.agents.models import Agent
from apps.fields.models import Field
from apps.fields.rules import declaration_of
from apps.privacy.models import FilterCount, Person
from tests.fields.test_declaring import MISTAKES
from tests.support.cast import CARD, CITY, SEAT, new_email, note
from tests.support.traces import tables_holding

SETTINGS = {"enabled": True, "budget_tokens": 400, "shared_budget_tokens": 400, "attribute": True}


def submit(host, *fields, action="save", **settings):
    form = {**SETTINGS, "version": host.row.version, "action": action, "row": [], **settings}
    for number, field in enumerate(fields):
        form["row"].append(f"f{number}")
        for name, value in (declaration_of(Field()) | {"saved_key": field["key"]} | field).items():
            form[f"f{number}-{name}"] = ", ".join(value) if isinstance(value, list) else value
    return host.company.signed_in().post(f"/agents/{host.slug}/personalization", form)


@pytest.mark.parametrize(("mistake", "setting"), MISTAKES)
def test_the_form_refuses_what_the_api_refuses_and_saves_nothing(host, mistake, setting):
    before = host.described()
    good, bad = submit(host, SEAT, CITY | mistake, confirm=True).context["editor"].rows
    assert (list(good.form.errors), list(bad.form.errors)) == ([], [setting])
    assert host.described() == before


def test_all_mistakes_show_at_once_beside_what_was_typed(host):
    response = submit(host, CITY | {"retention_days": "a year", "key": "Bad Key"})
    assert set(response.context["editor"].rows[0].form.errors) == {"retention_days", "key"}
    assert 'value="a year"' in response.text


def test_it_saves_every_setting(company, host):
    company.set(special_category=True)
    field = note("tastes", type="list", options=["a", "b"], retention_days=7, priority=3)
    field |= {"activation": "keyword", "keywords": ["eat"], "tools": ["book"], "list_items": 2}
    field |= {"list_selection": "closest", "capture": "inferred", "on_change": "ask", "core": True}
    field |= {"sensitivity": "special", "lawful_basis": "consent", "prominent": True}
    field |= {"editable": False, "contact_detail": True}
    assert submit(host, field, confirm=True, budget_tokens=99).status_code == 302
    agent = host.described()
    assert agent["fields"] == [field | {"translations": {}}]
    assert (agent["personalization"]["confirm"], agent["personalization"]["budget_tokens"]) == (
        True,
        99,
    )


def test_a_second_editor_is_told_what_saving_again_would_undo(host):
    host.change(fields=[CITY, SEAT])
    response = submit(host, CITY | {"label": "My label"}, version=1)
    assert [line.split()[:2] for line in response.context["clash"]] == [
        ["~", "fields.city.label:"],
        ["-", "fields.seat"],
    ]
    assert 'value="My label"' in response.text
    assert response.context["editor"].settings["version"].value() == "2"
    assert len(host.described()["fields"]) == 2


def test_the_general_page_notices_a_second_editor_too(company, host):
    agent, page = host.described(), f"/agents/{host.slug}"
    form = {name: agent[name] for name in ("name", "slug", "owner", "version")}
    host.change(instructions="Theirs")
    assert (
        "Someone else saved" in company.signed_in().post(page, form | {"instructions": "Mine"}).text
    )
    company.signed_in().post(page, form | {"instructions": "Mine", "version": 2})
    assert host.described()["instructions"] == "Mine"


def test_trying_a_sentence_uses_unsaved_fields_and_stores_nothing(company):
    sentence = f"I moved to Lisbon, my card is {CARD}"
    response = submit(company.starter, CITY, action="try", sentence=sentence)
    assert [(each.label, each.text) for each in response.context["trial"].findings] == [
        ("Home city", "Lisbon")
    ]
    assert tables_holding(company, "Lisbon") == set()
    assert [company.count(model) for model in (Person, FilterCount, Field)] == [0, 0, 0]


def test_the_preview_is_the_real_question(host):
    preview = submit(host, CITY, action="preview").context["preview"]
    asked = host.turn("I live in Porto")["ask"]["text"]
    assert preview.consent == asked.replace("Porto", "Sample text")


@pytest.mark.parametrize(("budget", "warns"), [(400, False), (20, True)])
def test_it_warns_when_core_fields_could_exceed_the_budget(host, budget, warns):
    response = submit(host, CITY | {"core": True}, action="preview", budget_tokens=budget)
    assert ("could exceed the budget" in response.text) is warns


def test_the_legacy_flag_warns_until_it_is_switched_off_on_save(company, host):
    with company.inside():
        Agent.objects.filter(slug=host.slug).update(legacy=True)
    assert "Legacy personalization is on" in submit(host, CITY, action="add", end_legacy=True).text
    assert host.row.legacy
    submit(host, CITY, end_legacy=True)
    assert (host.row.legacy, host.row.legacy_ended_at is None) == (False, False)
    company.api.error(400, "PATCH", f"/agents/{host.slug}", {"personalization": {"legacy": True}})


def test_list_pages_take_a_fixed_number_of_queries(company):
    host, owner = company.agent(fields=[CITY], act_as_members=True), company.signed_in()
    pages = [
        "/",
        "/shared",
        "/channels",
        "/agents",
        f"/agents/{host.slug}/personalization",
        "/memory",
        "/api/v1/agents",
    ]
    pages += [f"/settings/{name}" for name in ("members", "teams", "keys", "audit", "privacy")]

    def grow(number):
        member = company.member("contributor")
        other = company.agent(fields=[CITY], act_as_members=True)
        company.key_of(member)
        company.share(
            f"Gate {number} opens.",
            kind="episode",
            tier="endpoint",
            channel="sms",
            endpoint=f"{number}",
        )
        company.grant(member, other)
        other.tell("I live in Porto", person={"member": company.owner.email})
        host.change(fields=[CITY, *(note(f"detail_{each}") for each in range(number))])
        host.put("city", "Porto", f"person-{number}")
        owner.post("/settings/teams/new", {"name": f"Team {number}", "member_ids": [member.id]})
        owner.post("/settings/members", {"email": new_email(), "role": "user"})

    def queries(page):
        headers = {"Authorization": f"Bearer {company.api.key}"}
        owner.get(page, headers=headers)
        with CaptureQueriesContext(connection) as captured:
            assert owner.get(page, headers=headers).status_code == 200
        return len(captured)

    grow(1)
    few = {page: queries(page) for page in pages}
    for number in range(2, 7):
        grow(number)
    assert {page: queries(page) for page in pages} == few


def test_a_row_that_was_never_opened_is_saved_as_it_is_and_can_still_show_a_mistake(company, host):
    page, owner = f"/agents/{host.slug}/personalization", company.signed_in()
    form = {**SETTINGS, "version": 1, "row": ["new", "old"], "old-untouched": "city"}
    form |= {f"new-{name}": value or "" for name, value in (declaration_of(Field()) | CITY).items()}
    assert "Another field has this key" in owner.post(page, form).text
    before = host.described()["fields"]
    owner.post(page, form | {"new-key": "town"})
    assert host.described()["fields"][1:] == before


def test_a_new_row_with_a_removed_rows_key_does_not_inherit_its_values(company, host):
    host.put("city", "Porto")
    holiday = CITY | {"label": "Holiday city", "saved_key": ""}
    assert "its values are erased" in submit(host, holiday, action="preview").text
    submit(host, holiday)
    assert tables_holding(company, "Porto") == set()
