from datetime import timedelta

import pytest

from apps.privacy.models import Person
from tests.support.cast import CARD, CITY, PHONE, SEAT, http, note, outcomes, user
from tests.support.traces import tables_holding


@pytest.mark.parametrize(
    "ref", ["a/b", "50%25 off", "x?y#z", "安娜 ana", "a@b.example", "lookup", "r" * 200]
)
def test_any_text_is_a_ref(host, ref):
    host.tell("I live in Porto", person=ref)
    assert host.about("GET", person=ref)["ref"] == ref
    assert host.held(ref) == {"city": "Porto"}


def test_a_missing_or_unknown_person_gets_nothing(company, host):
    host.put("city", "Porto")
    for other in ("ana-2", "Ana", None):
        assert host.context(other)["text"] == ""
    assert company.count(Person) == 1


def test_addresses_and_numbers_are_normalised(host):
    host.tell("I live in Porto", person={"email": " Ana@Example.COM"})
    host.tell("I live in Ghent", person={"phone": "+351 912-345-678"})
    assert host.injected({"email": "ana@example.com"}) == {"city": "Porto"}
    assert host.injected({"phone": "00351912345678"}) == {"city": "Ghent"}


def test_a_member_is_reached_only_by_a_key_made_for_that(company, host):
    trusted, member = company.agent(fields=[CITY], act_as_members=True), company.owner.email
    trusted.tell("I live in Porto", person={"member": member})
    assert trusted.injected({"member": member}) == {"city": "Porto"}
    assert trusted.injected(member) == trusted.injected({"email": member}) == {}
    trusted.error(404, "POST", "/context", {"person": {"member": "nobody@example.com"}})

    host.error(403, "POST", "/context", {"person": {"member": member}})
    ref = trusted.ok("POST", "/people/lookup", {"member": member})["ref"]
    host.error(404, "POST", f"/people/{ref}/erase")


def test_an_unverified_person_gets_no_contact_details_and_may_only_pause(company):
    host, person = company.agent(fields=[CITY, PHONE]), {"email": "ana@example.com"}
    host.tell("I live in Porto. My phone number is +351 912 345 678.", person=person)
    assert host.withheld(person) == {"phone": "unverified"}
    assert host.injected(person, verified=True)["phone"] == "+351 912 345 678"
    ref = host.ok("POST", "/people/lookup", person)["ref"]
    host.error(403, "POST", f"/people/{ref}/erase", {"verified": False})
    assert host.about("POST", "/pause", {"verified": False}, ref)["paused"] is True


def test_pausing_stops_reading_and_writing_and_deletes_nothing(host):
    host.tell("I live in Porto")
    host.about("POST", "/pause")
    assert host.injected() == {}
    assert host.turn("I moved to Ghent", conversation="c")["reason"] == "paused"
    assert host.put("city", "Ghent")["reason"] == "paused"
    host.about("POST", "/resume")
    host.turn(user("I moved to Ghent"), user("Hello"), conversation="c")
    assert host.injected() == {"city": "Porto"}


def test_a_forgotten_field_stays_closed_until_the_person_reopens_it(company, host):
    host.tell("I live in Porto")
    host.about("DELETE", "/fields/city")
    assert host.injected() == {}
    assert tables_holding(company, "Porto") == set()
    assert outcomes(host.tell("I live in Ghent")) == {"city": "forgotten"}
    assert tables_holding(company, "Ghent") == set()
    host.change(fields=[])
    host.change(fields=[CITY])
    assert outcomes(host.tell("I live in Ghent")) == {"city": "forgotten"}
    assert host.put("city", "Lyon")["status"] == "created"


def test_forgetting_takes_the_fact_out_of_other_quotes(company):
    host = company.agent(fields=[note("word"), SEAT])
    host.tell("I prefer a window seat")
    host.put("word", "prefer")
    host.about("DELETE", "/fields/word")
    assert "prefer" not in host.about("GET")["fields"]["seat"]["quote"]


def test_a_correction_passes_the_same_gate(company):
    host = company.agent(fields=[note("motto"), PHONE, note("code", type="number")])
    assert host.put("motto", f"Pay with {CARD} always")["value"] == "Pay with [CARD_1] always"
    assert host.put("motto", "ana@example.com")["reason"] == "only_masked"
    assert host.put("motto", "I have diabetes")["reason"] == "special_category"
    assert host.put("motto", "My sister Ana is in debt")["reason"] == "other_person"
    assert host.put("phone", CARD)["reason"] == "only_masked"
    assert host.put("code", 378282246310005)["reason"] == "only_masked"
    assert host.put("shoe", "42")["reason"] == "undeclared_field"
    assert tables_holding(company, "4111 1111") == set()
    refused = company.api.ok("GET", "/stats")["refused"]
    assert (refused["only_masked"], refused["undeclared_field"]) == (3, 1)


def test_a_contact_detail_is_unmasked_in_its_value_alone(company):
    host = company.agent(fields=[PHONE])
    host.tell("My phone number is +351 912 345 678")
    held = host.about("GET")["fields"]["phone"]
    assert held["value"] == "+351 912 345 678"
    assert "[PHONE_1]" in held["quote"]
    assert tables_holding(company, "912 345") == {"fields_value"}


def test_a_key_reads_and_exports_only_its_own_agent(company, host):
    other = company.agent(fields=[note("motto")])
    host.put("city", "Porto")
    other.put("motto", "Quillfeather")
    assert host.held() == {"city": "Porto"}
    assert "Quillfeather" not in host.export().text


def test_an_export_link_works_for_five_minutes_and_while_its_key_lasts(company, host, clock):
    host.put("city", "Porto")
    url = host.about("POST", "/export")["url"]
    clock.shift(timedelta(minutes=4))
    assert http.get(url).json()["fields"][0]["value"] == "Porto"
    clock.shift(timedelta(minutes=2))
    assert http.get(url).status_code == 410

    url = host.about("POST", "/export")["url"]
    (key,) = company.api.ok("GET", f"/agents/{host.slug}/keys")["results"]
    company.api.ok("DELETE", f"/agents/{host.slug}/keys/{key['id']}")
    assert http.get(url).status_code == 410


def test_text_stays_text_in_a_markdown_export(company):
    host = company.agent(fields=[note("motto")])
    host.put("motto", "one\n# two <b>[three](x)</b>")
    assert r"one # two \<b\>\[three\](x)\</b\>" in host.export("markdown").text


def test_someone_who_was_never_asked_is_dropped_after_a_week(company, host, clock):
    host.turn("Hello", person="passer-by")
    host.consent(False)
    clock.shift(timedelta(days=8))
    company.sweep()
    host.error(404, "GET", "/people/passer-by")
    assert host.about("GET")["consent"] == "declined"


def test_a_forgotten_fact_does_not_come_back_in_another_quote(company):
    host = company.agent(fields=[CITY, SEAT])
    host.consent()
    host.about("DELETE", "/fields/city")
    turn = host.turn("I live in Lisbon and prefer an aisle seat")
    assert outcomes(turn) == {"city": "forgotten", "seat": "created"}
    assert tables_holding(company, "Lisbon") == set()


def test_a_fields_label_does_not_make_a_secret_storable(company):
    host = company.agent(fields=[note("password"), note("code", label="Card security code")])
    assert host.put("password", "Tr0ub4dor&3")["reason"] == "only_masked"
    assert host.put("code", "737")["reason"] == "only_masked"


def test_a_correction_respects_its_conversation(host):
    host.tell("Hello", conversation="c")
    body = {"value": "Porto", "consent": True, "conversation": "c"}
    host.error(409, "PUT", "/people/ben/fields/city", body)
    host.context(conversation="c", shared=True)
    assert host.about("PUT", "/fields/city", body)["reason"] == "shared_conversation"
