"""Turns texts into unit vectors whose dot product is their similarity."""

import re
from collections.abc import Sequence

import numpy as np

from apps.inference.encoder import encode
from apps.inference.runtime import Floats, Model, get_model
from apps.inference.store import model_source


class Embedder:
    """Vectors are comparable only between embedders with the same `checksum`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.name = model.name
        self.checksum = model.checksum
        self._is_the_encoder = model.name == model_source("encoder")
        self.dimensions: int = model.config["hidden_size"]
        # The E5 family was trained with these prefixes and ranks worse without them.
        is_e5 = re.search(r"(?<![a-z0-9])e5(?![a-z0-9])[^/]*/?$", self.name.lower())
        self._query_prefix, self._passage_prefix = ("query: ", "passage: ") if is_e5 else ("", "")

    def embed_queries(self, texts: Sequence[str]) -> Floats:
        return self._embed(self._query_prefix, texts)

    def embed_passages(self, texts: Sequence[str]) -> Floats:
        """One row for each text, of which the first 512 tokens are read."""
        return self._embed(self._passage_prefix, texts)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Floats:
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        for row, text in enumerate(texts):
            if self._is_the_encoder:  # it may have read this text already
                vectors[row] = encode(text).vector
            else:
                vectors[row] = self._model.run(self._model.encode(prefix + text)).mean(axis=0)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def get_embedder() -> Embedder:
    return Embedder(get_model("embedder"))


def embedder_name() -> str:
    """Vectors are compared only with those that carry the same name."""
    embedder = get_embedder()
    return f"{embedder.name[-200:]}@{embedder.checksum[:16]}"
