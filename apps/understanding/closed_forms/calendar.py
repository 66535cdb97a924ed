"""Finds what was said on the calendar. `direction` is -1 for the past and 1 for the future.

A day that does not exist raises ValueError or OverflowError.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import count, islice
from math import prod

from apps.understanding.closed_forms.date_terms import AWAY, UNITS, Kind, Said, Unit

_FRIDAY, _SATURDAY = 4, 5
_MAX_COUNT = 999
_YEARS = range(1900, 2200)


@dataclass(frozen=True)
class NamedTime:
    first_day: date
    unit: Unit
    is_relative: bool  # the words mean something else on another day (a missing year aside)
    has_year: bool  # the words state the year

    @property
    def last_day(self) -> date:
        if self.unit == "day":
            return self.first_day
        return _shifted(self.unit, 1, self.first_day).first_day - timedelta(days=1)


def counted_from_today(said: Said, today: date) -> NamedTime | None:
    """Such as "three days ago", "in two working days" and "a week ago yesterday"."""
    counts = [said[kind] for kind in (Kind.NUMBER, Kind.UNSAID_COUNT) if kind in said]
    if not counts or not 0 < prod(counts) <= _MAX_COUNT:
        return None
    unit, offset = UNITS[said[Kind.UNIT]], prod(counts) * said[Kind.DIRECTION]
    rest = _without(said, Kind.DIRECTION, Kind.UNIT, Kind.NUMBER, Kind.UNSAID_COUNT, Kind.WITHIN)
    if unit in ("month", "year"):
        if rest.keys() != {Kind.DAYS_AWAY}:
            return None if rest else _shifted(unit, offset, today)
        start = today + timedelta(days=rest[Kind.DAYS_AWAY])  # "a year ago today"
        month = _shifted("month", 12 * offset if unit == "year" else offset, start)
        return replace(month, first_day=month.first_day.replace(day=start.day), unit="day")
    days = 7 * offset if unit == "week" else offset
    if rest.keys() <= {Kind.DAYS_AWAY}:
        return _shifted("day", rest.get(Kind.DAYS_AWAY, 0) + days, today)
    if rest.keys() == {Kind.WORKING} and unit == "day" and days > 0:
        working = (n for n in count(1) if (today.weekday() + n) % 7 < _SATURDAY)
        return _shifted("day", next(islice(working, days - 1, None)), today)
    if rest.keys() - {Kind.WHICH} == {Kind.WEEKDAY} and unit == "week":  # "a week on Monday"
        way = said[Kind.DIRECTION]
        distance = way * (rest[Kind.WEEKDAY] - today.weekday())
        # Once this week's Monday has passed, people differ on "Monday in two weeks".
        if distance > 0 or (distance < 0 and (days == 7 or rest.get(Kind.WHICH) == way)):
            return _shifted("day", way * (distance % 7) + days, today)
    return None


def on_the_calendar(said: Said, today: date, direction: int) -> NamedTime | None:
    """Such as "next Friday", "last month" and "5 May"."""
    if Kind.WEEKEND in said:
        return _weekend(said, today, direction)
    if Kind.END in said:
        return _end(said, today, direction)
    if Kind.LAST_DAY in said:
        return _last_day(said, today, direction)
    weekday, which = said.get(Kind.WEEKDAY), said.get(Kind.WHICH)
    rest = _without(said, Kind.WEEKDAY, Kind.WHICH)
    direction = which or direction
    if weekday is not None and not rest:
        days = (direction * (weekday - today.weekday())) % 7
        may_be_today = which == 0 and direction < 0
        return _shifted("day", direction * (days if days or may_be_today else 7), today)
    if weekday is not None and rest.keys() == {Kind.WEEKS_AWAY} and which is None:
        return _shifted("day", 7 * rest[Kind.WEEKS_AWAY] + weekday - today.weekday(), today)
    # "Next May", "next 5 May" and "this Friday the 8th" are the only other shapes with such a word.
    takes_which = Kind.MONTH_NAME in rest and rest.keys() <= {Kind.MONTH_NAME, Kind.NUMBER}
    takes_which |= weekday is not None and Kind.NUMBER in rest
    if which is not None and not takes_which:
        return None
    time: NamedTime | None
    if unit := next((unit for unit in UNITS if rest.keys() == {AWAY[unit]}), None):
        time = _shifted(unit, rest[AWAY[unit]], today)
    elif Kind.STATED_YEAR in rest:
        time = _in_stated_year(rest, today, direction)
    else:
        time = _nearest(rest, today, direction, may_be_now=not which)
    if time and weekday is not None and (time.unit, time.first_day.weekday()) != ("day", weekday):
        return None
    return time


def _weekend(said: Said, today: date, direction: int) -> NamedTime | None:
    """Its Saturday, with the unit "week", since the words name no one day."""
    rest = _without(said, Kind.WEEKEND)
    if len(rest) > 1 or rest.keys() - {Kind.WHICH, Kind.WEEKS_AWAY}:
        return None
    weeks = sum(rest.values())
    if not weeks and direction < 0 and today.weekday() < _SATURDAY:
        weeks = -1  # "I moved this weekend", said on a Monday
    return replace(_shifted("day", 7 * weeks + _SATURDAY - today.weekday(), today), unit="week")


def _end(said: Said, today: date, direction: int) -> NamedTime | None:
    """As a deadline, a week ends on Friday and a month on its last day. Other ends are no day."""
    rest = _without(said, Kind.END)
    if rest.keys() == {Kind.UNIT} and direction > 0:  # "the month" is this month
        rest = {AWAY[UNITS[rest[Kind.UNIT]]]: 0}
    is_ahead = direction > 0 and all(away >= 0 for away in rest.values())
    if is_ahead and rest.keys() == {Kind.MONTHS_AWAY}:
        return _last_day(rest, today, direction)
    if is_ahead and rest.keys() == {Kind.WEEKS_AWAY}:
        days = 7 * rest[Kind.WEEKS_AWAY] + _FRIDAY - today.weekday()
        return _shifted("day", days, today) if days >= 0 else None
    return on_the_calendar(rest, today, direction)


def _last_day(said: Said, today: date, direction: int) -> NamedTime | None:
    rest = _without(said, Kind.LAST_DAY)
    month = on_the_calendar(rest, today, direction)
    if month is None or month.unit != "month":
        return None
    last_day = _shifted("month", 1, month.first_day).first_day - timedelta(days=1)
    return replace(month, first_day=last_day, unit="day")


def _in_stated_year(said: Said, today: date, direction: int) -> NamedTime | None:
    year, month, day = said[Kind.STATED_YEAR], said.get(Kind.MONTH_NAME), said.get(Kind.NUMBER)
    if year < 100:
        latest = today.year + 20 if direction > 0 else today.year
        year += 2000 if 2000 + year <= latest else 1900
    if year not in _YEARS or _without(said, Kind.STATED_YEAR, Kind.MONTH_NAME, Kind.NUMBER):
        return None
    if month is None:
        if day is not None:
            return None
        return NamedTime(date(year, 1, 1), "year", is_relative=False, has_year=True)
    if day is None:
        return NamedTime(date(year, month, 1), "month", is_relative=False, has_year=True)
    return NamedTime(date(year, month, day), "day", is_relative=False, has_year=True)


def _nearest(said: Said, today: date, direction: int, *, may_be_now: bool) -> NamedTime | None:
    """A month, or a day of a month. What is not said is the nearest that fits."""
    day, rest = said.get(Kind.NUMBER), _without(said, Kind.NUMBER)
    if rest.keys() == {Kind.MONTH_NAME, Kind.YEARS_AWAY}:
        months = [date(today.year + rest[Kind.YEARS_AWAY], rest[Kind.MONTH_NAME], 1)]
    elif rest.keys() == {Kind.MONTH_NAME}:  # five years are enough to reach a 29 February
        months = [date(today.year + direction * n, rest[Kind.MONTH_NAME], 1) for n in range(5)]
    elif rest.keys() == {Kind.MONTHS_AWAY}:
        months = [_shifted("month", rest[Kind.MONTHS_AWAY], today).first_day]
    elif not rest and day:
        months = [_shifted("month", direction * n, today).first_day for n in range(3)]
    else:
        return None
    unit: Unit = "month" if day is None else "day"
    is_relative = rest.keys() != {Kind.MONTH_NAME} or not may_be_now
    now = today.replace(day=1) if day is None else today
    for month in months:
        with suppress(ValueError):  # this month is too short
            first_day = month if day is None else month.replace(day=day)
            distance = direction * (first_day - now).days
            if len(months) == 1 or distance > 0 or (distance == 0 and may_be_now):
                return NamedTime(first_day, unit, is_relative, has_year=False)
    return None


def _shifted(unit: Unit, offset: int, today: date) -> NamedTime:
    if unit == "day":
        first_day = today + timedelta(days=offset)
    elif unit == "week":
        first_day = today + timedelta(days=7 * offset - today.weekday())
    elif unit == "month":
        year, month = divmod(12 * today.year + today.month - 1 + offset, 12)
        first_day = date(year, month + 1, 1)
    else:
        first_day = date(today.year + offset, 1, 1)
    return NamedTime(first_day, unit, is_relative=True, has_year=False)


def _without(said: Said, *kinds: Kind) -> Said:
    return {kind: value for kind, value in said.items() if kind not in kinds}
