"""Secrets that nobody calls a password: "log in with X", or what follows a user name."""

import re
from collections.abc import Iterator

from apps.privacy.masking.grammar import ENDS_IN_IS, HAS_IS, ONLY_LINKS, SENTENCE_END
from apps.privacy.masking.hits import LABELLED, LIKELY, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.phrases import LETTER
from apps.privacy.masking.recognizers import secret_words
from apps.privacy.masking.recognizers.secret_words import WORD, Word
from apps.privacy.masking.scan import BLANK, Scan
from apps.privacy.masking.vocabulary import Cue, Harmless, Term, closed_up

_IN_URL = re.compile(r"://[^\s:/@]{0,64}:([^\s/]{1,128})@")
_AFTER_USER_NAME = re.compile(
    r"""@[\w.-]{3,80}+["']?(?: ?[/|] ?|:)["']?([^\s/"']\S{5,127})""", re.ASCII
)
_HAS_A_DIGIT = re.compile(rf"(?<!{WORD})(?={WORD}{{4}})(?={WORD}{{0,40}}\d){WORD}{{4,64}}+")
# What a site's rules ask for: letters, a digit and a symbol.
_MEETS_PASSWORD_RULES = re.compile(
    r"(?=.*[a-zа-я]{2})(?=.*\d)(?=.+[!@#$%&*].|.+[@#$%&*])[\w!@#$%&*-]{8,32}"
)
_LETTERS = re.compile(f"{LETTER}+")
_WORDS_AROUND_DIGITS = re.compile(r"[A-Z][a-z]{2,}\d{2,4}[A-Z]?[a-z]{4,}!?")
_WORD_AND_DIGITS = re.compile(rf"(?=.*{LETTER}{{4}})(?=.*\d.*\d).{{8}}")
_REACH_CHARACTERS = 60
_LONGEST_NAME = 12


def _less_one_letter(word: str) -> set[str]:
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))}


_MISSPELT_NAMES = {
    misspelt
    for name in closed_up(Kind.PASSWORD)
    if 5 <= len(name) <= _LONGEST_NAME
    for misspelt in _less_one_letter(name)
}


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
        return _is_a_code(scan, word)
    if not secret_words.looks_like_a_password(word.text) or re.search(r"\.\w|[(\[=]", word.text):
        return False
    if _MEETS_PASSWORD_RULES.fullmatch(word.text) or _WORDS_AROUND_DIGITS.fullmatch(word.text):
        return True
    if _is_near_a_misspelt_name(scan, word):
        return True
    is_word_like = _WORD_AND_DIGITS.match(scan.simple[word.start : word.end])
    return any(
        Cue.ENTERING in term.meanings
        or _is_said_of_a_lock(scan, term, word)
        or (is_word_like and _is_about_an_account(term))
        for term in _terms_in_sentence(scan, word)
    )


def _is_about_an_account(term: Term) -> bool:
    is_lock = Cue.LOCK in term.meanings and Kind.PHONE not in term.meanings
    return is_lock or not term.meanings.isdisjoint((Kind.BANK_ACCOUNT, Cue.USER_NAME))


def _is_near_a_misspelt_name(scan: Scan, word: Word) -> bool:
    """Whether a word for "password" stands near, with one letter wrong, missing or added."""
    before = scan.simple[max(word.start - _REACH_CHARACTERS, 0) : word.start]
    near = _LETTERS.findall(f"{before} {scan.simple[word.end : word.end + _REACH_CHARACTERS]}")
    runs = ("".join(near[at : at + count]) for at in range(len(near)) for count in (1, 2, 3))
    return any(
        not _MISSPELT_NAMES.isdisjoint(_less_one_letter(run) if len(run) > 5 else {run})
        for run in runs
        if 4 <= len(run) <= _LONGEST_NAME
    )


def _is_a_code(scan: Scan, word: Word) -> bool:
    """The digits in "the door opens with 4821", "the safe is 4821" or "my code is 4821"."""
    if not 4 <= len(word.text) <= 8 or secret_words.is_recent_year(word.text):
        return False
    if scan.is_quantity(word.end) or BLANK in scan.without_everyday_numbers[word.start : word.end]:
        return False
    terms = _terms_in_sentence(scan, word)
    meanings = {meaning for term in terms for meaning in term.meanings}
    if {Cue.ENTERING, Cue.LOCK} <= meanings:
        return True
    if any(Harmless.REFERENCE in each.meanings and Cue.CODE not in each.meanings for each in terms):
        return False
    return any(
        _is_said_of_a_lock(scan, term, word) or _is_said_of_a_code(scan, term, word)
        for term in terms
    )


def _is_said_of_a_code(scan: Scan, term: Term, word: Word) -> bool:
    if Cue.CODE not in term.meanings or term.end > word.start:
        return False
    gap = scan.simple[term.end : word.start]
    return bool(_is_direct(gap) or ENDS_IN_IS.search(gap))


def _is_said_of_a_lock(scan: Scan, term: Term, word: Word) -> bool:
    """The word in "the wifi is X". A phone has a lock too, but "my phone is X" names a model."""
    if Cue.LOCK not in term.meanings or Kind.PHONE in term.meanings or term.end > word.start:
        return False
    gap = scan.simple[term.end : word.start]
    return bool(HAS_IS.search(gap)) and _is_direct(gap)


def _is_direct(gap: str) -> bool:
    """A placeholder in the gap is the value that was meant, and the next number is not."""
    return BLANK not in gap and ONLY_LINKS.fullmatch(gap) is not None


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
