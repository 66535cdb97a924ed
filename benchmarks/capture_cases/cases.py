"""Reads labelled turns, and scores captured values against them."""

import json
import re
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
# The day against which every set's relative dates were labelled.
SAID_AT = datetime(2019, 3, 1, 12, tzinfo=UTC)


@dataclass(frozen=True)
class Turn:
    assistant: str
    user: str
    expected: list[tuple[str, set[str]]]  # a key and its accepted wordings, for each value or item
    language: str = ""  # given only where a set has several


@dataclass(frozen=True)
class Cases:
    name: str
    fields: list[dict[str, Any]]
    turns: list[Turn]

    def tuning_half(self) -> "Cases":
        return Cases(f"{self.name}, tuning half", self.fields, self.turns[0::2])

    def held_out_half(self) -> "Cases":
        return Cases(f"{self.name}, held-out half", self.fields, self.turns[1::2])


@dataclass
class Tally:
    right: int = 0  # of those captured
    captured: int = 0
    found: int = 0  # of those expected
    expected: int = 0

    def add(self, turn: Turn, values: list[tuple[str, object]], *, loosely: bool) -> None:
        """`loosely` also counts a text that holds the label's words, or lies within them."""

        def fits(value: object, wording: str) -> bool:
            plain = _plain(value)
            is_text = loosely and isinstance(value, str)
            return plain == wording or (is_text and (plain in wording or wording in plain))

        right = sum(
            any(
                key == each and fits(value, wording)
                for each, value in values
                for wording in accepted
            )
            for key, accepted in turn.expected
        )
        self.right, self.found = self.right + right, self.found + right
        self.captured += len(values)
        self.expected += len(turn.expected)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        precision, recall = self.right / (self.captured or 1), self.found / (self.expected or 1)
        return (
            f"precision {precision:.3f} ({self.right}/{self.captured}), "
            f"recall {recall:.3f} ({self.found}/{self.expected})"
        )


def rows_of(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def load_cases(folder: Path) -> Cases:
    fields = json.loads((folder / "fields.json").read_text(encoding="utf-8"))
    return Cases(folder.name, fields, list(map(turn_of, rows_of(folder / "turns.jsonl"))))


def bundled_cases() -> list[Cases]:
    return [load_cases(fields.parent) for fields in sorted(HERE.glob("*/fields.json"))]


def turn_of(record: dict[str, Any]) -> Turn:
    expected = []
    for key, value in record["values"].items():
        said = [record["said"][key]] if key in record.get("said", {}) else []
        for item in value if isinstance(value, list) else [value]:
            expected.append((key, {_plain(each) for each in [*str(item).split("|"), *said]}))
    return Turn(record["assistant"], record["user"], expected, record.get("language", ""))


def _plain(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return re.sub(r"^(?:the|an?) ", "", str(value).casefold().strip(" ."))
