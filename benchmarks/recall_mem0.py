"""Keepwell beside mem0, on one PostgreSQL and embedder: `python -m benchmarks.recall_mem0 DATA`.

The two take turns, so that other work on the machine slows both alike. Keepwell's times include
HTTP. mem0's are taken inside its process, around the library call.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo

from benchmarks.harness import PROJECT, Client, Server, served, summary
from benchmarks.recall import WARM_UP, recall, remembering_agent, report_embedder, write
from benchmarks.recall_data import Chat, load_chats, recall_summary
from config.embedded.postgres import owner_url_beside
from config.home import Home

MEM0_PACKAGES = ("mem0ai[nlp]==2.2.1", "psycopg[binary,pool]")
EMBEDDER_PACKAGES = ("django", "numpy", "onnxruntime", "tokenizers")


class Mem0:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process
        self.has_spacy: bool = self._answer()["spacy"]

    def call(self, **request: str) -> Any:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return self._answer()

    def _answer(self) -> Any:
        if not (line := self._process.stdout.readline()):
            raise RuntimeError("mem0's process ended. Its error is above.")
        return json.loads(line)


def install_mem0(folder: Path) -> Path:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    python = folder / "bin/python"
    pinned = [f"{name}=={version(name)}" for name in EMBEDDER_PACKAGES]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *MEM0_PACKAGES, *pinned], check=True)
    return python


def database_beside(server: Server) -> str:
    home = Home(Path(server.environment["KEEPWELL_HOME"]))
    owner_url = owner_url_beside(home, home.running_environment()["DATABASE_URL"])
    with psycopg.connect(owner_url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE mem0")
    return make_conninfo(owner_url, dbname="mem0")


@contextmanager
def running_mem0(python: Path, database: str, folder: str) -> Iterator[Mem0]:
    variables = {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder, "MEM0_DATABASE_URL": database}
    with subprocess.Popen(
        [python, "-m", "benchmarks.recall_mem0_worker"],
        env={**os.environ, **variables},
        cwd=PROJECT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield Mem0(process)


def compare_writes(agent: Client, mem0: Mem0, chats: Sequence[Chat]) -> None:
    ours, theirs = 0.0, []
    for chat in chats:
        ours += write(agent, chat)
        for turn in chat.turns:
            added = mem0.call(person=chat.person, text=turn.text, ref=turn.ref)
            theirs.append(added["milliseconds"])
    print(f"Keepwell, batch writes: mean {ours / len(theirs):.1f} ms a turn")
    print(f"mem0, adds: mean {statistics.mean(theirs):.1f} ms a turn")


def compare_searches(agent: Client, mem0: Mem0, chats: Sequence[Chat]) -> None:
    our_shares, our_times, their_shares, their_times = [], [], [], []
    for question in (question for chat in chats for question in chat.questions):
        our_shares.append((question, recall(agent, question)))
        our_times.append(agent.milliseconds)
        found = mem0.call(person=question.person, text=question.text)
        their_shares.append((question, question.share_of(found["refs"])))
        their_times.append(found["milliseconds"])
    ours, theirs = our_times[WARM_UP:], their_times[WARM_UP:]
    print(f"Keepwell: {summary(ours)}; recall {recall_summary(our_shares)}")
    print(f"mem0: {summary(theirs)}; recall {recall_summary(their_shares)}")
    print(f"Keepwell's p50 is {statistics.median(ours) / statistics.median(theirs):.2f} of mem0's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds locomo/.")
    parser.add_argument(
        "--python",
        type=Path,
        help=f"Install nothing, and use this interpreter. It needs "
        f"{', '.join(MEM0_PACKAGES + EMBEDDER_PACKAGES)}.",
    )
    arguments = parser.parse_args()
    chats = load_chats(arguments.data)
    with tempfile.TemporaryDirectory() as folder:
        python = arguments.python or install_mem0(Path(folder) / "environment")
        with served() as server, running_mem0(python, database_beside(server), folder) as mem0:
            if not mem0.has_spacy:
                print("mem0 has no spaCy model, so it runs without lemmas and entities")
            agent = remembering_agent(server, chats)
            compare_writes(agent, mem0, chats)
            compare_searches(agent, mem0, chats)
    report_embedder(chats)


if __name__ == "__main__":
    main()
