"""Reads labelled turns, and scores captured values against them."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from apps.inference.proposals import FieldSpec

HERE = Path(__file__).parent
# The day against which every set's relative dates were labelled.
SAID_AT = datetime(2019, 3, 1, 12, tzinfo=UTC)


@dataclass(frozen=True)
class Turn:
    assistant: str
    user: str
    expected: list[tuple[str, set[str]]]  # a key and its accepted wordings, for each value or item

    def expects(self, key: str, value: object) -> bool:
        return any(key == each and _plain(value) in accepted for each, accepted in self.expected)


@dataclass(frozen=True)
class Cases:
    name: str
    fields: list[dict[str, Any]]
    turns: list[Turn]

    def specs(self) -> list[FieldSpec]:
        return [FieldSpec(**field | {"options": tuple(field["options"])}) for field in self.fields]

    def tuning_half(self) -> "Cases":
        return Cases(f"{self.name}, tuning half", self.fields, self.turns[0::2])

    def held_out_half(self) -> "Cases":
        return Cases(f"{self.name}, held-out half", self.fields, self.turns[1::2])


@dataclass
class Tally:
    right: int = 0
    captured: int = 0
    expected: int = 0

    def add(self, turn: Turn, values: list[tuple[str, object]]) -> None:
        self.captured += len(values)
        self.expected += len(turn.expected)
        self.right += sum(
            any(key == each and _plain(value) in accepted for each, value in values)
            for key, accepted in turn.expected
        )

    def __str__(self) -> str:
        precision, recall = self.right / (self.captured or 1), self.right / (self.expected or 1)
        return (
            f"precision {precision:.3f} ({self.right}/{self.captured}), "
            f"recall {recall:.3f} ({self.right}/{self.expected})"
        )


def load_cases(folder: Path) -> Cases:
    fields = json.loads((folder / "fields.json").read_text(encoding="utf-8"))
    lines = (folder / "turns.jsonl").read_text(encoding="utf-8").splitlines()
    return Cases(folder.name, fields, [_turn(json.loads(line)) for line in lines])


def bundled_cases() -> list[Cases]:
    return [load_cases(fields.parent) for fields in sorted(HERE.glob("*/fields.json"))]


def small_talk() -> list[Turn]:
    """Turns that state no value for any bundled field, each in reply to the one before."""
    lines = (HERE / "small_talk.txt").read_text(encoding="utf-8").splitlines()
    return [Turn(before, line, []) for before, line in pairwise(["", *lines])]


def _turn(record: dict[str, Any]) -> Turn:
    expected = []
    for key, value in record["values"].items():
        said = [record["said"][key]] if key in record.get("said", {}) else []
        for item in value if isinstance(value, list) else [value]:
            expected.append((key, {_plain(each) for each in [*str(item).split("|"), *said]}))
    return Turn(record["assistant"], record["user"], expected)


def _plain(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return re.sub(r"^(?:the|an?) ", "", str(value).casefold().strip(" ."))
