"""Whether a text answers a question: log-odds from several models, the slower only when in doubt.

The weights are a logistic fit for the default models. No one signal will do: the reranker misses
paraphrases, and the embedders find something near to any question.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from apps.inference.embedding import Embedder, get_embedder
from apps.inference.lexicon import get_lexicon
from apps.inference.ranking.english import FUNCTION_WORDS
from apps.inference.ranking.terms import fold, words_of
from apps.inference.runtime import Floats, get_model

RERANKER, EMBEDDER, MATCHER, COVERAGE, READER, SIZE, BIAS = 0.41, 62, 5.9, 0.4, 0.1, -0.8, 4.7
FITTED_EMBEDDER, USUAL_SIMILARITY = "e5-small-v2", 0.8
USUAL_MARGIN, MARGINS = -4, (-16, 8)  # of the reader
MOST_WINDOWS = 1_000  # beyond this the bar would rise above real answers

SURE = 3.0
MATCHED = 3  # how many texts the matcher reads
NEAR_THE_BEST = 2.0
QUESTION_CHARACTERS = 300
SHARED_WORDS, SHARED_SPELLING = 0.2, -4.0  # coverage, and the reranker's log-odds
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-z\u00c0-\u024f]")


@dataclass(frozen=True)
class Reading:
    text: str
    coverage: float
    similarity: float = math.nan


def scores(question: str, readings: Sequence[Reading], *, windows: int) -> list[float]:
    """Above 0 is an answer. The more windows were searched, the likelier a match by chance."""
    if not readings:
        return []
    model, question = get_model("reranker"), question[-QUESTION_CHARACTERS:]
    odds = np.array([model.run(model.encode(question, each.text))[0] for each in readings])
    coverage = np.array([each.coverage for each in readings])
    nearness = _nearness(readings, odds)
    likeness = 0.4 + 0.018 * odds + 2.1 * nearness  # what the matcher tends to say
    bar = SIZE * math.log(min(max(windows, 1), MOST_WINDOWS)) + BIAS
    total = RERANKER * odds + EMBEDDER * nearness + MATCHER * likeness + COVERAGE * coverage + bar
    words = words_of(fold(question))
    total[~_trusted(words, odds, coverage)] = -np.inf
    if -2 * SURE < total.max() < 2 * SURE:
        best = np.argsort(-total)[:MATCHED]
        total[best] += MATCHER * (
            _likeness(question, [readings[at] for at in best]) - likeness[best]
        )
    if abs(total.max()) < SURE:
        total += READER * (_margin(question, readings[total.argmax()].text) - USUAL_MARGIN)
    if FUNCTION_WORDS.isdisjoint(words):  # bare keywords ask for whatever holds them all
        total = np.where(coverage > 0.99, np.logaddexp(total, 0), total)
    return total.tolist()


def answering(scores: Sequence[float]) -> list[int]:
    """Positions, best first. None unless one of them answers."""
    if (best := max(scores, default=-1)) < 0:
        return []
    least = min(best - NEAR_THE_BEST, best / 2)
    return sorted((at for at, s in enumerate(scores) if s >= least), key=lambda at: -scores[at])


def _nearness(readings: Sequence[Reading], odds: Floats) -> Floats:
    """Another embedder's similarities have another range, so they count as unknown."""
    similarity = np.array([each.similarity for each in readings])
    is_known = ~np.isnan(similarity) & (FITTED_EMBEDDER in get_embedder().name)
    return np.where(is_known, similarity - USUAL_SIMILARITY, 0.033 + 0.005 * odds)


def _trusted(words: Sequence[str], odds: Floats, coverage: Floats) -> Floats:
    """To the models, any two texts in a language that they do not know look alike. So do codes."""
    lexicon = get_lexicon()
    unknown = [word for word in words if word not in lexicon and word not in FUNCTION_WORDS]
    if 2 * len(unknown) < len(words):
        return np.ones(len(odds), bool)
    if 2 * sum(bool(_OTHER_SCRIPT.search(word)) for word in words) >= len(words):
        return coverage >= SHARED_WORDS
    return (odds >= SHARED_SPELLING) | (coverage >= 0.5)


def _likeness(question: str, readings: Sequence[Reading]) -> Floats:
    matcher = Embedder(get_model("matcher"))
    (asked,) = matcher.embed_queries([question])
    return matcher.embed_passages([each.text for each in readings]) @ asked


def _margin(question: str, text: str) -> float:
    """Log-odds of the reader's best span against "the text does not say"."""
    model = get_model("reader")
    logits = model.run(encoding := model.encode(question, text))
    starts, ends = (logits - logits[0])[[part == 1 for part in encoding.sequence_ids]].T
    return float(np.clip((np.maximum.accumulate(starts) + ends).max(initial=-np.inf), *MARGINS))
