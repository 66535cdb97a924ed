"""Which windows of documents answer a question, if any."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.inference.ranking.terms import stems_of
from apps.inference.runtime import Floats, get_model

CONSIDERED = 40  # the nearest in meaning, and as many by words
MOST_TERMS = 32
REREAD = 7
ANSWERS, IS_RELATED = -2.0, -7.0  # the reranker's log-odds
QUESTION_CHARACTERS = 300
_FILE_NAME = re.compile(r"\.[a-z]{2,8}$", re.IGNORECASE)


@dataclass(frozen=True)
class Signals:
    """One entry for each window that was scanned."""

    similarity: Floats  # NaN without a vector of the current model
    matches: NDArray[np.bool_]  # windows x the question's terms
    lengths: NDArray[np.integer]
    counts: NDArray[np.integer]  # for each term, the chunks that hold it
    chunks: int  # that the reader may see


@dataclass(frozen=True)
class Reading:
    text: str
    coverage: float


def in_context(title: str, heading: str, text: str) -> str:
    """A window as the models read it."""
    if _FILE_NAME.search(title):
        title = re.sub(r"[-_\s]+", " ", _FILE_NAME.sub("", title))
    is_repeated = (heading or text).casefold().startswith(title.casefold())
    place = " > ".join(filter(None, ["" if is_repeated else title, heading]))
    return f"{place}: {text}" if place else text


def terms_in(question: str) -> list[str]:
    return sorted(stems_of(question), key=len, reverse=True)[:MOST_TERMS]


def rarity(counts: NDArray[np.integer], chunks: int) -> Floats:
    return np.log(1 + (chunks - counts + 0.5) / (counts + 0.5)).astype(np.float32)


def coverage(signals: Signals) -> Floats:
    """The share of the question's terms that each window holds, weighed by their rarity."""
    weights = rarity(signals.counts, signals.chunks)
    return signals.matches @ weights / (weights.sum() or 1)


def shortlist(signals: Signals, chunks: NDArray[np.void], limit: int) -> list[int]:
    """The windows to read again, best first."""
    fused = _above_the_rest(signals.similarity) + _above_the_rest(coverage(signals))
    order = np.argsort(-fused, kind="stable")[: max(REREAD, limit)]
    return order[fused[order] > 0].tolist()


def _above_the_rest(scores: Floats) -> Floats:
    """From 1 for the best to 0 past those considered, so the rest of the scan has no say."""
    known = np.sort(scores[~np.isnan(scores)])[::-1]
    if not len(known):
        return np.zeros_like(scores)
    floor = known[CONSIDERED] if len(known) > CONSIDERED else known[-1] - 0.01
    return np.nan_to_num(np.maximum(scores - floor, 0) / max(known[0] - floor, 1e-6))


def answering(question: str, readings: Sequence[Reading], *, chunks: int) -> list[int]:
    """Positions, best first. None unless one of them answers."""
    model, question = get_model("reranker"), question[-QUESTION_CHARACTERS:]
    odds = np.array([model.run(model.encode(question, each.text))[0] for each in readings])
    odds = np.maximum(odds, [ANSWERS if each.coverage > 0.99 else -np.inf for each in readings])
    if not len(odds) or odds.max() < ANSWERS:
        return []
    return [at for at in np.argsort(-odds, kind="stable").tolist() if odds[at] >= IS_RELATED]
