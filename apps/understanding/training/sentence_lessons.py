"""Trains the head that labels a sentence's parts."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from apps.inference.encoder import WIDTH, Encoded
from apps.inference.model import Floats
from apps.understanding import heads
from apps.understanding.labels import LASTING, Label
from apps.understanding.sentences import asking_part, split
from apps.understanding.training.examples import LabelledPart, Message
from apps.understanding.training.fitting import (
    IGNORED,
    fit,
    loss_of,
    stacked,
    tokens_in,
)
from apps.understanding.training.networks import SentenceHead

EPOCHS = 5
_LABELS = list(Label)
_SETTING_A_SCENE = (Label.BORROWED, Label.ASK, Label.REMEMBER)


@dataclass
class Lesson:
    """One sentence."""

    sentence: Encoded
    context: Floats
    parts: list[tuple[list[int], LabelledPart]] = field(default_factory=list)  # with their tokens


def of_message(message: Message, read: Mapping[str, Encoded]) -> Iterator[Lesson]:
    earlier: list[Encoded] = []
    question = read.get(asking_part(message.question))
    for span in split(message.text):
        sentence = read[span.of(message.text)]
        parts = [
            (tokens, part)
            for part in message.parts
            if (
                tokens := tokens_in(
                    sentence.offsets, part.span.stripped(message.text).shifted(-span.start)
                )
            )
        ]
        yield Lesson(sentence, heads.context_of(earlier, question), parts)
        earlier.append(sentence)


def in_other_company(lessons: Sequence[Lesson]) -> Iterator[Lesson]:
    """Opening sentences again, after unrelated ones.

    Most examples of a short claim that follows another sentence are role-play, and the head would
    learn that from them.
    """
    plain = [
        each
        for each in lessons
        if each.parts
        and not each.context[:WIDTH].any()
        and all(part.label not in _SETTING_A_SCENE and not part.leaning for _, part in each.parts)
    ]
    for lesson in plain:
        earlier = [each.sentence for each in random.sample(plain, random.choice((1, 1, 2)))]
        yield replace(lesson, context=heads.context_of(earlier, None))


def inputs_of(batch: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
    return stacked(each.sentence.layers for each in batch), stacked(each.context for each in batch)


def train(head: SentenceHead, lessons: Sequence[Lesson]) -> None:
    fit(
        head,
        lessons,
        lambda batch: _loss(head, batch),
        length=lambda each: len(each.sentence.offsets),
        epochs=EPOCHS,
    )


def _loss(head: SentenceHead, batch: list[Lesson]) -> Tensor:
    label, leaning, opens = head(*inputs_of(batch))
    opening = np.full(opens.shape[:2], IGNORED)
    parts = [(row, tokens, part) for row, each in enumerate(batch) for tokens, part in each.parts]
    shares = np.zeros((len(parts), *opening.shape), np.float32)  # of each token in each part
    for at, (row, tokens, _) in enumerate(parts):
        shares[at, row, tokens] = 1 / len(tokens)
        opening[row, tokens] = 0
        opening[row, tokens[0]] = tokens[0] > 1
    in_parts = torch.from_numpy(shares).flatten(1)
    labels = [_LABELS.index(part.label) for *_, part in parts]
    leanings = [part.leaning if part.label in LASTING else IGNORED for *_, part in parts]
    return (
        loss_of(in_parts @ label.flatten(0, 1), torch.tensor(labels, dtype=torch.long), 0.05)
        + 0.5 * loss_of(in_parts @ leaning.flatten(0, 1), torch.tensor(leanings, dtype=torch.long))
        + 0.5 * loss_of(opens, torch.from_numpy(opening))
    )
