"""Tells whether two memories say the same thing, or cannot both be true.

A wrong answer loses a true fact, so every doubt is settled as "neither".
"""

from collections.abc import Sequence
from itertools import product

from apps.core.text import sentences
from apps.inference.english.words import word_set
from apps.inference.entailment import judge
from apps.inference.statements.conflict import conflict
from apps.inference.statements.language import is_in_latin_script
from apps.inference.statements.restating import MIN_LIKENESS, entail_each_other, likeness
from apps.inference.statements.rivalry import Clash, clash
from apps.inference.statements.statement import Statement

RESTATEMENTS_TRIED = 2
CONTRADICTION = 0.9
ENTAILMENT = 0.5
SENTENCE_PAIRS_JUDGED = 4
PREPOSITIONS = word_set("by with via in on at")


def restatement_of(text: str, candidates: Sequence[str]) -> int | None:
    """The index of the candidate that says the same in other words, if one does."""
    new, stored = Statement(text), dict(enumerate(map(Statement, candidates)))
    for index, old in stored.items():
        if old.wording == new.wording:
            return index
    peers = {
        index: old
        for index, old in stored.items()
        if new.can_be_judged and old.can_be_judged and clash(new, old) is not Clash.CERTAIN
    }
    return _restatement(new, peers)


def disagree(one: str, other: str) -> bool:
    """Whether two memories from different tiers are on one topic and conflict."""
    # In a fixed order, so that the answer does not depend on which is asked about which.
    first, second = map(Statement, sorted((one, other)))
    if not (first.can_be_judged and second.can_be_judged) or first.wording == second.wording:
        return False
    kind = clash(first, second) or clash(second, first)
    return (kind is not None and _holds(kind, first, second)) or conflict(first, second)


def disagree_on_a_topic(one: str, other: str) -> bool:
    """Whether two memories that were given one topic conflict, which takes less evidence.

    The model cannot read other scripts, so there the topic alone decides.
    """
    if Statement(one).wording == Statement(other).wording:
        return False
    if not (is_in_latin_script(one) and is_in_latin_script(other)):
        return True
    pairs = product(*(map(Statement, sentences(text)) for text in sorted((one, other))))
    nearest = sorted(pairs, key=lambda pair: -len(pair[0].stems & pair[1].stems))
    return any(_exclude_each_other(*pair) for pair in nearest[:SENTENCE_PAIRS_JUDGED])


def _exclude_each_other(one: Statement, other: Statement) -> bool:
    if disagree(one.original, other.original):
        return True
    if one.can_be_judged and other.can_be_judged:
        if one.numbers and other.numbers:
            return False  # the model takes any two amounts for a contradiction
        if _end_in_two_choices(one, other):
            return True
    both_ways = ((one, other), (other, one))
    return any(
        judge(f"{a.text}.", f"{b.text}.").contradiction >= CONTRADICTION for a, b in both_ways
    )


def _end_in_two_choices(one: Statement, other: Statement) -> bool:
    """As "Parcels go by post" and "Parcels go by courier" do."""
    pairs = enumerate(zip(one.tokens, other.tokens, strict=False))
    at = next((at for at, (ours, theirs) in pairs if ours != theirs), 0)
    if at < 2 or one.tokens[at - 1] not in PREPOSITIONS or one.is_denial:
        return False
    ours, theirs = set(one.tokens[at:]), set(other.tokens[at:])
    return max(len(ours), len(theirs)) <= 2 and ours.isdisjoint(theirs)


def _restatement(new: Statement, stored: dict[int, Statement]) -> int | None:
    for index, old in stored.items():
        if old.text.lower() == new.text.lower():
            return index
    alike = {index: likeness(new, old) for index, old in stored.items()}
    for index in sorted(alike, key=lambda index: -alike[index])[:RESTATEMENTS_TRIED]:
        if alike[index] >= MIN_LIKENESS and entail_each_other(new, stored[index], alike[index]):
            return index
    return None


def _holds(kind: Clash, new: Statement, old: Statement) -> bool:
    if kind is Clash.CERTAIN:
        return True
    judgement = judge(f"{new.text}.", f"{old.text}.")
    if kind is Clash.UNLESS_ENTAILED:
        return judgement.entailment < ENTAILMENT
    return judgement.contradiction >= CONTRADICTION
