"""Erasure and masking, proved from outside: a real worker, a real dump, and the bytes on disk."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import httpx
import pytest
from redis import Redis

from config.embedded import roles
from config.embedded.programs import installed_programs
from tests.launcher.stack import bootstrap, keepwell, wait_for
from tests.support.cast import CITY, PHONE, assistant, note, user
from tests.support.traces import queued_text

SECRETS = ("hunter2Zebra!", "4111 1111 1111 1112", "AKIAIOSFODNN7QUILL00")
LEAK = f"My password is {SECRETS[0]} and my card is {SECRETS[1]}, key {SECRETS[2]}"
MARKERS = (
    *("Refmarker", "mailmarker", "Visitormarker", "Talkmarker", "Hellomarker", "Summarymarker"),
    *("Putmarker", "Turnmarker", "Linemarker", "Quotemarker", "Topicmarker", "Idmarker"),
    *("Metamarker", "Batchmarker", "Oldmarker", "Fixmarker", "Lessonmarker", "Proposalmarker"),
    *("Outcomemarker", "Callmarker", "Queuemarker", "Ghent", "912 345 678"),
)
ANA = "/people/Refmarker"


@pytest.fixture
def call(stack):
    keys = bootstrap(stack.home)
    with httpx.Client(base_url=f"{stack.address.url}/api/v1", trust_env=False, timeout=60) as web:

        def send(method, path, key=keys["agent_key"], **body):
            headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": uuid4().hex}
            return web.request(method, path, json=body, headers=headers).raise_for_status().json()

        settings = {"memory": "user+agent", "fields": [CITY, PHONE, note("motto")]}
        send("PATCH", "/agents/assistant", keys["api_key"], **settings)
        yield send


def plant(call):
    def turn(*messages, **rest):
        said = [user(each) if isinstance(each, str) else each for each in messages]
        return call("POST", "/turns", person="Refmarker", messages=said, **rest)

    def remember(text, person="Refmarker", **rest):
        return call("POST", "/memories", person=person, text=text, consent=True, **rest)

    asked = turn(LEAK, assistant("Noted."), "I live in Ghent")
    call("POST", "/answers", token=asked["ask"]["token"], answer=True)
    call("POST", f"{ANA}/identities", email="mailmarker@example.com")
    call("PUT", f"{ANA}/fields/motto", value=f"Putmarker. {LEAK}")
    talk = {"conversation": "Talkmarker"}
    turn(assistant(f"Hellomarker here. {LEAK}"), "Book the Summarymarker Hotel for 4 May.", **talk)
    turn(f"I have a cat named Turnmarker. {LEAK}", "My phone number is +351 912 345 678", **talk)
    assert "Summarymarker" in call("POST", "/conversations/Talkmarker/compact")["summary"]
    call("POST", "/conversations/Talkmarker/end", outcome=f"Outcomemarker. {LEAK}")
    turn(f"Good morning, Callmarker. {LEAK}", channel="voice")

    parts = {"quote": f"Quotemarker. {LEAK}", "topic": "Topicmarker", "ref": "Idmarker"}
    remember(f"Linemarker. {LEAK}", **parts, metadata={"note": f"Metamarker. {LEAK}"})
    call("POST", "/memories/batch", person="Refmarker", items=[{"text": f"Batchmarker. {LEAK}"}])
    old = remember("Owns a boat called Oldmarker")
    new = remember("Sold the boat", supersedes=old["id"])
    call("PATCH", f"/memories/{new['id']}?person=Refmarker", text=f"Fixmarker. {LEAK}")
    remember("Refunds need a Lessonmarker form", tier="agent")
    remember("Offices close for Proposalmarker week", tier="organization")
    remember("Collects stamps", person="Visitormarker")
    call("POST", f"{ANA}/merge", **{"from": "Visitormarker"})
    call("POST", "/recall", person="Refmarker", query=LEAK)
    call("POST", "/context", person="Refmarker", message=LEAK)
    turn(f"Good evening, Queuemarker. {LEAK}", wait=False)
    return turn


def everything_readable(stack, tmp_path):
    running = stack.home.running_environment()
    password = stack.home.secret("database-postgres")
    superuser = roles.with_credentials(running["DATABASE_URL"], "postgres", password)
    dump = subprocess.check_output([installed_programs(scratch=tmp_path) / "pg_dump", superuser])
    files = (f for f in stack.home.path.rglob("*") if f.is_file() and "postgres" not in f.parts)
    stored = b"".join(file.read_bytes() for file in files)
    queued = queued_text(Redis.from_url(running["REDIS_URL"]))
    return f"{(dump + stored).decode(errors='ignore')} {queued} {stack.output}".lower()


def test_nothing_is_left_of_a_person_and_no_secret_was_ever_there(stack, call, tmp_path):
    turn = plant(call)
    for format in ("json", "markdown"):
        url = call("POST", f"{ANA}/export", format=format)["url"]
        export = httpx.get(url, trust_env=False).text
        assert [marker for marker in MARKERS if marker not in export] == []
    before = everything_readable(stack, tmp_path)
    assert "linemarker" in before

    # The worker dies part way through a backlog, and the erase then races with more turns.
    worker = stack.child("worker")
    worker.suspend()
    backlog = [turn(f"I have a pet named Queuemarker{n}.", wait=False)["id"] for n in range(15)]
    worker.resume()
    wait_for(lambda: call("GET", f"/turns/{backlog[0]}")["status"] != "queued")
    worker.kill()
    with ThreadPoolExecutor(4) as pool:
        late = [
            pool.submit(turn, f"I own {n} Queuemarker kites.", wait=n % 2 > 0) for n in range(6)
        ]
        receipt = call("POST", f"{ANA}/erase")["receipt"]
    assert {each.result()["status"] for each in late} <= {"done", "queued", "skipped"}

    audit = keepwell(stack.home, "audit-erasure", receipt, "--word=marker")
    assert audit.returncode == 0, audit.stdout + audit.stderr
    after = everything_readable(stack, tmp_path)
    assert [marker for marker in MARKERS if marker.lower() in after] == []

    # The write-ahead log still shows all that the database has ever held.
    segments = (stack.home.path / "postgres/pg_wal").glob("0*")
    ever = b"".join(file.read_bytes() for file in segments)
    assert b"Linemarker" in ever
    assert [s for s in SECRETS if s.encode() in ever or s.lower() in before + after] == []
