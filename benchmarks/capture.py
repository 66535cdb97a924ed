"""Capture of declared fields through the served API: `python -m benchmarks.capture DATA`.

DATA holds the folders slots and slots-languages; see docs/benchmarks/memory.md.
"""

import argparse
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from apps.core.text import sentences
from benchmarks.capture_cases.cases import SAID_AT, Cases, Tally, Turn, bundled_cases, load_cases
from benchmarks.harness import Client, Organization, served, summary


def measure(organization: Organization, cases: Cases, *, loosely: bool = False) -> Tally:
    agent = organization.agent(fields=cases.fields, memory="user")
    first_turn(agent, cases.turns[0], SAID_AT)  # it also prepares the agent's fields
    tally, times, of_two_sentences = Tally(), [], []
    for turn in cases.turns:
        tally.add(turn, values_of(first_turn(agent, turn, SAID_AT)), loosely=loosely)
        times.append(agent.milliseconds)
        of_two_sentences += [agent.milliseconds] * (len(sentences(turn.user)) == 2)
    print(f"{cases.name}, {len(cases.fields)} fields: {tally}; {summary(times)}", flush=True)
    if len(of_two_sentences) > 20:
        print(f"  turns of two sentences: {summary(of_two_sentences)}")
    return tally


def first_turn(agent: Client, turn: Turn, at: datetime) -> list[dict[str, Any]]:
    """The results of this turn for a new person who has agreed."""
    person = uuid4().hex
    agent.put(f"/people/{person}/consent", {"granted": True})
    messages = [
        {"role": role, "content": content, "at": at.isoformat()}
        for role, content in (("assistant", turn.assistant), ("user", turn.user))
        if content
    ]
    return agent.post("/turns", {"person": person, "messages": messages})["results"]


def values_of(results: list[dict[str, Any]]) -> list[tuple[str, object]]:
    stored = {
        (result["key"], item)
        for result in results
        if result["type"] == "field" and result["status"] != "refused"
        for item in (result["value"] if isinstance(result["value"], list) else [result["value"]])
    }
    return list(stored)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--bundled", action="store_true", help="also run the bundled cases")
    arguments = parser.parse_args()
    with served() as server:
        organization = server.organization()
        for name, loosely in (("slots", False), ("slots-languages", True)):
            cases, whole = load_cases(arguments.data / name), Tally()
            for half in (cases.held_out_half(), cases.tuning_half()):
                turns = [turn for turn in half.turns if turn.language != "en"]
                whole += measure(organization, replace(half, turns=turns), loosely=loosely)
            print(f"{name}, whole: {whole}")
        if arguments.bundled:
            print(f"bundled: {sum((measure(organization, c) for c in bundled_cases()), Tally())}")


if __name__ == "__main__":
    main()
