"""What a summary holds: `python -m benchmarks.summaries DATA`.

DATA holds the folder locomo; see docs/benchmarks/memory.md.
"""

import argparse
import json
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import quantiles
from typing import Any

from apps.inference.summary import Message, summarise
from benchmarks.recall_models import use_models_without_server
from benchmarks.statement_cases.labelled import share
from benchmarks.summary_cases.cases import HERE, conversations

# Far under the default, so that these short conversations force a choice.
TIGHT_CHARACTERS = 450


def sets_of(kind: str) -> list[str]:
    return sorted(path.stem.removeprefix(f"{kind}_") for path in HERE.glob(f"{kind}_*.txt"))


def timed(work: Callable[[Any], object], items: Iterable[Any]) -> str:
    milliseconds = []
    for item in items:
        start = time.process_time()
        work(item)
        milliseconds.append((time.process_time() - start) * 1000)
    cuts = quantiles(milliseconds * 2, n=100, method="inclusive")
    return f"p50 {cuts[49]:.3f} ms, p95 {cuts[94]:.3f} ms, most {max(milliseconds):.1f} ms"


def latest(messages: list[Message], most_characters: int) -> list[Message]:
    """The baseline: as many of the last messages as fit."""
    while sum(len(text) for _, text in messages) > most_characters:
        messages = messages[1:]
    return messages


def score_summaries(name: str, cases: list[tuple[list[Message], list[str]]], size: int) -> None:
    total = sum(len(needs) for _, needs in cases)
    ours = baseline = 0
    for messages, needs in cases:
        ours += _held(needs, summarise(messages, most_characters=size))
        baseline += _held(needs, latest(messages, size))
    print(f"summaries, {name}: {share(ours, total)}; the last messages: {share(baseline, total)}")


def _held(needs: list[str], summary: list[Message]) -> int:
    text = " ".join(text for _, text in summary).lower()
    return sum(need.lower() in text for need in needs)


def locomo_sessions(locomo: list[dict[str, Any]]) -> list[tuple[list[Message], list[str]]]:
    """Each session, with the answers that stand word for word in a turn cited as evidence."""
    cases = []
    for sample in locomo:
        for turns in sample["conversation"].values():
            if isinstance(turns, list):
                said = {turn["dia_id"]: turn["text"].lower() for turn in turns}
                needs = {
                    answer
                    for question in sample["qa"]
                    if (answer := str(question.get("answer", "")).lower())
                    for cited in re.findall(r"D\d+:\d+", " ".join(question["evidence"]))
                    if answer in said.get(cited, "")
                }
                cases.append(([("user", turn["text"]) for turn in turns], sorted(needs)))
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    use_models_without_server()
    locomo = json.loads((options.data / "locomo/locomo.json").read_text(encoding="utf-8"))
    sessions = locomo_sessions(locomo)
    turns = [message for messages, _ in sessions for message in messages]
    for name in sets_of("conversations"):
        score_summaries(name, list(conversations(name)), TIGHT_CHARACTERS)
    score_summaries("LoCoMo sessions", sessions, 1200)
    print(f"summary of 2,000 messages: {timed(summarise, [turns[:2000]])}")


if __name__ == "__main__":
    main()
