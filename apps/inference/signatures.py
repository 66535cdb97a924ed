"""Bit signatures: enough of a text's embedding to know a paraphrase, and no words.

Each bit says on which side of a secret plane the vector lies, so the share of bits that differ is
the angle between two texts. Stored signatures depend on every constant here but `_CLOSE`.
"""

import hashlib
import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from apps.inference.embedding import get_embedder
from apps.inference.runtime import Floats
from apps.inference.statements.voice import in_first_person

BITS = 1024
_CLOSE = 0.88  # the cosine, once what all sentences share is taken away
_MOST_DIFFERING_BITS = BITS * math.acos(_CLOSE) / math.pi
_UNRELATED = (
    "I walk to work",
    "The parcel arrived late",
    "My cousin is called Jo",
    "We painted the kitchen green",
    "I do not like loud music",
    "Two dogs are asleep on a sofa",
    "I was born in a small town",
    "The invoice is due on Friday",
)


def meanings(texts: Sequence[str]) -> Floats:
    """The vectors to sign. "The user likes tea" and "I like tea" get the same one."""
    return get_embedder().embed_passages([in_first_person(text) for text in texts])


class Signer:
    def __init__(self, secret: bytes) -> None:
        embedder = get_embedder()
        # From a hash, since NumPy does not promise the same random numbers in its next version.
        noise = hashlib.shake_256(secret).digest(BITS * embedder.dimensions // 8)
        bits = np.unpackbits(np.frombuffer(noise, np.uint8)).reshape(embedder.dimensions, BITS)
        self._planes = bits.astype(np.float32) - 0.5
        self._centre = _centre(embedder.checksum)

    def sign(self, vectors: Floats) -> list[bytes]:
        return [
            row.tobytes() for row in np.packbits((vectors - self._centre) @ self._planes > 0, 1)
        ]


def are_close(one: bytes, other: bytes) -> bool:
    return (int.from_bytes(one) ^ int.from_bytes(other)).bit_count() <= _MOST_DIFFERING_BITS


@cache
def _centre(checksum: str) -> Floats:
    """Some embedders put all sentences close together. From here, one threshold fits any."""
    return get_embedder().embed_passages(_UNRELATED).mean(axis=0)
