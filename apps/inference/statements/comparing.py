"""Tells whether two memories say the same thing, or cannot both be true."""

from collections.abc import Sequence
from enum import StrEnum

from apps.inference.entailment import judge
from apps.inference.extraction.stance import NEGATION
from apps.inference.extraction.words import pattern, stems_in

HOME = pattern(r"^(?:i |the user )?lives? in (\w+)")


class Relation(StrEnum):
    SAME = "same"
    RIVAL = "rival"


def related(text: str, candidates: Sequence[str]) -> dict[int, Relation]:
    """How a new memory stands to stored ones, by index. Unrelated ones are left out."""
    found: dict[int, Relation] = {}
    for index, other in enumerate(candidates):
        if Relation.SAME not in found.values() and _restates(text, other):
            found[index] = Relation.SAME
        elif _excludes(text, other):
            found[index] = Relation.RIVAL
    return found


def disagree(one: str, other: str) -> bool:
    """Whether two memories from different tiers are on one topic and conflict."""
    return bool(stems_in(one) & stems_in(other)) and judge(one, other).contradiction > 0.9


def _restates(one: str, other: str) -> bool:
    if one.casefold() == other.casefold():
        return True
    return (
        len(stems_in(one) & stems_in(other)) > 1
        and judge(one, other).entailment > 0.6
        and judge(other, one).entailment > 0.6
    )


def _excludes(one: str, other: str) -> bool:
    if (home := HOME.match(one)) and (other_home := HOME.match(other)):
        return home[1] != other_home[1]
    denies = bool(NEGATION.search(one)) != bool(NEGATION.search(other))
    return denies and stems_in(one) == stems_in(other)
