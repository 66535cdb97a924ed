"""Similarity of meaning, from the small matcher model and its lexicon."""

from collections.abc import Sequence

import numpy as np

from apps.inference.embedding import Embedder
from apps.inference.extraction.words import singular
from apps.inference.lexicon import get_lexicon
from apps.inference.runtime import Floats, get_model


def phrase_vectors(phrases: Sequence[str]) -> Floats:
    lexicon, matcher = get_lexicon(), Embedder(get_model("matcher"))
    lowered = [phrase.lower() for phrase in phrases]
    vectors = lexicon.vectors(lowered)
    unlisted = [row for row, phrase in enumerate(lowered) if phrase not in lexicon]
    vectors[unlisted] = matcher.embed_queries([phrases[row] for row in unlisted])
    return vectors


def listed_form(word: str) -> str:
    """The word as the lexicon would list it."""
    return word if word in get_lexicon() else singular(word)


def closest(vectors: Floats, others: Floats) -> float:
    """The similarity of the closest pair, one from each side."""
    return float((vectors @ others.T).max(initial=0))


def nearness(vector: Floats, group: Floats) -> float:
    """Over the nearest few, since Lisbon is nearer to Portugal than to any one other city."""
    nearest = np.sort(group @ vector)[::-1]
    return float(nearest[0] if nearest[0] > 0.95 else nearest[:4].mean())


def ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))
