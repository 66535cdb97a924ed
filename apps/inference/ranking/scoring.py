"""Scores all of one person's lines against a query."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.inference.ranking.query import Query
from apps.inference.runtime import Floats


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
    embedded = ~np.isnan(lines.similarity)
    meaning = np.zeros(len(embedded))
    if embedded.any():
        known = lines.similarity[embedded]
        meaning[embedded] = (known - known.mean()) / (known.std() + 1e-6)
    rarity = np.log((len(embedded) + 1) / (lines.matches.sum(axis=0) + 0.5))
    evidence = meaning + lines.matches @ rarity
    found = embedded | lines.matches.any(axis=1)
    return (found / (1 + np.exp(-evidence / 4))).astype(np.float32)
