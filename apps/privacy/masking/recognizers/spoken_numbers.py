"""Digits as a voice transcript writes them: "four one five"."""

import re
from collections.abc import Iterator

from apps.privacy.masking.grammar import ONLY_LINKS, WORD_START
from apps.privacy.masking.hits import LABELLED, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import Scan
from apps.privacy.masking.vocabulary import Cue, words_pattern

_LONG_KINDS = (
    *(Kind.PHONE, Kind.CARD, Kind.SSN, Kind.BANK_ACCOUNT, Kind.PASSPORT),
    *(Kind.NATIONAL_ID, Kind.TAX_ID, Kind.HEALTH_ID, Kind.DRIVER_LICENSE),
)
KINDS = (*_LONG_KINDS, Kind.CARD_CODE, Kind.PASSWORD)

_DIGIT = re.compile(words_pattern("digits"))
_SPOKEN = re.compile(rf"{WORD_START}{_DIGIT.pattern}(?:[ ,、-]{{0,2}}{_DIGIT.pattern}){{2,24}}")
_FEWEST_IN_A_LONG_NUMBER, _FEWEST_IN_A_PIN = 7, 4
_REACH_CHARACTERS = 40


def find_spoken_numbers(scan: Scan) -> Iterator[Hit]:
    if scan.terms.meanings.isdisjoint((*KINDS, Cue.PIN, Cue.PASSWORD_IS, Cue.OWN_NUMBER)):
        return
    for match in _SPOKEN.finditer(scan.simple):
        count, label = len(_DIGIT.findall(match[0])), scan.labels.nearest(*match.span())
        if count >= _FEWEST_IN_A_PIN and _follows_a_password_name(scan, match.start()):
            yield Hit(*match.span(), Kind.PASSWORD, LABELLED)
        elif isinstance(label, Kind) and (
            label is Kind.CARD_CODE or (label in _LONG_KINDS and count >= _FEWEST_IN_A_LONG_NUMBER)
        ):
            yield Hit(*match.span(), label, LABELLED)


def _follows_a_password_name(scan: Scan, start: int) -> bool:
    return any(
        not term.meanings.isdisjoint((Kind.PASSWORD, Cue.PIN, Cue.PASSWORD_IS))
        and ONLY_LINKS.fullmatch(scan.simple, term.end, start)
        for term in scan.terms.between(start - _REACH_CHARACTERS, start)
    )
