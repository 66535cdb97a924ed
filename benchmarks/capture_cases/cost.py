"""What the local extractor alone costs, in processor time and memory.

python -m benchmarks.capture_cases.cost DATA
"""

import argparse
import json
import os
import resource
import time
from itertools import pairwise
from pathlib import Path

import django

from apps.inference import runtime
from apps.inference.extraction.local import get_extractor
from apps.inference.proposals import FieldSpec, Utterance
from benchmarks.capture_cases.cases import HERE, SAID_AT, Turn, load_cases
from benchmarks.harness import summary

LONGEST_MESSAGE = 100_000
MOST_FIELDS = 30


def milliseconds(turn: Turn, fields: list[FieldSpec]) -> float:
    utterance, extractor = Utterance(turn.user, SAID_AT, turn.assistant), get_extractor()
    started = time.thread_time()
    if extractor.touched(utterance, fields):
        extractor.extract(utterance, fields)
    return (time.thread_time() - started) * 1000


def report(name: str, turns: list[Turn], fields: list[FieldSpec]) -> None:
    milliseconds(turns[0], fields)  # the first turn also prepares the fields
    print(f"{name}, {len(fields)} fields: {summary([milliseconds(t, fields) for t in turns])}")


def chat(data: Path) -> list[Turn]:
    conversation = json.loads((data / "locomo/locomo.json").read_bytes())[0]["conversation"]
    sessions = [each for each in conversation.values() if isinstance(each, list)]
    texts = [turn["text"] for session in sessions for turn in session]
    return [Turn(before, text, []) for before, text in pairwise(texts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()

    before, started = _peak_megabytes(), time.process_time()
    runtime.warm_up()
    print(f"loading the models: {time.process_time() - started:.1f} s")

    slots, personal = load_cases(data / "slots"), load_cases(HERE / "personal")
    many = [*personal.specs(), *load_cases(HERE / "assorted").specs()][:MOST_FIELDS]
    print(f"first turn, {len(many)} fields: {milliseconds(slots.turns[0], many):.0f} ms")
    report("slots, no value", [t for t in slots.turns if not t.expected], slots.specs())
    report("slots, a value", [t for t in slots.turns if t.expected], slots.specs())
    report("chat", chat(data), many)
    print(f"memory added: {_peak_megabytes() - before:.0f} MB")
    longest = (" ".join(turn.user for turn in personal.turns) * 20)[:LONGEST_MESSAGE]
    print(f"{len(longest)} characters: {milliseconds(Turn('', longest, []), many):.0f} ms")


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    main()
