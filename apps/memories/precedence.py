"""Which memories are hidden by a memory on the same topic at another tier."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from uuid import UUID

import numpy as np
from django.core.cache.backends.locmem import LocMemCache

from apps.core.text import folded
from apps.inference.ranking.terms import terms_of
from apps.inference.runtime import Floats
from apps.inference.statements.comparing import disagree
from apps.memories.models import Kind, Memory, Tier

NEAREST_OF_EACH = 3
MOST_PAIRS_JUDGED = 60
_verdicts = LocMemCache("disagreements", {"TIMEOUT": 3600, "OPTIONS": {"MAX_ENTRIES": 50_000}})


def overridden(memories: Sequence[Memory], vectors: dict[UUID, Floats]) -> set[UUID]:
    """`vectors` holds those of the current model."""
    losers = (loser(one, other) for one, other in _conflicts(memories, vectors))
    return {memory.id for memory in losers if memory}


def loser(one: Memory, other: Memory) -> Memory | None:
    wide, narrow = sorted((one, other), key=lambda memory: Tier.values.index(memory.tier))
    if wide.kind == Kind.POLICY:
        return narrow
    is_mere_assertion = (
        narrow.is_personal and not narrow.by_staff and narrow.kind != Kind.PREFERENCE
    )
    # Both stay then: the agent should know what the customer claims, and what staff say.
    return None if is_mere_assertion and wide.by_staff else wide


def _conflicts(
    memories: Sequence[Memory], vectors: dict[UUID, Floats]
) -> Iterator[tuple[Memory, Memory]]:
    for one, other in combinations([memory for memory in memories if memory.topic], 2):
        if one.tier != other.tier and folded(one.topic) == folded(other.topic):
            yield one, other
    claims = [memory for memory in memories if memory.kind != Kind.EPISODE]
    for one, other in _near_pairs(claims, vectors):
        if not (one.topic and other.topic) and loser(one, other) and _disagree(one, other):
            yield one, other


def _near_pairs(memories: list[Memory], vectors: dict[UUID, Floats]) -> list[tuple[Memory, Memory]]:
    if len({memory.tier for memory in memories}) < 2:
        return []
    tiers = np.array([memory.tier for memory in memories])
    likeness = np.where(tiers[:, None] == tiers, -np.inf, _likeness(memories, vectors))
    pairs = {
        (min(row, column), max(row, column))
        for row in range(len(memories))
        for column in np.argsort(-likeness[row])[:NEAREST_OF_EACH].tolist()
        if likeness[row, column] > -np.inf
    }
    nearest = sorted(pairs, key=lambda pair: -likeness[pair])[:MOST_PAIRS_JUDGED]
    return [(memories[row], memories[column]) for row, column in nearest]


def _likeness(memories: list[Memory], vectors: dict[UUID, Floats]) -> Floats:
    """By shared words while any of them waits to be embedded again."""
    if all(memory.id in vectors for memory in memories):
        matrix = np.array([vectors[memory.id] for memory in memories])
        return matrix @ matrix.T
    terms = [set(terms_of(memory.text)) for memory in memories]
    shares = [[len(one & other) / (len(one | other) or 1) for other in terms] for one in terms]
    return np.array(shares, np.float32)


def _disagree(one: Memory, other: Memory) -> bool:
    """Remembered by keyed digest, so the cache holds no text and a correction misses it."""
    key = "".join(sorted((one.digest[:32], other.digest[:32])))
    return bool(_verdicts.get_or_set(key, lambda: disagree(one.text, other.text)))
