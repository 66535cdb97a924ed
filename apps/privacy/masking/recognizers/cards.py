"""Payment cards: the number, then the expiry date and security code that travel with it."""

import re
from collections.abc import Iterator

from babel.dates import get_month_names
from presidio_analyzer.predefined_recognizers import CreditCardRecognizer

from apps.privacy.masking.folding import simplified
from apps.privacy.masking.grammar import ENDS_IN_IS, ONLY_LINKS
from apps.privacy.masking.hits import CERTAIN, LABELLED, LIKELY, Hit, digits_of
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.phrases import pattern_of_any
from apps.privacy.masking.scan import Scan
from apps.privacy.masking.vocabulary import LANGUAGES, Harmless

_PRESIDIO = CreditCardRecognizer()

_DIGIT_RUN = re.compile(
    r"(?<![\d+])(?<!\d\.)\d++"
    r"(?:(?:[ \t]{1,3}|\r?\n| ?[-._] ?|(?:, ?|(?<=\d{4})/)(?=\d{4}\b))\d++(?!(?<!\d{4})/\d))*+"
)
_GROUP = re.compile(r"\d+")
_ISSUER_PREFIX = re.compile(r"[3-6]|2[2-7]|1800|2131|8[12]")
_PRINTED_LAYOUTS = ((4, 4, 4, 4, 3), (4, 4, 4, 4), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3))
_FEWEST_DIGITS, _MOST_DIGITS = 12, 19

_MONTH_NAME = pattern_of_any(
    simplified(name).rstrip(".")
    for file in sorted(LANGUAGES.glob("*.toml"))
    for width in ("wide", "abbreviated")
    for context in ("format", "stand-alone")
    for name in (*get_month_names(width, context, file.stem).values(), "sept")
)
_MONTH_AND_YEAR = r"(?:0?[1-9]|1[0-2]) ?[-/.] ?(?:20)?\d\d"
_EXPIRY = re.compile(
    rf"(?<![\d/.-])(?:(?P<numeric>{_MONTH_AND_YEAR})|20\d\d[-/](?:0[1-9]|1[0-2])"
    rf"|(?:0[1-9]|1[0-2]) ?(?:20)?[2-4]\d|\b{_MONTH_NAME}\.?,? (?:of |del? )?(?:20|')?[2-4]\d"
    r"|(?:20)?[2-4]\d ?[年년] ?[01]?\d ?[月월](?! ?\d\d?[日일号]))"
    r"(?!\d|[-/.]\d)",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?<![\d/.-])(?:\d{3,4}|\d \d \d(?: \d)?)(?!\d|[-/.]\d)")
_CODE_WORD = re.compile(r"\b(?:code|digits)\W{1,3}(?:is |are )?$", re.IGNORECASE)
_TRAILING_DETAILS = re.compile(
    rf"(?:[\s,;|/-]{{1,4}}(?P<early_code>\d{{3,4}})(?=[\s,;|]{{1,4}}{_MONTH_AND_YEAR}|\W{{0,3}}$))?"
    rf"(?:[\s,;|]{{1,4}}(?P<expiry>{_MONTH_AND_YEAR}|[01]\d\|(?:20)?\d\d)(?![/\d])"
    r"(?:[\s,;|]{1,4}(?P<code>\d{3,4})\b)?)?"
)
_CLAUSE_BREAK = re.compile(r"[,.;\n、。]|\band\b")
_NEAR_CARD, _BESIDE_CODE = 120, 20


def find_card_details(scan: Scan) -> Iterator[Hit]:
    if not scan.has_digits:
        return
    numbers = list(_find_numbers(scan))
    yield from numbers
    for number in numbers:
        yield from _find_trailing_details(scan.text, number.end)
    if Kind.CARD_EXPIRY in scan.labels or Kind.CARD_CODE in scan.labels:
        yield from _find_labelled_expiries(scan, has_card_number=bool(numbers))
    if numbers or Kind.CARD_CODE in scan.labels:
        yield from _find_labelled_codes(scan, has_card_number=bool(numbers))


def _find_numbers(scan: Scan) -> Iterator[Hit]:
    for run in _DIGIT_RUN.finditer(scan.without_everyday_numbers):
        if len(run[0]) < _FEWEST_DIGITS:
            continue
        groups = list(_GROUP.finditer(run.string, *run.span()))
        first = 0
        while first < len(groups):
            is_alone = first == 0 and len(groups) <= _MOST_DIGITS + 1
            hit = _printed_card(scan, groups[first : first + 5])
            if hit is None and is_alone:
                hit = _loosely_typed_card(scan, groups)
            if hit:
                yield hit
            first += len(_GROUP.findall(scan.text, hit.start, hit.end)) if hit else 1


def _printed_card(scan: Scan, groups: list[re.Match[str]]) -> Hit | None:
    """A card at the start of these groups, typed whole or spaced as it is printed."""
    sizes = tuple(len(group[0]) for group in groups)
    counts = [len(layout) for layout in _PRINTED_LAYOUTS if sizes[: len(layout)] == layout]
    if _FEWEST_DIGITS <= sizes[0] <= _MOST_DIGITS:
        counts = [1]
    for count in counts:
        start, end = groups[0].start(), groups[count - 1].end()
        digits = digits_of(scan.text[start:end])
        if scan.labels.attached(start, end) is Harmless.REFERENCE:
            return None
        if _is_issued(digits) and not _is_inside_a_code(scan.text, start, end):
            return Hit(start, end, Kind.CARD, CERTAIN)
        if count == 4 and len(digits) == 16 and _ISSUER_PREFIX.match(digits):
            return Hit(start, end, Kind.CARD, LIKELY)
    return None


def _loosely_typed_card(scan: Scan, groups: list[re.Match[str]]) -> Hit | None:
    start, end = groups[0].start(), groups[-1].end()
    digits = digits_of(scan.text[start:end])
    label = scan.labels.nearest(start, end)
    if label is Kind.CARD and _FEWEST_DIGITS <= len(digits) <= 2 * _MOST_DIGITS:
        return Hit(start, end, Kind.CARD, LABELLED)
    if isinstance(label, Harmless) or _is_inside_a_code(scan.text, start, end):
        return None
    is_card = 15 <= len(digits) <= 16 and _is_issued(digits) and "." not in scan.text[start:end]
    return Hit(start, end, Kind.CARD, LIKELY) if is_card else None


def _is_issued(digits: str) -> bool:
    # Only Maestro issues twelve digits, and only Visa and Maestro thirteen.
    short_prefixes = {12: ("50", "56", "57", "58", "6"), 13: ("4", "5", "6")}
    return (
        digits.startswith(short_prefixes.get(len(digits), ""))
        and _ISSUER_PREFIX.match(digits) is not None
        and bool(_PRESIDIO.validate_result(digits))
    )


def _is_inside_a_code(text: str, start: int, end: int) -> bool:
    neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
    return len(neighbours) == 2 and neighbours.isascii() and neighbours.isalpha()


def _find_trailing_details(text: str, card_end: int) -> Iterator[Hit]:
    details = _TRAILING_DETAILS.match(text, card_end)
    kinds = {"early_code": Kind.CARD_CODE, "expiry": Kind.CARD_EXPIRY, "code": Kind.CARD_CODE}
    for group, kind in kinds.items():
        if details and details[group]:
            yield Hit(*details.span(group), kind, LABELLED)


def _find_labelled_expiries(scan: Scan, *, has_card_number: bool) -> Iterator[Hit]:
    for match in _EXPIRY.finditer(scan.simple):
        is_beside_code = "/" in match[0] and scan.labels.mentioned_near(
            Kind.CARD_CODE, match.start(), within=_BESIDE_CODE
        )
        if not is_beside_code and scan.labels.nearest(*match.span()) is not Kind.CARD_EXPIRY:
            continue
        # Coupons, leases and passports expire too.
        is_about_a_card = has_card_number or any(
            scan.labels.mentioned_near(label, match.start(), within=_NEAR_CARD)
            for label in (Kind.CARD, Kind.CARD_CODE)
        )
        if is_about_a_card or (match["numeric"] and _is_bare_expiry(scan, match.start())):
            yield Hit(*match.span(), Kind.CARD_EXPIRY, LABELLED)


def _is_bare_expiry(scan: Scan, start: int) -> bool:
    """A form's wording, with nothing else named that could expire."""
    terms = scan.terms.between(start - 40, start)
    first = next((term for term in terms if Kind.CARD_EXPIRY in term.meanings), None)
    if first is None:
        return False
    before = _CLAUSE_BREAK.split(scan.simple[max(first.start - 40, 0) : first.start])[-1]
    return ONLY_LINKS.fullmatch(before) is not None


def _find_labelled_codes(scan: Scan, *, has_card_number: bool) -> Iterator[Hit]:
    for match in _CODE.finditer(scan.without_everyday_numbers):
        start, end = match.span()
        is_labelled = scan.labels.attached(start, end) is Kind.CARD_CODE or (
            scan.labels.mentioned_near(Kind.CARD_CODE, start, within=45)
            and scan.labels.nearest(start, end) in (Kind.CARD_CODE, Kind.CARD)
            and (
                ENDS_IN_IS.search(scan.simple, max(start - 16, 0), start)
                or scan.labels.attached(start, end) is Kind.CARD
            )
        )
        if (is_labelled and not scan.is_quantity(end)) or (
            has_card_number and _CODE_WORD.search(scan.text, max(start - 16, 0), start)
        ):
            yield Hit(start, end, Kind.CARD_CODE, LABELLED)
