"""Identity, tax, health, passport, licence and bank numbers. Most have no shape but their label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from presidio_analyzer.predefined_recognizers import IbanRecognizer, UsSsnRecognizer

from apps.privacy.masking.hits import CERTAIN, LABELLED, LIKELY, Hit, digits_of
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import Scan
from apps.privacy.masking.vocabulary import Harmless

_PRESIDIO_IBAN = IbanRecognizer()
_PRESIDIO_SSN = UsSsnRecognizer()


class Size(NamedTuple):
    fewest_digits: int
    shortest: int
    longest: int


_SIZES = {
    Kind.SSN: Size(9, 9, 9),
    Kind.NATIONAL_ID: Size(5, 6, 20),
    Kind.TAX_ID: Size(4, 8, 20),
    Kind.HEALTH_ID: Size(5, 6, 20),
    Kind.PASSPORT: Size(5, 6, 16),
    Kind.DRIVER_LICENSE: Size(4, 5, 20),
    Kind.BANK_ACCOUNT: Size(6, 6, 34),
    Kind.IBAN: Size(8, 12, 34),
}
LABELLED_KINDS = tuple(_SIZES)
_KINDS_ON_CARDS = (Kind.NATIONAL_ID, Kind.TAX_ID, Kind.HEALTH_ID)
_KINDS_THAT_EXPIRE = (*_KINDS_ON_CARDS, Kind.PASSPORT, Kind.DRIVER_LICENSE)
# Words between the label and the number weaken the tie, so the number must be more striking.
_FEWEST_DIGITS_AT_A_DISTANCE = 7
_REACH_OF_A_DOCUMENT = 50

_SSN = re.compile(r"(?<![0-9A-Za-z])(?<!\d[-. ])\d{3}([-. ])\d\d\1\d{4}(?![0-9A-Za-z]|[-.]\d)")
_IDENTIFIER = re.compile(
    r"""
    (?<![0-9A-Za-z])
    (?: (?:[A-Z]{3}\ ){2}(?=\d\d[A-Z]) | [A-Z]{1,4}\ (?=\d)
      | (?<!\w)(?:[IVX]{1,4}-)?[А-Я]{2}\ ?(?:№\ ?)?(?=\d{6})
      | [a-z]{2}\ (?=\d\d\ \d\d\ \d\d\ [a-d]\b) | (?:[A-Z]{1,6}-){1,3} )?
    (?=[A-Za-z*]{0,12}\d)[0-9A-Za-z*]{1,34}+
    (?: -[0-9A-Z]{1,20}+(?![a-z]) | /[A-Z](?=/)
      | (?:[ ./]|\ -\ |,?\ (?:№|номер)\ ?|\ [A-ZА-Я]{1,2}\ )(?=[A-Z]{0,4}\d)[0-9A-Z]{1,20}+(?![a-z])
    ){0,12}
    # a check letter
    (?: \ ?\([0-9A]\) | -[a-z]\b | \ (?:[A-HJ-Z]{1,2}|[a-z])(?=[.,;!?]|$) | \ [A-D]\b )?
    """,
    re.VERBOSE,
)
_PREFIX = re.compile(r"[A-ZА-Я]{1,6}[ -]|[A-Za-z]{3,12}(?=\d{6})")
_YEARS = re.compile(r"(?:19|20)\d\d(?:[-/ ]{1,3}(?:(?:19|20)?\d\d))?s?")
_IBAN = re.compile(
    r"(?<![0-9A-Za-z])[A-Za-z]{2}\d\d"
    r"(?=((?:[ -]?[0-9A-Za-z]{4}){2,7}(?:[ -]?[0-9A-Za-z]{1,3})?)(?![0-9A-Za-z]))"
)
_SHORTEST_IBAN = 15


def find_social_security_numbers(scan: Scan) -> Iterator[Hit]:
    for match in _SSN.finditer(scan.text if scan.has_digits else ""):
        label = scan.labels.attached(*match.span())
        if isinstance(label, Harmless) or label is Kind.PHONE:
            continue
        # With dashes the shape is enough, even for a number that was never issued.
        if match[1] == "-" or not _PRESIDIO_SSN.invalidate_result(match[0]):
            yield Hit(*match.span(), Kind.SSN, LIKELY + 0.1)


def find_ibans(scan: Scan) -> Iterator[Hit]:
    for match in _IBAN.finditer(scan.text if scan.has_digits else ""):
        candidate = match[0] + match[1]
        # A short word after the number looks like one more group, so try without it.
        while len(candidate) >= _SHORTEST_IBAN and len(digits_of(candidate)) >= 8:
            if _PRESIDIO_IBAN.validate_result(candidate.upper()) is not False:
                yield Hit(match.start(), match.start() + len(candidate), Kind.IBAN, CERTAIN)
                break
            candidate = candidate.rpartition(" ")[0]


def find_labelled_numbers(scan: Scan) -> Iterator[Hit]:
    if not scan.has_digits or not any(kind in scan.labels for kind in _SIZES):
        return
    for match in _IDENTIFIER.finditer(scan.without_everyday_numbers):
        start, end = _without_label(scan, match), match.end()
        kind = scan.labels.nearest(start, end)
        if kind is Kind.CARD:  # Identity and health numbers come on cards too.
            kind = next((each for each in _KINDS_ON_CARDS if _is_near(scan, each, start)), kind)
        elif kind is Kind.CARD_EXPIRY:  # "My passport expires in May, the number is …"
            kind = next((each for each in _KINDS_THAT_EXPIRE if _is_near(scan, each, start)), kind)
        if isinstance(kind, Kind) and kind in _SIZES and _fits(scan, kind, start, end):
            yield Hit(start, end, kind, LABELLED)


def _is_near(scan: Scan, kind: Kind, position: int) -> bool:
    return scan.labels.mentioned_near(kind, position, within=_REACH_OF_A_DOCUMENT)


def _without_label(scan: Scan, match: re.Match[str]) -> int:
    """Where the number starts. Capitals before it may be its series, or its label: "DNI 123"."""
    prefix = _PREFIX.match(match[0])
    if not prefix:
        return match.start()
    end = match.start() + prefix.end()
    is_label = any(
        term.start < end and term.end > match.start()
        for term in scan.terms.between(match.start() - 30, end)
    )
    # After another label, short or joined letters belong to the number: "account HDFC0123…".
    is_series = (len(prefix[0]) <= 3 or prefix[0].isalpha()) and scan.labels.attached(
        match.start(), match.start()
    )
    is_link = prefix[0] in ("NO ", "IS ", "ID ", "NR ")
    return end if is_link or (is_label and not is_series) else match.start()


def _fits(scan: Scan, kind: Kind, start: int, end: int) -> bool:
    value, size = scan.text[start:end], _SIZES[kind]
    if _YEARS.fullmatch(value) or re.fullmatch(r"\d+\.\d\d?", value):
        return False
    if value[-1].isdigit() and scan.is_quantity(end):
        return False
    digit_count, length = len(digits_of(value)), sum(map(str.isalnum, value))
    if scan.labels.attached(start, end) is kind:
        # A digit too few or too many is a slip, and nearly as telling as the right number.
        is_code = not value.isdigit() and length >= 7 and digit_count >= 2
        has_digits = digit_count >= size.fewest_digits - (kind is Kind.SSN) or is_code
        return has_digits and length >= size.shortest - (kind is Kind.SSN)
    fewest = max(size.fewest_digits, _FEWEST_DIGITS_AT_A_DISTANCE - (not value.isdigit()))
    return digit_count >= fewest and size.shortest <= length <= size.longest
