"""Which remembered things bear on a message."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import numpy as np

from apps.inference.embedding import get_embedder
from apps.inference.encoder import Encoded, encode
from apps.inference.model import Floats
from apps.inference.ranking.scoring import telling_stems
from apps.understanding import heads, time_head
from apps.understanding.labels import Label

# The cosine of what is sought with a memory. The more there are, the likelier a match by chance.
BEARS_ON_ONE, HIGHER_FOR_EACH_DOUBLING = 0.12, 0.03
MANNER_CHARACTERS = 200
LOOKS_BACK = 0.6


class Tense(StrEnum):
    NOW = "now"
    BEFORE = "before"  # what used to be
    ALL = "all"  # everything on a subject, ended or not


@dataclass(frozen=True)
class Sought:
    vector: Floats
    tense: Tense

    @classmethod
    def by(cls, message: str) -> "Sought":
        encoded = encode(message)  # held, so that both share one pass
        return cls(sought_vector(message), tense_of(encoded))


def tense_of(message: Encoded) -> Tense:
    chances = time_head.chances_of("tenses", message)
    if chances[Tense.NOW] > 1 - LOOKS_BACK:
        return Tense.NOW
    return max(Tense.BEFORE, Tense.ALL, key=chances.__getitem__)


def sought_vector(message: str) -> Floats:
    """What to compare stored vectors with."""
    embedder = get_embedder()
    return _sought(message) if embedder.is_the_encoder else embedder.embed_queries([message])[0]


def _sought(message: str) -> Floats:
    """The encoder puts a question near other questions. This moves it toward what answers it."""
    moved = encode(message).vector @ _toward_answers()
    return moved / np.linalg.norm(moved)


def bearing_on(query: str, texts: Sequence[str]) -> list[bool]:
    """A ranking always has a best. This says which texts are about the query at all."""
    sought, words = _sought(query), telling_stems(query)
    least = BEARS_ON_ONE + HIGHER_FOR_EACH_DOUBLING * math.log2(len(texts) or 1)
    return [
        bool(words & telling_stems(text) or encode(text).vector @ sought > least) for text in texts
    ]


def is_about_manner(encoded: Encoded) -> bool:
    """Whether it says how to answer, as "keep it short" does, and so bears on every message."""
    if len(encoded.text) > MANNER_CHARACTERS:
        return False
    labels = heads.judge_sentence(encoded, heads.context_of([], None))["label"]
    return list(Label)[labels.mean(axis=0).argmax()] == Label.MANNER


@cache
def _toward_answers() -> Floats:
    return np.load(heads.WEIGHTS / "toward_answers.npy").astype(np.float32)
