"""What the words of a date can mean, whatever their language."""

from enum import Enum, auto
from typing import Literal, NamedTuple

Unit = Literal["day", "week", "month", "year"]
UNITS: tuple[Unit, ...] = ("day", "week", "month", "year")


class Kind(Enum):
    """The comments say what a term's value is, if it has one."""

    NUMBER = auto()
    SPELLED = auto()  # a number in words
    WEEKDAY = auto()  # 0 to 6
    MONTH_NAME = auto()  # 1 to 12
    STATED_YEAR = auto()  # 1993, or 93
    DAYS_AWAY = auto()  # "yesterday" is -1
    WEEKS_AWAY = auto()
    MONTHS_AWAY = auto()
    YEARS_AWAY = auto()
    UNIT = auto()  # its place in UNITS
    WHICH = auto()  # "last" is -1, "this" 0 and "next" 1
    DIRECTION = auto()  # "ago" is -1 and "in" 1
    UNSAID_COUNT = auto()  # 1 in "через неделю", and 2 in "fortnight"
    WITHIN = auto()
    WORKING = auto()  # of "working days"
    HOURS = auto()
    END = auto()  # of "the end of the month"
    WEEKEND = auto()
    LAST_DAY = auto()
    DAYPART = auto()  # "morning"
    IGNORED = auto()  # "exactly", or a case ending: the day is the same without it
    FILLER = auto()  # "the"
    PARTICLE = auto()  # an unknown word that is as short as an article
    UNKNOWN = auto()
    REFUSED = auto()  # "or", "half": with one of these the words name no one day


class Term(NamedTuple):
    kind: Kind
    value: int = 0


Meaning = tuple[Term, ...]  # of one phrase
Said = dict[Kind, int]  # terms, once no kind comes twice

AWAY: dict[Unit, Kind] = {
    "day": Kind.DAYS_AWAY,
    "week": Kind.WEEKS_AWAY,
    "month": Kind.MONTHS_AWAY,
    "year": Kind.YEARS_AWAY,
}
