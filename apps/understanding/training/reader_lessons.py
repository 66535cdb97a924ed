"""Tunes the field reader."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from apps.inference.encoder import encode
from apps.inference.model import Floats
from apps.understanding import field_reader
from apps.understanding.field_reader import COLUMNS, MOST_OPTIONS, OUTPUTS, Prompt
from apps.understanding.labels import COUNTS, PLACES, Given, Tag
from apps.understanding.options import likeness_bonus
from apps.understanding.shortlist import Described
from apps.understanding.training.examples import Mark
from apps.understanding.training.fitting import IGNORED, fit, loss_of, stacked, tokens_in
from apps.understanding.training.tuning import TunedLayers

RANK = 24
# The top two of its twelve layers serve only its own task of ranking, and it learns better without.
LAYERS, FIRST_TUNED_LAYER = range(10), 2
_FIRST_POSITION = 2


class Reader(TunedLayers):
    def __init__(self, checkpoint: Path, outputs: int = sum(OUTPUTS.values())) -> None:
        super().__init__(
            checkpoint, LAYERS, first_tuned=FIRST_TUNED_LAYER, rank=RANK, outputs=outputs
        )

    def read(self, ids: Tensor) -> Tensor:
        tokens = (
            self.fixed["embeddings.word_embeddings.weight"][ids]
            + self.fixed["embeddings.position_embeddings.weight"][_FIRST_POSITION:][: ids.shape[1]]
            + self.fixed["embeddings.token_type_embeddings.weight"]
        )
        return self.forward(self.norm("embeddings", tokens))


@dataclass(frozen=True)
class Lesson:
    prompt: Prompt
    given: int
    targets: dict[str, np.ndarray]  # for each token
    picks: list[tuple[list[int], Floats, int]]  # a value's tokens, its likeness bonus, its option


def lesson_of(field: Described, question: str, text: str, marks: Sequence[Mark]) -> Lesson:
    spec = field.spec
    others = [each for each in spec.options if each not in {mark.value for mark in marks}]
    left_out = random.sample(others, max(len(spec.options) - MOST_OPTIONS, 0))
    options = [each for each in spec.options if each not in left_out]
    random.shuffle(options)  # or it learns each option by its place
    prompt = field_reader.prompt_for(spec, options, question, text)
    targets = {name: np.full(len(prompt.ids), IGNORED) for name in ("tag", "yes", "place", "count")}
    targets["tag"][prompt.said] = Tag.OUTSIDE
    given, picks = Given.NO, []
    for mark in marks:
        if not (tokens := [prompt.said.start + at for at in tokens_in(prompt.offsets, mark.span)]):
            continue
        given = Given.IMPLIED if mark.is_implied else Given.STATED
        targets["tag"][tokens], targets["tag"][tokens[0]] = Tag.INSIDE, Tag.FIRST
        if spec.type == "yes_no":
            targets["yes"][tokens] = mark.value == "yes"
        elif spec.type == "number":
            targets["count"][tokens] = (
                min(int(mark.value), COUNTS) if mark.value.isdecimal() else COUNTS
            )
        elif options:
            targets["place"][tokens] = PLACES.index(mark.value) if mark.value in PLACES else 0
            if mark.value not in PLACES:
                bonus = likeness_bonus(encode(mark.span.of(text)), field, options)
                picks.append((tokens, bonus, [*options, "?"].index(mark.value)))
    return Lesson(prompt, given, targets, picks)


def train(reader: Reader, lessons: Sequence[Lesson], *, rate: float) -> None:
    fit(
        reader,
        lessons,
        lambda batch: sum(_losses(reader, batch), torch.zeros(())),
        length=lambda each: len(each.prompt.ids),
        epochs=1,
        batch_size=32,
        optimizers=reader.optimizers(rate),
    )


def _losses(reader: Reader, batch: list[Lesson]) -> Iterator[Tensor]:
    rows = reader.read(stacked(each.prompt.ids for each in batch))
    read = {name: rows[..., columns] for name, columns in COLUMNS.items()}
    given = [read["given"][row, each.prompt.said].amax(0) for row, each in enumerate(batch)]
    yield loss_of(
        functional.pad(torch.stack(given), (1, 0)),
        torch.tensor([int(each.given) for each in batch]),
    )
    for name, weight in (("tag", 0.4), ("yes", 0.3), ("place", 0.2), ("count", 0.2)):
        yield weight * loss_of(read[name], stacked(each.targets[name] for each in batch))
    for row, lesson in enumerate(batch):
        for tokens, bonus, option in lesson.picks:
            options = torch.stack(
                [read["option"][row, each].mean(0) for each in lesson.prompt.options]
            )
            odds = options @ read["means"][row, tokens].mean(0) / 4 + torch.from_numpy(bonus)
            yield loss_of(odds, torch.tensor(option))
