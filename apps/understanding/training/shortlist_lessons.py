"""Trains the head that says which fields a sentence may bear on."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from apps.inference.encoder import WIDTH, Encoded
from apps.understanding import shortlist
from apps.understanding.sentences import asking_part, split
from apps.understanding.shortlist import Described
from apps.understanding.training.examples import Turn
from apps.understanding.training.fitting import fit, loss_of, stacked, tokens_in
from apps.understanding.training.networks import ShortlistHead

EPOCHS = 4
FIELDS_AT_ONCE = 4
Wordings = list[Described]
Asked = list[tuple[Described, list[int]]]  # fields, each with the tokens of its value


@dataclass
class Lesson:
    sentence: Encoded
    question: Encoded | None
    fields: list[tuple[Wordings, list[int]]]


def of_turn(
    turn: Turn, fields: Mapping[str, Wordings], read: Mapping[str, Encoded]
) -> Iterator[Lesson]:
    for span in split(turn.text):
        sentence = read[span.of(turn.text)]
        tokens: dict[str, list[int]] = {key: [] for key in fields}
        for mark in turn.marks:
            tokens[mark.key] += tokens_in(sentence.offsets, mark.span.shifted(-span.start))
        yield Lesson(
            sentence,
            read.get(asking_part(turn.question)),
            [(fields[key], tokens[key]) for key in fields],
        )


def _strangers(
    filled: Sequence[Described], all_fields: Sequence[Wordings], count: int
) -> list[Described]:
    """Other agents' fields, but none that may be a filled one under another name."""
    taken = np.array([field.vectors[1] for field in filled]).reshape(-1, WIDTH)
    drawn = (random.choice(each) for each in random.sample(all_fields, 4 * count))
    return [each for each in drawn if (taken @ each.vectors[1]).max(initial=0) < 0.35][:count]


def _fields_for(lesson: Lesson, all_fields: Sequence[Wordings]) -> Asked:
    """Those that it fills, and then above all those that it seems to fill."""
    own: Asked = [(random.choice(wordings), tokens) for wordings, tokens in lesson.fields]
    filled = [each for each in own if each[1]]
    unfilled = [field for field, tokens in own if not tokens]
    unfilled += _strangers([field for field, _ in filled], all_fields, 3) if filled else []
    topic = lesson.sentence.vector + (lesson.question.vector / 2 if lesson.question else 0)
    unfilled.sort(key=lambda field: -field.vectors[1] @ topic + random.gauss(0, 0.3))
    return ([*filled, *((field, []) for field in unfilled)] * FIELDS_AT_ONCE)[:FIELDS_AT_ONCE]


def inputs_of(batch: Sequence[Lesson], asked: Sequence[Asked]) -> list[Tensor]:
    rows = [
        shortlist.inputs_for(lesson.sentence, lesson.question, [field for field, _ in fields])
        for lesson, fields in zip(batch, asked, strict=True)
    ]
    return [stacked(row[name] for row in rows) for name in ShortlistHead.INPUTS]


def train(head: ShortlistHead, lessons: Sequence[Lesson], all_fields: Sequence[Wordings]) -> None:
    def loss(batch: list[Lesson]) -> Tensor:
        asked = [_fields_for(lesson, all_fields) for lesson in batch]
        given, in_value = head(*inputs_of(batch, asked))
        targets = torch.zeros(in_value.shape[:2], dtype=torch.long)
        for row, (_, tokens) in enumerate(pair for fields in asked for pair in fields):
            targets[row, tokens] = 1
        return loss_of(given, targets.amax(1)) + 0.3 * loss_of(in_value, targets)

    fit(head, lessons, loss, length=lambda each: len(each.sentence.offsets), epochs=EPOCHS)
