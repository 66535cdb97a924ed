"""Processor time of comparing alone, and how often `disagree` is right.

Run as `python -m benchmarks.statement_cases.cost`.
"""

import os
import time
from collections.abc import Callable
from functools import partial

import django

from apps.inference.statements.comparing import disagree, restatement_of
from benchmarks.harness import summary
from benchmarks.statement_cases.labelled import labelled, share

CANDIDATES = 12


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return (time.process_time() - started) * 1000


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()

    tiers = labelled("tiers_fresh")
    for wanted in ("conflict", "fine"):
        verdicts = [disagree(one, other) for label, one, other in tiers if label == wanted]
        print(f"disagree, on pairs labelled {wanted}: {share(sum(verdicts), len(verdicts))}")

    facts = [first for _, first, _ in labelled("pairs_fresh")]
    times = [
        milliseconds(partial(restatement_of, facts[at], facts[at - CANDIDATES : at]))
        for at in range(CANDIDATES, len(facts))
    ]
    print(f"comparing with {CANDIDATES} assorted memories: {summary(times)}")


if __name__ == "__main__":
    main()
