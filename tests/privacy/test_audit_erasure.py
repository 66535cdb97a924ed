import base64
import io
import json

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from tests.support.cast import user
from tests.support.traces import queue


@pytest.fixture
def erased(host):
    once = {"Idempotency-Key": "k"}
    asked = host.turn("I live in Porto")
    host.ok("POST", "/answers", {"token": asked["ask"]["token"], "answer": True}, headers=once)
    body = {"person": "ana", "messages": [user("Hello")], "wait": False}
    turn = host.ok("POST", "/turns", body, headers={"Idempotency-Key": "t"})
    host.about("PUT", "/block")
    return host.about("POST", "/erase")["receipt"], turn["person_id"]


def audit(receipt, *options):
    out = io.StringIO()
    try:
        call_command("audit_erasure", receipt, *options, stdout=out)
    except CommandError as error:
        return False, f"{out.getvalue()}{error}"
    return True, out.getvalue()


def test_it_passes_after_an_erasure(erased):
    is_clean, report = audit(erased[0], "--word=Porto")
    assert is_clean and report.count(": clean") == 5


def test_it_finds_the_persons_id_or_a_word_in_any_table(company, erased):
    company.share("Quillfeather left", metadata={"about": erased[1]})
    is_clean, report = audit(erased[0])
    assert not is_clean and "1 in memories_memory" in report
    company.agent(instructions="Greet 100% of ÉLODIE’s friends.")
    assert "1 in agents_agent" in audit(erased[0], "--word=élodie")[1]
    assert "agents_agent" not in audit(erased[0], "--word=1%0")[1]


def test_it_finds_a_waiting_task(erased):
    task = json.dumps({"body": base64.b64encode(json.dumps([[erased[1]]]).encode()).decode()})
    queue().lpush("left-over", task)
    is_clean, report = audit(erased[0])
    queue().delete("left-over")
    assert not is_clean and "the key left-over" in report


def test_it_finds_a_stored_file(erased):
    name = default_storage.save("exports/old.json", ContentFile(erased[1].upper()))
    is_clean, report = audit(erased[0])
    default_storage.delete(name)
    assert not is_clean and "the file exports/old.json" in report


@pytest.mark.parametrize("receipt", ["nonsense", "00000000-0000-0000-0000-000000000000"])
def test_a_receipt_that_it_does_not_know_is_a_failure(server, receipt):
    is_clean, report = audit(receipt)
    assert not is_clean and receipt in report
