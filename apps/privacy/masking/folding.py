"""Folds the many ways to type a character into one, keeping the way back to the input."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

_NOT_ASCII = re.compile(r"[^\x01-\x7f]")
_LOOKALIKES = dict.fromkeys("‐‑‒–−", "-") | dict.fromkeys("‘’", "'") | dict.fromkeys("“”", '"')
_LONG_VOWEL_AS_DASH = re.compile(r"(?<=\d)ー(?=\d)")


@dataclass(frozen=True)
class Folded:
    text: str
    origins: Sequence[int]

    def original_range(self, start: int, end: int) -> tuple[int, int]:
        return self.origins[start], self.origins[end - 1] + 1


def fold(text: str) -> Folded:
    """Full-width and foreign digits become ASCII, and invisible characters go."""
    table = {ord(character): _plain(character) for character in set(_NOT_ASCII.findall(text))}
    folded = _LONG_VOWEL_AS_DASH.sub("-", text.translate(table)) if table else text
    if len(folded) == len(text):
        return Folded(folded, range(len(text)))
    return Folded(folded, [at for at, character in enumerate(text) if table.get(ord(character), 1)])


def _plain(character: str) -> str:
    if character == "\0" or unicodedata.category(character) == "Cf" or character == "\ufe0f":
        return ""
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    compatible = unicodedata.normalize("NFKC", character)
    if len(compatible) != 1 or compatible.isdigit():  # A footnote's ² is no part of a number.
        return character
    return _LOOKALIKES.get(compatible, compatible)
