"""What every recognizer reads, worked out once for a text."""

import re
from functools import cached_property
from typing import NamedTuple

from apps.privacy.masking.kinds import PLACEHOLDER, Kind
from apps.privacy.masking.labels import Labels

BLANK = "\ufffc"

# Where hits overlap, the surest one names the placeholder.
CERTAIN = 1.0
LABELLED = 0.9
LIKELY = 0.7
PLAUSIBLE = 0.5

_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:1[89]|2[01])\d\d"
_AMOUNT = r"(?:\d{1,3}(?:[ ,.]\d{3}(?!\d)){1,5}|\d{1,12})(?:[.,]\d{1,2})?(?!\d)"
_EVERYDAY_NUMBER = re.compile(
    rf"""
    (?=[\d$€£¥₹]) (?:
        [$€£¥₹]\ ?{_AMOUNT}
      | (?<!\d)(?<!\d[-./:,]) (?:
            {_YEAR}([-./]){_MONTH}\1{_DAY}
          | (?:{_DAY}([-./]){_MONTH}\2|{_MONTH}([-./]){_DAY}\3){_YEAR}
          | [0-2]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d{{1,9}})?)?(?:-[0-2]?\d:[0-5]\d)?
          | \d{{1,3}}(?:,\d{{3}}){{1,6}}(?:\.\d{{1,6}})?
          | {_AMOUNT}\ ?(?:[€£¥₹%]|(?:usd|eur|gbp|dollars?|euros?|pounds?|kr|km|kg)\b)
        ) (?!\d|[-./:]\d)
    )
    | (?<![\w-])[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}(?![\w-])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LINE_END = re.compile(r"[ .,]{0,2}(?:\r?\n|$)")


class Hit(NamedTuple):
    start: int
    end: int
    kind: Kind
    score: float


class Scan:
    def __init__(self, text: str) -> None:
        # Hiding placeholders makes masking twice the same as masking once.
        self.text = _blank(PLACEHOLDER, text)
        self.has_digits = re.search(r"\d", self.text) is not None

    def fills_line(self, start: int, end: int) -> bool:
        starts_line = start == 0 or self.text[start - 1] == "\n"
        return starts_line and _LINE_END.match(self.text, end) is not None

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.text)

    @cached_property
    def without_everyday_numbers(self) -> str:
        """The text with dates, times, prices and UUIDs blanked, at the same offsets."""
        return _blank(_EVERYDAY_NUMBER, self.text)


def digits_of(text: str) -> str:
    return re.sub(r"\D", "", text)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: BLANK * len(match[0]), text)
