"""Reads a message: the encoder reads each sentence once, and a head says what its parts are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from apps.inference.encoder import Encoded, encode
from apps.inference.model import Floats
from apps.inference.proposals import Utterance
from apps.understanding import heads, time_head
from apps.understanding.closed_forms import dates, units
from apps.understanding.labels import LASTING, Label, Leaning, Time
from apps.understanding.sentences import Span, asking_part, split_at_both_ends
from apps.understanding.words import whole_words, without_joining_word, words_of

_OPENS_A_PART, _NAMES_A_TIME = 0.5, 0.6
_FAINT_SIGN = 0.05
_DOT_THEN_NUMBER = re.compile(r"\. \d")  # "approx. 3 cups"
_FEWEST_TOKENS = 2  # in a part


@dataclass(frozen=True)
class Part:
    """A sentence, or as much of one as is a claim, a question or a remark."""

    span: Span
    chances: dict[Label, float]
    leaning: Leaning

    @property
    def lasting(self) -> float:
        """The chance that it is the speaker's own, and worth knowing later."""
        return sum(self.chances[label] for label in LASTING)

    def likeliest(self, labels: Sequence[Label] = tuple(Label)) -> Label:
        return max(labels, key=self.chances.__getitem__)


@dataclass(frozen=True)
class Sentence:
    span: Span
    encoded: Encoded
    tokens: list[Span]  # like every span here, places in the message
    parts: list[Part]
    times: Floats  # for each token, the chances of each `Time`

    def named_times(self) -> Iterator[Span]:
        is_time = (self.times[:, Time.NONE] < 1 - _NAMES_A_TIME).tolist()
        for is_named, tokens in groupby(range(1, len(is_time) - 1), is_time.__getitem__):
            if is_named:
                words = words_of(self.encoded.text, self.encoded.offsets, list(tokens))
                yield words.shifted(self.span.start)

    def is_past(self, time: Span) -> bool:
        """Whether these words, which name a time, point back."""
        chances = self.times[[token.overlaps(time) for token in self.tokens]].sum(axis=0)
        return bool(chances[Time.PAST] > chances[Time.AHEAD])


@dataclass(frozen=True)
class Reading:
    utterance: Utterance
    question: Encoded | None
    sentences: list[Sentence]
    unread: Span | None

    @property
    def parts(self) -> list[Part]:
        return [part for sentence in self.sentences for part in sentence.parts]


def read(utterance: Utterance) -> Reading:
    spans, unread = split_at_both_ends(utterance.text)
    asked = asking_part(utterance.question)
    question = encode(asked) if asked else None
    sentences: list[Sentence] = []
    for span in spans:
        context = heads.context_of([each.encoded for each in sentences], question)
        sentences.append(_sentence(utterance.text, span, context))
    return Reading(utterance, question, sentences, unread)


def judged_alone(sentence: str) -> Sentence:
    return _sentence(sentence, Span(0, len(sentence)), heads.context_of([], None))


def warm_up() -> None:
    """Loads what the first message would otherwise wait for."""
    heads.warm_up()
    dates.warm_up()
    units.warm_up()


def _sentence(text: str, span: Span, context: Floats) -> Sentence:
    encoded = encode(span.of(text))
    judged = heads.judge_sentence(encoded, context)
    tokens = [Span(*offsets).shifted(span.start) for offsets in encoded.offsets]
    parts = []
    for first, end in pairwise(_openings(encoded, _chances_of_opening(judged))):
        words = Span(tokens[first].start, tokens[end].start).stripped(text, ",;:，、،-–—.。!")
        label, leaning = (judged[name][first:end].mean(axis=0) for name in ("label", "leaning"))
        chances = dict(zip(Label, heads.chances(label).tolist(), strict=True))
        words = without_joining_word(text, words) if first > 1 else words
        if words.start < words.end:
            parts.append(Part(words, chances, Leaning(int(leaning.argmax()))))
    return Sentence(span, encoded, tokens, parts, time_head.times_in(encoded))


def _chances_of_opening(judged: dict[str, Floats]) -> Floats:
    """For each token. A missed "remember that" loses a request, so a fainter sign will do there."""
    chances = heads.chances(judged["opens"])[:, 1]
    likeliest = 2 + int(chances[2:].argmax()) if len(chances) > 2 else 0
    before = judged["label"][1:likeliest].sum(axis=0)
    if chances[likeliest] > _FAINT_SIGN and list(Label)[before.argmax()] == Label.REMEMBER:
        chances[likeliest] = 1
    return chances


def _openings(encoded: Encoded, chances: Floats) -> list[int]:
    """The token at which each part starts, and last the empty token that ends the sentence."""
    openings = [1, len(chances) - 1]
    for token in np.argsort(-chances)[: (chances > _OPENS_A_PART).sum()].tolist():
        words = Span(*encoded.offsets[token])
        is_in_a_word = whole_words(encoded.text, words).start < words.start
        is_in_a_word |= bool(_DOT_THEN_NUMBER.match(encoded.text, max(words.start - 1, 0)))
        if not is_in_a_word and all(abs(token - other) >= _FEWEST_TOKENS for other in openings):
            openings.append(token)
    return sorted(openings)
