"""A page says what an act would destroy, and the act applies only to what the page showed."""

import html
import re
from datetime import timedelta

import pytest

from apps.agents.models import Endpoint
from apps.memories.models import Memory
from tests.memories.test_consolidated_memories import FERRY
from tests.memories.test_consolidation import STALE, changes, decide, run, write
from tests.memories.test_rules import add
from tests.support.cast import CARD

GRID = "/shared/grid/organization"
NINE, TEN, ELEVEN = (f"The shop opens at {hour}." for hour in (9, 10, 11))


@pytest.fixture
def staff(company):
    return company.signed_in()


def marks(page):
    """The page's record of what it showed."""
    return dict(re.findall(r'name="([\w.-]*shown|confirmed|memories)" value="(\w+)"', page.text))


def test_turning_down_what_another_admin_approved_is_a_conflict(company, host, staff):
    company.share(NINE)
    id = host.remember(TEN, None, tier="organization")["id"]
    shown = marks(staff.get("/shared/inbox"))
    company.api.ok("POST", f"/memories/{id}/approve")
    assert staff.post(f"/shared/{id}/forget", shown).status_code == 409
    assert (host.told(), company.count(Memory)) == ([TEN], 2)


@pytest.mark.parametrize("changed", ["proposal", "replaced", "gone"])
def test_only_what_the_inbox_showed_is_approved(company, host, staff, changed):
    old = company.share(NINE)["id"]
    id = host.remember(TEN, None, tier="organization")["id"]
    shown = marks(staff.get("/shared/inbox"))
    if changed == "gone":
        assert staff.post(f"/shared/{id}/forget", shown).status_code == 302
    else:
        company.api.ok(
            "PATCH", f"/memories/{old if changed == 'replaced' else id}", {"text": ELEVEN}
        )
    assert staff.post(f"/shared/{id}/approve", shown).status_code == 409
    assert host.told() == [ELEVEN if changed == "replaced" else NINE]


def test_forgetting_says_how_much_goes_and_spares_what_changed_since(company, host, staff):
    id = company.share(TEN, supersedes=company.share(NINE)["id"])["id"]
    page = staff.get("/shared")
    assert "Forget this memory, with 1 earlier version?" in page.text
    company.api.ok("PATCH", f"/memories/{id}", {"text": ELEVEN})
    assert staff.post(f"/shared/{id}/forget", marks(page)).status_code == 409
    assert staff.post(f"/shared/{id}/forget", marks(staff.get("/shared"))).status_code == 302
    assert company.count(Memory) == 0


def test_the_grid_asks_before_it_forgets_and_notices_a_change(company, host, staff):
    id = company.share(TEN, supersedes=company.share(NINE)["id"])["id"]
    ticked = marks(staff.get(GRID)) | {"item": id}
    question = staff.post("/shared/forget", ticked)
    assert "Forget 1 memory?" in question.text and "also deletes 1 earlier" in question.text
    assert company.count(Memory) == 2
    company.share(ELEVEN, supersedes=id)
    assert staff.post("/shared/forget", ticked | marks(question)).status_code == 409
    assert company.count(Memory) == 3


def test_a_correction_in_the_grid_does_not_overwrite_another(company, host, staff):
    id = company.share(NINE)["id"]
    shown = marks(staff.get(GRID))
    company.api.ok("PATCH", f"/memories/{id}", {"text": TEN})
    assert "Save again" in staff.post(f"/shared/{id}", shown | {"value": ELEVEN}).text
    assert host.told() == [TEN]


@pytest.mark.parametrize("how", ["correct", "supersede"])
def test_a_superseded_memory_cannot_be_changed_and_the_page_says_so(company, host, staff, how):
    old = company.share(NINE)["id"]
    new = company.share(TEN, supersedes=old)["id"]
    page = staff.post(f"/shared/{old}", {"value": ELEVEN, "how": how})
    assert page.status_code == 409 and "so nothing was changed" in page.text
    assert all(each in page.text for each in (NINE, ELEVEN, f"/shared/{new}"))
    assert host.told() == [TEN]


def test_revoking_asks_first_and_not_for_a_memory_replaced_since(company, host, staff):
    old = company.share(NINE)["id"]
    path = f"/shared/{old}/reach"
    shown = marks(staff.get(path))
    question = staff.post(path, shown)
    assert "Revoke 1 memory?" in question.text and company.count(Memory) == 1
    path_of_new = f"/shared/{company.share(TEN, supersedes=old)['id']}/reach"
    assert staff.post(path, shown | marks(question)).status_code == 409
    assert staff.post(path_of_new, marks(staff.post(path_of_new))).status_code == 302
    assert company.count(Memory) == 0


def test_a_shorter_fading_says_how_many_end(company, host, clock):
    write(host, "Collects zithers")
    clock.shift(timedelta(days=15))
    write(host, "Plays the oboe")
    clock.shift(timedelta(days=12))
    staff, days = company.signed_in(), company.api.ok("GET", "/decay")
    days["person"] = {"fresh_days": 5, "prune_days": 10, "grace_days": 10}
    form = {f"{tier}-{name}": n for tier, own in days.items() for name, n in own.items()}
    question = staff.post("/shared/fading", form)
    assert "1 memory stops being used" in question.text and "1 memory is deleted" in question.text
    assert len(host.told()) == 2
    assert staff.post("/shared/fading", form | marks(question)).status_code == 302
    assert host.told() == []


def test_deleting_an_endpoint_says_how_many_memories_go(company, staff):
    place = {"tier": "endpoint", "channel": "sms", "endpoint": "+15550100"}
    company.share(NINE, **place)
    (endpoint,) = company.api.ok("GET", "/endpoints")["results"]
    page = staff.get(f"/channels/endpoints/{endpoint['id']}")
    assert "Its 1 memory goes too." in page.text
    company.share("Apples are free.", **place)
    assert (
        staff.post(f"/channels/endpoints/{endpoint['id']}/delete", marks(page)).status_code == 409
    )
    assert company.count(Endpoint) == 1


def test_a_rule_that_was_edited_since_is_not_deleted(company, staff):
    company.share(NINE)
    id = add(company, 'request.channel == "sms"')["id"]
    page = staff.get("/shared/rules")
    assert "what it withheld: 1 of the latest 1 shared memory" in page.text
    company.api.ok("PATCH", f"/rules/{id}", {"expression": "true"})
    assert staff.post(f"/shared/rules/{id}/delete", marks(page)).status_code == 409


def test_a_run_is_not_undone_beyond_what_its_page_said(company, host, clock):
    write(host, *FERRY, tier="agent")
    clock.shift(STALE)
    staff, path = company.signed_in(), f"/shared/consolidation/{run(company)['id']}"
    page, inbox = staff.get(path), marks(staff.get("/shared/inbox"))
    assert "That removes 1 proposal from the inbox." in page.text
    (change,) = changes(company)
    decide(company, change, "applied")
    assert staff.post(path, marks(page)).status_code == 409
    turning_down = inbox | {"status": "declined"}
    assert staff.post(f"/shared/changes/{change['id']}", turning_down).status_code == 409
    assert host.told() == [" ".join(FERRY)]


@pytest.mark.parametrize("by_agent", [False, True])
def test_a_correction_names_who_made_it(company, host, staff, by_agent):
    id = (host.remember(NINE, None, tier="agent") if by_agent else company.share(NINE))["id"]
    editor = company.member("contributor")
    company.signed_in(editor).post(f"/shared/{id}", {"value": TEN})
    assert f"<dt>Corrected by</dt><dd>{editor.email}" in staff.get(f"/shared/{id}").text
    company.share(TEN, **{"tier": "agent", "agent": host.slug} if by_agent else {})
    assert f"corrected by {editor.email}" in staff.get("/shared").text


def test_staff_are_told_when_their_text_is_masked(company, staff):
    form = {"text": f"The test card is {CARD}.", "place": "organization:", "kind": "fact"}
    page = html.unescape(staff.post("/shared/new", form, follow=True).text)
    assert "looked like a secret and was not kept" in page and CARD not in page
    form["text"] = "Our number is +351 912 345 678."
    assert "looked like" not in staff.post("/shared/new", form, follow=True).text
