"""Cloud keys and API tokens: by their issuer's prefix, or by a label and a random look."""

import re
from collections.abc import Iterator
from itertools import pairwise

from apps.privacy.masking.hits import CERTAIN, LABELLED, LIKELY, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import Scan
from apps.privacy.masking.vocabulary import Harmless, Term

_TOKEN_FORMATS = (
    r"sk-(?=[\w-]{0,60}[\dA-Z])[\w-]{20,}",  # OpenAI, Anthropic
    r"(?:[spr]k_(?:live|test)|whsec)_\w{10,}",  # Stripe
    r"gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}",
    r"xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,}",
    r"ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",  # Google OAuth
    r"SG\.[\w-]{16,}\.[\w-]{16,}",  # SendGrid
    r"(?:hf|npm|gsk|r8|shp(?:at|ss|ca)|dop_v1|lin_api|ntn)_[A-Za-z0-9]{24,}",
    r"pypi-[\w-]{40,}|SK[0-9a-f]{32}|key-[0-9a-f]{32}",
    r"kw_(?=[\w-]{0,60}[\dA-Z])[\w.-]{20,}(?<!\.)",  # Keepwell's own
    r"(?:(?<=/you/)|(?<=/download/))[\w-]{200,}",  # its links to a person's page and export
    r"eyJ[\w-]{10,}+(?:\.[\w-]++){1,4}|eyJ[\w-]{40,}",  # JSON Web Tokens
    r"\d{8,10}:AA[\w-]{30,}",  # Telegram
)
_EDGE = r"(?<![0-9A-Za-z_-])"
_KNOWN_FORMATS = {
    Kind.API_TOKEN: re.compile(rf"{_EDGE}(?:{'|'.join(_TOKEN_FORMATS)})", re.ASCII),
    Kind.ACCESS_KEY: re.compile(
        r"(?<![0-9A-Za-z])(?:(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{12,20}|akia[0-9a-z]{16}"
        r"|AIza[\w-]{30,}|GOOG[0-9A-Z]{16,60}|LTAI[0-9A-Za-z]{12,24})",
        re.ASCII,
    ),
    Kind.SECRET_KEY: re.compile(
        r"-----BEGIN [A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----"
        r"(?:(?:\s|\\n)*+(?:(?:Proc-Type|DEK-Info): \S++|[0-9A-Za-z+/=]{16,}+))*+"
        r"(?:[\s\\0-9A-Za-z+/=]{0,80}-----END [A-Z ]{0,40}-----)?"
    ),
}
_VALUE = r"(?P<value>[0-9a-z/+_~.-]{12,2000}+={0,2})"
_VALUE_AFTER_NAME = re.compile(
    rf"""(?:[ \t]+[a-z']{{1,12}}(?=[\s:=])){{0,5}}[\s"'`:=>(-]{{1,8}}{_VALUE}"""
)
_ANY_VALUE = re.compile(rf"(?<![0-9a-z/+_~.:@-]){_VALUE}")
_KINDS = (Kind.SECRET_KEY, Kind.ACCESS_KEY, Kind.API_TOKEN)
_REACH_CHARACTERS = 60
_LONG_WORD = re.compile(r"[0-9A-Za-z/+_~.-]{12}")
# AWS secrets are 40 characters of base64, and Azure's are 88.
_BARE_SECRET = re.compile(
    r"(?<![0-9A-Za-z/+._-])(?:[0-9A-Za-z/+]{40}|[0-9A-Za-z/+]{86}==)(?![0-9A-Za-z/+=_-])"
)


def find_keys(scan: Scan) -> Iterator[Hit]:
    if not _LONG_WORD.search(scan.text) and "-----" not in scan.text:
        return
    for kind, pattern in _KNOWN_FORMATS.items():
        for match in pattern.finditer(scan.text):
            yield Hit(*match.span(), kind, CERTAIN)
    for match in _BARE_SECRET.finditer(scan.text):
        if _has_random_case(match[0]):
            yield Hit(*match.span(), Kind.SECRET_KEY, LIKELY)
    yield from _find_labelled(scan)


def _find_labelled(scan: Scan) -> Iterator[Hit]:
    position = 0
    for term in scan.terms.meaning(*_KINDS):
        kind = next(kind for kind in _KINDS if kind in term.meanings)
        for match in _values_near(scan, term, kind) if term.start >= position else ():
            start, end = match.span("value")
            value = scan.text[start:end].rstrip(".")
            if _looks_generated(value):
                is_cut_short = end - start >= 2000
                position = _end_of_word(scan.text, end) if is_cut_short else start + len(value)
                yield Hit(start, position, kind, LABELLED)
                break


def _values_near(scan: Scan, term: Term, kind: Kind) -> Iterator[re.Match[str]]:
    if match := _VALUE_AFTER_NAME.match(scan.simple, term.end):
        yield match
    if kind in term.vague:
        return
    before = range(max(term.start - 2 * _REACH_CHARACTERS, 0), term.start)
    for at in (*range(term.end, term.end + _REACH_CHARACTERS), *reversed(before)):
        match = _ANY_VALUE.match(scan.simple, at)
        is_apart = match and (at >= term.end or match.end() <= term.start)
        if match and is_apart and not isinstance(scan.labels.attached(*match.span()), Harmless):
            yield match


def _end_of_word(text: str, position: int) -> int:
    space = re.compile(r"\s").search(text, position)
    return space.start() if space else len(text)


def _looks_generated(value: str) -> bool:
    head = value[:80]
    has_both = re.search(r"\d", head) and re.search(r"[A-Za-z]", head)
    is_dated_name = re.fullmatch(r"(?:[a-z]+|\d{1,4}(?:st|nd|rd|th)?)(?:-[a-z]+)+", head)
    return bool(has_both and not is_dated_name) or _has_random_case(head)


def _has_random_case(value: str) -> bool:
    """Random letters mix their cases far more than the words of a path or a name do."""
    letters = [character.isupper() for character in value if character.isalpha()]
    changes = sum(first != second for first, second in pairwise(letters))
    return changes >= 6 and 0.25 <= sum(letters) / len(letters) <= 0.85
