"""Bit signatures: enough of a text's embedding to know a paraphrase, and no words.

Each bit says on which side of a secret plane the vector lies, so the share of bits that differ is
the angle between two texts.

A signature can never be made again, as its text is gone. So it is checked with the embedder that
made it, and stored ones depend on every constant here and on what `in_first_person` does.
"""

import hashlib
import math
from collections.abc import Iterable
from functools import cache

import numpy as np

from apps.inference.embedding import embedder_named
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


def meaning(text: str, embedder: str) -> Floats:
    """The vector to sign. "The user likes tea" and "I like tea" get the same one."""
    return embedder_named(embedder).embed_passages([in_first_person(text)])[0]


class Signer:
    def __init__(self, secret: bytes, embedder: str) -> None:
        size = embedder_named(embedder).dimensions
        # From a hash, since NumPy does not promise the same random numbers in its next version.
        noise = hashlib.shake_256(secret).digest(BITS * size // 8)
        bits = np.unpackbits(np.frombuffer(noise, np.uint8)).reshape(size, BITS)
        self._planes = bits.astype(np.float32) - 0.5
        self._centre = _centre(embedder)

    def sign(self, vector: Floats) -> bytes:
        return np.packbits((vector - self._centre) @ self._planes > 0).tobytes()

    def is_close(self, vector: Floats, signatures: Iterable[bytes]) -> bool:
        own = int.from_bytes(self.sign(vector))
        differing = ((own ^ int.from_bytes(each)).bit_count() for each in signatures)
        return any(count <= _MOST_DIFFERING_BITS for count in differing)


@cache
def _centre(embedder: str) -> Floats:
    """Some embedders put all sentences close together, so angles are measured from here."""
    return embedder_named(embedder).embed_passages(_UNRELATED).mean(axis=0)
