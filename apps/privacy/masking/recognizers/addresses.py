"""Street addresses.

Any number beside some words might be one. Each such reading collects evidence: a street word,
capitals, a flat number, a lead-in such as "I live at", a postcode. With enough of it, the street
is masked together with the town and postcode that follow, since a contact field needs them whole.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from apps.privacy.masking.hits import LIKELY, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.recognizers import street_words as words
from apps.privacy.masking.recognizers.address_tokens import Tokens
from apps.privacy.masking.recognizers.local_addresses import follows_lead_in
from apps.privacy.masking.scan import Scan

_ENOUGH_EVIDENCE = 3
_MOST_NAME_WORDS = 5

_POST_BOX = re.compile(
    r"(?<!\w)(?:\d{1,6} )?(?:p\.? ?o\.? ?box|post office box|gpo box|postbus|postfach|postboks"
    r"|apartado(?: de correos)?|caixa postal|bo[iî]te postale|private bag) ?#?\d{1,6}"
    r"|\b(?:(?:psc|unit|cmr) \d{1,5},? box \d{1,5}|us(?:s|ns|nv|cgc) [\w-]{1,30})"
    r"[\s,>]{1,6}[adf]po,? a[aep] \d{5}|\b[adf]po,? a[aep] \d{5}"
    r"|\b(?:rr|hc|rural route) ?\d{1,3},? box \d{1,5}"
    r"|\bapt\.? ?#?\d{1,5}[a-z]?\b(?! (?:min|mile|block|year|month|day|hour))",
    re.IGNORECASE,
)
_PLAIN_STREET = re.compile(r"(?:Street|St|Road|Rd|Avenue|Ave|Boulevard|Blvd|Lane|Way|Plaza)\b")
# With no digit to go by, only capitals and a plain street word will do: "One Microsoft Way".
_SPELLED_NUMBER = re.compile(
    rf"\b(?i:(?:(?:{'|'.join(sorted(words.NUMBER_WORDS))})[ -]){{1,3}})"
    r"(?:[A-Z][a-z]{1,20} ){1,3}"
    rf"{_PLAIN_STREET.pattern}(?! [A-Za-z]+s\b)"
)
_LEAD_IN = re.compile(
    r"""(?:
        (?<!ip\ )(?<!mail\ )(?<!web\ )(?<!mac\ )address(?:es)?\b
        (?:[^.\n\d]{0,30}?(?:\b(?:is|was|to|at|in|as|with)|[:?-]))?
      | \b(?:liv(?:e|es|ed|ing)|resid(?:e|es|ing)|located|based|situated|staying)\ (?:at|on)
      | \b(?P<motion>mov(?:e|ed|ing)|(?:ship|deliver|mail|sen[dt]|return)\w{0,4}(?:\ \w+){0,3})\ to
    )[\s>]{1,8}$""",
    re.VERBOSE | re.IGNORECASE,
)
_CORNER_WORD = re.compile(r"(?:corner|intersection|junction) of ")
_CORNER = re.compile(rf"\b(?:the )?{_CORNER_WORD.pattern}", re.IGNORECASE)
_BEFORE_A_YEAR = ("in", "since", "by", "of", "the", "until", "before", "after")
_ANY_ENDING = words.SURE_ENDINGS | words.USUAL_ENDINGS | words.RARE_ENDINGS
_PREPOSITIONS = ("at", "on", "to", "from", "in", "is", "near")


class Street(NamedTuple):
    """Token positions, both included, and the evidence in the street's own words."""

    first: int
    last: int
    evidence: int


def find_addresses(scan: Scan) -> Iterator[Hit]:
    corners = list(_CORNER.finditer(scan.text)) if _CORNER_WORD.search(scan.simple) else []
    spelled = list(_SPELLED_NUMBER.finditer(scan.text)) if _PLAIN_STREET.search(scan.text) else []
    if not (scan.has_digits or corners or spelled):
        return
    tokens = Tokens(scan.without_everyday_numbers)
    for match in (*_POST_BOX.finditer(tokens.text), *spelled):
        last = tokens.locality_after(tokens.index_at(match.end() - 1)).last
        yield Hit(match.start(), max(tokens[last].end, match.end()), Kind.ADDRESS, LIKELY)
    for corner in corners:
        if crossing_end := _crossing(tokens, tokens.index_at(corner.end())):
            yield Hit(corner.start(), tokens[crossing_end].end, Kind.ADDRESS, LIKELY)
    for number in tokens.house_numbers():
        for street in (_number_first(tokens, number), _number_last(tokens, number)):
            if street and (hit := _confirmed(scan, tokens, street)):
                yield hit


def _number_first(tokens: Tokens, number: int) -> Street | None:
    """The reading "12 Elm Street" or "12 rue de Rivoli"."""
    names = tokens.names_from(number + 1, _MOST_NAME_WORDS)
    if not names or tokens[number - 1].lower in words.NUMBERED_THINGS:
        return None
    if tokens[names[-1]].lower in words.NUMBERED_ROADS and tokens.is_house_number(names[-1] + 1):
        last = names[-1] + 1
        is_long = len(tokens[number].lower) >= 3 and not tokens[number].is_year
        return Street(number, last + (tokens[last + 1].lower in words.DIRECTIONS), 2 + is_long)
    evidence, last = max(
        ((_ending_evidence(tokens, names[0], at), at) for at in names), default=(0, 0)
    )
    if evidence and evidence >= _opening_evidence(tokens, names[0], names[-1]):
        if tokens[last + 1].lower in words.DIRECTIONS and tokens.continues(last + 1):
            last += 1
    else:
        last = tokens.end_of_name(names)
        evidence = _opening_evidence(tokens, names[0], last) or int(tokens[names[0]].is_capital)
    # Counts are small or round far more often than house numbers are.
    evidence += evidence == 2 and tokens[last].is_capital and _is_uneven(tokens[number].lower)
    if tokens.is_house_number(last + 1) and tokens.continues(last + 1):
        last, evidence = last + 1, evidence + 1
    if tokens[number].is_year and tokens[number - 1].lower in _BEFORE_A_YEAR:
        evidence -= 3
    elif tokens[number].is_year and evidence < 4:
        evidence -= 1
    return Street(number, last, evidence)


def _is_uneven(number: str) -> bool:
    return len(number) >= 3 and not number.endswith("00")


def _number_last(tokens: Tokens, number: int) -> Street | None:
    """The reading "Hauptstraße 5" or "Rua Augusta, 12"."""
    names = tokens.names_before(number, _MOST_NAME_WORDS)
    if not names:
        return None
    evidence, first = max((_opening_evidence(tokens, at, names[-1]), at) for at in names)
    if evidence < _ENOUGH_EVIDENCE:
        first = tokens.start_of_name(names)
        evidence = _closing_evidence(tokens, names)
        if "," in tokens[number].gap:
            # In "Acme Ltd, 12 Elm Street" the number belongs to the words after it.
            if tokens.names_from(number + 1, 1) and tokens.continues(number + 1):
                return None
            evidence = min(evidence, 1)
        if tokens[first].lower in words.ENDINGS_BEFORE_NUMBER and first > names[0]:
            first -= 1
    may_be_a_date = tokens[number].is_year and evidence < _ENOUGH_EVIDENCE
    return Street(first, number, evidence - may_be_a_date)


def _ending_evidence(tokens: Tokens, first: int, at: int) -> int:
    ending, is_capital = tokens[at].lower, tokens[first].is_capital
    if at == first:
        return 3 if ending == "broadway" else 0
    if ending in words.SURE_ENDINGS:
        return 3 + is_capital
    if ending in words.USUAL_ENDINGS:
        return 3 if is_capital else 2
    is_rare = ending in words.RARE_ENDINGS or ending.removesuffix("s") in _ANY_ENDING
    return 1 + (is_capital and tokens[at].is_capital) if is_rare else 0


def _opening_evidence(tokens: Tokens, at: int, last: int) -> int:
    opening = tokens[at]
    if at >= last:
        return 0
    if opening.lower in words.SURE_OPENINGS:
        return 3
    if opening.lower not in words.USUAL_OPENINGS:
        return 0
    is_abbreviated = len(opening.lower) == 2 and "." in tokens[at + 1].gap
    is_spelled_out = len(opening.lower) > 2 and opening.is_capital
    is_et_al = tokens[at - 1].lower == "et"
    return (
        3 if tokens[last].is_capital and (is_abbreviated or is_spelled_out) and not is_et_al else 1
    )


def _closing_evidence(tokens: Tokens, names: range) -> int:
    closing = tokens[names[-1]]
    has_name = len(names) > 1
    if words.SURE_COMPOUND.search(closing.lower):
        return 3
    if has_name and closing.lower in words.ENDINGS_BEFORE_NUMBER:
        is_english_too = closing.lower in ("tie", "tee", "u", "cd", "cad", "gate")
        if closing.lower == "gate" and closing.is_capital:
            return 0
        return 1 + tokens[names[-2]].is_capital if is_english_too else 3
    if has_name and closing.lower in words.SURE_ENDINGS:
        return 1 + tokens[names[-2]].is_capital
    return closing.is_capital + bool(words.USUAL_COMPOUND.search(closing.lower))


def _confirmed(scan: Scan, tokens: Tokens, street: Street) -> Hit | None:
    first, has_unit_before = tokens.numbers_before(street.first)
    # Most numbers follow some word, and walking over what comes after each of them is slow.
    if street.evidence <= 0 and not (
        has_unit_before or tokens.may_have_telling_locality(street.last)
    ):
        return None
    locality = tokens.locality_after(street.last)
    start, end = tokens[first].start, tokens[locality.last].end
    evidence = street.evidence + locality.evidence + 2 * (has_unit_before or locality.has_unit)
    if lead_in := _LEAD_IN.search(tokens.text, max(start - 60, 0), start):
        # People also move to Windows 11 and send things to Room 101.
        evidence += 1 if lead_in["motion"] and tokens[first].is_word else 2
    elif follows_lead_in(scan, start) and street.evidence > 0:
        evidence += 2
    elif street.evidence >= 2 and (
        tokens[first - 1].lower in _PREPOSITIONS or locality.has_town or scan.fills_line(start, end)
    ):
        evidence += 1
    if evidence < _ENOUGH_EVIDENCE:
        return None
    closes_bracket = tokens.text.startswith(")", end) and "(" in tokens.text[start:end]
    return Hit(start, end + closes_bracket, Kind.ADDRESS, LIKELY)


def _crossing(tokens: Tokens, first: int) -> int | None:
    """The last token of "Elm Street and 5th Avenue", if these tokens name two streets."""
    middle = tokens.end_of_street_words(first)
    joint = middle + 1
    if middle < first or not (tokens[joint].lower == "and" or "&" in tokens[joint].gap):
        return None
    second = joint + (tokens[joint].lower == "and")
    last = tokens.end_of_street_words(second)
    named = [tokens[at] for at in range(first, last + 1)]
    has_street_word = any(
        token.lower in words.SURE_ENDINGS | words.USUAL_ENDINGS or token.lower[:1].isdigit()
        for token in named
    )
    is_corner = tokens[first - 2].lower == "corner" and tokens[first].is_capital
    return last if last >= second and (has_street_word or is_corner) else None
