"""Small collections with questions as people ask them. All of it is model-labelled.

A file holds documents, each after `=== name`, and then `=== questions`, one a line:
`kind | question | a phrase of the answer`. One with no phrase has no answer there.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    answers: list[str]
    is_held_out: bool

    def is_answered_by(self, passages: list[str]) -> bool:
        return any(answer in passage for answer in self.answers for passage in passages)


@dataclass(frozen=True)
class Shelf:
    documents: dict[str, str]  # by file name
    questions: list[Question]


def small_shelves() -> list[Shelf]:
    return [_shelf(path) for path in sorted(Path(__file__).parent.glob("*.txt"))]


def _shelf(path: Path) -> Shelf:
    _, *parts = re.split(r"^=== (.+)\n", path.read_text(), flags=re.MULTILINE)
    documents = dict(zip(parts[::2], parts[1::2], strict=True))
    rows = [line.split(" | ") for line in documents.pop("questions").splitlines()]
    is_held_out = not path.stem.endswith("_tuning")
    return Shelf(documents, [Question(kind, text, rest, is_held_out) for kind, text, *rest in rows])


def squad(data: Path) -> Shelf:
    """Every second article is held out with its questions, as is every second absent question."""
    articles, questions = (
        [json.loads(line) for line in (data / "qa" / name).read_text().splitlines()]
        for name in ("documents.jsonl", "questions.jsonl")
    )
    held_out = {each["id"] for each in articles[1::2]}
    held_out |= {each["id"] for each in [q for q in questions if not q["document"]][1::2]}
    return Shelf(
        {f"{each['id']}.txt": each["text"] for each in articles},
        [
            Question(q["kind"], q["question"], q["answers"], (q["document"] or q["id"]) in held_out)
            for q in questions
        ],
    )
