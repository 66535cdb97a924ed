"""Phone numbers: by their label, their international prefix, or their grouping."""

import re
from collections.abc import Iterator

import phonenumbers

from apps.privacy.masking.hits import LABELLED, LIKELY, PLAUSIBLE, Hit, digits_of
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import Scan
from apps.privacy.masking.vocabulary import Harmless
from apps.privacy.masking.words import MEASURES

_NUMBER = re.compile(
    r"""
    (?: (?<![0-9A-Za-z_])(?<![0-9A-Za-z][-./]) | (?=\+\d{1,3}\ \d) )
    (?P<number>
        (?:\(?\+\ ?)? (?:\(\d{1,5}\)|\d{1,15}+\)?+)
        (?: (?:\ ?[-/]\ (?=\d{3})|[-./\ ])? (?:\(\d{1,5}\)|\d{1,15}+) ){0,14}
    )
    (?:\ ?(?:x|ext\.?|extension)\ ?\d{1,6})?
    (?![0-9A-Za-z_]|-[A-Za-z]{1,3}\d)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NORTH_AMERICAN = re.compile(
    r"(?<![\d-])(?:(?:\+?1|001)[-. ]?)?(?:\(\d{3}\)[- ]?|[2-9]\d\d[-. ])\d{3}[-. ]\d{4}(?![\d-])"
    r"(?: ?(?:x|ext\.?) ?\d{1,6})?"
)
_NOT_A_PHONE = re.compile(
    r"""
      \+?\d+\.\d+(?:\ \d+\.\d+)*                                 # decimals
    | (?:(?:1\d|20)\d\d[-/\ ]{1,3})+(?:(?:1\d|20)\d\d|\d\d?)     # years
    | \d+0\ ?-\ ?\d+00                                           # a round range
    | (?:19|20)\d\d[01]\d[0-3]\d(?:[-\ ]?\d{4,6})?               # a compact date
    | \d\d?([-./])\d\d?\1\d\d(?:\ \d\d?)?                        # a short date
    | \d{1,3}\.\d(?:\.\d+)+                                      # a version
    | [0-3]?\d\ [0-3]?\d\ (?:19|20)\d\d                          # a spaced date
    | 97[89]-[-\d]{13}                                           # an ISBN
    """,
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[ .]\d{3})+")
_DOTTED_VERSION = re.compile(r"(?!\d{3}\.\d{3}\.\d{4}$|0\d)\d{1,3}(?:\.\d{1,4}){2,3}")
_SPACED_GROUPS = re.compile(r"(?!.* 000|(?:(?:19|20)?\d\d\b ?)+$)\d{2,5}(?: \d{2,5}){1,3}")
_LOCAL = re.compile(r"[2-9]\d\d-(?!1\d|20)\d{4}")  # 980-1037 is a span of years.
_NEXT_WORD = re.compile(r" ?([A-Za-z]+)")
# A signature often names the line after its number: "555 0132 (office)".
_LINE_NAME = re.compile(
    r"[ (-]{1,3}(?:office|home|work|mobile|cell|fax|direct)\b(?! \w|:)", re.IGNORECASE
)
_REGIONS_WITH_TRUNK_ZERO = ("GB", "FR", "AU", "IN", "NL", "DE")
# Where a mobile number is written as bare digits or in two groups, by its first digit.
_MOBILE_REGIONS = {
    "0": ("JP", "KR", "ID", "TR", "SA", "AE", "EG", "TW"),
    "1": ("CN",),
    "3": ("IT",),
    "8": ("RU", "IN"),
    **dict.fromkeys("679", ("IN",)),
}
_THREE_THREES = re.compile(r"[5-9]\d\d \d{3} (?!\d00)\d{3}")  # Spain, Portugal, Poland
_REACH_OF_A_REFERENCE = 40


def find_phones(scan: Scan) -> Iterator[Hit]:
    if not scan.has_digits:
        return
    text = scan.without_everyday_numbers
    for match in _NUMBER.finditer(text):
        end = _end_without_quantity(text, match)
        number = text[match.start() : min(end, match.end("number"))]
        if number.endswith(")") and "(" not in number:
            number, end = number[:-1], match.end("number") - 1
        if score := _score(scan, number, match.start(), end):
            yield Hit(match.start(), end, Kind.PHONE, score)
    # This shape is sure enough to pick out of a longer run of numbers.
    for match in _NORTH_AMERICAN.finditer(text):
        if not isinstance(scan.labels.attached(*match.span()), Harmless):
            yield Hit(*match.span(), Kind.PHONE, LIKELY)


def _end_without_quantity(text: str, match: re.Match[str]) -> int:
    """In "555 0123 2 times", the last group belongs to the next word."""
    following = _NEXT_WORD.match(text, match.end())
    if following and following[1].lower() in MEASURES:
        return match.start() + max(match[0].rfind(" "), 0)
    return match.end()


def _score(scan: Scan, number: str, start: int, end: int) -> float | None:
    digits = digits_of(number)
    if not 6 <= len(digits) <= 17:
        return None
    if "+" in number[:2] and len(digits) >= 8 and not re.fullmatch(r"\+\d+\.\d{1,8}", number):
        return LABELLED
    attached = scan.labels.attached(start, end)
    if attached is Kind.PHONE and len(digits) <= 15:
        return LABELLED
    if isinstance(attached, Harmless) or not 7 <= len(digits) <= 15:
        return None
    if _NOT_A_PHONE.fullmatch(number) or scan.text.endswith("#", 0, start):
        return None
    is_named = scan.labels.nearest(start, end) is Kind.PHONE or _LINE_NAME.match(scan.text, end)
    if is_named and not _is_timestamp(number):
        return LIKELY
    # Alone on a line, as in a signature or a bare reply, spaced digits are rarely an amount.
    if len(digits) >= 8 and _SPACED_GROUPS.fullmatch(number) and scan.fills_line(start, end):
        return PLAUSIBLE
    if _is_grouped_like_a_phone(number, digits):
        return PLAUSIBLE
    is_explained = scan.is_quantity(end) or any(
        scan.labels.mentioned_near(label, start, within=_REACH_OF_A_REFERENCE) for label in Harmless
    )
    return PLAUSIBLE if not is_explained and _is_mobile(number, digits) else None


def _is_mobile(number: str, digits: str) -> bool:
    if _THREE_THREES.fullmatch(number):
        return True
    if not 10 <= len(digits) <= 13 or not re.fullmatch(r"\d+(?:[ -]\d+)?", number):
        return False
    return any(_is_mobile_in(region, digits) for region in _MOBILE_REGIONS.get(digits[0], ()))


def _is_mobile_in(region: str, digits: str) -> bool:
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:  # It starts like a call abroad, to no country.
        return False
    return phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE


def _is_timestamp(number: str) -> bool:
    return number.isdigit() and len(number) in (10, 13) and number.startswith("1")


def _is_grouped_like_a_phone(number: str, digits: str) -> bool:
    if number.isdigit():
        return _is_assigned(digits)
    if _THOUSANDS.fullmatch(number) or _DOTTED_VERSION.fullmatch(number):
        return False
    groups = re.findall(r"\d+", number)
    if any(len(group) == 1 for group in groups[2:]) or len(digits) > 14:
        return False
    if number.startswith("(") or (number.startswith("0") and len(digits) >= 9):
        return len(digits) >= 8 and len(groups) > 1
    is_list_of_small_numbers = re.fullmatch(r"\d\d?(?: \d\d?)+", number) is not None
    is_grouped = len(groups) >= 3 and 8 <= len(digits) <= 12 and not is_list_of_small_numbers
    return is_grouped or bool(_LOCAL.fullmatch(number))


def _is_assigned(digits: str) -> bool:
    """Bare digits count only when some large numbering plan really has that number."""
    if len(digits) not in (10, 11):
        return False
    regions = _REGIONS_WITH_TRUNK_ZERO if digits.startswith("0") else ("US",)
    national = int(digits[1:] if len(digits) == 11 and digits.startswith("1") else digits)
    return any(
        phonenumbers.is_valid_number(
            phonenumbers.PhoneNumber(phonenumbers.country_code_for_region(region), national)
        )
        for region in regions
    )
