"""Processor time of noting and comparing alone, and how often `disagree` is right.

Run as `python -m benchmarks.statement_cases.cost DATA`, where DATA holds the folder locomo.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import django

from apps.inference.proposals import Utterance
from apps.inference.statements.comparing import disagree, related
from apps.inference.statements.noting import notes_in
from benchmarks.capture_cases.cases import SAID_AT
from benchmarks.harness import summary
from benchmarks.statement_cases.labelled import labelled, share

CANDIDATES = 12


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return (time.process_time() - started) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    locomo = json.loads((parser.parse_args().data / "locomo/locomo.json").read_text("utf-8"))
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()

    tiers = labelled("tiers_fresh")
    for wanted in ("conflict", "fine"):
        verdicts = [disagree(one, other) for label, one, other in tiers if label == wanted]
        print(f"disagree, on pairs labelled {wanted}: {share(sum(verdicts), len(verdicts))}")

    sessions = [each for talk in locomo for each in talk["conversation"].values()]
    turns = [turn["text"] for session in sessions if isinstance(session, list) for turn in session]
    times = [milliseconds(partial(notes_in, Utterance(turn, SAID_AT))) for turn in turns]
    print(f"noting a chat turn: {summary(times)}")
    longest = Utterance(" ".join(turns)[:100_000], SAID_AT)
    print(f"noting 100,000 characters: {milliseconds(partial(notes_in, longest)):.0f} ms")

    facts = [first for _, first, _ in labelled("pairs_fresh")]
    times = [
        milliseconds(partial(related, facts[at], facts[at - CANDIDATES : at]))
        for at in range(CANDIDATES, len(facts))
    ]
    print(f"comparing with {CANDIDATES} assorted memories: {summary(times)}")


if __name__ == "__main__":
    main()
