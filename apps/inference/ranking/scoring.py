"""Scores all of one person's memories against a query, as a weighted sum of signals."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from apps.inference.model import Floats
from apps.inference.ranking.english import LIGHT_WORDS
from apps.inference.ranking.neighbours import Neighbours
from apps.inference.ranking.query import Query
from apps.inference.ranking.terms import SPEAKER_PREFIX, Marker, stem, stems_of

# Training writes this: the weights, in log-odds, and the common words of each language.
FITTED = Path(__file__).with_name("fitted.json")
# Set by hand. The examples have no dates, and the rest matter where a host stores whole turns.
SET_WEIGHTS = {
    "speaker": 4.0,
    "in_period": 4.0,
    "just_after_period": 1.0,
    "words_of_question_before": 1.5,
    "only_asks": -0.5,
    "gives_time": 2.0,
    "gives_name": 1.5,
    "tells_event": 0.7,
    "opens_conversation": 0.7,
    "repeats_words": -3.0,
}
# A word counts as repeated if one of this many memories before it in the conversation has it.
REPEAT_WITHIN_MEMORIES = 20
# What the best, second best, third best... memory of a conversation loses. The last holds for all
# the rest, so that a person who has one long conversation is not crowded out by shared memories.
CROWDING: Floats = (0.4 * np.log(np.arange(1, 7))).astype(np.float32)
LIGHT_SHARE = 0.4
# Company and form count half at this many memories. Among fewer, a memory's own words count more.
HALF_TRUST_MEMORIES = 30
# People tell of an event in the days after it.
TELLING_SECONDS = 7 * 86_400
# A memory that still waits for its vector is taken to be as close in meaning as its words suggest.
MEANING_PER_WORD = 2.0
# The sum that scores 0.5, and the step in it that multiplies the score's odds by e.
MIDPOINT, SPREAD = 4.0, 4.0


@dataclass(frozen=True)
class Memories:
    """One entry for each memory, in the order in which they were written."""

    similarity: Floats  # NaN without a vector of the current model
    matches: NDArray[np.bool_]  # memories x query.terms
    lengths: NDArray[np.integer]  # how many terms are stored
    conversations: NDArray[np.integer]  # -1 for none
    occurred: NDArray[np.floating]  # epoch seconds, NaN if unknown
    # These two have one entry for each stored term instead, in any order.
    terms: NDArray[np.uint32]  # hashed
    term_owners: NDArray[np.integer]  # the position of the memory that has the term

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.conversations)

    @property
    def trust(self) -> float:
        """From 0 to 1: how much the signals other than a direct match count."""
        return len(self.lengths) / (len(self.lengths) + HALF_TRUST_MEMORIES)


@dataclass(frozen=True)
class Fitted:
    weights: dict[str, float]
    light_stems: frozenset[str]  # of words so common that sharing one says little


@cache
def fitted() -> Fitted:
    stored = json.loads(FITTED.read_text(encoding="utf-8"))
    light = frozenset([*map(stem, LIGHT_WORDS), *stored["common"].split()])
    return Fitted(stored["weights"] | SET_WEIGHTS, light)


def telling_stems(text: str) -> set[str]:
    return set(stems_of(text)) - fitted().light_stems


def score(query: Query, memories: Memories) -> Floats:
    """Relevance from 0 to 1. It is 0 for a memory with no vector and none of the query's words."""
    if not len(memories.similarity):
        return np.zeros(0, dtype=np.float32)
    weights = fitted().weights
    total = sum(weights[name] * values for name, values in signals(query, memories).items())
    found = ~np.isnan(memories.similarity) | _having(query.words, query, memories).any(axis=1)
    crowding = _crowding(np.where(found, total, -np.inf), memories)
    return found * from_odds(np.asarray(total - crowding))


def _crowding(log_odds: Floats, memories: Memories) -> Floats:
    """One hit lifts its whole conversation, which would bury what was said on other days."""
    places = memories.neighbours.places(log_odds)
    return np.float32(memories.trust) * CROWDING.take(places, mode="clip")


def from_odds(log_odds: Floats) -> Floats:
    return (1 / (1 + np.exp((MIDPOINT - log_odds) / SPREAD))).astype(np.float32)


def to_odds(scores: Floats) -> Floats:
    inside = np.clip(scores, 1e-6, 1 - 1e-6)
    return MIDPOINT + SPREAD * np.log(inside / (1 - inside))


def signals(query: Query, memories: Memories) -> dict[str, Floats]:
    """For each weight, one number for each memory."""
    has = _having(query.words, query, memories)
    rarity = _rarity(query, has)
    # Of two memories with the same words, the shorter is more about them.
    words = (has @ rarity) * (memories.lengths.mean() + 1) ** 0.1 / (memories.lengths + 1) ** 0.1
    speaker, mentions_speaker = _speakers(query, memories)
    meaning = _meaning(memories.similarity, np.where(speaker > 0, 2, mentions_speaker))
    meaning = np.where(np.isnan(meaning), MEANING_PER_WORD * words, meaning)
    indirect = _from_company(query, memories, has, rarity, meaning) | _from_form(query, memories)
    return {
        "meaning": meaning,
        "words": (2 - memories.trust) * words,
        "speaker": speaker,
        **_from_dates(query, memories),
        **{name: memories.trust * values for name, values in indirect.items()},
    }


def _having(terms: list[str], query: Query, memories: Memories) -> Floats:
    return memories.matches[:, [query.terms.index(term) for term in terms]].astype(np.float32)


def _rarity(query: Query, has: Floats) -> Floats:
    """Inverse frequencies as a unit vector, so that a long query does not outweigh meaning."""
    rarity = np.log((len(has) + 1) / (np.maximum(has.sum(axis=0), 1) + 0.5))
    light = fitted().light_stems
    shares = np.array([LIGHT_SHARE if word in light else 1 for word in query.words], "f")
    return shares * rarity / (np.sqrt(shares @ rarity**2) or 1)


def _speakers(query: Query, memories: Memories) -> tuple[Floats, NDArray[np.bool_]]:
    """Which memories were said by someone whom the query names, and which hold such a name."""
    said = _having(query.speakers, query, memories)
    speaks = said.any(axis=0)
    names = [term.removeprefix(SPEAKER_PREFIX) for term in np.array(query.speakers)[speaks]]
    # The first one named is mostly the subject: "What did Ana give Ben?"
    shares = np.float32(1) / np.arange(1, len(names) + 1, dtype=np.float32)
    mentions = _having([name for name in names if name in query.words], query, memories).any(axis=1)
    speaker = (said[:, speaks] * shares).max(axis=1, initial=0)
    # A fact about someone, such as "Ana plays chess", is as good as their own words.
    is_fact = _having([Marker.SPOKEN], query, memories)[:, 0] == 0
    return np.maximum(speaker, mentions & is_fact), np.asarray(mentions)


def _meaning(similarity: Floats, groups: NDArray[np.integer]) -> Floats:
    """Standard scores, since each embedder has a range of its own.

    A speaker's name makes every memory that holds it look similar, so each group loses its mean.
    """
    embedded = ~np.isnan(similarity)
    if not embedded.any():
        return similarity
    centred = similarity - similarity[embedded].mean()
    sums = np.bincount(groups[embedded], centred[embedded], minlength=3)
    sizes = np.bincount(groups[embedded], minlength=3)
    centred -= (sums / (sizes + HALF_TRUST_MEMORIES))[groups]
    return centred / (centred[embedded].std() + 1e-4)


def _from_dates(query: Query, memories: Memories) -> dict[str, Floats]:
    inside, after = np.zeros((2, len(memories.occurred)), dtype=np.float32)
    if query.period:
        starts, ends = np.array(query.period.spans).T[:, :, None]
        inside[((starts <= memories.occurred) & (memories.occurred < ends)).any(axis=0)] = 1
        since = np.where(memories.occurred >= ends, memories.occurred - ends, np.inf).min(axis=0)
        after[:] = np.exp(-np.minimum(since / TELLING_SECONDS, 50))
        if query.period.is_named and query.period_words:
            # "Moved to Ghent in May 2023" is about that month, whenever it was said.
            inside[_having(query.period_words, query, memories).all(axis=1)] = 1
    return {"in_period": inside, "just_after_period": after * (1 - inside)}


def _from_company(
    query: Query, memories: Memories, has: Floats, rarity: Floats, meaning: Floats
) -> dict[str, Floats]:
    """An answer often leaves its subject to its neighbours. Words count if it lacks them."""
    neighbours = memories.neighbours
    second_before, before, after = neighbours.at(meaning, -2, -1, 1)
    near = neighbours.at(has, -1, -2, -3, -4, 1, 2) * (1 - has)
    follows_question = neighbours.at(_having([Marker.QUESTION], query, memories)[:, 0], -1)[0]
    shared = neighbours.highest(has)
    repeats = neighbours.repeats(memories.terms, memories.term_owners, REPEAT_WITHIN_MEMORIES)
    return {
        "meaning_before": before + second_before,
        "meaning_after": after,
        "meaning_of_conversation": neighbours.highest(meaning)[neighbours.conversation],
        "words_of_question_before": follows_question * (near[0] @ rarity),
        "words_before": near[:2].max(axis=0) @ rarity,
        "words_nearby": near.max(axis=0) @ rarity,
        "words_of_conversation": (shared @ _rarity(query, shared))[neighbours.conversation],
        # News comes first, and a memory that stands alone is its own opening.
        "opens_conversation": (neighbours.position < 2).astype(np.float32),
        # The turn that brings a subject up tells the fact. Those that echo it mostly comment.
        "repeats_words": (repeats / np.maximum(memories.lengths, 1)).astype(np.float32),
    }


def _from_form(query: Query, memories: Memories) -> dict[str, Floats]:
    markers: list[str] = [Marker.TIME, Marker.NAME, Marker.EVENT, Marker.ENDS_IN_QUESTION]
    time, name, event, asks = _having(markers, query, memories).T
    return {
        "gives_time": time * query.asks_for_time,
        "gives_name": name * query.asks_for_name,
        "tells_event": event,
        "only_asks": asks,
    }
