"""What every recognizer reads, worked out once for a text."""

import re
from functools import cached_property

from apps.privacy.masking.folding import simplified
from apps.privacy.masking.kinds import PLACEHOLDER
from apps.privacy.masking.labels import Labels
from apps.privacy.masking.vocabulary import Terms, words_pattern
from apps.privacy.masking.words import MEASURES

BLANK = "\ufffc"

_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:1[89]|2[01])\d\d"
_AMOUNT = r"(?:\d{1,3}(?:[ ,.]\d{3}(?!\d)){1,5}|\d{1,12})(?:[.,]\d{1,2})?(?!\d)"
_UNIT_NAMES = "usd|eur|gbp|chf|dollars?|euros?|pounds?|kr|zł|tl|руб|km|kg"
# RP and seven digits is a Polish residence card, and no price in rupiah.
_EVERYDAY_NUMBER = re.compile(
    rf"""
    (?=[\d$€£¥₹₩₺r]) (?:
        (?:[$€£¥₹₩₺]|\b(?:(?!(?-i:RP)\d{{7}}\b)rp\.?|rs\.))\ ?{_AMOUNT}
      | (?<!\d)(?<!\d[-./:,]) (?:
            {_YEAR}([-./]){_MONTH}\1{_DAY}
          | (?:{_DAY}([-./]){_MONTH}\2|{_MONTH}([-./]){_DAY}\3){_YEAR}
          | [0-2]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d{{1,9}})?)?(?:-[0-2]?\d:[0-5]\d)?
          | \d{{1,3}}(?:,\d{{3}}){{1,6}}(?:\.\d{{1,6}})?
          | {_AMOUNT}\ ?(?:[€£¥₹₽₺%元円원]|(?:{_UNIT_NAMES})\b)
        ) (?!\d|[-./:]\d)
    )
    | (?<![\w-])[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}(?![\w-])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_UNIT = re.compile(rf" ?(?:{words_pattern('units')}|(?:{'|'.join(sorted(MEASURES))})(?![a-z]))")
_LINE_END = re.compile(r"[ .,]{0,2}(?:\r?\n|$)")


class Scan:
    def __init__(self, text: str) -> None:
        # Hiding placeholders makes masking twice the same as masking once.
        self.text = _blank(PLACEHOLDER, text)
        self.has_digits = re.search(r"\d", self.text) is not None

    def fills_line(self, start: int, end: int) -> bool:
        starts_line = start == 0 or self.text[start - 1] == "\n"
        return starts_line and _LINE_END.match(self.text, end) is not None

    def is_quantity(self, end: int) -> bool:
        """Whether a unit follows the number that ends here: "5000 points"."""
        return _UNIT.match(self.simple, end) is not None

    @cached_property
    def simple(self) -> str:
        return simplified(self.text)

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.text, self.simple)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.simple, self.terms)

    @cached_property
    def without_everyday_numbers(self) -> str:
        """The text with dates, times, prices and UUIDs blanked, at the same offsets."""
        return _blank(_EVERYDAY_NUMBER, self.text)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: BLANK * len(match[0]), text)
