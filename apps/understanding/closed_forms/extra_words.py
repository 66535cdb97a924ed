"""Loads extra_words.toml, which explains each list."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class ExtraWords:
    numbers: dict[str, int] = field(default_factory=dict)
    thousand: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    oclock: list[str] = field(default_factory=list)
    dates: dict[str, str] = field(default_factory=dict)


@cache
def extra_words() -> dict[str, ExtraWords]:
    """By language."""
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {language: ExtraWords(**words) for language, words in listed.items()}
