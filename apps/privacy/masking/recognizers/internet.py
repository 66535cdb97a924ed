"""Email and IP addresses. Presidio's email check is not used: it downloads the suffix list."""

import ipaddress
import re
from collections.abc import Iterator

from apps.privacy.masking.hits import CERTAIN, LABELLED, LIKELY, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import Scan
from apps.privacy.masking.vocabulary import Harmless
from apps.privacy.masking.words import FUNCTION_WORDS

# Scripts written without spaces are left out, or a whole sentence would pass for a mailbox.
_LETTER = r"0-9A-Za-z\u00c0-\u052f"
_MAILBOX = rf"(?<![{_LETTER}])(?P<mailbox>[{_LETTER}][{_LETTER}_.%+'-]{{0,63}}+)"
_NAME = rf"[{_LETTER}-]{{1,63}}+"
_TOP_LEVEL = rf"(?!(?:png|jpe?g|gif|svg|webp)\b)(?![\d-])[{_LETTER}-]{{2,24}}(?<!-)"
_EMAIL = re.compile(rf"{_MAILBOX}(?:@|%40)(?:{_NAME}\.){{1,8}}{_TOP_LEVEL}")

_AT = r"(?: ?[\[({<] ?(?:at|@) ?[\])}>] ?| ?@ ?| at )"
_DOT = r"(?: ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| dot )"
_SPELLED_EMAIL = re.compile(
    rf"{_MAILBOX}(?:{_DOT}{_NAME}){{0,3}}(?P<at>{_AT})(?P<domain>(?:{_NAME}(?:{_DOT}|\.)){{1,4}}"
    r"(?:com|org|net|edu|gov|info|biz|dev|app|[a-z]{2}))\b",
    re.IGNORECASE,
)
_SPELLING_HINT = re.compile(r"@|\bdot\b|[\[({<] ?at\b|mail", re.IGNORECASE)
_EMAIL_LABEL = re.compile(r"mail(?: address)?(?: is|:| me at| me on)? $", re.IGNORECASE)

_IPV4 = re.compile(r"(?<![0-9A-Za-z])(?<!\d\.)\d{1,3}(?:(?:\.|\[\.\])\d{1,3}){3}(?!\d|\.\d)")
_IPV6 = re.compile(
    r"(?<![0-9A-Za-z])(?:[0-9A-Fa-f]{0,4}:){2,7}(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9A-Fa-f]{0,4})"
    r"(?![0-9A-Za-z])"
)


def find_emails(scan: Scan) -> Iterator[Hit]:
    if "@" in scan.text or "%40" in scan.text:
        for match in _EMAIL.finditer(scan.text):
            yield Hit(*match.span(), Kind.EMAIL, LABELLED)
    if _SPELLING_HINT.search(scan.text):
        for match in _SPELLED_EMAIL.finditer(scan.text):
            if _is_spelled_email(match):
                yield Hit(*match.span(), Kind.EMAIL, LIKELY)


def _is_spelled_email(match: re.Match[str]) -> bool:
    if match["mailbox"].lower() in FUNCTION_WORDS:
        return False
    if match["at"].lower() not in (" at ", " @"):
        return True
    # "I work at example.com" names a site, so a plain "at" needs a second sign.
    labelled = _EMAIL_LABEL.search(match.string, max(match.start() - 24, 0), match.start())
    return bool(labelled or re.search(rf"{_DOT}|mail\.", match["domain"], re.IGNORECASE))


def find_ip_addresses(scan: Scan) -> Iterator[Hit]:
    if not scan.has_digits:
        return
    for match in _IPV4.finditer(scan.text):
        octets = [int(octet) for octet in re.findall(r"\d+", match[0])]
        if max(octets) <= 255 and not _is_version(scan, *match.span()):
            yield Hit(*match.span(), Kind.IP, CERTAIN)
    if scan.text.count(":") >= 2:
        for match in _IPV6.finditer(scan.text):
            if _is_ipv6(match[0]):
                yield Hit(*match.span(), Kind.IP, CERTAIN)


def _is_version(scan: Scan, start: int, end: int) -> bool:
    label = scan.labels.attached(start, end)
    if label is Harmless.VERSION or scan.text.endswith("==", 0, start):
        return True
    has_small_parts = all(len(part) <= 2 for part in scan.text[start:end].split("."))
    return (
        has_small_parts
        and not scan.text.startswith("10.", start)
        and scan.labels.mentioned_near(Harmless.VERSION, start, within=40)
        and not scan.labels.mentioned_near(Kind.IP, start, within=40)
    )


def _is_ipv6(candidate: str) -> bool:
    try:
        ipaddress.IPv6Address(candidate)
    except ValueError:
        return False
    # Slices such as [1::2] and names such as Face::add also parse.
    return len(candidate) >= 7 and any(character.isdigit() for character in candidate)
