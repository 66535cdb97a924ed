"""Finds the span of a text that answers a question."""

from dataclasses import dataclass

import numpy as np

from apps.inference.runtime import get_model

MAX_ANSWER_TOKENS = 24


@dataclass(frozen=True)
class Answer:
    start: int
    end: int
    margin: float  # log-odds of this span against "the text does not say"


def find_answer(question: str, text: str, *, from_offset: int = 0) -> Answer | None:
    """The best span at or after `from_offset`. What comes before it is only background."""
    model = get_model("reader")
    encoding = model.encode(question, text)
    offsets = encoding.offsets
    allowed = [
        index
        for index, part in enumerate(encoding.sequence_ids)
        if part == 1 and offsets[index][1] > from_offset
    ]
    if not allowed:
        return None
    logits = model.run(encoding)
    scores = np.add.outer(logits[allowed, 0], logits[allowed, 1])
    lengths = -np.subtract.outer(allowed, allowed)
    scores[(lengths < 0) | (lengths >= MAX_ANSWER_TOKENS)] = -np.inf
    first, last = np.unravel_index(scores.argmax(), scores.shape)
    return Answer(
        start=max(offsets[allowed[first]][0], from_offset),
        end=offsets[allowed[last]][1],
        margin=float(scores[first, last] - logits[0].sum()),
    )
