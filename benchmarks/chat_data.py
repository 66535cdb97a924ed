"""Public chats as what one person says, and questions that their context should answer.

LoCoMo is by Maharana et al. and PrefEval by Zhao et al., both CC BY-NC 4.0. REALTALK is by Lee et
al. They are for measuring only.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

# Thresholds and ranking weights were chosen on these. Every other chat is held out.
TUNING = {"locomo": (0, 1, 2), "realtalk": (0, 2), "preferences": (0,)}
FALSE_PREMISE = 5
TOLD_BY_ONE_PERSON = 60


@dataclass(frozen=True)
class Said:
    conversation: str
    at: datetime
    before: dict[str, str] | None  # the message before it, as the API takes it
    text: str


@dataclass(frozen=True)
class Question:
    text: str
    wanted: frozenset[str]
    evidence: frozenset[str]  # the messages that hold the answer
    on_one_line: bool = False  # then it counts, whole, if a line has half of the words

    def score(self, context: str) -> float:
        if not self.on_one_line:
            return len(self.wanted & content_words(context)) / len(self.wanted)
        shares = (len(self.wanted & content_words(line)) for line in context.splitlines())
        return float(2 * max(shares, default=0) >= len(self.wanted))


@dataclass(frozen=True)
class Speaker:
    name: str
    is_held_out: bool
    said: list[Said]
    questions: list[Question]


def content_words(text: str) -> frozenset[str]:
    """By their first five letters."""
    words = re.findall(r"[a-z0-9]+", text.lower())
    is_content = (w for w in words if w not in ENGLISH_STOP_WORDS and (len(w) > 2 or w.isdigit()))
    return frozenset(word[:5] for word in is_content)


def speakers(data: Path, name: str) -> list[Speaker]:
    if name == "preferences":
        return list(_tellers(data))
    samples = json.loads((data / name / f"{name}.json").read_text(encoding="utf-8"))
    return [
        _speaker(sample, who, f"{name}-{number}-{at}", is_held_out=number not in TUNING[name])
        for number, sample in enumerate(samples)
        for at, who in enumerate(
            sorted({row["speaker"] for row in sample["conversation"]["session_1"]})
        )
    ]


def _speaker(sample: dict[str, Any], who: str, name: str, *, is_held_out: bool) -> Speaker:
    chat, said, own, known = sample["conversation"], [], {}, set()
    for session in takewhile(lambda number: f"session_{number}" in chat, count(1)):
        written, before = chat[f"session_{session}_date_time"], None
        at = datetime.strptime(written, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for row in chat[f"session_{session}"]:
            known.add(row["dia_id"])
            if is_own := row["speaker"] == who:
                said.append(Said(f"{name}-{session}", at, before, row["text"]))
                own[row["dia_id"]] = row["text"]
            before = {"role": "user" if is_own else "assistant", "content": row["text"]}
    questions = []
    for row in sample["qa"]:
        evidence = known.intersection(row["evidence"])
        if row["category"] != FALSE_PREMISE and evidence and evidence <= own.keys():
            answer = content_words(str(row["answer"]))
            told = content_words(" ".join(own[id] for id in evidence))
            wanted = (answer & told) - content_words(row["question"])
            if wanted and 2 * len(wanted) >= len(answer):
                questions.append(
                    Question(row["question"], wanted, frozenset(map(own.__getitem__, evidence)))
                )
    return Speaker(name, is_held_out, said, questions)


def _tellers(data: Path) -> Iterator[Speaker]:
    """The file is in order of topic, so each person takes every third row."""
    lines = (data / "preferences/preferences.jsonl").read_text(encoding="utf-8").splitlines()
    people = -(-len(lines) // TOLD_BY_ONE_PERSON)
    for number in range(people):
        rows, name = list(map(json.loads, lines[number::people])), f"preferences-{number}"
        said = [Said(f"{name}-{row['id']}", datetime.now(UTC), None, row["told"]) for row in rows]
        questions = [
            Question(row["question"], wanted, frozenset([row["told"]]), on_one_line=True)
            for row in rows
            if (wanted := content_words(row["preference"]) & content_words(row["told"]))
        ]
        yield Speaker(name, number not in TUNING["preferences"], said, questions)
