"""Reads the words that name a time.

Each language turns the words into terms, such as "weekday 4" (date_phrases), and the languages that
know most of the words decide. Terms that make a known shape (date_shapes) are then found on the
calendar. dateparser's own parser is not used: it guesses where this must not.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice, product

from apps.understanding.closed_forms import numbers
from apps.understanding.closed_forms.calendar import NamedTime
from apps.understanding.closed_forms.date_phrases import phrases_in
from apps.understanding.closed_forms.date_shapes import time_of
from apps.understanding.closed_forms.date_terms import Kind, Term
from apps.understanding.closed_forms.date_words import WORD, vocabulary_of
from apps.understanding.closed_forms.text import LANGUAGES, LETTER, plain

__all__ = ["NamedTime", "day_moved_to", "time_named", "warm_up"]

_IN_DIGITS = re.compile(r"(\d{1,4})([./-]) ?(\d{1,2})(?:\2 ?(\d{1,4}))?\.?")
_DASH_OF_A_RANGE = re.compile(r"(?<![\d./-])(\d\d?)- ?(?=\d\d?(?![\d./-]))")  # as in "3-5 days"
_CLOCK_OR_FRACTION = re.compile(r"\d:\d|\d ?[ap]\.?m\b|\d[,⁄]\d(?!\d{3})")
_ENDING_ON_DIGITS = re.compile(rf"(?<=\d)'{LETTER}+")  # as in "20'sinde"
_MAX_CHARACTERS = 80
_MAX_WORDS = 20
_MAX_READINGS = 32


def time_named(words: str, today: date, *, is_past: bool) -> NamedTime | None:
    """`is_past` says which way a weekday, or a day with no month or year, points."""
    if len(words) > _MAX_CHARACTERS:
        return None
    times_by_rank: dict[tuple[bool, bool], set[NamedTime]] = defaultdict(set)
    for language, terms in _readings(plain(words)):
        with suppress(ValueError, OverflowError):  # there is no such day
            if time := time_of(terms, words, today, direction=-1 if is_past else 1):
                # "quinta" is Thursday before it is "fifth", and "mar" is English first.
                is_spelled = any(term.kind is Kind.SPELLED for term in terms)
                times_by_rank[is_spelled, language != "en"].add(time)
    best = times_by_rank[min(times_by_rank)] if times_by_rank else set()
    if len({time.first_day < today for time in best}) > 1:  # "कल" is yesterday and tomorrow
        best = {time for time in best if (time.first_day < today) == is_past}
    return best.pop() if len(best) == 1 else None


def day_moved_to(words: str, held: date, today: date) -> date | None:
    """The day that these words name while `held` is under discussion.

    "The 21st" is in its month, "Friday" is in its week, and "tomorrow" still counts from today.
    """
    as_usual = time_named(words, today, is_past=held < today)
    if as_usual is None or as_usual.unit != "day":
        return None
    before, after = (time_named(words, held, is_past=is_past) for is_past in (True, False))
    if not (before and after) or before.first_day == after.first_day != held:
        return as_usual.first_day
    days = {before.first_day, after.first_day}
    possible = [day for day in days if (day >= today) == (held >= today)] or [as_usual.first_day]
    is_a_weekday = (after.first_day - before.first_day).days in (7, 14)
    period = "%G %V" if is_a_weekday else "%Y %m"
    return min(possible, key=lambda day: (f"{day:{period}}" != f"{held:{period}}", abs(day - held)))


def warm_up() -> None:
    numbers.warm_up()
    for language in LANGUAGES:
        vocabulary_of(language)


def _readings(text: str) -> Iterator[tuple[str, list[Term]]]:
    """Every way to read the text as terms, in the languages that know most of it."""
    if _CLOCK_OR_FRACTION.search(text):
        return
    text = _DASH_OF_A_RANGE.sub(r"\1 ", text)
    in_digits: list[Term] = []
    if written := _IN_DIGITS.search(text):
        if not (in_digits := _date_in_digits(written)):
            return
        text = text.replace(written[0], " ", 1)
    words = WORD.findall(_ENDING_ON_DIGITS.sub("", text))
    if len(words) > _MAX_WORDS:
        return
    by_language = {language: phrases_in(words, language) for language in LANGUAGES}
    fewest_unknown = min(phrases.unknown_letters for phrases in by_language.values())
    for language, phrases in by_language.items():
        if phrases.unknown_letters == fewest_unknown:
            for meanings in islice(product(*phrases.meanings), _MAX_READINGS):
                yield language, [term for meaning in meanings for term in meaning] + in_digits


def _date_in_digits(written: re.Match[str]) -> list[Term]:
    first, separator, second, third = written.groups()
    # A bare "5.12" is 12 May in China, where nobody writes "5.12." or "5.03".
    is_day_first = separator == "." and (
        third or written[0][-1] == "." or "0" in first[0] + second[0]
    )
    if len(first) == 4:
        year, month, day = first, second, third
    elif (separator == "-" and not third) or (third and len(third) not in (2, 4)):
        return []  # "3-4" is a range
    elif is_day_first or int(first) > 12 or int(first) == int(second):
        day, month, year = first, second, third
    elif int(second) > 12 and separator != ".":
        month, day, year = first, second, third
    else:
        return []  # "03/04" is March to some and April to others
    said = {Kind.NUMBER: day, Kind.MONTH_NAME: month, Kind.STATED_YEAR: year}
    return [Term(kind, int(digits)) for kind, digits in said.items() if digits]
