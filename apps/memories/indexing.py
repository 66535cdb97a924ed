"""What is stored beside a memory so that it can be found."""

from collections.abc import Iterable
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from apps.inference.embedding import embedder_name, get_embedder
from apps.inference.ranking.terms import terms_of
from apps.inference.runtime import Floats
from apps.memories.models import Memory

_TERM = np.dtype("<u4")


def hashed(terms: Iterable[str]) -> bytes:
    """Numbers compare far faster than words. They hide nothing: the text is in the same row."""
    return np.array([crc32(term.encode()) for term in terms], _TERM).tobytes()


def unpacked(terms: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(terms, _TERM)


def as_sql(vector: Floats) -> str:
    return "[" + ",".join(f"{number:.4g}" for number in vector.tolist()) + "]"


@dataclass(frozen=True)
class Index:
    text: str
    vector: Floats
    embedder: str
    terms: bytes

    @classmethod
    def of(cls, text: str) -> "Index":
        """The text must be masked already."""
        (vector,) = get_embedder().embed_passages([text])
        return cls(text, vector, embedder_name(), hashed(terms_of(text)))

    def put_on(self, memory: Memory) -> None:
        memory.text, memory.terms = self.text, self.terms
        memory.embedding, memory.embedder = self.vector, self.embedder
