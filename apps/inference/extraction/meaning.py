"""Cheap similarity of words and phrases, from the small matcher model."""

from collections.abc import Sequence

import numpy as np

from apps.inference.embedding import Embedder
from apps.inference.lexicon import get_lexicon
from apps.inference.runtime import Floats, get_model


def phrase_vectors(phrases: Sequence[str]) -> Floats:
    return Embedder(get_model("matcher")).embed_queries(phrases)


def word_vectors(words: Sequence[str]) -> Floats:
    """Only words of the model's own vocabulary are cached, so no rare name lingers in memory."""
    model = get_model("matcher")
    vectors = np.empty((len(words), model.config["hidden_size"]), dtype=np.float32)
    for row, word in enumerate(words):
        is_common = word in get_lexicon()
        vectors[row] = get_lexicon().vectors([word])[0] if is_common else phrase_vectors([word])[0]
    return vectors


def closest(vectors: Floats, others: Floats) -> float:
    """The similarity of the closest pair, one from each side."""
    return float((vectors @ others.T).max(initial=0))


def ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))
