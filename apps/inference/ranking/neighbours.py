"""Lets each memory see the others of its conversation, however their writes interleaved."""

import numpy as np
from numpy.typing import NDArray

from apps.inference.model import Floats

REACH = 4
SLOT_BITS = 31  # what a 32-bit term leaves of a signed 64-bit number


class Neighbours:
    """`values` hold one value or one row for each memory. One of no conversation is alone."""

    def __init__(self, conversations: NDArray[np.integer]) -> None:
        count = len(conversations)
        self._order = np.argsort(conversations, kind="stable")
        grouped = conversations[self._order]
        opens = np.append(True, grouped[1:] != grouped[:-1]) | (grouped < 0)
        self._starts = np.flatnonzero(opens)
        rank = np.empty(count, dtype=np.intp)
        rank[self._order] = np.arange(count)
        self.conversation = (np.cumsum(opens) - 1)[rank]
        self.position = rank - self._starts[self.conversation]
        # Row `count` stands for "no such memory", and REACH of it lie between conversations.
        self._slots = rank + REACH * (self.conversation + 1)
        self._rows = np.full(count + REACH * (len(self._starts) + 1), count)
        self._rows[self._slots] = np.arange(count)

    def at(self, values: Floats, *offsets: int) -> Floats:
        """For each offset, the values of the memories that far on (-1 is the one before), or 0."""
        padded = np.concatenate([values, np.zeros_like(values[:1])])
        return padded.take(self._rows[np.add.outer(offsets, self._slots)], axis=0)

    def highest(self, values: Floats) -> Floats:
        """One entry for each conversation. Index it with `conversation` for one a memory."""
        return np.maximum.reduceat(values.take(self._order, axis=0), self._starts)

    def places(self, values: Floats) -> NDArray[np.intp]:
        """Each memory's place in its conversation, from 0 for the highest value."""
        best_first = np.lexsort((-values, self.conversation))
        places = np.empty_like(self.position)
        places[best_first] = self.position[self._order]
        return places

    def repeats(
        self, terms: NDArray[np.uint32], owners: NDArray[np.integer], within: int
    ) -> NDArray[np.intp]:
        """How many of each memory's terms are also in one of the `within` memories before it.

        `owners` says which memory each of the terms belongs to.
        """
        # Sorted by term and then by slot, each use of a term comes right after the use before.
        uses = np.sort(terms.astype(np.int64) << SLOT_BITS | self._slots[owners])
        rows = self._rows[uses[1:] & (2**SLOT_BITS - 1)]
        is_repeat = np.diff(uses) <= np.minimum(self.position, within)[rows]
        return np.bincount(rows[is_repeat], minlength=len(self.position))
