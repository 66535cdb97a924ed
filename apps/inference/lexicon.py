"""A vector for each common word, worked out once when the matcher model is prepared.

Comparing words is then a look-up. It needs no model call, and no cache of what people have said.
"""

import io
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from apps.inference.runtime import Floats, Model
from apps.inference.store import LEXICON_FILE, prepare_model

MAX_WORDS = 30_000
MAX_NEIGHBOURS = 500
BATCH = 128


class Lexicon:
    def __init__(self, folder: Path) -> None:
        with np.load(folder / LEXICON_FILE) as stored:
            self._vectors = stored["vectors"].astype(np.float32)
            self._words: list[str] = stored["words"].tolist()
        self._rows = {word: row for row, word in enumerate(self._words)}

    def __contains__(self, word: str) -> bool:
        return word in self._rows

    def vectors(self, words: list[str]) -> Floats:
        """Unit vectors, and a row of zeros for a word that is not listed."""
        rows = [self._rows.get(word, -1) for word in words]
        return self._vectors[rows]

    def neighbours(self, vector: Floats, at_least: float) -> dict[str, float]:
        """The words that are this similar to the vector, each with its similarity."""
        similarities = self._vectors[:-1] @ vector
        near = np.flatnonzero(similarities >= at_least)
        rows = near[similarities[near].argsort()[-MAX_NEIGHBOURS:]].tolist()
        return {self._words[row]: float(similarities[row]) for row in rows}

    def rarity(self, word: str) -> float:
        """From 0 to 1. A tokenizer lists its words from the most frequent down."""
        return self._rows.get(word, len(self._rows)) / len(self._rows)


@cache
def get_lexicon() -> Lexicon:
    return Lexicon(prepare_model("matcher"))


def build_lexicon(folder: Path) -> bytes:
    model = Model(folder)
    words = _whole_words(folder)[:MAX_WORDS]
    vectors = np.zeros((len(words) + 1, model.config["hidden_size"]), dtype=np.float16)
    for start in range(0, len(words), BATCH):
        batch = [model.encode(word) for word in words[start : start + BATCH]]
        means = model.run_batch(batch).mean(axis=1)
        vectors[start : start + len(batch)] = means / np.linalg.norm(means, axis=1, keepdims=True)
    file = io.BytesIO()
    np.savez(file, words=np.array(words), vectors=vectors)
    return file.getvalue()


def _whole_words(folder: Path) -> list[str]:
    """The lower-case words that are one token each, in the tokenizer's order."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokens = range(tokenizer.get_vocab_size())
    words = dict.fromkeys(tokenizer.decode([token]).strip() for token in tokens)
    length = len(tokenizer.encode("the"))
    return [
        word
        for word in words
        if word.isalpha() and word.islower() and len(tokenizer.encode(word)) == length
    ]
