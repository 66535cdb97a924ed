"""What the heads are given beside a sentence's own tokens. Training and serving both use this.

A field is known only by how it resembles the sentence and the question, so that fields which no
example has are filled too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from apps.core.text import folded
from apps.inference.encoder import WIDTH, Encoded, encode
from apps.inference.proposals import FieldSpec
from apps.inference.runtime import Floats
from apps.understanding import heads
from apps.understanding.labels import FIELD_TYPES
from apps.understanding.sentences import MOST_CHARACTERS

CONTEXT_SIZE = 3 * WIDTH
FIELD_SIZE = 2 * WIDTH + len(FIELD_TYPES) + 1
TOKEN_CLUES = 31
OPTION_CLUES = 28
_NOTHING = np.zeros(WIDTH, np.float32)


def context_of(earlier: Sequence[Encoded], question: Encoded | None) -> Floats:
    """The sentence before, all those before in the same message, and the assistant's question."""
    before = [each.vector for each in earlier] or [_NOTHING]
    asked = question.vector if question else _NOTHING
    return np.concatenate([before[-1], np.mean(before, axis=0), asked])


@dataclass(frozen=True)
class Comparable:
    """A text as unit vectors that are ready for cosines."""

    tokens: Floats  # layers x tokens x WIDTH
    vector: Floats

    @classmethod
    def of(cls, encoded: Encoded | None) -> "Comparable":
        if encoded is None:
            return cls(np.zeros((3, 1, WIDTH), np.float32), _NOTHING)
        centred = (encoded.layers - heads.centre()).reshape(-1, 3, WIDTH).swapaxes(0, 1)
        return cls(centred / np.linalg.norm(centred, axis=-1, keepdims=True), encoded.vector)

    @cached_property
    def words(self) -> Floats:
        """Its tokens without the two empty ones, turned for multiplying."""
        inner = self.tokens[:, 1:-1] if self.tokens.shape[1] > 2 else self.tokens
        return np.ascontiguousarray(inner.swapaxes(1, 2))


@dataclass(frozen=True)
class Described:
    """A field, as the encoder reads it."""

    spec: FieldSpec
    label: Floats  # the tokens of `Comparable.words`, here and in the next two
    purpose: Floats
    option_words: list[Floats]
    vectors: Floats  # of the label, of the label with its purpose, and of each option
    labelled_options: Floats  # of each option after the label

    @cached_property
    def all_option_words(self) -> Floats:
        return np.concatenate(self.option_words or [Comparable.of(None).words], axis=-1)

    @cached_property
    def summary(self) -> Floats:
        kind = [self.spec.type == each for each in FIELD_TYPES] + [bool(self.spec.options)]
        return np.concatenate([*self.vectors[:2], kind], dtype=np.float32)


@lru_cache(maxsize=256)  # about 200 kB each; a field's wording says nothing about a person
def describe(spec: FieldSpec) -> Described:
    label = Comparable.of(encode(spec.label))
    purpose = Comparable.of(encode(f"{spec.label}: {spec.purpose}"[:MOST_CHARACTERS]))
    options = [Comparable.of(encode(option)) for option in spec.options]
    return Described(
        spec,
        label.words,
        purpose.words,
        [option.words for option in options],
        np.array([each.vector for each in (label, purpose, *options)]),
        np.array([_labelled(spec, option) for option in spec.options]),
    )


def _labelled(spec: FieldSpec, words: str) -> Floats:
    """The label picks the sense of a word."""
    return encode(f"{spec.label}: {words}").vector


def token_clues(sentence: Comparable, question: Comparable, field: Described) -> Floats:
    """For each token, how it resembles the field and the question. Then how the wholes do."""
    sought = (field.label, field.purpose, field.all_option_words)
    each_token = np.concatenate(
        [
            *((sentence.tokens @ words).max(axis=-1) for words in (*sought, question.words)),
            _against(field, sentence.tokens[-1]),
        ]
    )
    wholes = np.concatenate(
        [
            _against(field, np.array([sentence.vector, question.vector])).ravel(),
            *((question.tokens @ words).max(axis=(1, 2)) for words in sought),
            [question.vector.any()],
        ]
    )
    repeated = np.broadcast_to(wholes, (each_token.shape[1], len(wholes)))
    return np.concatenate([each_token.T, repeated], axis=1, dtype=np.float32)


def _against(field: Described, vectors: Floats) -> Floats:
    """Rows for the label, the purpose and the closest option."""
    cosines = field.vectors @ vectors.T
    return np.vstack([cosines[:2], cosines[2:].max(axis=0, initial=0)])


def option_clues(words: str, sentence: Encoded, question: Encoded | None, field: Described) -> Floats:
    """For each option, how it resembles the value's words, and how far it is behind the best."""
    said, options = Comparable.of(encode(words)), field.vectors[2:]
    matches = [said.words.swapaxes(1, 2) @ option for option in field.option_words]
    clues = np.column_stack(
        [
            options @ said.vector,
            field.labelled_options @ _labelled(field.spec, words),
            options @ sentence.vector,
            field.labelled_options @ sentence.vector,
            options @ (question.vector if question else _NOTHING),
            [each.max(axis=1).mean(axis=1) for each in matches],  # how much of the option is said
            [each.max(axis=2).mean(axis=1) for each in matches],  # how much of the words it covers
            [_shared_letters(words, option) for option in field.spec.options],
            np.full(len(options), field.vectors[0] @ said.vector),
        ]
    )
    return np.concatenate([clues, clues - clues.max(axis=0)], axis=1, dtype=np.float32)


def _shared_letters(one: str, other: str) -> tuple[float, float]:
    """The share of each one's runs of three letters that the other has too."""
    ours, theirs = (
        {padded[at : at + 3] for at in range(len(padded) - 2)} or {padded}
        for padded in (f" {folded(one)} ", f" {folded(other)} ")
    )
    return len(ours & theirs) / len(ours), len(ours & theirs) / len(theirs)
