"""Scores the spans of a text as answers to a question."""

import numpy as np

from apps.inference.runtime import get_model


class Answers:
    """Margins are log-odds of a span against "the text does not say". Spans are in characters."""

    def __init__(self, question: str, text: str) -> None:
        model = get_model("reader")
        encoding = model.encode(question, text)
        logits = model.run(encoding)
        in_text = np.array([part == 1 for part in encoding.sequence_ids])
        self._offsets = np.array(encoding.offsets)[in_text]
        self._logits = logits[in_text] - logits[0]

    def margin(self, start: int, end: int) -> float:
        """The margin of the likeliest answer that overlaps this span and keeps close to it."""
        tokens = self._tokens(start, end)
        if not tokens:
            return -np.inf
        # An answer often takes in the article before a value, or the noun after it.
        starts = self._logits[max(tokens[0] - 1, 0) : tokens[-1] + 1, 0]
        ends = self._logits[tokens[0] : tokens[-1] + 2, 1]
        return float(starts.max() + ends.max())

    def _tokens(self, start: int, end: int) -> list[int]:
        return [i for i, (first, last) in enumerate(self._offsets) if first < end and last > start]
