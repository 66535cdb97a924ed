from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from apps.organizations.actors import Actor
from apps.organizations.models import Delivery
from apps.organizations.webhooks import events
from apps.privacy.models import Person
from apps.privacy.rights import erasure
from tests.privacy.test_audit_erasure import audit
from tests.support.cast import CITY
from tests.support.traces import tables_holding


@pytest.fixture
def host(company):
    return company.agent(memory="user+agent", fields=[CITY])


def test_every_way_to_erase_tells_the_host(company, host, listen):
    receiver = listen("person.erased")
    ids = [host.consent(person=ref)["person_id"] for ref in ("api", "page", "chat", "visitor")]
    receipt = host.about("POST", "/erase", person="api")["receipt"]
    Client().post(f"{host.page('page')}/erase")
    host.answer(host.turn("Erase everything you know about me", person="chat"))
    host.about("POST", "/merge", {"from": "visitor"}, person="api")
    heard = receiver.data()
    assert [each["person_id"] for each in heard] == ids
    assert heard[0] == {"person_id": ids[0], "merged_ids": [], "receipt": receipt}


def test_an_erasure_that_is_undone_tells_nobody(company, host, listen):
    receiver, id = listen("person.erased"), host.consent()["person_id"]
    with company.inside():
        erasure.erase_person(actor=Actor.member(company.owner), person=Person.objects.get(id=id))
        assert Delivery.objects.count() == 1
        transaction.set_rollback(True)
    assert receiver.heard() == []


def test_an_erasure_names_every_id_that_they_had_and_outlives_their_other_events(
    company, host, listen
):
    receiver = listen()
    first, second, last, other = (host.consent(person=ref)["person_id"] for ref in "abcd")
    host.about("POST", "/merge", {"from": "a"}, person="b")
    host.about("POST", "/merge", {"from": "b"}, person="c")
    receipt = host.about("POST", "/erase", person="c")["receipt"]

    is_clean, report = audit(receipt)
    assert is_clean and "not yet delivered: 1" in report
    erased, untouched = receiver.data()
    assert (erased["person_id"], erased["merged_ids"]) == (last, [second, first])
    assert untouched["person_id"] == other
    is_clean, report = audit(receipt)
    assert is_clean and "not yet delivered" not in report
    assert "organizations_delivery" not in tables_holding(company, last)

    with company.inside():
        left = {"event": "consent.changed", "data": {"person_id": first}}
        Delivery.objects.create(webhook_id=receiver.id, **left)
    is_clean, report = audit(receipt)
    assert not is_clean and "1 in organizations_delivery" in report


def test_forgetting_names_a_memory_with_its_history_and_a_field_by_its_key(host, listen):
    receiver = listen("memory.forgotten")
    whom = {"person_id": host.consent()["person_id"], "merged_ids": []}
    for block in (False, True):
        old = host.remember("Plays the cello")["id"]
        new = host.remember("Plays the oboe", supersedes=old)["id"]
        host.ok("DELETE", f"/memories/{new}", params={"person": "ana", "block": block})
        assert receiver.data() == [{**whom, "kind": "memory", "ids": [new, old]}]
    host.put("city", "Porto")
    host.turn("Forget my home city")
    assert receiver.data() == [{**whom, "kind": "field", "agent": host.slug, "key": "city"}]


def test_a_merge_tells_of_what_it_forgets_and_of_the_answer_that_stands(host, listen):
    visitor, customer = (host.consent(person=ref)["person_id"] for ref in ("visitor", "ana"))
    host.put("city", "Porto")
    host.about("DELETE", "/fields/city", person="visitor")
    host.consent(False, person="visitor")
    receiver = listen()
    host.about("POST", "/merge", {"from": "visitor"})
    consent, forgotten = receiver.data()
    assert (consent["consent"], forgotten["key"]) == ("declined", "city")
    assert (forgotten["person_id"], forgotten["merged_ids"]) == (customer, [visitor])


def test_a_shared_memory_is_named_when_it_is_proposed_forgotten_or_erased(company, host, listen):
    receiver = listen("proposal.waiting", "memory.forgotten")
    proposal = host.remember("The office closes at noon on Fridays", tier="organization")["id"]
    host.remember("The office closes at noon on Fridays", tier="organization")
    lesson = host.remember("Ferry bookings need a plate number", tier="agent")["id"]
    assert receiver.data() == [{"memory_id": proposal}]
    company.api.ok("DELETE", f"/memories/{proposal}")
    host.about("POST", "/erase")
    assert [(each["person_id"], each["ids"]) for each in receiver.data()] == [
        (None, [proposal]),
        (None, [lesson]),
    ]


def test_a_forgotten_transcript_is_named_by_its_turns(company, host, listen):
    receiver, turn = listen("memory.forgotten"), host.tell("Hello there")
    with company.inside():
        conversation = Person.objects.get().conversations.get()
    Client().post(f"{host.page()}/forget", {"item": f"transcripts/{conversation.id}"})
    assert [(each["kind"], each["ids"]) for each in receiver.data()] == [
        ("transcript", [turn["id"]])
    ]


def test_consent_is_told_when_it_changes_and_only_then(host, listen):
    receiver = listen()
    host.answer(host.turn("I live in Porto"))
    host.consent()
    host.consent(False)
    assert [(e["agent"], e["special_category"], e["consent"]) for e in receiver.data()] == [
        (host.slug, False, "granted"),
        (host.slug, False, "declined"),
    ]


def test_only_a_document_in_a_shared_collection_is_told_of(company, host, listen):
    receiver, shelf = listen("document.ready"), company.shelf()
    ready = shelf.add("returns.txt", b"Returns close after 45 days.")
    own = company.shelf(ring="personal").add("diary.txt", b"The dentist is on Monday.")
    file = {"file": ("ticket.txt", b"The ferry leaves at nine.")}
    whose = {"person": "ana", "consent": "true"}
    attached = host.ok("POST", "/conversations/c/attachments", files=file, data=whose)
    assert own["status"] == attached["status"] == "ready"
    assert receiver.data() == [{"document_id": ready["id"], "collection": shelf.slug}]


def test_without_a_webhook_an_event_costs_one_query_whatever_others_have(company, rival, listen):
    listen()
    with rival.inside(), CaptureQueriesContext(connection) as queries:
        events.forgotten(rival.id, events.Forgot.MEMORY, Person.objects.values_list("id"))
        events.person_erased(rival.id, receipt=rival.id)
    assert len(queries) == 2
    assert company.count(Delivery) == rival.count(Delivery) == 0


def test_an_overdue_commitment_is_told_once(company, host, listen, clock):
    receiver, person_id = listen("commitment.overdue"), host.consent()["person_id"]
    due = {"kind": "commitment", "due_on": str(datetime.now(UTC).date() + timedelta(days=1))}
    owed, settled = (host.remember(text, **due)["id"] for text in ("Call back", "Send the invoice"))
    host.ok("POST", f"/commitments/{settled}/close", {"person": "ana"})
    company.sweep()
    assert receiver.heard() == []
    clock.shift(timedelta(days=3))
    company.sweep()
    company.sweep()
    about = {"person_id": person_id, "merged_ids": [], "agent": host.slug}
    assert receiver.data() == [about | {"commitment_id": owed}]
