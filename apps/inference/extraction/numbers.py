"""Finds the numbers in a clause, in digits or words, leaving out times and the pronoun "one"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from apps.inference.extraction.words import Span, pattern

UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(UNITS.split())} | {
    word: 20 + 10 * index for index, word in enumerate(TENS.split())
}
MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000, "million": 1_000_000}

_SMALL = rf"""(?:(?:{"|".join(TENS.split())})(?:[ -](?:{"|".join(UNITS.split()[1:10])})\b)?
    |(?:{"|".join(UNITS.split())}))\b"""
_LARGE = r"(?:dozen|hundred|thousand|million)\b"
SPELLED = rf"(?:{_SMALL}|a(?= {_LARGE}))(?: {_LARGE}(?:(?: and)? {_SMALL})?){{0,3}}"
NUMBER = pattern(rf"""
    (?<![\w.:/])(?:(?:(?<![\w-])-)?(?:\d{{1,3}}(?:,\d{{3}}){{1,4}}|\d{{1,15}})(?:[.,]\d{{1,6}})?
    (?:k\b| {_LARGE})?(?![\d:/]|[.,]\d|(?:st|nd|rd|th)\b)|{SPELLED})(?: and a half)?
""")
TIME_AFTER = pattern(r"""
    \s?(?:[ap]\.?m\b|o.?clock|in the (?:morning|afternoon|evening)|at night|(?:past|to) \d)
""")
TIME_BEFORE = pattern(r"\b(?:past|quarter to|morning|afternoon|evening) $")
PRONOUN_BEFORE = pattern(r"""
    \b(?:the|this|that|which|another|any|no|some|other|each|every|a \w+|an \w+|best|new|next) $
""")
PRONOUN_AFTER = pattern(r"[ -](?:way|of|that|which|with|where|who|in|for|more|day|moment|sec)")
RANGE = pattern(r"\s?(?:-|–|to|or)\s?")


@dataclass(frozen=True)
class Number(Span):
    value: int | float


def find_numbers(text: str, within: Span) -> Iterator[Number]:
    matches = list(NUMBER.finditer(text, within.start, within.end))
    for match in matches:
        before, after = text[within.start : match.start()], text[match.end() : within.end]
        if TIME_AFTER.match(after) or TIME_BEFORE.search(before):
            continue
        if match[0].lower() == "one" and (
            PRONOUN_BEFORE.search(before) or PRONOUN_AFTER.match(after)
        ):
            continue
        if not any(_form_a_range(text, match, other) for other in matches):
            yield Number(*match.span(), parse_number(match[0]))


def parse_number(words: str) -> int | float:
    words = words.lower()
    half = 0.5 if words.endswith(" and a half") else 0
    words = re.sub(r",(?=\d{3}\b)", "", words).replace(",", ".")
    total = current = 0.0
    for part in re.findall(r"(?:^-)?[\d.]+|[a-z]+", words):
        if part in MULTIPLIERS:
            current = (current or 1) * MULTIPLIERS[part]
            if MULTIPLIERS[part] >= 1000:
                total, current = total + current, 0
        else:
            current += NUMBER_WORDS.get(part, 0) if part.isalpha() else float(part)
    value = total + current + half
    return int(value) if value.is_integer() else value


def _form_a_range(text: str, one: re.Match[str], other: re.Match[str]) -> bool:
    """ "Three or four" gives no value. "From three to four" may be a change, and is left alone."""
    first, second = sorted((one, other), key=re.Match.start)
    return (
        one is not other
        and bool(RANGE.fullmatch(text, first.end(), second.start()))
        and not text[: first.start()].endswith("from ")
    )
