"""Reads the words that name a time, with the vocabularies of dateparser and CLDR.

Each language turns the words into terms, such as ("weekday", 4), and the language that knows most
of them decides. dateparser's own parser is not used: it guesses where this must not.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from importlib import import_module
from itertools import islice, pairwise, product
from typing import Literal, NamedTuple

from babel import Locale

from apps.understanding import numbers
from apps.understanding.units import LANGUAGES, LETTER, UNSPACED, is_unspaced, plain, unit_names

Unit = Literal["day", "week", "month", "year"]
_UNITS: tuple[Unit, ...] = ("day", "week", "month", "year")
_WORD = re.compile(rf"\d+|{LETTER}+|[{UNSPACED}]")
_IN_DIGITS = re.compile(r"(\d{1,4})([./-]) ?(\d{1,2})(?:\2 ?(\d{1,4}))?\.?")
_CLOCK_OR_FRACTION = re.compile(r"\d:\d|\d ?[ap]\.?m\b|\d[,⁄]\d(?!\d{3})")
_MAX_CHARACTERS = 80
_MAX_WORDS = 20
_MAX_WORDS_IN_A_PHRASE = 7
_MAX_READINGS = 32


@dataclass(frozen=True)
class NamedTime:
    first_day: date
    unit: Unit
    is_relative: bool  # the words mean something else on another day (a missing year aside)
    has_year: bool  # the words state the year


class _Term(NamedTuple):
    """The kinds, with their values:

    number, spelled (a number in words), weekday (0 to 6), month_name (1 to 12),
    day, week, month, year (how many from now: "last week" is week -1),
    unit (its place in _UNITS), which (last -1, this 0, next 1), way (ago -1, in 1),
    stated_year, singular (a "one" that is not said), daypart, filler ("the"),
    refused ("or", "hour"), particle (an unknown word as short as an article) and unknown.
    """

    kind: str
    value: int = 0


_Meaning = tuple[_Term, ...]


def time_named(words: str, today: date, *, is_past: bool) -> NamedTime | None:
    """`is_past` says which way a weekday, or a day with no month or year, points."""
    if len(words) > _MAX_CHARACTERS or _CLOCK_OR_FRACTION.search(text := plain(words)):
        return None
    way = -1 if is_past else 1
    in_digits: list[_Term] = []
    if written := _IN_DIGITS.search(text):
        if not (in_digits := _date_in_digits(written)):
            return None
        text = text.replace(written[0], " ", 1)
    split = _WORD.findall(re.sub(rf"(?<=\d)'{LETTER}+", "", text))  # an ending, as in "20'sinde"
    if len(split) > _MAX_WORDS:
        return None
    readings = {language: _read(split, language) for language in LANGUAGES}
    fewest_unknown = min(unknown for _, unknown in readings.values())
    times: dict[tuple[bool, bool], set[NamedTime]] = defaultdict(set)
    for language, (choices, unknown) in readings.items():
        if unknown == fewest_unknown:
            for meanings in islice(product(*choices), _MAX_READINGS):
                terms = [term for meaning in meanings for term in meaning] + in_digits
                with suppress(ValueError, OverflowError):  # there is no such day
                    if time := _time(terms, today, way, words):
                        # "quinta" is Thursday before it is "fifth", and "mar" is English first.
                        is_spelled = any(term.kind == "spelled" for term in terms)
                        times[is_spelled, language != "en"].add(time)
    best = times[min(times)] if times else set()
    if len({time.first_day > today for time in best}) > 1:  # "कल" is yesterday and tomorrow
        best = {time for time in best if (time.first_day > today) != is_past}
    return best.pop() if len(best) == 1 else None


def warm_up() -> None:
    numbers.warm_up()
    for language in LANGUAGES:
        _vocabulary(language)


def _date_in_digits(written: re.Match[str]) -> list[_Term]:
    first, separator, second, third = written.groups()
    if len(first) == 4:
        year, month, day = first, second, third
    elif (separator == "-" and not third) or (third and len(third) not in (2, 4)):
        return []  # "3-4" is a range
    elif separator == "." or int(first) > 12 or int(first) == int(second):
        day, month, year = first, second, third
    elif int(second) > 12:
        month, day, year = first, second, third
    else:
        return []
    said = {"number": day, "month_name": month, "stated_year": year}
    return [_Term(kind, int(digits)) for kind, digits in said.items() if digits]


def _read(words: list[str], language: str) -> tuple[list[list[_Meaning]], int]:
    """What each phrase can mean in this language, and how many letters it does not know."""
    phrases, stems = _vocabulary(language)
    choices: list[list[_Meaning]] = []
    start = unknown = 0
    while start < len(words):
        word, end, meanings = words[start], start, []
        before = choices[-1][-1][-1].kind if choices else "unknown"
        after_number = before in ("number", "spelled")
        for stop in range(start + 1, min(len(words), start + _MAX_WORDS_IN_A_PHRASE) + 1):
            if known := phrases.get("".join(words[start:stop])):
                end, meanings = stop, list(known)
        if after_number and end == start + 2:
            # "6 bulan lalu" is six months ago, though "bulan lalu" is last month.
            pairs = product(phrases.get(word, []), phrases.get(words[start + 1], []))
            if counted := [a + b for a, b in pairs if (a[0].kind, b[0].kind) == ("unit", "way")]:
                meanings = counted + (meanings if len(choices) > 1 else [])
        if word.isdecimal():
            if not meanings:
                end, meanings = start + 1, [(_Term("number", int(word)),)]
        elif (number := numbers.spelled_at(words, start, language)) and number.end >= end:
            is_whole = number.value is not None and number.value == int(number.value)
            term = _Term("spelled", int(number.value or 0)) if is_whole else _Term("refused")
            end, meanings = number.end, [*(meanings if number.end == end else []), (term,)]
        if not meanings:
            end = start + 1
            stem = next((word[:-cut] for cut in range(1, 4) if word[:-cut] in stems), "")
            stem = word if word in stems else stem
            unknown += max(1, len(word) - len(stem))
            if "\u3400" <= word <= "\u9fff":  # a whole word, unless it is a number's counter
                kind = "particle" if after_number else "unknown"
            elif is_unspaced(word):  # one syllable after a known word
                kind = "unknown" if before in ("unknown", "particle") else "particle"
            elif any(word[cut:-1] in stems for cut in range(2, 6)):
                kind = "refused"  # "übernächsten" is not "nächsten"
            else:
                kind = "particle" if len(word) <= (3 if word.isascii() else 2) else "unknown"
            meanings = stems.get(stem) or [(_Term(kind),)]
        choices.append(meanings)
        start = end
    return choices, unknown


def _time(terms: list[_Term], today: date, way: int, words: str) -> NamedTime | None:
    """The time that the terms name, if they make one of the known shapes."""
    is_unspaced_text = is_unspaced(words)
    terms = _with_periods([_Term("number", t.value) if t.kind == "spelled" else t for t in terms])
    has_filler = any(term.kind in ("filler", "particle") for term in terms)
    has_particle = _Term("particle") in terms
    unknown = terms.count(_Term("unknown"))
    terms = [term for term in terms if term.kind not in ("filler", "particle", "unknown")]
    said = {term.kind: term.value for term in terms}
    if "daypart" in said and "number" not in said:
        terms = [term for term in terms if term.kind != "daypart"]
        if terms in ([_Term("which", -1)], [_Term("which", 0)]):  # "last night"
            terms = [_Term("day", said["which"])]
    said = {term.kind: term.value for term in terms}
    if {"way", "unit"} <= said.keys() and "month_name" not in said:
        # "A few days ago" has a word too many, and "the week before" counts from another day.
        is_exact = not (unknown or has_particle) and ("number" in said or not has_filler)
        return _counted(said, today) if is_exact and len(said) == len(terms) else None
    if is_unspaced_text and said.keys() == {"number"} and len(_WORD.findall(words)) > 2:
        return None  # a syllable that happens to be a number
    if is_unspaced_text and said.keys() == {"number", "unit"} and has_filler:
        return None  # "3일" is the 3rd, but one more syllable can make it "3 days later"
    said = _by_role(terms, is_unspaced_text)
    if said.keys() - {"which"} == {"weekday"} and not said.get("which"):
        # "Coming Monday" is a Monday, but a second capital marks a name: "Easter Monday".
        is_name = sum(word[0].isupper() for word in words.split()) > 1
        allowed = 2 if is_unspaced_text else int(not is_name)
    else:
        allowed = int(said.keys() >= {"number", "month_name"})
    return _on_the_calendar(said, today, way) if said and unknown <= allowed else None


def _with_periods(terms: list[_Term]) -> list[_Term]:
    """Joins "next" and "week" in an order or a form that the libraries do not list."""
    for place, pair in enumerate(pairwise(terms)):
        said = dict(pair)
        if said.keys() == {"which", "unit"} and _UNITS[said["unit"]] in ("week", "month"):
            return [*terms[:place], _Term(_UNITS[said["unit"]], said["which"]), *terms[place + 2 :]]
    return terms


def _counted(said: dict[str, int], today: date) -> NamedTime | None:
    """Such as "three days ago", "in two weeks" and "a week ago yesterday"."""
    unit, count = _UNITS[said["unit"]], said.get("number", said.get("singular", 0)) * said["way"]
    if not 0 < abs(count) < 1000 or said.keys() - {"way", "unit", "number", "singular", "day"}:
        return None
    if unit in ("day", "week"):
        return _shifted("day", said.get("day", 0) + count * (7 if unit == "week" else 1), today)
    return None if "day" in said else _shifted(unit, count, today)


def _by_role(terms: list[_Term], is_unspaced: bool) -> dict[str, int]:
    """Tells years from days of the month. Empty if anything is said twice or is left over."""
    said: dict[str, int] = {}
    has_month = any(term.kind == "month_name" for term in terms)
    for place, (kind, value) in enumerate(terms):
        following = terms[place + 1].kind if place + 1 < len(terms) else ""
        if kind == "number" and (value > 999 or (value > 31 and has_month)):
            kind = "stated_year"
        elif kind == "number" and following == "weekday" and value <= 5:
            return {}  # "the second Monday"
        elif (kind, value, following) == ("day", 0, "number") and has_month:
            continue  # "today, 4 March"; in Arabic "today" is also "the day"
        elif kind == "unit":
            follows_number = place > 0 and terms[place - 1].kind == "number"
            if _UNITS[value] == "year" and any(term.value > 31 for term in terms):
                continue
            if _UNITS[value] == "month" and following == "month_name" and not follows_number:
                continue
            # "Day 6" and "6日" name a day, and "6 days" does not.
            is_length = follows_number and not following and not is_unspaced
            is_shifted = following != "weekday" and any(term.kind == "which" for term in terms)
            if _UNITS[value] == "day" and not is_length and not is_shifted:
                continue
        if kind in said:
            return {}
        said[kind] = value
    if said.get("way") == 1 and said.keys() <= {"way", "month_name", "stated_year"}:
        del said["way"]  # "in May"
    return said


def _on_the_calendar(said: dict[str, int], today: date, way: int) -> NamedTime | None:
    weekday, which = said.pop("weekday", None), said.pop("which", None)
    way = which or way
    if weekday is not None and not said:
        days = (way * (weekday - today.weekday())) % 7
        return _shifted("day", way * (days or (0 if which == 0 and way < 0 else 7)), today)
    if weekday is not None and said.keys() == {"week"} and which is None:
        return _shifted("day", 7 * said["week"] + weekday - today.weekday(), today)
    may_have_which = said.keys() == {"month_name"} or (weekday is not None and "number" in said)
    if which is not None and not may_have_which:  # "next May", "this Friday the 8th"
        return None
    if len(said) == 1 and (units := [unit for unit in _UNITS if unit in said]):
        time: NamedTime | None = _shifted(units[0], said[units[0]], today)
    else:
        time = _dated(said, today, way, may_be_now=not which)
    if time and weekday is not None and (time.unit, time.first_day.weekday()) != ("day", weekday):
        return None
    return time


def _dated(said: dict[str, int], today: date, way: int, *, may_be_now: bool) -> NamedTime | None:
    """A day of the month, a month or a year. What is not said is the nearest that fits."""
    day = said.pop("number", None)
    year = said.get("stated_year")
    if year is not None and year < 100:
        year += 2000 if 2000 + year <= today.year + (20 if way > 0 else 0) else 1900
    if year is not None and not 1900 <= year < 2200:
        return None
    if said.keys() == {"stated_year"} and year and day is None:
        return NamedTime(date(year, 1, 1), "year", is_relative=False, has_year=True)
    unit: Unit = "month" if day is None else "day"
    if said.keys() == {"month_name", "stated_year"} and year:
        first_day = date(year, said["month_name"], 1 if day is None else day)
        return NamedTime(first_day, unit, is_relative=False, has_year=True)
    if said.keys() == {"month_name", "year"}:
        months = [date(today.year + said["year"], said["month_name"], 1)]
    elif said.keys() == {"month_name"}:
        months = [date(today.year + way * step, said["month_name"], 1) for step in range(5)]
    elif said.keys() == {"month"}:
        months = [_shifted("month", said["month"], today).first_day]
    elif not said and day:
        months = [_shifted("month", way * step, today).first_day for step in range(3)]
    else:
        return None
    is_relative = said.keys() != {"month_name"} or not may_be_now
    now = today.replace(day=1) if day is None else today
    for month in months:
        with suppress(ValueError):  # this month is too short
            first_day = month if day is None else month.replace(day=day)
            if len(months) == 1 or way * (first_day - now).days >= (0 if may_be_now else 1):
                return NamedTime(first_day, unit, is_relative, has_year=False)
    return None


def _shifted(unit: Unit, count: int, today: date) -> NamedTime:
    if unit == "day":
        first_day = today + timedelta(days=count)
    elif unit == "week":
        first_day = today + timedelta(days=7 * count - today.weekday())
    elif unit == "month":
        year, month = divmod(12 * today.year + today.month - 1 + count, 12)
        first_day = date(year, month + 1, 1)
    else:
        first_day = date(today.year + count, 1, 1)
    return NamedTime(first_day, unit, is_relative=True, has_year=False)


@cache
def _vocabulary(language: str) -> tuple[dict[str, list[_Meaning]], dict[str, list[_Meaning]]]:
    """The meanings of phrases (without their spaces), and of stems that may take an ending."""
    locale = Locale(language)
    info = import_module(f"dateparser.data.date_translation_data.{language}").info
    phrases: dict[str, list[_Meaning]] = defaultdict(list)

    def add(phrase: str, *meaning: _Term) -> None:
        if (key := _joined(phrase)) and meaning not in phrases[key]:
            phrases[key].append(meaning)

    for name, term in _names(locale, info):
        add(name, term)
    nouns = {name for name, known in phrases.items() if known[0][0].kind in ("unit", "weekday")}
    offsets = defaultdict(set)  # of the phrases in which a word stands beside the noun
    for phrase, term in _relative_phrases(locale, info):
        if term.kind in _UNITS:
            add(phrase, term)
            first, *rest = phrase.split()
            if len(rest) == 2 and len(first) <= 2 and term.kind != "day":
                add(" ".join(rest), term)  # without its article or preposition
        if term.kind != "day" and abs(term.value) <= 1:
            for word in _beside_the_noun(phrase, nouns):
                offsets[word].add(term.value)
    for word, values in offsets.items():
        if word not in phrases or (len(values) == 1 and phrases[word][0][0].kind == "way"):
            add(word, _Term("which", min(values)) if len(values) == 1 else _Term("filler"))
    for place, unit in enumerate(_UNITS):
        for tense, way in (("past", _Term("way", -1)), ("future", _Term("way", 1))):
            patterns = locale._data["date_fields"][unit][tense]
            for plural, pattern in patterns.items():
                if "{0}" in pattern:
                    add(" ".join(_beside_the_noun(pattern.replace("{0}", ""), nouns)), way)
                elif count := {"one": 1, "two": 2}.get(plural):
                    add(pattern, way, _Term("number", count), _Term("unit", place))
            one = patterns.get("one", "")  # "через неделю" needs no number
            if "{0}" in one and one != patterns["other"] and len(patterns) > 2:
                add(one.replace("{0}", ""), way, _Term("unit", place), _Term("singular", 1))
    # Where a weekday's name starts with the word for week, "next" picks the week: 下|周五.
    monday = locale.days["format"]["abbreviated"][0]
    if is_unspaced(monday) and monday[0] in info["week"]:
        weekdays = [
            (name, known[0]) for name, known in phrases.items() if known[0][0].kind == "weekday"
        ]
        for phrase, term in _relative_phrases(locale, info):
            for name, weekday in weekdays if term.kind in ("week", "month") else ():
                add(phrase[:-1] + name, _Term("week", term.value), *weekday)
    for rule in info.get("simplifications", []):
        for phrase, simpler in rule.items():  # such as "tonight": "today night"
            words = _WORD.findall(plain(simpler))
            is_literal = re.fullmatch(r"[\w ']+", phrase) and ":" not in simpler
            is_known = all(word.isdecimal() or word in phrases for word in words)
            if is_literal and is_known and _joined(phrase) not in phrases:
                parts = [
                    _Term("spelled", int(word)) if word.isdecimal() else phrases[word][0][0]
                    for word in words
                ]
                add(phrase, *parts)
    for word in info.get("skip", []) + info.get("pertain", []):
        add(word, _Term("filler"))
    stems: dict[str, list[_Meaning]] = defaultdict(list)
    for name, known in list(phrases.items()):
        if known[0][0].kind in ("weekday", "month_name", "which") and len(name) >= 4:
            for stem in {name, name[: max(4, len(name) - 2)]}:
                stems[stem] += [meaning for meaning in known if meaning not in stems[stem]]
    return dict(phrases), dict(stems)


def _names(locale: Locale, info: dict) -> Iterator[tuple[str, _Term]]:
    english = Locale("en")
    for kind, ours, theirs in (
        ("weekday", locale.days, english.days),
        ("month_name", locale.months, english.months),
    ):
        for value, key in theirs["format"]["wide"].items():
            names = [*info[key.lower()], ours["format"]["wide"][value]]
            if is_unspaced(names[-1]) and kind == "weekday" and names[-1][0] in names:
                names.append(names[-1][:-1])  # 金曜 for 金曜日
            for name in names:  # "Do", "so" and 日 are more often ordinary words
                if len(_joined(name)) > (2 if name.isascii() else 1):
                    yield name, _Term(kind, value)
    durations = list(unit_names(locale.language))
    for place, unit in enumerate(_UNITS):
        names = info[unit] + [name for name, key in durations if key == f"duration-{unit}"]
        for name in names:
            if "/" not in name and (len(name) > 1 or not name.isascii()):
                yield name, _Term("unit", place)
    for key, term in (("ago", _Term("way", -1)), ("in", _Term("way", 1))):
        yield from ((name, term) for name in info.get(key, []))
    for context, width in product(("format", "stand-alone"), ("wide", "abbreviated")):
        for period, name in locale.day_periods[context][width].items():
            if period[-1].isdecimal():  # "morning1", and not "am" or "noon"
                yield name, _Term("daypart")
    for name in [*info["hour"], locale.list_patterns["or"]["2"].format("", "")]:
        yield name, _Term("refused")


def _relative_phrases(locale: Locale, info: dict) -> Iterator[tuple[str, _Term]]:
    """Such as ("last week", week -1) and ("next Monday", mon 1)."""
    for key, phrases in info["relative-type"].items():
        if parts := re.fullmatch(r"(in )?(\d) (day|week|month|year)(?(1)| ago)", key):
            term = _Term(parts[3], int(parts[2]) * (1 if parts[1] else -1))
            if parts[3] != "week" or abs(term.value) < 2 or is_unspaced(phrases[0]):
                yield from ((phrase, term) for phrase in phrases)
    for field in (*_UNITS, "mon", "tue", "wed", "thu", "fri", "sat", "sun"):
        for offset, phrase in locale._data["date_fields"][field].get("relative", {}).items():
            yield phrase, _Term(field, int(offset))


def _beside_the_noun(phrase: str, nouns: set[str]) -> list[str]:
    """The "next" of "next week", and the "ago" of "weeks ago"."""
    text = plain(phrase)
    if is_unspaced(text):
        for noun in sorted(nouns, key=lambda noun: (-len(noun), noun)):
            text = text.replace(noun, " ")
        return text.split()
    starts = {noun[:4] for noun in nouns}
    return [word for word in _WORD.findall(text) if word[:4] not in starts]


def _joined(phrase: str) -> str:
    return "".join(_WORD.findall(plain(phrase)))
