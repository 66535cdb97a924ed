import io
import logging
from datetime import timedelta

import pytest
from django.core.management import call_command

from apps.core.logs import TextFreeFormatter
from tests.support.cast import Caller, http, outcomes, user
from tests.support.traces import tables_holding

TURN = {"person": "ana", "messages": [user("I live in Porto")]}
ONCE = {"Idempotency-Key": "k1"}


@pytest.mark.parametrize("key", ["", "kw_nonsense", "kw_agent_" + "0" * 80])
def test_a_missing_or_unknown_key_is_a_401(server, key):
    headers = {"Authorization": f"Bearer {key}".strip()}
    response = http.post(f"{server}/api/v1/turns", json=TURN, headers=headers)
    assert response.status_code == 401
    assert set(response.json()["error"]) == {"code", "message", "fields"}


def test_a_key_cannot_be_pointed_at_another_organization(company, rival):
    Caller(company.api.key.replace(company.id.hex, rival.id.hex)).error(401, "GET", "/agents")


@pytest.mark.parametrize(
    ("body", "path"),
    [
        (TURN | {"persn": "x"}, "persn"),
        (TURN | {"messages": [user("Hi", mood=1)]}, "messages.0.mood"),
        (TURN | {"messages": [user("Hi", at="yesterday")]}, "messages.0.at"),
        (TURN | {"messages": [user(7)]}, "messages.0.content"),
        (TURN | {"messages": [user("a\x00b")]}, "messages.0.content"),
        (TURN | {"messages": [user("x" * 100_001)]}, "messages.0.content"),
        (TURN | {"messages": [user("Hi")] * 201}, "messages"),
        (TURN | {"messages": ["Hi"]}, "messages.0"),
        (TURN | {"messages": []}, "messages"),
        ({"person": "ana"}, "messages"),
        (TURN | {"person": "r" * 201}, "person"),
        (TURN | {"person": {"name": "Ana"}}, "person"),
        (TURN | {"person": {"email": "nope"}}, "person"),
        (TURN | {"channel": "fax"}, "channel"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_place(host, body, path):
    assert list(host.error(400, "POST", "/turns", body)["fields"]) == [path]


@pytest.mark.parametrize(
    ("content", "status", "code"),
    [
        (b"{nope", 400, "bad_json"),
        (b"[]", 400, "bad_json"),
        (b'{"a": "\xff"}', 400, "bad_json"),
        (b'{"a":' * 33 + b"1" + b"}" * 33, 400, "too_deep"),
        (b"[" * 100_000, 400, "too_deep"),
        (b" " * (4 * 1024 * 1024 + 1), 413, "body_too_large"),
    ],
    ids=["syntax", "array", "encoding", "nesting", "recursion", "size"],
)
def test_a_bad_body_is_refused(host, content, status, code):
    assert host.error(status, "POST", "/turns", content=content)["code"] == code


def test_an_unknown_route_or_method_answers_in_the_same_shape(host):
    assert host.error(404, "POST", "/turns/")["code"] == "not_found"
    assert host.error(405, "GET", "/turns")["code"] == "method_not_allowed"


def test_a_key_has_a_rate_limit(company, host, settings, clock):
    settings.KEEPWELL_MAX_REQUESTS_PER_MINUTE = 2
    responses = [host.send("POST", "/context", {}) for _ in range(6)]
    limited = next(each for each in responses if each.status_code == 429)
    assert 0 < int(limited.headers["Retry-After"]) <= 60
    assert "limit of 2" in limited.json()["error"]["message"]
    assert company.starter.context()["text"] == ""


def test_lists_are_paged(company):
    slugs = {company.starter.slug, company.agent().slug, company.agent().slug}
    first = company.api.ok("GET", "/agents?limit=2")
    second = company.api.ok("GET", first["next"].partition("/api/v1")[2])
    assert {each["slug"] for each in first["results"] + second["results"]} == slugs
    assert second["next"] is None


def test_a_repeated_write_happens_once_for_a_day(company, clock):
    body = {"name": "Desk"}
    first, second = (company.api.send("POST", "/agents", body, ONCE) for _ in range(2))
    assert (second.status_code, second.json()) == (201, first.json())
    error = company.api.error(409, "POST", "/agents", {"name": "Other"}, headers=ONCE)
    assert error["code"] == "idempotency_key_reused"
    clock.shift(timedelta(hours=25))
    assert company.api.error(409, "POST", "/agents", body, headers=ONCE)["code"] == "slug_taken"


def test_a_repeated_turn_gives_the_same_answer_from_no_stored_copy(company, host):
    body = TURN | {"consent": True}
    first, second = (host.ok("POST", "/turns", body, headers=ONCE) for _ in range(2))
    assert first == second
    assert "core_idempotencyrecord" not in tables_holding(company, "Porto")
    host.about("DELETE", "/fields/city")
    assert "Porto" not in host.send("POST", "/turns", body, ONCE).text


def test_a_repeated_turn_asks_the_same_question_which_still_works_once(host):
    first, second = (host.ok("POST", "/turns", TURN, headers=ONCE) for _ in range(2))
    assert second | {"ask": None} == first | {"ask": None}
    answer, again = {"token": second["ask"]["token"], "answer": True}, {"Idempotency-Key": "k2"}
    answers = [host.ok("POST", "/answers", answer, headers=again) for _ in range(2)]
    assert answers[0] == answers[1]
    assert outcomes(answers[0]) == {"city": "created"}
    host.error(409, "POST", "/answers", {"token": first["ask"]["token"], "answer": True})


def test_a_failed_write_does_not_use_up_its_key(host):
    host.error(400, "POST", "/turns", {}, headers=ONCE)
    assert host.ok("POST", "/turns", TURN, headers=ONCE)["status"] == "done"


def test_a_repeat_never_shows_a_key_again(company, host):
    path = f"/agents/{host.slug}/keys"
    first, second = (company.api.ok("POST", path, {}, headers=ONCE) for _ in range(2))
    assert second == {"id": first["id"], "key": None}
    assert tables_holding(company, first["key"][-40:]) == set()


def test_a_crash_logs_neither_the_path_nor_the_message(host, monkeypatch, caplog):
    def crash(*args, **kwargs):
        raise ValueError("Quill" + "feather")

    monkeypatch.setattr("apps.privacy.api.people.identify", crash)
    assert host.error(500, "GET", "/people/Refmarker")["code"] == "server_error"
    errors = [record for record in caplog.records if record.levelno >= logging.ERROR]
    log = "".join(map(TextFreeFormatter().format, errors))
    assert "ValueError" in log
    assert "Quillfeather" not in log
    assert "Refmarker" not in log


def test_the_openapi_description_is_valid_and_served(server):
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=io.StringIO())
    assert "/api/v1/turns" in http.get(f"{server}/api/v1/openapi.json").json()["paths"]


def test_every_reason_is_published_with_a_hint(server):
    reasons = http.get(f"{server}/api/v1/reasons").json()["results"]
    assert "no_consent" in [each["reason"] for each in reasons]
    assert all(each["hint"] for each in reasons)


def test_health(server):
    assert http.get(f"{server}/healthz").json()["status"] == "ok"


def test_an_odd_path_or_cursor_is_no_crash(company, host):
    host.consent()
    host.error(404, "DELETE", "/people/ana/fields/%00")
    for cursor in ("cD1hYmM%3D", "nonsense"):
        assert "cursor" in company.api.error(400, "GET", f"/agents?cursor={cursor}")["fields"]
