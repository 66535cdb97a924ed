"""Tunes the judge of what a later statement does to something held."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from apps.understanding.changes import Pair, effects_from, swaps_from
from apps.understanding.labels import ENDING, LASTING, Effect, Label
from apps.understanding.sentences import FULL_STOPS
from apps.understanding.training.examples import Message, Sequel
from apps.understanding.training.fitting import (
    IGNORED,
    as_typed,
    encoded,
    fit,
    loss_of,
    stacked,
    tokens_in,
)
from apps.understanding.training.reader_lessons import Reader

PASSES = 2
# Another group is about something else, unless it is among the very nearest.
NEIGHBOURS = slice(25, 1000)
CROSSED = 2  # pairs for each group, in each pass
ORDINARY_PAIRS = 900  # in each pass
ERRAND_SHARE, ERRAND_CHARACTERS = 0.08, 40


@dataclass(frozen=True)
class Lesson:
    pair: Pair
    effect: Effect
    swaps: np.ndarray  # for each token


def lessons_from(groups: Sequence[list[Sequel]], messages: Sequence[Message]) -> list[Lesson]:
    """For all passes. Most pairs that the judge meets have little to do with each other."""
    neighbours, ordinary = _neighbours(groups), list(_said_by_one_person(messages))
    errands, lessons = _errands(messages), list[Lesson]()
    for _ in range(PASSES):
        sequels = [each for group in groups for each in group]
        sequels += random.sample(ordinary, min(ORDINARY_PAIRS, len(ordinary)))
        for at in [*range(len(groups))] * CROSSED:
            other = groups[random.choice(neighbours[at])]
            # A correction is not crossed, since "sorry, I meant 4" may follow anything.
            if said := [e.said for e in other if e.effect in (Effect.ENDS, Effect.REPLACES)]:
                sequels.append(Sequel(groups[at][0].held, random.choice(said), Effect.LEAVES))
        lessons += (_lesson_of(_as_said(each, errands[_script_of(each.said)])) for each in sequels)
    return lessons


def _errands(messages: Sequence[Message]) -> dict[str, list[str]]:
    """Short questions and requests, by script."""
    errands = defaultdict(list)
    for message in messages:
        for part in (each for each in message.parts if each.label == Label.ASK):
            if len(text := part.span.of(message.text).strip()) < ERRAND_CHARACTERS:
                errands[_script_of(text)].append(text)
    return errands


def _script_of(text: str) -> str:
    return unicodedata.name(next(filter(str.isalpha, text), "a"), "").split(" ")[0]


def _as_said(sequel: Sequel, errands: Sequence[str]) -> Sequel:
    """People go on to ask for something, which says nothing of whether a fact has ended."""
    said = sequel.said
    if errands and random.random() < ERRAND_SHARE:
        said = f"{said.rstrip(FULL_STOPS)}, {random.choice(errands)}"
    return replace(sequel, said=as_typed(said))


def _neighbours(groups: Sequence[list[Sequel]]) -> list[list[int]]:
    read = encoded(group[0].held for group in groups)
    vectors = np.array([read[group[0].held].vector for group in groups])
    return [np.argsort(-(vectors @ each))[NEIGHBOURS].tolist() for each in vectors]


def _said_by_one_person(messages: Sequence[Message]) -> Iterator[Sequel]:
    """Two lasting things from one conversation are both true."""
    lasting: dict[int, list[str]] = defaultdict(list)
    for message in messages:
        parts = (part for part in message.parts if part.label in LASTING)
        lasting[message.conversation] += (part.span.of(message.text).strip() for part in parts)
    for own in lasting.values():
        for at, said in enumerate(own):
            yield from (Sequel(held, said, Effect.LEAVES) for held in own[:at][-3:])


def _lesson_of(sequel: Sequel) -> Lesson:
    pair = Pair.of(sequel.held, sequel.said)
    swaps = np.full(len(pair.ids), IGNORED)
    if sequel.old and sequel.new:
        swaps[pair.held] = swaps[pair.said] = 0
        swaps[pair.held][tokens_in(pair.held_offsets, sequel.old)] = 1
        swaps[pair.said][tokens_in(pair.said_offsets, sequel.new)] = 1
    return Lesson(pair, sequel.effect, swaps)


def train(judge: Reader, lessons: Sequence[Lesson]) -> None:
    fit(
        judge,
        lessons,
        lambda batch: _loss(judge, batch),
        length=lambda each: len(each.pair.ids),
        epochs=1,
        batch_size=48,
        optimizers=judge.optimizers(2e-3),
    )


def _loss(judge: Reader, batch: list[Lesson]) -> Tensor:
    """Whether it ends counts most. In which way is often a matter of wording."""
    rows = judge.read(stacked(each.pair.ids for each in batch))
    effects = effects_from(rows.mean(1), rows.amax(1))
    sides = [effects[:, : ENDING[0]].logsumexp(1), effects[:, ENDING[0] :].logsumexp(1)]
    ends = torch.tensor([int(each.effect in ENDING) for each in batch])
    return (
        loss_of(torch.stack(sides, 1), ends, 0.02)
        + 0.4 * loss_of(effects, torch.tensor([int(each.effect) for each in batch]))
        + 0.2 * loss_of(swaps_from(rows), stacked(each.swaps for each in batch))
    )
