import pytest

from tests.support.handbook import BONUS, WHAT_BONUS, WHEN_RETURNS

LESSON = "Refund requests need an order number"


@pytest.fixture
def uma(company, shelf):
    shelf.add("bonus.md", BONUS, label="confidential")
    return {"member": company.member("user").email}


def check(host, conversation="c", action="web", **rest):
    body = {"conversation": conversation, "action": action, **rest}
    verdict = host.ok("POST", "/perimeter/check", body)
    return verdict["allowed"], verdict["label"]


def test_a_conversation_carries_the_highest_label_that_it_has_read(host, uma, returns):
    host.error(404, "POST", "/perimeter/check", {"conversation": "c", "action": "web"})
    host.search(WHEN_RETURNS, uma, conversation="c")
    assert check(host) == (True, "public")
    assert host.cited(WHAT_BONUS, uma) == []
    citation = host.search(WHAT_BONUS, uma, conversation="c")["results"][0]["citation"]
    host.search(WHEN_RETURNS, uma, conversation="c")
    host.turn("Thanks", person=uma, conversation="c", shared=True)
    assert {check(host, action=each) for each in ("web", "browser", "agent")} == {
        (False, "confidential")
    }

    ref = host.ok("POST", "/people/lookup", uma)["ref"]
    host.error(404, "GET", f"/citations/{citation}?person={ref}")
    host.ok("GET", f"/citations/{citation}?person={ref}&conversation=d")
    assert check(host, "d") == (False, "confidential")


def test_an_admin_sets_it_and_another_agent_inherits_the_label(company, host, uma):
    company.api.error(400, "PATCH", "/perimeter", {"restricted": ["web"]})
    company.signed_in().post(
        "/settings/perimeter",
        {"public": ["web", "agent"], "internal": "agent", "confidential": "agent"},
    )
    host.search(WHAT_BONUS, uma, conversation="c")
    heir = {"agent": company.starter.slug, "conversation": "sub"}
    assert check(host, action="agent", to=heir) == (True, "confidential")
    assert check(company.starter, "sub") == (False, "confidential")
    assert company.starter.tell("I own a kayak", conversation="sub")["status"] == "done"


def test_after_such_a_read_it_writes_only_to_the_persons_own_tiers(company, host, uma):
    host.search(WHAT_BONUS, uma, conversation="c")
    for tier in ("agent", "organization"):
        refused = host.remember(LESSON, uma, conversation="c", tier=tier)
        assert refused["reason"] == "restricted_conversation"
    assert (
        host.remember("Expects a 12 percent bonus", uma, conversation="c")["tier"] == "person_agent"
    )

    assert host.recall("bonus", uma) == host.told(uma) == []
    assert host.context(uma)["withheld"][0]["reason"] == "needs_conversation"
    assert host.told(uma, conversation="d") == ["Expects a 12 percent bonus"]
    assert check(host, "d") == (False, "confidential")


def test_what_guests_cannot_read_restricts_it_too_but_a_public_read_does_not(
    shelf, host, company, returns
):
    shelf.add("bonus.md", BONUS, label="internal")
    uma = {"member": company.member("user").email}
    host.search(WHEN_RETURNS, uma, conversation="c")
    assert host.remember(LESSON, uma, conversation="c", tier="agent")["status"] == "created"
    host.search(WHAT_BONUS, uma, conversation="c")
    assert host.remember(LESSON, uma, conversation="c", tier="agent")["status"] == "refused"
    line = host.remember("Expects a bonus", uma, conversation="c")
    (recalled,) = [
        m
        for m in host.ok("POST", "/recall", {"person": uma, "query": "bonus"})["results"]
        if m["id"] == line["id"]
    ]
    assert (recalled["tier"], recalled["label"]) == ("person", "internal")


def test_a_search_with_no_person_leaves_the_conversation_free_for_one(host, returns):
    host.search(WHEN_RETURNS, None, conversation="c")
    assert host.tell("I own a kayak", conversation="c")["results"][0]["status"] == "created"
    body = {"person": "ben", "conversation": "c", "query": WHEN_RETURNS}
    host.error(409, "POST", "/knowledge/search", body)


def test_a_correction_made_there_carries_the_label_and_showing_it_passes_that_on(host, uma):
    line = host.remember("Expects a raise", uma)
    host.search(WHAT_BONUS, uma, conversation="c")
    change = {"person": uma, "conversation": "c", "text": "Expects 12 percent"}
    assert host.ok("PATCH", f"/memories/{line['id']}", change)["label"] == "confidential"
    assert host.told(uma, conversation="d", verified=False) == []
    host.turn("What do you remember about me?", person=uma, conversation="e")
    assert check(host, "e") == (False, "confidential")


def test_neither_another_person_nor_an_erasure_frees_it(host, uma):
    host.search(WHAT_BONUS, uma, conversation="c")
    host.error(409, "POST", "/context", {"person": "ben", "conversation": "c"})
    host.about("POST", "/erase", person=host.ok("POST", "/people/lookup", uma)["ref"])
    assert check(host) == (False, "confidential")


def test_what_a_team_calls_public_does_not_reach_everyone_through_a_memory(company):
    shelf = company.shelf(ring="team", team=company.team(company.owner).name)
    shelf.add("bonus.md", BONUS)
    host = company.agent(memory="user+agent", knowledge=[shelf.slug], act_as_members=True)
    owner = {"member": company.owner.email}
    host.search(WHAT_BONUS, owner, conversation="c")
    host.remember("Expects 12 percent", owner, conversation="c")
    host.recall("percent", owner, conversation="d")
    assert host.remember(LESSON, owner, conversation="d", tier="agent")["status"] == "refused"
