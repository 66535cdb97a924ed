"""Reads numbers in digits or in words, by CLDR's spell-out rules turned into lookup tables.

The language is not known, so each language reads the words and the one that reads most decides.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from babel import Locale
from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError

from apps.understanding.units import LANGUAGES, LETTER, UNSPACED, is_unspaced, plain, unit_names

_DIGITS = r"\d{1,3}(?:[ '٬]\d{3}(?!\d))+(?:[.,٫]\d+)?|\d+(?:[.,٫]\d+)*|(?<![\w.])\.\d+"
_WORD = re.compile(rf"{_DIGITS}|{LETTER}+|[\uac00-\ud7af]+|[{UNSPACED}]|[^\s-]")
_CLOCK_OR_UNCLEAR_SCALE = re.compile(r"\d ?[ap]\.?m\b|[$£€][\d., ]+[mb]\b|\d ?[mb] ?[$£€]")
_AND, _POINT, _UNFINISHED = -1, -2, -3  # what the tables hold beside numbers
_SCALES = tuple(10**power for power in range(2, 10))
_MAX_WORDS_CHARACTERS = 100
_MAX_TEXT_CHARACTERS = 2000
_MAX_DIGITS = 24
_SHORT_WORD = 4  # number words up to this long are often ordinary words in another language


@dataclass(frozen=True)
class Found:
    start: int  # in words
    end: int
    value: Decimal | None  # None if it is only partly understood
    letters: int
    has_digits: bool


def number_in(words: str) -> int | float | None:
    """The one number that these few words give."""
    if len(words) > _MAX_WORDS_CHARACTERS:
        return None
    text = _prepared(words)
    if _CLOCK_OR_UNCLEAR_SCALE.search(text):
        return None
    split = _WORD.findall(text)
    readings: dict[int, set[Decimal | None]] = {}
    for language in LANGUAGES:
        found = list(_numbers(split, language))
        if any(number.has_digits for number in found) and language != "en":
            found = [n for n in found if n.has_digits or _is_plainly_a_number(n, split, language)]
        if letters := sum(number.letters for number in found):
            letters += 2 * (language == "en")  # so that "two" outweighs the Spanish "once"
        if found:
            is_whole = len(found) == 1 and not _may_be_a_part(found[0], split, language)
            readings.setdefault(letters, set()).add(found[0].value if is_whole else None)
    values = readings[max(readings)] if readings else set()
    if len(values) != 1 or (value := values.pop()) is None:
        return None
    return _as_number(-value if re.search(r"(?:^|[\s(:])[-−][^\w\s]?\d", text) else value)


def numbers_in(text: str) -> set[int | float]:
    """Every number that a sentence may give, in any language and any way of writing digits."""
    text = _prepared(text[:_MAX_TEXT_CHARACTERS])
    split = _WORD.findall(text)
    values = {n.value for language in LANGUAGES for n in _numbers(split, language)}
    values |= {_in_digits(digits) for digits in re.findall(r"\d+", text)}
    values |= {_in_digits(digits) for digits in re.findall(r"\d+(?:[.,]\d+)+", text)}
    values |= {Decimal(d.replace(",", ".")) for d in re.findall(r"(?<!\d)\d{1,3}[.,]\d{3}", text)}
    values |= {_in_digits(digits, sign=-1) for digits in re.findall(rf"[-−]({_DIGITS})", text)}
    for word in set(split):
        values |= {Decimal(n) for table in _tables().values() if (n := table.get(word, -1)) >= 0}
    return {_as_number(value) for value in values if value is not None}


def spelled_at(words: list[str], start: int, language: str) -> Found | None:
    """The number that begins at `words[start]`. The words are `plain`."""
    pieces: list[int | str] = []
    end = start
    while end < len(words):
        if words[end][-1].isdecimal():
            if pieces and not (isinstance(pieces[0], str) and pieces[-1] in _SCALES):
                break
            more: list[int | str] = [words[end]]
            after = end + 1
        else:
            spelled, after = _pieces_at(words, end, _tables()[language])
            more = list(spelled)
            if after == end:
                break
            is_scale = more[0] in _SCALES[1:] or (more[0] == 100 and is_unspaced(words[end]))
            if pieces and isinstance(pieces[-1], str) and not is_scale:
                break  # "5 cent", "3일"
            if not pieces and more[0] in (_AND, _POINT):
                break
        pieces, end = pieces + more, after
    if not pieces:
        return None
    said = words[start:end]
    value = _value(pieces, is_unspaced(said[-1]) or said[-1].isdecimal())
    letters = sum(len(word) for word in said if not word[-1].isdecimal())
    return Found(start, end, value, letters, has_digits=isinstance(pieces[0], str))


def warm_up() -> None:
    number_in("one")


def _prepared(text: str) -> str:
    text = re.sub(r"(?<=\d)к\b", "k", text)  # the same sign on a Cyrillic keyboard
    text = re.sub(r"(?<=m)[23]\b", "", plain(re.sub("[²³]", "", text)))  # m² holds no number
    return _units_named_like_numbers().sub(" ", text)


def _numbers(words: list[str], language: str) -> Iterator[Found]:
    start = 0
    while start < len(words):
        if found := spelled_at(words, start, language):
            yield found
        start = found.end if found else start + 1


def _is_plainly_a_number(number: Found, words: list[str], language: str) -> bool:
    """Whether number words beside digits give a second number."""
    either = plain(Locale(language).list_patterns["or"]["2"].format("", "").strip())
    return either in words or (
        number.letters > _SHORT_WORD and words[number.start] not in _unit_words()
    )


def _may_be_a_part(number: Found, words: list[str], language: str) -> bool:
    """Whether the words around it may belong to the number. The libraries do not know "half"."""
    table = _tables()[language]
    rest = [word for word in words[number.end :] if word[0].isalpha()]
    if any(table.get(word) == _AND for word in rest[:-1][:2]):
        return True  # "7 years and a half"
    if number.has_digits:
        return False
    before = words[: number.start][-2:]
    if table.get(words[number.start]) in _SCALES and any(len(word) > 2 for word in before):
        return True  # "half a million"
    if not rest or "".join(rest) in _unit_words():
        return False
    if is_unspaced(rest[0]):  # a counter may come before the unit
        return len(rest) > 2 and "".join(rest[1:]) not in _unit_words()
    if any(table.get(rest[0][:end], _UNFINISHED) >= 0 for end in range(3, len(rest[0]))):
        return True  # "dos docenas"
    return len(rest) > 1 and max(map(len, rest)) > 2


def _pieces_at(words: list[str], start: int, table: dict[str, int]) -> tuple[list[int], int]:
    """The values that spell the next whole words ("zwei|tausend"), and where those words end."""
    word = words[start]
    if word[0] not in table:
        return [], start
    joined, longest = "", None
    for end in range(start, len(words)):
        if (joined := joined + words[end]) not in table:
            break
        if table[joined] != _UNFINISHED:
            longest = [table[joined]], end + 1
    if longest:
        return longest
    pieces, read = [], 0
    while read < len(word):
        length = 0
        for end in range(read + 1, len(word) + 1):
            if word[read:end] not in table:
                break
            if table[word[read:end]] != _UNFINISHED:
                length = end - read
        if not length:
            break
        pieces.append(table[word[read : read + length]])
        read += length
    if read == len(word):
        return pieces, start + 1
    if (
        is_unspaced(word)
        and pieces
        and (read > 1 or pieces[0] in _SCALES)
        and len(word) - read == 1
    ):
        return pieces, start + 1  # Korean joins the counter to the number
    return [], start


def _value(pieces: list[int | str], may_be_clipped: bool) -> Decimal | None:
    """Adds and multiplies: [2, 100, _AND, 5] is 205, and [3, 4] is no one number."""
    if pieces[-1] in (_AND, _POINT) or len(pieces) > _MAX_DIGITS:
        return None
    if _POINT in pieces:
        point = pieces.index(_POINT)
        whole, decimals = _value(pieces[:point], False), pieces[point + 1 :]
        if whole is None or any(piece not in range(100) for piece in decimals):
            return None
        return whole + Decimal("0." + "".join(map(str, decimals)))
    ends_in_one_digit = len(pieces) > 1 and len(str(pieces[-1])) == 1
    if may_be_clipped and ends_in_one_digit and str(pieces[-2]).endswith("00"):
        return None  # 两万五 and 2k5 leave out the last scale word
    terms: list[Decimal] = []
    room = Decimal("inf")  # what is added next must be below this
    for piece in pieces:
        if piece == _AND or (piece == 0 and terms and room >= 100):
            continue
        if isinstance(piece, int) and piece in _SCALES:
            smaller = [term for term in terms if term < piece]
            if terms and not smaller and piece >= room:
                return None
            terms = [
                *terms[: len(terms) - len(smaller)],
                sum(smaller or [Decimal(1)], Decimal()) * piece,
            ]
            room = Decimal(piece)
            continue
        value = _in_digits(piece) if isinstance(piece, str) else Decimal(piece)
        if value is None or value >= room:
            return None
        terms.append(value)
        zeros = len(str(piece)) - len(str(piece).rstrip("0"))
        room = Decimal(10**zeros if zeros and value else 0)
    return Decimal(sum(terms))


def _in_digits(digits: str, sign: int = 1) -> Decimal | None:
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


def _as_number(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)


@cache
def _unit_words() -> frozenset[str]:
    return frozenset(_joined(name) for language in LANGUAGES for name, _ in unit_names(language))


@cache
def _units_named_like_numbers() -> re.Pattern[str]:
    """Such as 千克, the kilogram: "thousand gram"."""
    names = [
        name for name in _unit_words() if len(name) > 1 and _tables()["zh"].get(name[0]) == 1000
    ]
    return re.compile("|".join(map(re.escape, sorted(names))))


@cache
def _tables() -> dict[str, dict[str, int]]:
    return {language: _table(language) for language in LANGUAGES}


def _table(language: str) -> dict[str, int]:
    """Number words without their spaces. Every start of one is there too, as _UNFINISHED."""
    engine, locale = RbnfEngine.for_language(language), Locale(language)
    rulesets = [
        name
        for name, rules in engine.rulesets.items()
        if not rules.is_private
        and not re.search("digits|year|days|financial|verbose|ordinal.*plural", name)
    ]

    def spell(number: int | str, ruleset: str) -> str:
        with suppress(RbnfError):
            return _joined("".join(engine.iter_format_number(number, ruleset)))
        return ""

    table: dict[str, int] = {}
    for place, ruleset in enumerate(rulesets):
        # Languages with dozens of cases build the numbers above 31 from separate words.
        small = range(100) if place < 8 else (*range(32), *range(40, 100, 10))
        for number in (*small, *range(100, 1001, 100)):
            table.setdefault(spell(number, ruleset), number)
    for ruleset in (name for name in rulesets if "ordinal" not in name):
        for scale in _SCALES:
            for times in (1, 2, 5):
                # A scale word is what is left of "two thousand" without "two".
                words = spell(times * scale, ruleset)
                cuts = [cut for cut in range(1, len(words)) if table.get(words[:cut]) == times]
                if cuts and _is_new(words[cuts[-1] :], table):
                    table[words[cuts[-1] :]] = scale
                elif not cuts and scale == 1000:
                    table.setdefault(words, times * scale)
    for length in ("long", "short"):
        for patterns in locale.compact_decimal_formats[length].values():
            for size, pattern in patterns.items():
                word = _joined(re.sub("[0'.]", "", pattern.pattern))
                is_clear = word == "k" or (len(word) > 1 and word not in _unit_words())  # not "mi"
                if is_clear and pattern.pattern.count("0") == 1 and int(size) in _SCALES:
                    table.setdefault(word, int(size))
    table.setdefault(_joined(locale.list_patterns["standard"]["2"].format("", "")), _AND)
    for ruleset in rulesets[:3]:
        two, five, both = (spell(number, ruleset) for number in (2, 5, "2.5"))
        if both.startswith(two) and both.endswith(five):
            table.setdefault(both.removeprefix(two).removesuffix(five), _POINT)
    table.pop("", None)
    return {word[:end]: _UNFINISHED for word in table for end in range(1, len(word))} | table


def _is_new(word: str, table: dict[str, int]) -> bool:
    """False of "hundred thousand", which is two scale words."""
    return not any(table.get(word[:end], 0) >= 10 for end in range(1, len(word) + 1))


def _joined(words: str) -> str:
    return re.sub(r"[\s-]", "", plain(words))
