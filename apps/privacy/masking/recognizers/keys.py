"""Cloud keys and API tokens: by their issuer's prefix, or by a label and a random look."""

import re
from collections.abc import Iterator
from itertools import pairwise

from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import CERTAIN, LABELLED, LIKELY, Hit, Scan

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
_LABELLED = re.compile(
    r"""
    (?<![a-z]) (?:
        (?P<secret>(?:secret|private|account|signing|shared)[\ _-]?(?:access[\ _-]?)?key
                   |(?:client|aws|app|api)?[\ _-]?secret)
      | (?P<access>access[\ _-]?key(?:[\ _-]?id)?|(?:aws|azure|gcp)\ key)
      | (?:api|auth|access)?(?:key|token)|bearer|authorization:\ basic|sig
    ) s?(?![a-z])
    (?=(?:[\ \t]+[a-z']{1,12}(?=[\s:=])){0,5} [\s"'`:=>(-]{1,8}
       (?P<value>[0-9a-z/+_~.-]{12,2000}+={0,2}))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LABEL_HINT = re.compile(r"key|token|secret|bearer|basic|sig=", re.IGNORECASE)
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
    if _LABEL_HINT.search(scan.text):
        yield from _find_labelled(scan.text)


def _find_labelled(text: str) -> Iterator[Hit]:
    position = 0
    while match := _LABELLED.search(text, position):
        value, position = match["value"].rstrip("."), match.end()
        if _looks_generated(value):
            kind = Kind.ACCESS_KEY if match["access"] else Kind.API_TOKEN
            start = match.start("value")
            position = start + len(value)
            if len(match["value"]) >= 2000:
                position = _end_of_word(text, position)
            yield Hit(start, position, Kind.SECRET_KEY if match["secret"] else kind, LABELLED)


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
