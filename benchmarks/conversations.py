"""From chat to context, through the served API: `python -m benchmarks.conversations DATA`.

DATA holds the folders locomo, realtalk and preferences; see docs/benchmarks/memory.md.
"""

import argparse
import statistics
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.chat_data import TUNING, Speaker, speakers
from benchmarks.harness import Client, served


@dataclass(frozen=True)
class Measured:
    speaker: Speaker
    scores: list[float]
    stored_characters: int


def measure(shared: Client, speaker: Speaker) -> Measured:
    agent, person = Client(shared.port, shared.key), {"person": speaker.name}
    agent.put(f"/people/{speaker.name}/consent", {"granted": True})
    for said in speaker.said:
        messages = filter(None, [said.before, {"role": "user", "content": said.text}])
        dated = [message | {"at": said.at.isoformat()} for message in messages]
        agent.post("/turns", person | {"conversation": said.conversation, "messages": dated})
    scores = [
        question.score(agent.post("/context", person | {"message": question.text})["text"])
        for question in speaker.questions
    ]
    stored, page = 0, f"/memories?person={speaker.name}"
    while page:
        listed = agent.get(page.split("/api/v1")[-1])
        stored += sum(len(memory["text"]) for memory in listed["results"])
        page = listed["next"]
    return Measured(speaker, scores, stored)


def report(name: str, measured: Sequence[Measured]) -> None:
    scores = [score for each in measured for score in each.scores]
    said = sum(len(said.text) for each in measured for said in each.speaker.said)
    stored = sum(each.stored_characters for each in measured) / said
    told = f"{statistics.mean(scores):.3f} in the context (n={len(scores)})"
    print(f"{name}: {told}, {stored:.3f} of the text stored", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=list(TUNING), default=list(TUNING))
    arguments = parser.parse_args()
    with served() as server, ThreadPoolExecutor(2) as threads:
        agent = server.organization().agent()
        for name in arguments.sets:
            measured = list(threads.map(partial(measure, agent), speakers(arguments.data, name)))
            report(name, measured)
            report("  held out", [each for each in measured if each.speaker.is_held_out])
            report("  tuning", [each for each in measured if not each.speaker.is_held_out])


if __name__ == "__main__":
    main()
