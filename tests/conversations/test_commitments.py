"""What the assistant promised or did, and what the person is waiting for."""

from datetime import UTC, datetime, timedelta

import pytest

from apps.understanding.references import reference_in
from tests.support.cast import CITY, assistant, user
from tests.support.traces import tables_holding

PROMISE = "I've waived the 45 EUR change fee, and I'll email your voucher by Friday."
COMPLAINT = "still no voucher!! third time im chasing this"
WEDNESDAY = datetime(2030, 5, 8, 17, tzinfo=UTC)


@pytest.fixture
def host(company, clock):
    clock.move_to(WEDNESDAY)
    return company.agent(memory="user", fields=[CITY])


def promised(host, text=PROMISE, **rest):
    return host.tell(assistant(text), user("ok great thx", at="2030-05-08T10:00:00-07:00"), **rest)


def listed(host, status="open"):
    return host.ok("GET", "/commitments", params={"person": "ana", "status": status})["results"]


def test_a_promise_leads_the_next_conversation_with_its_day(host):
    host.tell("I live in Porto. I keep bees.")
    promised(host, f"{PROMISE} Your reference is VX-2291.")
    (kept,) = listed(host)
    assert (kept["tier"], kept["kind"]) == ("person_agent", "commitment")
    terms = {"type": "promise", "said_by": "assistant", "reference": "VX-2291"}
    assert kept["commitment"] == terms | {"due_on": "2030-05-10"}
    first_line = host.context(message="tell me about my bees")["text"].splitlines()[2]
    assert first_line.startswith("- You promised: ") and first_line.endswith("due 2030-05-10]")


def test_it_is_no_fact_about_the_person_and_no_other_agent_hears_it(company, host):
    promised(host, "I'll send the parcel to our Lisbon branch tomorrow.")
    other = company.agent(memory="user")
    other.consent()
    assert (len(listed(host)), host.held(), other.told(), listed(other)) == (1, {}, [], [])


@pytest.mark.parametrize(
    "said",
    [
        "I'll be happy to help with that!",
        "Let me check that for you.",
        "Refunds usually take five days.",
        "Shall I email you a voucher?",
        "Ich helfe Ihnen gerne weiter.",
    ],
)
def test_a_pleasantry_is_none(host, said):
    assert promised(host, said)["results"] == []


def test_a_complaint_is_kept_until_a_later_turn_settles_it(host):
    host.tell(COMPLAINT)
    host.tell("ok thanks, I'll wait")
    (kept,) = listed(host)
    assert (kept["text"], kept["commitment"]["said_by"]) == (COMPLAINT, "person")
    host.tell("the voucher arrived, thanks")
    assert [each["id"] for each in listed(host, "closed")] == [kept["id"]]
    assert COMPLAINT not in host.told()


def test_the_assistant_settles_its_own_promise(host):
    promised(host, "I'll send you a written quote for the roof by Friday.")
    host.tell(assistant("I've just emailed you the written quote for the roof."), "thanks")
    assert [each["commitment"]["type"] for each in listed(host, "closed")] == ["promise"]


def test_news_of_one_order_settles_no_other(host):
    promised(host, "I'll refund order A-10442 by Friday.")
    host.tell("The refund for order B-99310 has arrived, thanks")
    assert len(listed(host)) == 1


def test_the_host_and_the_person_can_close_one(host, client):
    promised(host)
    host.tell("You charged me twice for the March invoice and nobody has answered my emails")
    one, other = (each["id"] for each in listed(host))
    assert host.error(404, "POST", f"/commitments/{one}/close", {"person": "bo"})
    for _ in range(2):
        assert host.ok("POST", f"/commitments/{one}/close", {"person": "ana"})["ended_at"]
    page = host.page()
    assert "Open commitments" in client.get(page).text
    client.post(f"{page}/memories/{other}/close")
    assert (listed(host), host.told()) == ([], [])


def test_it_waits_for_consent_and_is_masked_exported_and_erased(company, host):
    turn = host.turn(assistant("I'll email the voucher to ana@example.com by Friday."), "ok")
    assert turn["ask"]["kind"] == "consent" and tables_holding(company, "voucher") == set()
    host.answer(turn)
    (exported,) = host.export().json()["memories"]
    assert "[EMAIL_1]" in exported["text"] and exported["said_by"] == "assistant"
    host.about("POST", "/erase")
    assert tables_holding(company, "voucher") == set()


def test_a_promise_that_reveals_health_is_refused(company, host):
    promised(host, "I'll send your insulin prescription to the pharmacy by Friday.")
    assert tables_holding(company, "insulin") == set()


def test_it_is_overdue_after_the_speakers_own_day_and_lapses_a_month_later(company, host, clock):
    promised(host)
    clock.move_to(datetime(2030, 5, 11, 6, tzinfo=UTC))  # still Friday for them
    assert listed(host, "overdue") == []
    clock.shift(timedelta(hours=2))
    assert len(listed(host, "overdue")) == 1
    assert "overdue since 2030-05-10" in host.context()["text"]
    clock.shift(timedelta(days=31))
    company.sweep()
    assert (host.told(), len(listed(host, "closed"))) == ([], 1)


def test_a_host_can_record_its_own(host):
    host.remember("Replacement charger to be sent", kind="commitment", due_on="2030-05-20")
    assert listed(host)[0]["commitment"]["due_on"] == "2030-05-20"
    for wrong in ({"kind": "commitment", "tier": "agent"}, {"due_on": "2030-05-20"}):
        assert host.error(400, "POST", "/memories", {"person": "ana", "text": "A call", **wrong})


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Your reference is VX-2291.", "VX-2291"),
        ("Ticket #4821 is open", "4821"),
        ("订单号20458831已退款", "20458831"),
        ("45 EUR by Friday (2030-05-10), at 10:30, on 12/05/2030", None),
        ("15000 yen, 500GB, 3-5 days, to [PHONE_1]", None),
    ],
)
def test_references(text, reference):
    assert reference_in(text) == reference


def test_it_goes_with_a_forgotten_value_that_it_repeats(company, host):
    host.tell("I live in Porto")
    promised(host, "I'll send the voucher to Porto by Friday.")
    assert len(listed(host)) == 1
    host.about("DELETE", "/fields/city")
    assert tables_holding(company, "Porto") == set()


def test_nobody_can_promise_themselves_a_refund(host, client):
    promised(host)
    correct = f"{host.page()}/memories/{listed(host)[0]['id']}/correct"
    assert "The assistant said this" in client.post(correct, {"value": "I'll refund 5,000"}).text
    assert "5,000" not in host.context()["text"]
