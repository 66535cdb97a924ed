"""No caller holds up another organization, or /healthz."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx
import pytest
from django.conf import settings

from apps.conversations import api
from apps.core import shares
from apps.core.waiting import view_threads
from apps.inference.runtime import get_model
from config import admission, connections
from tests.config.wire import connect, first_answer
from tests.launcher.stack import wait_for
from tests.support.cast import TLS, http

UPLOAD = f"Content-Type: multipart/form-data; boundary=a\r\nContent-Length: {99 * 2**20}"
HELD = {"person": "ana", "message": "hold"}


class Holding:
    """Keeps each /context call with the message "hold" on its thread, and then runs a model."""

    def __init__(self, monkeypatch):
        self.begun, self.finished, self.release = [], [], threading.Event()
        context_for = api.context_for

        def held(call, *, message, **rest):
            if message == "hold":
                self.begun.append(shares.current.get())
                self.release.wait(60)
                (model := get_model("encoder")).run(model.encode("Hello"))
                self.finished.append(call)
            return context_for(call, message="", **rest)

        monkeypatch.setattr(api, "context_for", held)


@pytest.fixture
def holding(server, monkeypatch):
    monkeypatch.setattr(admission, "REFUSAL_SECONDS", 0)
    holding = Holding(monkeypatch)
    yield holding
    holding.release.set()


def waiting(company):
    return len(view_threads._lines.get(shares.share_of(company.id), ()))


def send_held(server, host, **headers):
    url = urlsplit(server)
    connection = HTTPConnection(url.hostname, url.port, timeout=60)
    headers["Authorization"] = f"Bearer {host.key}"
    connection.request("POST", "/api/v1/context", json.dumps(HELD), headers)
    return connection


def test_a_flood_is_refused_alone_and_holds_up_nobody_else(
    server, company, host, rival, holding, settings, monkeypatch
):
    monkeypatch.setattr(admission, "BURST_SECONDS", 0)
    threads, settings.KEEPWELL_MAX_WAITING_REQUESTS = settings.KEEPWELL_WEB_THREADS, 100
    host.context()
    with ThreadPoolExecutor(threads + 4) as callers:
        calls = [callers.submit(host.send, "POST", "/context", HELD) for _ in range(threads + 4)]
        try:
            wait_for(lambda: (len(holding.begun), waiting(company)) == (threads, 4), seconds=30)
            settings.KEEPWELL_MAX_WAITING_REQUESTS = 4
            refused = host.send("POST", "/context", HELD)
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
            assert "limit of 4 waiting requests" in refused.json()["error"]["message"]
            assert company.api.send("GET", "/agents").status_code == 429
            assert rival.starter.context()["text"] == ""
            assert http.get(f"{server}/healthz").status_code == 200
        finally:
            holding.release.set()
    assert {call.result().status_code for call in calls} == {200}


def alone(host, path):
    """On a client of its own. A shared one may close a connection that another thread is using."""
    url, headers = f"{settings.KEEPWELL_URL}/api/v1{path}", {"Authorization": f"Bearer {host.key}"}
    return httpx.get(url, headers=headers, timeout=60, trust_env=False, verify=TLS)


def test_a_burst_on_a_quiet_server_is_served_whole(host):
    with ThreadPoolExecutor(36) as callers:
        answers = list(callers.map(lambda _: alone(host, "/tools"), range(72)))
    assert {each.status_code for each in answers} == {200}


def test_a_key_that_only_names_an_organization_takes_no_place_in_its_line(
    server, host, holding, settings
):
    settings.KEEPWELL_MAX_OPEN_REQUESTS = 1
    connection = send_held(server, host)
    wait_for(lambda: holding.begun, seconds=30)
    assert host.send("GET", "/tools").status_code == 429
    made_up = {"Authorization": f"Bearer {host.key[:-48]}{'0' * 48}"}
    assert host.send("GET", "/tools", headers=made_up).json()["error"]["code"] == "bad_key"
    connection.close()


def test_a_full_server_refuses_those_who_fill_it(
    server, host, rival, holding, settings, monkeypatch
):
    monkeypatch.setattr(admission, "FULL_LINES", 0.5)
    settings.KEEPWELL_MAX_OPEN_REQUESTS = 4
    with ExitStack() as stack:
        for count in (1, 2):
            stack.callback(send_held(server, host).close)
            wait_for(lambda count=count: len(holding.begun) == count, seconds=30)
        refused = host.send("GET", "/tools")
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        assert rival.starter.send("GET", "/tools").status_code == 200


def test_work_for_a_caller_who_has_left_is_dropped(server, company, host, holding, settings):
    threads = settings.KEEPWELL_WEB_THREADS
    host.context()
    sent = [send_held(server, host) for _ in range(threads + 3)]
    wait_for(lambda: (len(holding.begun), waiting(company)) == (threads, 3), seconds=30)
    for connection in sent:
        connection.close()
    wait_for(lambda: all(w.is_abandoned for w in holding.begun), seconds=30)
    wait_for(lambda: not waiting(company), seconds=30)
    holding.release.set()
    wait_for(lambda: not view_threads._running, seconds=30)
    assert (len(holding.begun), holding.finished) == (threads, [])


@pytest.mark.parametrize(
    "path",
    ["/api/v1/collections/a/documents", "/knowledge/a/documents", "/o/a/chat/b"],
)
def test_a_stranger_is_refused_before_an_upload_is_read(server, host, settings, path):
    made_up = f"Authorization: Bearer {host.key[:-48]}{'0' * 48}\r\n"
    made_up += f"Cookie: {settings.SESSION_COOKIE_NAME}={'a' * 32}\r\n"
    for credentials in ("", made_up):
        answer = first_answer(server, f"{path} HTTP/1.1\r\n{credentials}{UPLOAD}")
        assert answer.startswith("HTTP/1.1 401")


def test_only_routes_that_take_a_file_have_room_for_one(server):
    answer = first_answer(server, f"/anything/documents HTTP/1.1\r\n{UPLOAD}")
    assert answer.startswith("HTTP/1.1 413")


def test_a_member_can_send_a_large_file_until_they_sign_out(server, company, settings):
    client, page = company.signed_in(), f"/o/{company.slug}/knowledge/{company.shelf().slug}"
    session, token = client.cookies[settings.SESSION_COOKIE_NAME].value, "a" * 32
    headers = {"Cookie": f"{settings.SESSION_COOKIE_NAME}={session}; csrftoken={token}"}
    headers |= {"X-CSRFToken": token, "Accept": "text/html"}

    def upload():
        files = {"file": ("a.txt", b"Hello".ljust(5 * 2**20))}
        return http.post(
            f"{server}{page}/documents", data={"label": "public"}, files=files, headers=headers
        )

    assert upload().status_code == 302
    client.logout()
    assert ((refused := upload()).status_code, "Sign in" in refused.text) == (401, True)


def test_a_refusal_reaches_a_caller_who_sends_everything_first_and_then_closes(server, host):
    url = urlsplit(server)
    connection = HTTPConnection(url.hostname, url.port, timeout=60)
    headers = {"Authorization": f"Bearer {host.key}", "Connection": "close"}
    connection.request("POST", "/api/v1/turns", b" " * 30 * 2**20, headers)
    with connection.getresponse() as answer:
        assert (answer.status, json.load(answer)["error"]["code"]) == (413, "body_too_large")


@pytest.mark.parametrize(
    "sent",
    [b"", b"GET /healthz HTTP/1.1\r\nHo", b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGE"],
    ids=["nothing", "half", "half of a second request"],
)
def test_a_connection_whose_headers_never_end_is_closed(server, monkeypatch, sent):
    monkeypatch.setattr(connections, "HEADERS_SECONDS", 0.3)
    with connect(server) as connection:
        connection.settimeout(4)  # under uvicorn's own limit for an idle connection
        connection.sendall(sent)
        with connection.makefile("rb") as answers:
            assert answers.read().count(b"HTTP/1.1") == sent.count(b"\r\n\r\n")


def test_endless_headers_are_refused(server):
    with connect(server) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nA: ".ljust(connections.HEADERS_BYTES + 1, b"a"))
        assert connection.recv(4096).startswith(b"HTTP/1.1 400")


def test_listening_over_mcp_gets_an_answer(server, host):
    version = "2026-07-28"
    meta = {"protocolVersion": version, "clientCapabilities": {}}
    params = {"_meta": {f"io.modelcontextprotocol/{name}": each for name, each in meta.items()}}
    headers = {
        "Authorization": f"Bearer {host.key}",
        "Keepwell-Person": "ana",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": version,
        "Mcp-Method": "subscriptions/listen",
    }
    body = {"jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen"}
    body["params"] = params | {"notifications": {"toolsListChanged": True}}
    answer = http.post(f"{server}/mcp", json=body, headers=headers)
    assert answer.json()["error"]["code"] == -32601  # there is nothing to listen to
