from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from django.db import connection

from apps.conversations.turns.queue import run_queued_turns
from apps.fields.models import Value
from apps.privacy.models import Erasure, Person
from apps.privacy.personal_data import Consents
from tests.support.cast import CITY, PHONE, assistant, http, note, outcomes
from tests.support.traces import queued_text, tables_holding


def test_every_marker_is_in_the_export_and_nowhere_after(company, caplog):
    host = company.agent(fields=[{**CITY, "on_change": "ask"}, PHONE, note("motto")])
    person = "Refmarker"
    host.tell(assistant("Hello from Botmarker"), "I live in Porto", person=person)
    host.turn("I moved to Ghent", person=person, conversation="Talkmarker")
    host.turn("My phone number is +351 912 345 678", person=person)
    host.put("motto", "Putmarker", person)
    host.turn("Good morning, Queuemarker", person=person, wait=False)
    markers = ["Refmarker", "Botmarker", "Porto", "Ghent", "Talkmarker", "912 345 678", "Putmarker"]
    markers.append("Queuemarker")

    for format in ("json", "markdown"):
        export = host.export(format, person).text
        assert [marker for marker in markers if marker not in export] == []
    assert tables_holding(company, "Refmarker") == set()  # it is stored encrypted

    erased = host.about("POST", "/erase", person=person)["erased"]
    assert (erased["fields"], erased["identities"]) == (3, 1)
    for marker in markers:
        assert tables_holding(company, marker) == set(), marker
        assert marker not in queued_text() + caplog.text
    assert company.count(Person) == 0


def test_it_covers_every_agent_and_nobody_else(company, rival, host):
    other, abroad = company.agent(fields=[CITY]), rival.agent(fields=[CITY])
    for each in (host, other, abroad):
        each.put("city", "Porto")
    host.put("city", "Ghent", "ana-2")
    host.about("POST", "/erase")
    assert other.injected() == {}
    assert (host.injected("ana-2"), abroad.injected()) == ({"city": "Ghent"}, {"city": "Porto"})


def test_it_stops_recording_until_the_person_opts_in_again(company, host):
    host.tell("I live in Porto")
    host.about("POST", "/erase")
    turn = host.tell("I live in Ghent")
    assert (turn["status"], turn["reason"], turn["ask"]) == ("skipped", "erased", None)
    assert host.put("city", "Ghent")["reason"] == "erased"
    assert host.error(409, "PUT", "/people/ana/consent", {"granted": True})["code"] == "erased"
    host.error(404, "GET", "/people/ana")
    assert tables_holding(company, "Ghent") == set()

    host.consent(opt_in_again=True)
    assert host.held() == {}
    assert outcomes(host.turn("I live in Ghent")) == {"city": "created"}


def test_the_stop_holds_for_every_name_of_the_person(host):
    named = {"email": "Ana@Example.com"}
    host.tell("I live in Porto", person=named)
    ref = host.ok("POST", "/people/lookup", {"email": "ana@example.com"})["ref"]
    host.about("POST", "/erase", person=ref)
    assert host.tell("I live in Ghent", person=named)["reason"] == "erased"


def test_what_was_issued_before_stays_void_after_opting_in_again(company, host, client):
    asked = host.turn("I live in Porto")
    host.consent()
    queued = host.turn("I live in Ghent", wait=False)
    page, export = host.page(), host.about("POST", "/export")["url"]
    host.about("POST", "/erase")
    host.consent(opt_in_again=True)

    host.error(409, "POST", "/answers", {"token": asked["ask"]["token"], "answer": True})
    run_queued_turns(company.id, UUID(queued["person_id"]))
    assert (client.get(page).status_code, http.get(export).status_code) == (410, 410)
    assert host.held() == {}


def test_one_that_dies_half_way_changes_nothing_and_can_be_asked_again(company, host, monkeypatch):
    def die(self, person):
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    host.tell("I live in Porto")
    with monkeypatch.context() as patch:
        patch.setattr(Consents, "erase", die)  # values and transcripts have gone by then
        host.error(503, "POST", "/people/ana/erase")
    assert (host.held(), company.count(Erasure)) == ({"city": "Porto"}, 0)
    host.about("POST", "/erase")
    assert tables_holding(company, "Porto") == set()


def test_erasing_twice_gives_the_same_receipt(host):
    host.tell("I live in Porto")
    assert host.about("POST", "/erase") == host.about("POST", "/erase")


def test_eight_writes_at_once_leave_one_value(company, host):
    with ThreadPoolExecutor(8) as pool:
        turns = list(pool.map(host.tell, ["I live in Porto"] * 8))
    assert sorted(outcomes(turn)["city"] for turn in turns) == ["created", *["merged"] * 7]
    assert (company.count(Value), company.count(Person)) == (1, 1)


def test_writes_in_flight_do_not_outlive_it(company, host):
    for number in range(4):
        person = f"racer-{number}"
        host.consent(person=person)
        with ThreadPoolExecutor(7) as pool:
            calls = [
                pool.submit(host.tell, "I live in Porto", person=person) for _ in range(number + 1)
            ]
            calls.append(pool.submit(host.about, "POST", "/erase", person=person))
            calls += [pool.submit(host.tell, "I live in Porto", person=person) for _ in range(4)]
        for call in calls:
            call.result()
    assert tables_holding(company, "Porto") == set()
    assert company.count(Person) == 0


def test_resent_history_brings_nothing_back_after_opting_in_again(company, host):
    history = ["I live in Porto", assistant("Nice.")]
    host.tell(*history, conversation="c")
    host.about("POST", "/erase")
    host.consent(opt_in_again=True)
    host.turn(*history, "Weather?", conversation="c")
    host.turn(*history, "Weather?", "Thanks", conversation="c")
    assert tables_holding(company, "Porto") == set()
    host.turn(*history, "Weather?", "Thanks", "I moved to Ghent", conversation="c")
    assert host.held() == {"city": "Ghent"}
