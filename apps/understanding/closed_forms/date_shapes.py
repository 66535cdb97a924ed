"""Decides whether terms make a known shape of date, with nothing important left over."""

import re
from datetime import date
from itertools import pairwise

from apps.understanding.closed_forms.calendar import NamedTime, counted_from_today, on_the_calendar
from apps.understanding.closed_forms.date_terms import AWAY, UNITS, Kind, Said, Term
from apps.understanding.closed_forms.date_words import WORD
from apps.understanding.closed_forms.text import is_unspaced

_IDLE = (Kind.FILLER, Kind.PARTICLE, Kind.UNKNOWN)
_MAY_NUMBER_A_DAY = re.compile("[日일](?![間간])")  # "3日" may be the 3rd, unlike "3日間" and "3天"
_DAY, _WEEK = (Term(Kind.UNIT, UNITS.index(unit)) for unit in ("day", "week"))


def time_of(terms: list[Term], words: str, today: date, direction: int) -> NamedTime | None:
    """`words` are as the person wrote them, and `direction` is -1 for the past or 1."""
    terms = [Term(Kind.NUMBER, t.value) if t.kind is Kind.SPELLED else t for t in terms]
    terms = _with_next_week_joined([term for term in terms if term.kind is not Kind.IGNORED])
    if direction > 0:
        terms = _as_a_deadline(terms)
    elif Term(Kind.WITHIN) in terms:
        return None  # "it broke within five days" counts from another day
    idle = [term.kind for term in terms if term.kind in _IDLE]
    terms = _without_daypart([term for term in terms if term.kind not in _IDLE])
    kinds = {term.kind for term in terms}
    if {Kind.DIRECTION, Kind.UNIT} <= kinds and not kinds & {Kind.MONTH_NAME, Kind.END}:
        # "A few days ago" has a word too many, and "the week before" counts from another day.
        harmless = {Kind.FILLER} if Kind.NUMBER in kinds else set()
        is_exact = set(idle) <= harmless and len(kinds) == len(terms)
        return counted_from_today(dict(terms), today) if is_exact else None
    if is_unspaced(words):
        if kinds == {Kind.NUMBER} and idle and len(WORD.findall(words)) > 2:
            return None  # a syllable that happens to be a number
        if kinds == {Kind.NUMBER, Kind.UNIT} and idle:
            return None  # "3일" is the 3rd, but one more syllable can make it "3 days later"
    said = _by_role(terms, words)
    if not said or idle.count(Kind.UNKNOWN) > _unknown_words_allowed(said, words):
        return None
    return on_the_calendar(said, today, direction)


def _with_next_week_joined(terms: list[Term]) -> list[Term]:
    """Joins "next" and its unit in an order or a form that the libraries do not list."""
    for place, pair in enumerate(pairwise(terms)):
        said = dict(pair)
        if said.keys() == {Kind.WHICH, Kind.UNIT} and (unit := UNITS[said[Kind.UNIT]]) != "day":
            return [*terms[:place], Term(AWAY[unit], said[Kind.WHICH]), *terms[place + 2 :]]
    return terms


def _as_a_deadline(terms: list[Term]) -> list[Term]:
    """Rewrites "3-5 working days", "48 hours" and "a week tomorrow" in the shape of "in 5 days"."""
    kinds, ahead = {term.kind for term in terms}, Term(Kind.DIRECTION, 1)
    counts = (Kind.NUMBER, Kind.UNSAID_COUNT)
    counts_weeks = any(one.kind in counts and other == _WEEK for one, other in pairwise(terms))
    if Kind.DIRECTION not in kinds:
        if counts_weeks and Kind.WEEKDAY in kinds:  # "a week on Monday" counts from next Monday
            return [ahead, *terms, Term(Kind.WHICH, 1)]
        if (counts_weeks and Kind.DAYS_AWAY in kinds) or kinds & {Kind.WORKING, Kind.HOURS}:
            terms = [ahead, *terms]
    if ahead not in terms:
        return terms
    if not kinds & {Kind.UNIT, Kind.HOURS}:  # "entro venerdì" is Friday
        is_within = Kind.WITHIN in kinds
        return [term for term in terms if not (is_within and term in (ahead, Term(Kind.WITHIN)))]
    places = [place for place, term in enumerate(terms) if term.kind is Kind.NUMBER]
    if not places:
        return terms
    first, last = places[0], places[-1]
    number, before, after = terms[last], terms[:first], terms[last + 1 :]
    is_range = last - first == 1 or (last - first == 2 and terms[first + 1].kind in _IDLE)
    if first != last and not (is_range and terms[first].value < number.value):
        return terms
    if after[:1] == [Term(Kind.HOURS)] and number.value % 24 == 0:
        number, after = Term(Kind.NUMBER, number.value // 24), [_DAY, *after[1:]]
    once_each = dict.fromkeys([*before, number, *after])  # "em até" says "in" twice
    return [term for term in once_each if term != Term(Kind.WHICH, 1)]  # "in the next 3 days"


def _without_daypart(terms: list[Term]) -> list[Term]:
    """Beside a bare number it stays, and spoils the shape: "5 in the morning" is no day."""
    kinds = {term.kind for term in terms}
    if Kind.DAYPART not in kinds or (Kind.NUMBER in kinds and Kind.MONTH_NAME not in kinds):
        return terms
    rest = [term for term in terms if term.kind is not Kind.DAYPART]
    if rest in ([Term(Kind.WHICH, -1)], [Term(Kind.WHICH, 0)]):  # "last night", "this morning"
        return [Term(Kind.DAYS_AWAY, rest[0].value)]
    return rest


def _by_role(terms: list[Term], words: str) -> Said:
    """Tells years from days of the month. Empty if anything is said twice."""
    said: Said = {}
    has_month = any(term.kind is Kind.MONTH_NAME for term in terms)
    for place, (kind, value) in enumerate(terms):
        following = terms[place + 1].kind if place + 1 < len(terms) else None
        if kind is Kind.NUMBER and (value > 999 or (value > 31 and has_month)):
            kind = Kind.STATED_YEAR
        elif kind is Kind.NUMBER and following is Kind.WEEKDAY and value <= 5:
            return {}  # "the second Monday"
        elif (kind, value, following) == (Kind.DAYS_AWAY, 0, Kind.NUMBER) and has_month:
            continue  # "today, 4 March"; in Arabic "today" is also "the day"
        elif kind is Kind.UNIT and _is_a_label(terms, place, words):
            continue
        if kind in said:
            return {}
        said[kind] = value
    month_or_year = {Kind.DIRECTION, Kind.MONTH_NAME, Kind.STATED_YEAR}
    if said.get(Kind.DIRECTION) == 1 and said.keys() <= month_or_year:
        del said[Kind.DIRECTION]  # "in May"
    return said


def _is_a_label(terms: list[Term], place: int, words: str) -> bool:
    """Whether a unit only says what stands beside it: "the year 2020", "the month of May"."""
    unit = UNITS[terms[place].value]
    follows_number = place > 0 and terms[place - 1].kind is Kind.NUMBER
    following = terms[place + 1].kind if place + 1 < len(terms) else None
    if unit == "year":
        return any(term.value > 31 for term in terms)
    if unit == "month":
        is_of_last_day = Term(Kind.LAST_DAY) in terms
        return is_of_last_day or (following is Kind.MONTH_NAME and not follows_number)
    # "Day 6" and "6日" name a day. "6 days", "the next day" and "dez dias" (not December) do not.
    kinds = {term.kind for term in terms}
    if Kind.MONTH_NAME in kinds and Kind.NUMBER not in kinds:
        return False
    is_length = follows_number and not following and not _MAY_NUMBER_A_DAY.search(words)
    is_shifted = following is not Kind.WEEKDAY and any(term.kind is Kind.WHICH for term in terms)
    return unit == "day" and not is_length and not is_shifted


def _unknown_words_allowed(said: Said, words: str) -> int:
    if said.keys() - {Kind.WHICH} == {Kind.WEEKDAY} and not said.get(Kind.WHICH):
        if is_unspaced(words):
            return 2  # each syllable counts as a word
        # "Coming Monday" is a Monday, but a second capital marks a name: "Easter Monday".
        is_a_name = sum(word[0].isupper() for word in words.split()) > 1
        return 0 if is_a_name else 1
    return 1 if said.keys() >= {Kind.NUMBER, Kind.MONTH_NAME} else 0
