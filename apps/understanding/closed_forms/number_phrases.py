"""Reads one number in one language: splits its words into pieces, then adds and multiplies."""

import re
from dataclasses import dataclass
from decimal import Decimal

from apps.understanding.closed_forms.number_words import (
    AND,
    POINT,
    SCALES,
    UNFINISHED,
    number_words,
    slang_for_thousand,
)
from apps.understanding.closed_forms.text import is_unspaced

_MAX_DIGITS = 24
_Piece = int | str  # the value of a number word, or digits as they were written


@dataclass(frozen=True)
class Found:
    start: int  # in words
    end: int
    value: Decimal | None  # None if it is only partly understood
    letters: int
    has_digits: bool


def number_at(words: list[str], start: int, language: str) -> Found | None:
    """The number that begins at `words[start]`. The words are `plain`."""
    if words[start] in slang_for_thousand(language):
        return None  # "un grand café"
    pieces: list[_Piece] = []
    end = start
    while end < len(words):
        more, after = _pieces_at(words, end, number_words(language))
        if not more or not _may_follow(pieces, more[0], words[end]):
            break
        pieces, end = pieces + more, after
    if not pieces:
        return None
    said = words[start:end]
    value = _value(pieces, may_be_clipped=is_unspaced(said[-1]) or said[-1].isdecimal())
    letters = sum(len(word) for word in said if not word[-1].isdecimal())
    return Found(start, end, value, letters, has_digits=isinstance(pieces[0], str))


def in_digits(digits: str, sign: int = 1) -> Decimal | None:
    """A dot or a comma before exactly three digits groups thousands; otherwise it is the point."""
    digits = re.sub("[ '٬]", "", digits)
    if len(digits) > _MAX_DIGITS:
        return None
    if grouped := re.fullmatch(
        r"([1-9]\d{0,2}([.,])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?", digits
    ):
        return sign * Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    digits = re.sub("[,٫]", ".", digits)
    return sign * Decimal(digits) if digits.count(".") <= 1 else None


def _may_follow(pieces: list[_Piece], piece: _Piece, word: str) -> bool:
    if not pieces:
        return piece not in (AND, POINT)
    if isinstance(piece, str):
        return isinstance(pieces[0], str) and pieces[-1] in SCALES  # "1万5千"
    if isinstance(pieces[-1], str):  # "5 million" and "3百", but not "5 cent" or "3일"
        return piece in SCALES and (piece > 100 or is_unspaced(word))
    return True


def _pieces_at(words: list[str], start: int, table: dict[str, int]) -> tuple[list[_Piece], int]:
    """The pieces that make up the next whole words, and where those words end."""
    word = words[start]
    if word[-1].isdecimal():
        return [word], start + 1
    if end := _longest_entry(words, start, table):
        return [table["".join(words[start:end])]], end
    pieces: list[_Piece] = []
    read = 0
    while end := _longest_entry(word, read, table):  # "zwei|tausend"
        pieces.append(table[word[read:end]])
        read = end
    # Korean joins a counter of one syllable to the number.
    ends_in_a_counter = (
        is_unspaced(word) and 0 < read == len(word) - 1 and (read > 1 or pieces[0] in SCALES)
    )
    return (pieces, start + 1) if read == len(word) or ends_in_a_counter else ([], start)


def _longest_entry(parts: list[str] | str, start: int, table: dict[str, int]) -> int | None:
    """The end of the longest run of words, or of letters, that the table has a value for."""
    longest, entry = None, ""
    for place in range(start, len(parts)):
        entry += parts[place]
        if entry not in table:
            break
        if table[entry] != UNFINISHED:
            longest = place + 1
    return longest


def _value(pieces: list[_Piece], *, may_be_clipped: bool = False) -> Decimal | None:
    """Adds and multiplies: [2, 100, AND, 5] is 205, and [3, 4] is no one number."""
    if pieces[-1] in (AND, POINT) or len(pieces) > _MAX_DIGITS:
        return None
    if POINT in pieces:
        point = pieces.index(POINT)
        whole, decimals = _value(pieces[:point]), pieces[point + 1 :]
        if whole is None or any(piece not in range(100) for piece in decimals):
            return None
        return whole + Decimal("0." + "".join(map(str, decimals)))
    ends_in_one_digit = len(pieces) > 1 and len(str(pieces[-1])) == 1
    if may_be_clipped and ends_in_one_digit and str(pieces[-2]).endswith("00"):
        return None  # 两万五 and 2k5 leave out the last scale word
    return _whole_value(pieces)


def _whole_value(pieces: list[_Piece]) -> Decimal | None:
    terms: list[Decimal] = []
    room = Decimal("inf")  # what is added next must be below this
    for piece in pieces:
        if piece == AND or (piece == 0 and terms and room >= 100):  # the 零 of 一百零五
            continue
        if isinstance(piece, int) and piece in SCALES:
            smaller = [term for term in terms if term < piece]
            if terms and not smaller and piece >= room:
                return None
            times = Decimal(sum(smaller)) if smaller else Decimal(1)
            terms = [*terms[: len(terms) - len(smaller)], times * piece]
            room = Decimal(piece)
            continue
        value = in_digits(piece) if isinstance(piece, str) else Decimal(piece)
        if value is None or value >= room:
            return None
        terms.append(value)
        zeros = len(str(piece)) - len(str(piece).rstrip("0"))
        room = Decimal(10**zeros if zeros and value else 0)
    return Decimal(sum(terms))
