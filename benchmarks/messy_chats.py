"""Capture in sixteen languages, through the served API: `python -m benchmarks.messy_chats DATA`.

DATA holds the folder personas; see docs/benchmarks/memory.md.
"""

import argparse
import json
import statistics
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from apps.core.text import folded
from benchmarks.capture import first_turn, values_of
from benchmarks.capture_cases.cases import Tally, rows_of, turn_of
from benchmarks.harness import Organization, served, summary

CASES = Path(__file__).with_name("chat_cases")
SAID_AT = datetime(2027, 3, 5, 12, tzinfo=UTC)  # the day against which dates were labelled


def memories_of(results: list[dict[str, Any]]) -> list[str]:
    return [each["text"] for each in results if each["type"] == "memory" and each["id"]]


def measure_chats(organization: Organization, name: str) -> None:
    declared = json.loads((CASES / "fields.json").read_text(encoding="utf-8"))
    agents = {key: organization.agent(fields=own, memory="user") for key, own in declared.items()}
    values, special, times = Tally(), Counter[bool](), []
    memories, by_language = Tally(), defaultdict[str, Tally](Tally)
    for row in rows_of(CASES / f"{name}.jsonl"):
        turn, agent = turn_of(row), agents[row["agent"]]
        results = first_turn(agent, turn, SAID_AT)
        times.append(agent.milliseconds)
        if row["special"]:
            special[bool(memories_of(results) or values_of(results))] += 1
            continue
        texts, wanted = list(map(folded, memories_of(results))), list(map(folded, row["keep"]))
        for tally in (values, by_language[row["language"]]):
            tally.add(turn, values_of(results), loosely=True)
        for tally in (memories, by_language[row["language"]]):
            tally.captured += len(texts)
            tally.right += sum(any(words in text for words in wanted) for text in texts)
            tally.expected += len(wanted)
            tally.found += sum(any(words in text for text in texts) for words in wanted)
    print(f"{name}: {values + memories}; {summary(times)}")
    print(f"  values: {values}\n  memories: {memories}")
    print(f"  special-category messages that left something: {special[True]} of {special.total()}")
    for language, tally in by_language.items():
        print(f"  {language}: {tally}")


def measure_personas(organization: Organization, data: Path) -> None:
    agent, kept = organization.agent(), defaultdict(list)
    for number, row in enumerate(rows_of(data / "personas/lines.jsonl")):
        turn = turn_of({"assistant": "", "user": row["text"], "values": {}})
        is_kept = bool(memories_of(first_turn(agent, turn, SAID_AT)))
        kept[row["language"], row["lasting"]].append((is_kept, number % 2))
    for (language, is_lasting), own in sorted(kept.items()):
        whole = statistics.mean(is_kept for is_kept, _ in own)
        held_out = statistics.mean(is_kept for is_kept, is_odd in own if is_odd)
        kind = "lasting lines" if is_lasting else "questions"
        print(f"personas, {language}, {kind} kept: {whole:.2f} (held-out half {held_out:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", choices=("held_out", "tuning"), default="held_out")
    arguments = parser.parse_args()
    with served() as server:
        organization = server.organization()
        measure_chats(organization, arguments.set)
        measure_personas(organization, arguments.data)


if __name__ == "__main__":
    main()
