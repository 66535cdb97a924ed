"""Scores all of one person's lines against a query, as a weighted sum of signals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.inference.ranking.english import LIGHT_WORDS
from apps.inference.ranking.neighbours import Neighbours
from apps.inference.ranking.query import Query
from apps.inference.ranking.terms import SPEAKER_PREFIX, Marker, stem
from apps.inference.runtime import Floats

# In log-odds. `python -m benchmarks.recall_weights` fits them.
WEIGHTS = {
    "meaning": 0.7,
    "words": 2.8,
    "speaker": 2.3,
    "in_period": 3.8,
    "just_after_period": 1.2,
    "meaning_before": 0.2,
    "meaning_after": 0.2,
    "meaning_of_conversation": 0.3,
    "words_of_question_before": 1.4,
    "words_before": 0.7,
    "words_nearby": 1.3,
    "words_of_conversation": 1.0,
    "gives_time": 2.0,
    "gives_name": 1.8,
    "tells_event": 0.6,
    "only_asks": -0.5,
    "opens_conversation": 0.8,
}
LIGHT_STEMS = frozenset(map(stem, LIGHT_WORDS))
LIGHT_SHARE = 0.4
# A line's company and form count half at this many lines. Among fewer, its own words count more.
HALF_TRUST_LINES = 30
# People tell of an event in the days after it.
TELLING_SECONDS = 7 * 86_400
# A line that still waits for its vector is taken to be as close in meaning as its words suggest.
MEANING_PER_WORD = 2.0
# The sum that scores 0.5, and the step in it that multiplies the score's odds by e.
MIDPOINT, SPREAD = 4.0, 4.0


@dataclass(frozen=True)
class Lines:
    """One entry for each line, in the order in which they were written."""

    similarity: Floats  # NaN without a vector of the current model
    matches: NDArray[np.bool_]  # lines x query.terms
    lengths: NDArray[np.integer]  # how many terms are stored
    conversations: NDArray[np.integer]  # -1 for none
    occurred: NDArray[np.floating]  # epoch seconds, NaN if unknown


def score(query: Query, lines: Lines) -> Floats:
    """Relevance from 0 to 1. Exactly 0 for a line with no vector and none of the query's words."""
    if not len(lines.similarity):
        return np.zeros(0, dtype=np.float32)
    total = sum(WEIGHTS[name] * values for name, values in signals(query, lines).items())
    found = ~np.isnan(lines.similarity) | _having(query.words, query, lines).any(axis=1)
    return found * from_odds(np.asarray(total))


def from_odds(log_odds: Floats) -> Floats:
    return (1 / (1 + np.exp((MIDPOINT - log_odds) / SPREAD))).astype(np.float32)


def to_odds(scores: Floats) -> Floats:
    inside = np.clip(scores, 1e-6, 1 - 1e-6)
    return MIDPOINT + SPREAD * np.log(inside / (1 - inside))


def signals(query: Query, lines: Lines) -> dict[str, Floats]:
    """For each name in WEIGHTS, one number for each line."""
    has = _having(query.words, query, lines)
    trust = len(has) / (len(has) + HALF_TRUST_LINES)
    rarity = _rarity(query, has)
    # Of two lines with the same words, the shorter is more about them.
    words = (has @ rarity) * (lines.lengths.mean() + 1) ** 0.1 / (lines.lengths + 1) ** 0.1
    speaker, mentions_speaker = _speakers(query, lines)
    meaning = _meaning(lines.similarity, np.where(speaker > 0, 2, mentions_speaker))
    meaning = np.where(np.isnan(meaning), MEANING_PER_WORD * words, meaning)
    indirect = _from_company(query, lines, has, rarity, meaning) | _from_form(query, lines)
    return {
        "meaning": meaning,
        "words": (2 - trust) * words,
        "speaker": speaker,
        **_from_dates(query, lines),
        **{name: trust * values for name, values in indirect.items()},
    }


def _having(terms: list[str], query: Query, lines: Lines) -> Floats:
    return lines.matches[:, [query.terms.index(term) for term in terms]].astype(np.float32)


def _rarity(query: Query, has: Floats) -> Floats:
    """Inverse frequencies as a unit vector, so that a long query does not outweigh meaning."""
    rarity = np.log((len(has) + 1) / (np.maximum(has.sum(axis=0), 1) + 0.5))
    shares = np.array([LIGHT_SHARE if word in LIGHT_STEMS else 1 for word in query.words], "f")
    return shares * rarity / (np.sqrt(shares @ rarity**2) or 1)


def _speakers(query: Query, lines: Lines) -> tuple[Floats, NDArray[np.bool_]]:
    """Which lines were said by someone whom the query names, and which hold such a name."""
    said = _having(query.speakers, query, lines)
    speaks = said.any(axis=0)
    names = [term.removeprefix(SPEAKER_PREFIX) for term in np.array(query.speakers)[speaks]]
    # The first one named is mostly the subject: "What did Ana give Ben?"
    shares = np.float32(1) / np.arange(1, len(names) + 1, dtype=np.float32)
    mentions = _having([name for name in names if name in query.words], query, lines).any(axis=1)
    speaker = (said[:, speaks] * shares).max(axis=1, initial=0)
    # A fact about someone, such as "Ana plays chess", is as good as their own words.
    is_fact = _having([Marker.SPOKEN], query, lines)[:, 0] == 0
    return np.maximum(speaker, mentions & is_fact), np.asarray(mentions)


def _meaning(similarity: Floats, groups: NDArray[np.integer]) -> Floats:
    """Standard scores, since each embedder has a range of its own.

    A speaker's name makes every line that holds it look similar, so each group loses its mean.
    """
    embedded = ~np.isnan(similarity)
    if not embedded.any():
        return similarity
    centred = similarity - similarity[embedded].mean()
    sums = np.bincount(groups[embedded], centred[embedded], minlength=3)
    sizes = np.bincount(groups[embedded], minlength=3)
    centred -= (sums / (sizes + HALF_TRUST_LINES))[groups]
    return centred / (centred[embedded].std() + 1e-4)


def _from_dates(query: Query, lines: Lines) -> dict[str, Floats]:
    inside, after = np.zeros((2, len(lines.occurred)), dtype=np.float32)
    if query.period:
        starts, ends = np.array(query.period.spans).T[:, :, None]
        inside[((starts <= lines.occurred) & (lines.occurred < ends)).any(axis=0)] = 1
        since = np.where(lines.occurred >= ends, lines.occurred - ends, np.inf).min(axis=0)
        after[:] = np.exp(-np.minimum(since / TELLING_SECONDS, 50))
        if query.period.is_named and query.period_words:
            # "Moved to Ghent in May 2023" is about that month, whenever it was said.
            inside[_having(query.period_words, query, lines).all(axis=1)] = 1
    return {"in_period": inside, "just_after_period": after * (1 - inside)}


def _from_company(
    query: Query, lines: Lines, has: Floats, rarity: Floats, meaning: Floats
) -> dict[str, Floats]:
    """An answer often leaves its subject to the lines around it. Words count if it lacks them."""
    neighbours = Neighbours(lines.conversations)
    second_before, before, after = neighbours.at(meaning, -2, -1, 1)
    near = neighbours.at(has, -1, -2, -3, -4, 1, 2) * (1 - has)
    follows_question = neighbours.at(_having([Marker.QUESTION], query, lines)[:, 0], -1)[0]
    shared = neighbours.highest(has)
    return {
        "meaning_before": before + second_before,
        "meaning_after": after,
        "meaning_of_conversation": neighbours.highest(meaning)[neighbours.conversation],
        "words_of_question_before": follows_question * (near[0] @ rarity),
        "words_before": near[:2].max(axis=0) @ rarity,
        "words_nearby": near.max(axis=0) @ rarity,
        "words_of_conversation": (shared @ _rarity(query, shared))[neighbours.conversation],
        # News comes first, and a line that stands alone is its own opening.
        "opens_conversation": (neighbours.position < 2).astype(np.float32),
    }


def _from_form(query: Query, lines: Lines) -> dict[str, Floats]:
    markers: list[str] = [Marker.TIME, Marker.NAME, Marker.EVENT, Marker.ENDS_IN_QUESTION]
    time, name, event, asks = _having(markers, query, lines).T
    return {
        "gives_time": time * query.asks_for_time,
        "gives_name": name * query.asks_for_name,
        "tells_event": event,
        "only_asks": asks,
    }
