import re

import pytest
from standardwebhooks import WebhookVerificationError

from apps.organizations.models import Webhook
from tests.support.traces import tables_holding

URL = "http://127.0.0.1:9/never-sent-to"


def test_a_secret_is_shown_once_and_stored_encrypted(company):
    once = {"Idempotency-Key": "k"}
    added = company.api.ok("POST", "/webhooks", {"url": URL}, headers=once)
    again = company.api.ok("POST", "/webhooks", {"url": URL}, headers=once)
    secret = added.pop("secret")
    assert again == {**added, "secret": None}
    assert company.api.ok("GET", "/webhooks")["results"] == [added]
    assert added["active"] and len(added["events"]) == 6
    assert tables_holding(company, secret.removeprefix("whsec_")) == set()


def test_rotating_signs_with_the_new_secret_alone(company, listen):
    receiver = listen()
    secret = company.api.ok("POST", f"{receiver.path}/rotate")["secret"]
    receiver.test()
    with pytest.raises(WebhookVerificationError):
        receiver.heard()
    receiver.secret = secret
    receiver.test()
    assert receiver.data() == [{}]


def test_bad_input_is_named(company):
    for body, field in [
        ({}, "url"),
        ({"url": "ftp://example.com"}, "url"),
        ({"url": URL, "events": []}, "events"),
        ({"url": URL, "events": ["erased"]}, "events.0"),
        ({"url": URL, "secret": "mine"}, "secret"),
    ]:
        assert list(company.api.error(400, "POST", "/webhooks", body)["fields"]) == [field]
    for _ in range(10):
        company.api.ok("POST", "/webhooks", {"url": URL})
    assert company.api.error(409, "POST", "/webhooks", {"url": URL})["code"] == "webhook_limit"


def test_an_admin_watches_and_only_an_owner_changes(company, rival, listen):
    receiver, admin = listen(), company.member("admin")
    key, browser, page = (
        company.key_of(admin),
        company.signed_in(admin),
        f"/settings{receiver.path}",
    )
    person_id = company.starter.consent()["person_id"]
    assert person_id not in key.send("GET", f"{receiver.path}/deliveries").raise_for_status().text
    shown = browser.get(page).text
    assert "consent.changed" in shown and person_id not in shown
    key.ok("POST", f"{receiver.path}/test")
    key.error(403, "POST", "/webhooks", {"url": URL})
    key.error(403, "PATCH", receiver.path, {"active": False})
    key.error(403, "POST", f"{receiver.path}/rotate")
    key.error(403, "DELETE", receiver.path)
    for path in (page, f"{page}/rotate", f"{page}/remove", "/settings/webhooks/new"):
        assert browser.post(path, {"url": URL, "events": "person.erased"}).status_code == 403
    company.key_of(company.member("contributor")).error(403, "GET", "/webhooks")
    rival.api.error(404, "GET", receiver.path)


def test_the_page_adds_tests_retries_changes_and_removes(company, listen):
    receiver, owner = listen(), company.signed_in()
    company.api.ok("DELETE", receiver.path)
    refused = owner.post("/settings/webhooks/new", {"url": receiver.url}).text
    assert "Choose at least one event." in refused and receiver.url in refused
    wish = {"url": receiver.url, "events": ["person.erased"]}
    added = owner.post("/settings/webhooks/new", wish).text
    receiver.secret = re.search(r"whsec_[\w+/=]+", added)[0]
    page = re.search(r"/settings/webhooks/[\w-]{36}", added)[0]

    receiver.answers = [(500, b"")] * 2
    owner.post(f"{page}/test")
    assert len(receiver.heard()) == 1
    owner.post(re.search(rf"{page}/deliveries/[\w-]+/retry", owner.get(page).text)[0])
    assert len(receiver.heard()) == 1
    assert "1 waiting" in owner.get("/settings/webhooks").text
    assert "Sending 1 delivery again." in owner.post(f"{page}/retry", follow=True).text
    assert len(receiver.heard()) == 1
    shown = owner.get(page).text
    assert "Delivered" in shown and receiver.secret not in shown

    assert "is not being told" in owner.post(page, wish, follow=True).text
    assert owner.post(f"{page}/test").status_code == 409
    owner.post(f"{page}/remove")
    assert company.count(Webhook) == 0
    assert company.audited()[-3:] == ["webhook.added", "webhook.changed", "webhook.removed"]
