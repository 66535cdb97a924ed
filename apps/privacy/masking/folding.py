"""Folds the many ways to type a character into one, keeping the way back to the input."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

_NOT_ASCII = re.compile(r"[^\x01-\x7f]")
_LOOKALIKES = (
    dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("“”„«»「」『』", '"')
    | {"،": ",", "؛": ";", "؟": "?"}
)
_LONG_VOWEL_AS_DASH = re.compile(r"(?<=\d)ー(?=\d)")
# Marks that writers add or leave out at will: Arabic vowels and stretching, Hindi's dot below.
_OPTIONAL_MARK = re.compile(r"[\0\ufe0f\u0640\u064b-\u0652\u093c]")
_LETTER_VARIANTS = dict(zip("ıłßøةىँ", "ilsoهيं", strict=True))
_FIRST_EAST_ASIAN = "\u2e80"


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
    if unicodedata.category(character) == "Cf" or _OPTIONAL_MARK.match(character):
        return ""
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    compatible = unicodedata.normalize("NFKC", character)
    if len(compatible) != 1 or compatible.isdigit():  # A footnote's ² is no part of a number.
        return character
    return _LOOKALIKES.get(compatible, compatible)


def simplified(text: str) -> str:
    """Lower case and no accents, at the same offsets. Words are looked up in this form."""
    if text.isascii():
        return text.lower()
    return text.translate({ord(character): _base_letter(character) for character in set(text)})


@lru_cache(maxsize=4096)
def _base_letter(character: str) -> str:
    if character >= _FIRST_EAST_ASIAN:  # Taking these apart would make different words equal.
        return character
    base = unicodedata.normalize("NFD", character)[0].lower()[0]
    return _LETTER_VARIANTS.get(base, base)
