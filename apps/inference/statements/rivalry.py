"""Finds the ways in which two statements cannot both be true now."""

from enum import Enum

from apps.inference.english.meaning import listed_form
from apps.inference.english.words import FUNCTION_WORDS, pattern, singular, word_set
from apps.inference.lexicon import get_lexicon
from apps.inference.statements.attributes import Setting, settings_in
from apps.inference.statements.statement import (
    ADDITION,
    CALENDAR_ROOTS,
    DENIAL,
    ENDED,
    FONDNESS,
    Statement,
    content_of,
    is_number,
    root,
    tokens_of,
)


class Clash(Enum):
    CERTAIN = "certain"
    UNLESS_ENTAILED = "unless entailed"  # two values, which may be two names for one thing
    IF_CONTRADICTED = "if contradicted"  # two choices, which may or may not exclude each other


ONE_SORT = 0.5
AUXILIARIES = word_set("do does did am is are be being been have has there ever at all yet")
RANKING = pattern(r"""
    (?P<subject>.*?)\b(?:prefers?|likes?|loves?|favou?rs?|would rather|chooses?) (?P<sides>.+)
""")
SINCE_WHEN = pattern(r" (?:(?:in|on|since) [\w ]*\d{4}|last \w+|\w+ \w+ ago|recently)$")
RANK_WORD = pattern(r" (?:over|to|rather than|(?:more|better) than|than|instead of) ")
SWITCH = pattern(r"(?:i|we)\b.{0,15} (?:switched|changed|moved) from (?P<old>.+?) to .+")
# Several of these hold at once, so a new one displaces nothing.
ADDITIVE = word_set("""
    like love enjoy hate dislike allergic intolerant allergy speak have has own know can play
    collect learning interested want need follow support read watch listen visit eat take afraid
    teach volunteer member fan
""")
CHOOSING = word_set("prefer prefers preferred rather")
BEFORE_A_TIME = word_set("at by until till from after before")
NOT_A_UNIT = word_set("st nd rd th")
COUNTED_ITEM = pattern(r"\b(?:an?|another) (?:\S+ )*?[$€£]?\d")
OCCASIONS = word_set("meeting appointment class lesson call flight booking reservation interview")


def clash(new: Statement, old: Statement) -> Clash | None:
    """How the new statement may displace the old one. Calls no model."""
    if not (new.is_firm and old.is_firm and old.is_one_claim) or ADDITION.search(new.text):
        return None
    if _denies(new, old) or _denies(old, new) or _reverses(new, old) or _leaves(new, old):
        return Clash.CERTAIN
    if new.is_denial != old.is_denial:
        return None
    earlier = settings_in(old)
    clashes = (
        (_setting_clash(a, b, new) for a in settings_in(new) for b in earlier) if earlier else ()
    )
    return next(filter(None, clashes), None) or _substitution(new, old)


def _denies(denial: Statement, claim: Statement) -> bool:
    """ "I do not drink coffee" denies "I drink coffee daily", but not "I drink coffee liqueur"."""
    if not denial.is_denial or claim.is_denial:
        return False
    # "I did not run" and "I ran" may be about two days.
    if (claim.is_past or denial.is_past) and not ENDED.search(denial.text):
        return False
    denied, claimed = _core(denial), _core(claim)
    if not content_of(denied) or claimed[: len(denied)] != denied:
        return False
    rest = claimed[len(denied) :]
    # The denial of one thing in a list leaves the rest of the list true.
    if {"and", "or"} & set(rest) or (rest and "," in claim.text):
        return False
    return not rest or rest[0] in FUNCTION_WORDS or rest[0] in ("dai", "dail", "week", "regular")


def _core(statement: Statement) -> list[str]:
    """Its words without the denial, and with every way of liking or disliking as one."""
    text = SINCE_WHEN.sub("", statement.undated) if ENDED.search(statement.text) else statement.text
    text = DENIAL.sub("", FONDNESS.sub("like", text))
    return [
        token if token in FUNCTION_WORDS else root(token)
        for token in tokens_of(text)
        if token not in AUXILIARIES and token not in ("always", "usually", "often")
    ]


def _reverses(one: Statement, other: Statement) -> bool:
    if one.is_denial or other.is_denial:
        return False
    ours, theirs = _ranking(one), _ranking(other)
    if not ours or not theirs or ours[0] != theirs[0]:
        return False
    (_, first, second), (_, their_first, their_second) = ours, theirs
    # Words on one side of both, such as "in the morning", are the setting and not the choice.
    setting = (first & their_first) | (second & their_second)
    first, second = first - setting, second - setting
    return bool(first and second) and (first, second) == (
        their_second - setting,
        their_first - setting,
    )


def _ranking(statement: Statement) -> tuple[frozenset[str], ...] | None:
    match = RANKING.match(statement.text)
    sides = RANK_WORD.split(match["sides"], maxsplit=1) if match else []
    if not match or len(sides) < 2:
        return None
    parts = (match["subject"], *sides)
    return tuple(frozenset(map(root, content_of(tokens_of(part)))) for part in parts)


def _leaves(new: Statement, old: Statement) -> bool:
    """ "I switched from Vim to Emacs" ends "I use Vim"."""
    switch = SWITCH.match(new.undated)
    if not switch or old.is_denial or old.is_past or old.tokens[:1] != ["i"]:
        return False
    left = content_of(tokens_of(switch["old"]))
    is_use = not ADDITIVE.intersection(old.tokens) and "from" not in old.tokens
    return bool(left) and is_use and old.content[1:] == left


def _setting_clash(new: Setting, old: Setting, statement: Statement) -> Clash | None:
    if (new.subject, new.attribute) != (old.subject, old.attribute):
        return None
    if new.value <= old.value or old.value <= new.value or (new.is_event and old.is_event):
        return None
    if _abbreviates(new, old) or _abbreviates(old, new):
        return None
    is_marked = statement.marks_a_change or new.is_event or "promoted" in statement.tokens
    if new.sort != old.sort:
        return Clash.IF_CONTRADICTED if is_marked and new.attribute == "home" else None
    if (new.is_loose or old.is_loose) and not (is_marked or _is_a_birthday(new, old)):
        return None
    return Clash.UNLESS_ENTAILED if new.attribute in ("home", "job") else Clash.CERTAIN


def _abbreviates(short: Setting, long: Setting) -> bool:
    """ "IBM" and "Sam" may be the same employer and the same name as their long forms."""
    if short.value == {long.initials}:
        return True
    return short.attribute == root("name") and all(
        any(word.startswith(start) for word in long.value) for start in short.value
    )


def _is_a_birthday(new: Setting, old: Setting) -> bool:
    return new.attribute == "age" and int(min(new.value)) == int(min(old.value)) + 1


def _substitution(new: Statement, old: Statement) -> Clash | None:
    """The same sentence with one part changed."""
    if new.is_past or old.is_past or not new.is_one_claim:
        return None
    before, ours, theirs, after = _difference(new.tokens, old.tokens)
    # With no verb before it, the part that changed is the subject.
    if not ours or not theirs or len(before) < 2 or max(len(ours), len(theirs)) > 3:
        return None
    if is_number(ours[0]) and is_number(theirs[0]):
        if any(ours[0] == date.strip("(≈≤≥ )") for date in new.resolved_dates):
            return None  # the same words about another day
        return Clash.CERTAIN if _is_an_amount(new, before, ours, theirs, after) else None
    if new.is_denial or ADDITIVE.intersection(map(singular, before)):
        return None
    if new.marks_a_change:
        return Clash.IF_CONTRADICTED
    # "Aisle seats" and "window seats" are choices of one thing. So are tea and coffee.
    is_one_choice = (
        bool(content_of(after)) or len(content_of(before)) > 1 or _are_alike(ours, theirs)
    )
    return Clash.IF_CONTRADICTED if CHOOSING.intersection(before) and is_one_choice else None


def _are_alike(ours: list[str], theirs: list[str]) -> bool:
    first, second = get_lexicon().vectors([listed_form(ours[-1]), listed_form(theirs[-1])])
    return len(ours) == len(theirs) < 3 and float(first @ second) >= ONE_SORT


def _difference(
    ours: list[str], theirs: list[str]
) -> tuple[list[str], list[str], list[str], list[str]]:
    """The words that both begin with, the middle of each, and the words that both end with."""
    start, end, shortest = 0, 0, min(len(ours), len(theirs))
    while start < shortest and singular(ours[start]) == singular(theirs[start]):
        start += 1
    while start + end < shortest and singular(ours[-1 - end]) == singular(theirs[-1 - end]):
        end += 1
    stop = len(ours) - end
    return ours[:start], ours[start:stop], theirs[start : len(theirs) - end], ours[stop:]


def _is_an_amount(
    new: Statement, before: list[str], ours: list[str], theirs: list[str], after: list[str]
) -> bool:
    """A changed count, price or hour, and not a second date, bus or five-year-old."""
    following = [*ours[1:], *after]
    unit = following[0] if following else ""
    if unit in NOT_A_UNIT or root(unit) in CALENDAR_ROOTS or root(before[-1]) in CALENDAR_ROOTS:
        return False
    if OCCASIONS.intersection(map(singular, before)) and not new.marks_a_change:
        return False
    if COUNTED_ITEM.search(new.text) and {"have", "has", "own", "owns"} & set(before):
        return False
    if content_of(ours[1:]) != content_of(theirs[1:]) and not _are_units(ours[1:] + theirs[1:]):
        return False
    if before[-1] in ("$", "€", "£", "¥", "size") or unit == "%":
        return True
    if before[-1] in BEFORE_A_TIME and (":" in ours[0] or unit in ("am", "pm", "")):
        return "take" not in map(singular, before)
    is_label = before[-1] not in FUNCTION_WORDS and len(before) > 2 and unit == singular(unit)
    return bool(unit) and unit not in FUNCTION_WORDS and not (is_label and not _are_units([unit]))


UNITS = word_set("""
    am pm second minute hour day week month year kg lb km mile cm m mg ml gb mb euro dollar pound
    percent
""")


def _are_units(words: list[str]) -> bool:
    return all(singular(word) in UNITS for word in words)
