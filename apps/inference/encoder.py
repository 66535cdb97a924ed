"""One pass of the multilingual encoder, which gives both what is judged and what is stored."""

from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np

from apps.inference.runtime import Floats, get_model

WIDTH = 384  # of one layer


@dataclass(frozen=True, eq=False)
class Encoded:
    text: str
    offsets: list[tuple[int, int]]  # of each token; the first and the last token are empty
    layers: Floats  # for each token, its vectors after a third, two thirds and all of the layers
    vector: Floats  # of the whole text, with a length of 1


# A text is read once for as long as a caller holds the result, and is then forgotten.
_held: WeakValueDictionary[str, Encoded] = WeakValueDictionary()


def encode(text: str) -> Encoded:
    """Reads the first 512 tokens."""
    if (encoded := _held.get(text)) is None:
        model = get_model("encoder")
        tokens = model.encode(text)
        layers = model.run(tokens, "layers")
        mean = layers[:, -WIDTH:].mean(axis=0)
        encoded = _held[text] = Encoded(text, tokens.offsets, layers, mean / np.linalg.norm(mean))
    return encoded
