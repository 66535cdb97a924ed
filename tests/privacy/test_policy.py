import csv
import io
from datetime import timedelta

from tests.support.cast import ALLERGIES, CITY, http, note


def policy(company, client, version=""):
    return client.get(f"/policy/{company.slug}{version}")


def test_it_is_public_and_follows_the_settings(company, host, client):
    page = policy(company, client).text
    assert CITY["purpose"] in page and "180 days" in page and "They see counts only" in page
    company.set(staff_access=True, special_category=True)
    company.grant()
    host.change(fields=[CITY | {"retention_days": 45}, ALLERGIES])
    page = policy(company, client).text
    assert "45 days" in page and "Any staff member" in page and ALLERGIES["purpose"] in page


def test_a_consent_names_a_version_that_can_still_be_read(company, host, client):
    host.consent()
    host.change(fields=[CITY | {"purpose": "To send you offers."}], instructions="Be brief.")
    host.consent()
    first, second = (each["policy_version"] for each in host.export().json()["consent"])
    assert second == first + 1 == policy(company, client).context["version"].number
    earlier = policy(company, client, f"/{first}").text
    assert CITY["purpose"] in earlier and "has been replaced" in earlier
    assert policy(company, client, "/99").status_code == 404


def test_it_says_when_a_host_writes_unscreened_text(company, client):
    assert "text of its own choosing" not in policy(company, client).text
    company.starter.remember("Order 12 was shipped", origin="host")
    assert "text of its own choosing" in policy(company, client).text


def test_the_record_of_processing_has_a_row_for_each_field_and_no_formula(company):
    company.agent(fields=[CITY | {"lawful_basis": "contract"}, note("sum", label="=1+1")])
    text = company.signed_in().get("/settings/privacy/record").content.decode("utf-8-sig")
    rows = {row["Category of data"]: row for row in csv.DictReader(io.StringIO(text))}
    city = rows["Home city"]
    assert (city["Lawful basis"], city["Erased after (days)"]) == ("Contract", "180")
    assert "'=1+1" in rows


def test_an_agents_export_holds_its_shared_tiers_and_nothing_personal(company, clock):
    host, other = (company.agent(memory="user+agent") for _ in range(2))
    host.remember("Refund requests need an order number", tier="agent")
    other.remember("Invoices go out on Fridays", tier="agent")
    company.share("Never quote prices.", kind="policy")
    host.remember("I breed canaries")
    link = company.api.ok("POST", f"/agents/{host.slug}/export")["url"]
    export = http.get(link)
    assert [len(export.json()[tier]) for tier in ("organization", "agent")] == [1, 1]
    assert "canaries" not in export.text
    clock.shift(timedelta(minutes=6))
    assert http.get(link).status_code == 410


def test_a_persons_export_through_one_agent_leaves_out_anothers_lessons(company):
    host, other = (company.agent(memory="user+agent") for _ in range(2))
    host.consent()
    other.remember("Invoices go out on Fridays", tier="agent")
    assert "Fridays" in other.export().text
    assert "Fridays" not in host.export().text
