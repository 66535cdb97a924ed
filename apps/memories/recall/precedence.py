"""Which memories are hidden by one that outranks them and disagrees."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice, starmap
from uuid import UUID

import numpy as np
from django.core.cache.backends.locmem import LocMemCache

from apps.core.text import folded
from apps.inference.model import Floats
from apps.inference.ranking.terms import terms_of
from apps.inference.statements.comparing import disagree, disagree_on_a_topic
from apps.memories.models import Kind, Memory, Tier

NEAREST_OF_EACH = 3
MOST_PAIRS_JUDGED = 60
Pair = tuple[Memory, Memory]
_verdicts = LocMemCache("disagreements", {"TIMEOUT": 3600, "OPTIONS": {"MAX_ENTRIES": 50_000}})


def overridden(memories: Sequence[Memory], vectors: dict[UUID, Floats]) -> dict[UUID, Memory]:
    """The winner over each hidden memory, by its id. `vectors` holds those of the current model."""
    contests = sorted(conflicts(memories, vectors), key=lambda pair: (rank(pair[0]), pair[0].id))
    winners: dict[UUID, Memory] = {}
    for winner, loser in contests:  # strongest first, since a hidden memory hides no other
        if winner.id not in winners:
            winners.setdefault(loser.id, winner)
    return winners


def rank(memory: Memory) -> int:
    """Lowest wins: the policies from the widest tier, then the rest from the narrowest."""
    place = Tier.values.index(memory.tier)
    return place if memory.kind == Kind.POLICY else 2 * len(Tier) - place


def contest(one: Memory, other: Memory) -> Pair | None:
    """The winner and the loser, should the two disagree. None if both would stay."""
    strong, weak = sorted((one, other), key=rank)
    if rank(strong) == rank(weak):
        return None
    if not strong.verified and weak.verified:
        return None  # anyone can claim to be the person
    is_mere_assertion = (
        strong.is_personal and not strong.by_staff and strong.kind != Kind.PREFERENCE
    )
    # The agent should know what the customer claims, and what staff say.
    return None if is_mere_assertion and weak.by_staff else (strong, weak)


def conflicts(
    memories: Sequence[Memory],
    vectors: dict[UUID, Floats],
    most: int = MOST_PAIRS_JUDGED,
    losers: Collection[Memory] | None = None,
) -> Iterator[Pair]:
    """Each winner with its loser. Of the pairs on a topic, and of the near ones, `most` are judged.

    Given `losers`, only what those could lose is judged.
    """
    by_topic = defaultdict(list)
    for memory in sorted(memories, key=lambda each: (rank(each), each.id)):
        by_topic[folded(memory.topic)].append(memory)
    by_topic.pop("", None)
    topical = (pair for own in by_topic.values() for pair in combinations(own, 2))
    claims = [memory for memory in memories if memory.kind not in (Kind.EPISODE, Kind.COMMITMENT)]
    near = (pair for pair in _near_pairs(claims, vectors) if not _have_two_topics(*pair))
    for pairs in (topical, near):
        contests = filter(None, starmap(contest, pairs))
        wanted = (pair for pair in contests if losers is None or pair[1] in losers)
        yield from (pair for pair in islice(wanted, most) if _disagree(*pair))


def _have_two_topics(one: Memory, other: Memory) -> bool:
    return bool(one.topic and other.topic) and not _share_a_topic(one, other)


def _share_a_topic(one: Memory, other: Memory) -> bool:
    return bool(one.topic) and folded(one.topic) == folded(other.topic)


def _near_pairs(memories: list[Memory], vectors: dict[UUID, Floats]) -> list[Pair]:
    ranks = np.array(list(map(rank, memories)))
    if len(set(ranks.tolist())) < 2:
        return []
    likeness = np.where(ranks[:, None] == ranks, -np.inf, _likeness(memories, vectors))
    pairs = {
        (min(row, column), max(row, column))
        for row in range(len(memories))
        for column in np.argsort(-likeness[row])[:NEAREST_OF_EACH].tolist()
        if likeness[row, column] > -np.inf
    }
    nearest = sorted(pairs, key=lambda pair: -likeness[pair])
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
    judge = disagree_on_a_topic if _share_a_topic(one, other) else disagree
    key = judge.__name__ + "".join(sorted((one.digest[:32], other.digest[:32])))
    return bool(_verdicts.get_or_set(key, lambda: judge(one.text, other.text)))
