"""Passwords and PINs that are called so. They have no shape, so the sentence has to tell.

The value is looked for in the common forms first ("password is X", "X is my password"), where even
an ordinary word counts. Failing those, a word near the name counts if it looks like a secret,
which needs no knowledge of a language's word order.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from apps.privacy.masking.grammar import (
    CHANGES,
    ENDS_IN_IS,
    HAS_IS,
    HAS_MY,
    IS,
    LINK,
    MY,
    OF,
    ONLY_LINKS,
    SENTENCE_END,
    WORD_START,
    is_everyday,
)
from apps.privacy.masking.hits import CERTAIN, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.phrases import LETTER
from apps.privacy.masking.recognizers import secret_words
from apps.privacy.masking.recognizers.plain_passwords import plain_password
from apps.privacy.masking.recognizers.secret_words import WORD, Word, trimmed, words_between
from apps.privacy.masking.scan import BLANK, Scan
from apps.privacy.masking.vocabulary import Cue, Harmless, Term, words_pattern

_ASSIGNMENT = re.compile(
    rf"""
    ["']? (?:\ {MY})?
    (?P<purpose>\ (?:{OF}|(?:to|at|i|we|that|from)\b|(?=لل|{words_pattern("lock")}))
                \ ?[^\s:=,]{{1,40}}(?:\ [^\s:=,]{{1,40}}){{0,4}}?
      | ,\ [^,.!?\n]{{1,40}}(?=,)
    )??
    (?: \ {{0,3}}(?P<sign>[:=]>?|->|[-—](?=\ ))
      | (?:'s\b|,?\ ?{WORD_START}(?:(?P<change>to\b|as\b)|(?P<verb>{IS})))(?!')
        (?:\ (?:now|still|just|simply|actually|currently|always|(?:re)?set\ to|changed\ to
              |jetzt|maintenant|ahora|agora|ora|nu|gewoon|teraz)\b){{0,2}}
        \ ?[:、]?
    ) \s{{0,4}}
    """,
    re.VERBOSE,
)
_CHANGE_VERB = re.compile(rf"{WORD_START}{CHANGES} (?:\S+ ){{0,5}}$")
_CHANGE = re.compile(rf"(?: {LINK})?(?: habe ich| {CHANGES})? ?{words_pattern('into')} ?")
_CHANGE_VERB_NEAR = re.compile(WORD_START + CHANGES)
_OWNER = re.compile(rf"{MY} ")
_VERB = re.compile(rf" {IS}")
_RUN_TOGETHER = re.compile(r"(?:[A-ZА-Я][a-zа-я]{2,}){3,}")  # BlueHorseWindow
_IS_MY = re.compile(rf"(?: [-—]| {IS}){{0,2}}(?: {LINK})? {MY} ")
_STATES = re.compile(rf"{HAS_IS.pattern}| [-—] ")
_OPENS_CLAUSE = re.compile(r"(?:^|[\n.,:;!?।] ?)$")
_ENDS_STATEMENT = re.compile(
    rf"(?: {MY})?(?: {IS})? ?(?:[\n.,;!।]|$)| {OF} [^?\n.]{{1,40}}(?:[\n.]|$)"
)
_QUOTED = re.compile(r"""\ ?(["'`])\ ?(?P<value>[^\n]{1,128}?)\ ?\1(?![0-9A-Za-z])""")
_NAMED_AFTER = re.compile(r" (?:is|was|as|for) (?:my|the|our|his|her|their|a) (?:[\w-]+ ){0,2}")
_USER_NAME_BEFORE = re.compile(
    r"\b(?:user(?: ?name| ?id)?|login|in as|in with)(?: is|:)? \S+ (?:(?:and|with) (?:the )?)?$"
)
_USER_NAME_AFTER = re.compile(r"(?: is| are|:)? [^\s/|]{1,64} [/|] (\S{4,128})")
_PLACE_WORD = re.compile(r"\b(?:on|in|for|from|at|account)(?: my| the)? $")
_CLAUSE_END = re.compile(rf"\W? ?(?:[\n.,;!?。、।]|$|{IS}|[にでへ로으])")
_WORD_START = re.compile(rf"(?<!{WORD})")
_REACH_AFTER, _REACH_BEFORE, _REACH_OF_A_LOCK = 80, 60, 32


class Name(NamedTuple):
    """Where a text names a password. A vague name, such as "pass", has other meanings too."""

    start: int
    end: int
    languages: frozenset[str]
    is_vague: bool = False
    is_numeric: bool = False
    needs_no_verb: bool = False


def find_passwords(scan: Scan) -> Iterator[Hit]:
    names = list(password_names(scan))
    for earlier, name, later in zip([None, *names], names, [*names[1:], None], strict=False):
        # The words beyond a neighbouring name are read with that name.
        start = max(name.start - _REACH_BEFORE, earlier.end if earlier else 0)
        end = name.end + _REACH_AFTER
        if later and not later.is_vague:
            end = min(end, later.start)
        stated = _beside_user_name(scan, name) or _assigned(scan, name) or _joined(scan, name)
        stated = stated or _changed(scan, name)
        found = [stated] if stated else []
        found += _after(scan, name, stated, end)
        for word in found or _before(scan, name, start):
            if BLANK not in word.text:
                yield Hit(word.start, word.end, Kind.PASSWORD, CERTAIN)


def password_names(scan: Scan) -> Iterator[Name]:
    for term in scan.terms.meaning(Kind.PASSWORD, Cue.PASSWORD_IS, Cue.PIN, Cue.CODE):
        name = Name(term.start, term.end, term.languages)
        if Cue.PASSWORD_IS in term.meanings:
            yield name._replace(needs_no_verb=True)
        elif term.surely_means(Kind.PASSWORD):
            yield name
        elif term.surely_means(Cue.PIN) or _is_the_code_of_a_lock(scan, term):
            yield name._replace(is_numeric=True)
        elif not term.meanings.isdisjoint((Kind.PASSWORD, Cue.PIN)):
            yield name._replace(is_vague=True, is_numeric=Cue.PIN in term.meanings)


def _is_the_code_of_a_lock(scan: Scan, term: Term) -> bool:
    if Cue.CODE not in term.meanings:
        return False
    near = scan.terms.between(term.start - _REACH_OF_A_LOCK, term.end + _REACH_OF_A_LOCK)
    others = [other for other in near if other != term]
    nearest = min(
        (each for each in others if not each.meanings.isdisjoint((Cue.LOCK, Harmless.REFERENCE))),
        key=lambda other: max(other.start - term.end, term.start - other.end),
        default=None,
    )
    return nearest is not None and Cue.LOCK in nearest.meanings


def _precedes(pattern: re.Pattern[str], scan: Scan, position: int) -> bool:
    return pattern.search(scan.simple, max(position - 60, 0), position) is not None


def _word_at(scan: Scan, position: int) -> Word | None:
    word = next(words_between(scan.text, position, position + 5), None)
    return word if word and not scan.text[position : word.start].strip(" \n\t\"'`:=(") else None


def _quoted_at(scan: Scan, position: int) -> Word | None:
    quoted = _QUOTED.match(scan.text, position)
    return Word(*quoted.span("value"), quoted["value"]) if quoted else None


def _beside_user_name(scan: Scan, name: Name) -> Word | None:
    """The value in "login: ana / X" or "user ana password X"."""
    if name.is_vague:
        pair = _USER_NAME_AFTER.match(scan.text, name.end)
        word = trimmed(scan.text, *pair.span(1)) if pair else None
        return word if word and secret_words.may_be_a_password(word.text) else None
    word = _word_at(scan, name.end)
    if not word or word.start == name.end or not _precedes(_USER_NAME_BEFORE, scan, name.start):
        return None
    value = scan.simple[word.start : word.end]
    is_remark = is_everyday(value) or value.endswith(("ed", "ing"))
    return word if value.isalpha() and len(value) >= 4 and not is_remark else None


def _assigned(scan: Scan, name: Name) -> Word | None:
    """The value in "password is X", "pw: X" or "changed my password to X"."""
    assignment = _ASSIGNMENT.match(scan.simple, name.end)
    if not assignment:
        return None
    if not name.is_vague and (quoted := _quoted_at(scan, assignment.end())):
        return quoted
    if not (word := _word_at(scan, assignment.end())):
        return None
    if secret_words.may_be_a_password(word.text):
        return None if name.is_vague and secret_words.is_product(word.text) else word
    if secret_words.is_digits(word.text):
        is_long_enough = len(word.text) >= 4 or name.is_numeric
        is_tax_number = name.is_vague and len(word.text) > 8
        return (
            word if is_long_enough and not (is_tax_number or scan.is_quantity(word.end)) else None
        )
    if "@" in word.text:
        is_recipient = assignment["purpose"] or assignment["change"] or name.is_vague
        return None if is_recipient else word
    spelled = scan.simple[name.start : name.end]
    is_setting = assignment["sign"] in (":", "=") and spelled == "pass"
    if name.is_numeric or (name.is_vague and not is_setting):
        return None
    is_polish = "pl" in name.languages  # where "to" means "is"
    if assignment["change"] and not (is_polish or _precedes(_CHANGE_VERB, scan, name.start)):
        return None
    if assignment["sign"] == "=" and not is_everyday(word.text.lower()):
        return word
    is_english = "en" in name.languages and scan.text[name.end : assignment.end()].isascii()
    return plain_password(scan, word.start, is_english=is_english)


def _joined(scan: Scan, name: Name) -> Word | None:
    """The value in "password123", 'password "X"' or, with no verb, "şifrem X"."""
    is_latin = scan.simple[name.start : name.end].isascii()
    following = scan.text[name.end : name.end + 1]
    if name.is_vague or (is_latin and following in ("'", '"')):
        return None
    if is_latin and following.isdigit() and not name.is_numeric:
        return _word_at(scan, name.start)
    if quoted := _quoted_at(scan, name.end):
        return quoted
    start = name.end + (following in (" ", "、"))
    changes_script = not is_latin and scan.simple[start : start + 1].isascii()
    # After "I forgot my password", what follows is the rest of that sentence.
    is_subject = name.needs_no_verb and not _precedes(_CHANGE_VERB, scan, name.start)
    if not name.is_numeric and (changes_script or (is_subject and following == " ")):
        if owner := _OWNER.match(scan.simple, start):
            start = owner.end()
        # With no verb in front, only a verb behind shows that several words are the value.
        word = plain_password(scan, start)
        return (
            word if word and (" " not in word.text or _VERB.match(scan.simple, word.end)) else None
        )
    is_beside = following == " " and not name.is_numeric
    word = _word_at(scan, name.end) if is_beside else None
    return word if word and _RUN_TOGETHER.fullmatch(word.text) else None


def _changed(scan: Scan, name: Name) -> Word | None:
    """The value in "сменил пароль на X" or "wachtwoord veranderd naar X"."""
    change = _CHANGE.match(scan.simple, name.end)
    if not change or name.is_vague or name.is_numeric:
        return None
    word = plain_password(scan, change.end(), longest=1)
    if not word or _is_known(scan, word):
        return None
    has_verb = _CHANGE_VERB_NEAR.search(scan.simple, max(name.start - 30, 0), word.end + 16)
    return word if has_verb else None


def _is_known(scan: Scan, word: Word) -> bool:
    """Whether the word names a thing that has a password, as in "changed it on Gmail"."""
    terms = scan.terms.between(word.start, word.end)
    is_place = any(not term.meanings.isdisjoint((Cue.LOCK, Kind.BANK_ACCOUNT)) for term in terms)
    return is_place or secret_words.is_product(word.text)


def _after(scan: Scan, name: Name, stated: Word | None, end: int) -> Iterator[Word]:
    """Words after the name that look like secrets. There may be an old and a new one."""
    if scan.text[name.end : name.end + 1] in ("_", "/") and not stated:
        return
    has_value = stated is not None
    for word in words_between(scan.text, stated.end if stated else name.end, end):
        if BLANK in word.text and not has_value and _is_tied(scan, name.end, word.start):
            return
        if secret_words.is_digits(word.text):
            is_secret = _is_pin_after(scan, name, word, has_value=has_value)
        elif not secret_words.may_be_a_password(word.text):
            continue
        elif _is_tied(scan, name.end, word.start):
            is_secret = not secret_words.is_product(word.text)
        else:
            is_secret = _is_password_after(scan, name, word)
        if is_secret and not secret_words.is_named_as_harmless(scan, word):
            has_value = True
            yield word


def _is_password_after(scan: Scan, name: Name, word: Word) -> bool:
    if _precedes(_PLACE_WORD, scan, word.start):
        return False
    if secret_words.looks_like_a_password(word.text):
        return not (name.is_vague and SENTENCE_END.search(scan.simple, name.end, word.start))
    if name.is_vague or secret_words.is_product(word.text) or not _is_in_clause(scan, name, word):
        return False
    return name.is_numeric or _precedes(ENDS_IN_IS, scan, word.start)


def _is_pin_after(scan: Scan, name: Name, word: Word, *, has_value: bool) -> bool:
    if len(word.text) == 3:
        return not has_value and _is_short_combination(scan, name, word)
    if not _may_be_a_pin(scan, word) or (name.is_vague and not name.is_numeric):
        return False
    if _is_tied(scan, name.end, word.start):
        return not (name.is_vague and len(word.text) > 8)
    is_too_long = name.is_vague and len(word.text) > 6
    if is_too_long or SENTENCE_END.search(scan.simple, name.end, word.start):
        return False
    is_stated = _precedes(ENDS_IN_IS, scan, word.start)
    if _is_in_clause(scan, name, word) and not has_value:
        ends_clause = name.is_numeric or _CLAUSE_END.match(scan.simple, word.end)
        return is_stated or (bool(ends_clause) and not secret_words.is_recent_year(word.text))
    # Further on, a number may have a name of its own: "…, and my phone is 91234567".
    return (
        (is_stated or name.is_numeric)
        and len(word.text) <= 8
        and not secret_words.is_recent_year(word.text)
        and scan.labels.attached(word.start, word.end) is None
    )


def _is_short_combination(scan: Scan, name: Name, word: Word) -> bool:
    """Three digits, as a padlock has. They are common, so only the lock may stand between."""
    if name.is_vague or not name.is_numeric or not _CLAUSE_END.match(scan.simple, word.end):
        return False
    locks = [term for term in scan.terms.between(name.end, word.start) if Cue.LOCK in term.meanings]
    is_tied = _is_tied(scan, locks[-1].end if locks else name.end, word.start)
    is_numbered = bool(locks) and not _is_tied(scan, name.end, locks[-1].start)  # "for gate 214"
    return is_tied and (not is_numbered or _precedes(ENDS_IN_IS, scan, word.start))


def _before(scan: Scan, name: Name, start: int) -> list[Word]:
    """The value in "X is my password" or "I use X as a password"."""
    edge = _WORD_START.search(scan.text, start, name.start)
    words = list(words_between(scan.text, edge.start(), name.start)) if edge else []
    for word in reversed(words):
        gap = scan.simple[word.end : name.start]
        if word.end > name.start or secret_words.is_named_as_harmless(scan, word):
            continue
        if SENTENCE_END.search(scan.simple, word.end + 1, name.start):
            break
        if _is_value_before(scan, name, word, gap):
            return [word]
    return []


def _is_value_before(scan: Scan, name: Name, word: Word, gap: str) -> bool:
    if secret_words.looks_like_a_password(word.text):
        return True
    is_stated = bool(_NAMED_AFTER.fullmatch(gap.lstrip("\"'"))) or (
        len(gap.split()) <= 5
        and bool(HAS_IS.match(gap.lstrip("\"', ")) or HAS_MY.match(gap.lstrip("\"' -—")))
        and not re.search("[,、]", gap[1:])
    )
    if secret_words.is_digits(word.text):
        is_beside = gap == " " and name.is_numeric and not secret_words.is_recent_year(word.text)
        has_own_label = scan.labels.attached(word.start, word.start) is not None
        is_pin = (is_stated or is_beside) and _may_be_a_pin(scan, word)
        return is_pin and not (name.is_vague or has_own_label)
    if secret_words.may_be_a_password(word.text):
        return is_stated and not secret_words.is_product(word.text)
    is_quoted = gap[:1] in "\"'" and scan.text.endswith(gap[:1] or "\0", 0, word.start)
    return not name.is_vague and ((is_stated and is_quoted) or _is_plain_subject(scan, name, word))


def _is_plain_subject(scan: Scan, name: Name, word: Word) -> bool:
    """The word in "Sunshine is my password", but not in "Which is my password?"."""
    simple = scan.simple[word.start : word.end]
    if name.is_numeric or len(simple) < 4 or not re.fullmatch(f"{LETTER}+", simple):
        return False
    owned = _IS_MY.match(scan.simple, word.end)  # The name may begin with the "my".
    return bool(
        owned
        and owned.end() >= name.start
        and _ENDS_STATEMENT.match(scan.simple, name.end)
        and _STATES.search(scan.simple, word.end, name.end + 8)
        and _precedes(_OPENS_CLAUSE, scan, word.start)
        and not is_everyday(simple)
    )


def _may_be_a_pin(scan: Scan, word: Word) -> bool:
    is_everyday_number = BLANK in scan.without_everyday_numbers[word.start : word.end]
    return len(word.text) >= 4 and not is_everyday_number and not scan.is_quantity(word.end)


def _is_tied(scan: Scan, start: int, end: int) -> bool:
    return ONLY_LINKS.fullmatch(scan.simple, start, end) is not None


def _is_in_clause(scan: Scan, name: Name, word: Word) -> bool:
    return re.search(r"[,;!?\n。、।]|\. ", scan.text[name.end : word.start]) is None
