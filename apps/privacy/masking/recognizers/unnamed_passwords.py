"""Secrets that nobody calls a password: "log in with X", or what follows a user name."""

import re
from collections.abc import Iterator

from apps.privacy.masking.grammar import HAS_IS, ONLY_LINKS, SENTENCE_END
from apps.privacy.masking.hits import LABELLED, LIKELY, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.recognizers import secret_words
from apps.privacy.masking.recognizers.secret_words import WORD, Word
from apps.privacy.masking.scan import BLANK, Scan
from apps.privacy.masking.vocabulary import Cue, Term

_IN_URL = re.compile(r"://[^\s:/@]{0,64}:([^\s/]{1,128})@")
_AFTER_USER_NAME = re.compile(
    r"""@[\w.-]{3,80}+["']?(?: ?[/|] ?|:)["']?([^\s/"']\S{5,127})""", re.ASCII
)
_HAS_A_DIGIT = re.compile(rf"(?<!{WORD})(?={WORD}{{4}})(?={WORD}{{0,40}}\d){WORD}{{4,64}}+")
# What a site's rules ask for: a capital, a small letter, a digit and a symbol.
_MEETS_PASSWORD_RULES = re.compile(
    r"(?=.*[A-Z])(?=.*[a-z])(?=.*\d)(?=.+[!@#$%&*].|.+[@#$%&*])[\w!@#$%&*-]{8,32}"
)
_REACH_CHARACTERS = 60


def find_unnamed_passwords(scan: Scan) -> Iterator[Hit]:
    if "@" in scan.text:
        yield from _find_after_user_names(scan.text)
    for match in _HAS_A_DIGIT.finditer(scan.text if scan.has_digits else ""):
        word = secret_words.trimmed(scan.text, *match.span())
        if _is_secret(scan, word) and not secret_words.is_named_as_harmless(scan, word):
            yield Hit(word.start, word.end, Kind.PASSWORD, LIKELY)


def _find_after_user_names(text: str) -> Iterator[Hit]:
    for match in _IN_URL.finditer(text):
        if BLANK not in match[1]:
            yield Hit(*match.span(1), Kind.PASSWORD, LABELLED)
    for match in _AFTER_USER_NAME.finditer(text):
        word = secret_words.trimmed(text, *match.span(1))
        if secret_words.may_be_a_password(word.text):
            yield Hit(word.start, word.end, Kind.PASSWORD, LIKELY)


def _is_secret(scan: Scan, word: Word) -> bool:
    if secret_words.is_digits(word.text):
        return _opens_a_lock(scan, word)
    if not secret_words.looks_like_a_password(word.text) or re.search(r"\.\w|[(\[=]", word.text):
        return False
    return bool(_MEETS_PASSWORD_RULES.fullmatch(word.text)) or any(
        Cue.ENTERING in term.meanings or _is_said_of_a_lock(scan, term, word)
        for term in _terms_in_sentence(scan, word)
    )


def _opens_a_lock(scan: Scan, word: Word) -> bool:
    """The digits in "the door opens with 4821"."""
    if not 4 <= len(word.text) <= 8 or secret_words.is_year(word.text):
        return False
    meanings = {meaning for term in _terms_in_sentence(scan, word) for meaning in term.meanings}
    return (
        {Cue.ENTERING, Cue.LOCK} <= meanings
        and not scan.is_quantity(word.end)
        and BLANK not in scan.without_everyday_numbers[word.start : word.end]
    )


def _is_said_of_a_lock(scan: Scan, term: Term, word: Word) -> bool:
    """The word in "the wifi is X". A phone has a lock too, but "my phone is X" names a model."""
    if Cue.LOCK not in term.meanings or Kind.PHONE in term.meanings:
        return False
    gap = scan.simple[term.end : word.start]
    return bool(HAS_IS.search(gap) and ONLY_LINKS.fullmatch(gap))


def _terms_in_sentence(scan: Scan, word: Word) -> list[Term]:
    near = scan.terms.between(word.start - _REACH_CHARACTERS, word.end + _REACH_CHARACTERS)
    return [
        term
        for term in near
        if (term.end <= word.start or term.start >= word.end)
        and not SENTENCE_END.search(
            scan.simple, min(term.end, word.end), max(term.start, word.start)
        )
    ]
