"""LoCoMo (Maharana et al., CC BY-NC 4.0) as lines to remember and questions to ask of them."""

import json
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count, takewhile
from pathlib import Path
from typing import Any

TOP = 10
# The hand-set weights were chosen on these. Every other conversation is held out.
TUNING = ("conv-26", "conv-42", "conv-43")
SEVERAL_TURNS = 1
CATEGORIES = {SEVERAL_TURNS: "several turns", 2: "time", 3: "inference", 4: "one turn"}


@dataclass(frozen=True)
class Turn:
    ref: str
    text: str
    session: int
    occurred_at: datetime


@dataclass(frozen=True)
class Question:
    person: str
    text: str
    category: int
    evidence: frozenset[str]

    def share_of(self, refs: Iterable[str]) -> float:
        return len(self.evidence.intersection(refs)) / len(self.evidence)


@dataclass(frozen=True)
class Chat:
    person: str
    turns: list[Turn]
    questions: list[Question]


def load_chats(data: Path) -> list[Chat]:
    """Evidence that names no turn is dropped, and so is a question that then has none."""
    chats = []
    for sample in json.loads((data / "locomo/locomo.json").read_text()):
        person, turns = sample["sample_id"], _turns(sample["conversation"])
        refs = frozenset(turn.ref for turn in turns)
        questions = [
            Question(person, row["question"], row["category"], evidence)
            for row in sample["qa"]
            if row["category"] in CATEGORIES and (evidence := refs.intersection(row["evidence"]))
        ]
        chats.append(Chat(person, turns, questions))
    return chats


def _turns(conversation: dict[str, Any]) -> list[Turn]:
    turns = []
    for session in takewhile(lambda number: f"session_{number}" in conversation, count(1)):
        written = conversation[f"session_{session}_date_time"]
        when = datetime.strptime(written, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for row in conversation[f"session_{session}"]:
            photo = f" [photo: {row['blip_caption']}]" if row.get("blip_caption") else ""
            text = f"{row['speaker']}: {row['text']}{photo}"
            turns.append(Turn(row["dia_id"], text, session, when))
    return turns


def recall_summary(shares: Sequence[tuple[Question, float]]) -> str:
    halves = {
        "tuning": [(question, share) for question, share in shares if question.person in TUNING],
        "held out": [
            (question, share) for question, share in shares if question.person not in TUNING
        ],
    }
    groups = {"all": [share for _, share in shares]}
    for half, own in halves.items():
        groups[half] = [share for _, share in own]
        groups[f"{half} with {CATEGORIES[SEVERAL_TURNS]}"] = [
            share for question, share in own if question.category == SEVERAL_TURNS
        ]
    for category, name in CATEGORIES.items():
        groups[name] = [share for question, share in shares if question.category == category]
    return ", ".join(
        f"{name} {statistics.mean(group):.3f} (n={len(group)})"
        for name, group in groups.items()
        if group
    )
