"""Reads a file in a child process, so that a parser's crash or appetite costs that file alone."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from apps.knowledge.files import failures
from apps.knowledge.files.text import Extracted, Limits, Unreadable

ROOT = Path(__file__).resolve().parents[3]
CHILD = "apps.knowledge.files.child"
OUT_OF_MEMORY = 3
# How a parser written in C ends on input that it cannot handle.
CRASHES = {signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL, signal.SIGTRAP}


class ReaderFailed(RuntimeError):
    """The child did not start or was stopped from outside. The file may be fine: try again."""


def read_file(path: Path, name: str, limits: Limits) -> Extracted:
    """The file's text. `name` is what its owner calls it. Raises `Unreadable`."""
    # The name may be personal, and any user of the machine can see a process's arguments.
    suffix = Path(name.strip()).suffix[:16]
    request = {"path": str(path.resolve(strict=True)), "suffix": suffix, "limits": asdict(limits)}
    # Nothing is written to this pipe. It closes when this process dies, which ends the child.
    lifeline, held = os.pipe()
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", CHILD, json.dumps(request)],
            stdin=lifeline,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a parser's complaints may quote the file
            env=_environment(),
            timeout=limits.seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise failures.too_slow(limits) from None
    finally:
        os.close(lifeline)
        os.close(held)
    _check_exit(child.returncode, limits)
    return _decode(child.stdout)


def _environment() -> dict[str, str]:
    """Only what it takes to find the code: the worker's own environment holds secrets."""
    loader = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
    return {**loader, "PYTHONPATH": os.pathsep.join([str(ROOT), *filter(None, sys.path)])}


def _check_exit(status: int, limits: Limits) -> None:
    if status == OUT_OF_MEMORY:
        raise failures.too_much_memory(limits)
    if -status == signal.SIGXCPU:
        raise failures.too_slow(limits)
    if -status in CRASHES:
        raise failures.corrupt()
    if status:
        raise ReaderFailed(f"The process that reads files ended with status {status}.")


def _decode(output: bytes) -> Extracted:
    end = output.index(b"\n")
    answer = json.loads(output[:end])
    if "code" in answer:
        raise Unreadable(answer["code"], answer["message"])
    answer["headings"] = [tuple(heading) for heading in answer["headings"]]
    return Extracted(text=str(memoryview(output)[end + 1 :], "utf-8"), **answer)
