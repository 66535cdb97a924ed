"""Finds the stored entries that a person's words refer to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from apps.core.text import mentions
from apps.inference.ranking.terms import stems_of
from apps.understanding import meanings

MEANT, NEAR_THE_BEST = 0.45, 0.08  # cosines


@dataclass(frozen=True)
class Entry:
    sentence: str  # "Home city: Ghent" or "I keep bees"
    quotes: Sequence[str] = ()

    @property
    def stems(self) -> list[str]:
        return stems_of(" ".join([self.sentence, *self.quotes]))


@dataclass(frozen=True)
class Targets:
    """Positions among the entries."""

    named: list[int]  # these hold the very words
    guessed: list[int]  # these only seem to be meant, so they are not deleted unasked


def meant_by(thing: str, entries: Sequence[Entry]) -> Targets:
    words = set(stems_of(thing))
    if not (words and entries):
        return Targets([], [])
    facts = np.array([meanings.vector_of(each.sentence) for each in entries])
    nearness = (facts @ meanings.vector_of(thing)).tolist()
    near = [at for at in np.argsort(nearness)[::-1].tolist() if nearness[at] >= MEANT]
    if named := [at for at, each in enumerate(entries) if mentions(each.sentence, thing)]:
        return Targets(named, [])
    # "Where I live" shares its one word with "I love live music", so the meaning must agree too.
    worded = [at for at in near if words.issubset(entries[at].stems)]
    best = [at for at in near if nearness[at] >= nearness[near[0]] - NEAR_THE_BEST]
    if len(worded) == 1 and worded[0] in best:
        return Targets(worded, [])
    return Targets([], list(dict.fromkeys([*worded, *best])))
