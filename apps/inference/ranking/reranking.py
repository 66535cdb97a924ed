"""A slower second look at the best lines, by a model that reads query and line together."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from apps.inference.ranking.query import Query
from apps.inference.runtime import Floats, get_model

CANDIDATES = 40


@dataclass(frozen=True)
class Passage:
    """A line, with the lines on either side of it in its conversation, or ""."""

    text: str
    before: str
    after: str
    occurred_at: datetime | None


def rerank(query: Query, passages: Sequence[Passage], scores: Floats) -> Floats:
    """New scores from 0 to 1 for passages to which `score` gave these."""
    model = get_model("reranker")
    logits = np.array([model.run(model.encode(query.text, each.text))[0] for each in passages])
    return ((scores + 1 / (1 + np.exp(-logits / 4))) / 2).astype(np.float32)
