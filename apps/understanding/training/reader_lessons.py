"""Tunes the field reader, through a small adapter on each of its dense layers."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from apps.inference.encoder import WIDTH, encode
from apps.inference.runtime import Floats
from apps.understanding import field_reader
from apps.understanding.field_reader import COLUMNS, MOST_OPTIONS, OUTPUTS, Prompt
from apps.understanding.labels import COUNTS, PLACES, Given, Tag
from apps.understanding.options import likeness_bonus
from apps.understanding.shortlist import Described
from apps.understanding.training.examples import Mark
from apps.understanding.training.fitting import IGNORED, fit, loss_of, stacked, tokens_in

RANK = 24
# The top two of its twelve layers serve only its own task of ranking, and it learns better without.
LAYERS, FIRST_TUNED_LAYER, ATTENTION_HEADS = 10, 2, 12
_FIRST_POSITION = 2
# Twice as fast or more where the processor has it, and far slower where it has not.
_PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class _Dense(nn.Module):
    """A fixed layer, to whose weights the product of two thin matrices is added."""

    def __init__(
        self, weights: Mapping[str, Tensor], names: Sequence[str], *, is_tuned: bool
    ) -> None:
        super().__init__()
        self.names, self.is_tuned = names, is_tuned
        self.weight, self.bias = (
            torch.cat([weights[f"{name}.{part}"] for name in names]).to(_PRECISION)
            for part in ("weight", "bias")
        )
        outputs, inputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(RANK, inputs) / (3 * inputs) ** 0.5, is_tuned)
        self.up = nn.Parameter(torch.zeros(outputs, RANK), is_tuned)

    def forward(self, tokens: Tensor) -> Tensor:
        fixed = functional.linear(tokens, self.weight, self.bias)
        if not self.is_tuned:
            return fixed
        return fixed.addmm_(tokens @ self.down.to(_PRECISION).T, self.up.to(_PRECISION).T)


class Reader(nn.Module):
    def __init__(self, checkpoint: Path) -> None:
        super().__init__()
        self.fixed = {
            name.removeprefix("roberta."): tensor
            for name, tensor in load_file(checkpoint / "model.safetensors").items()
        }
        attention = [f"attention.self.{part}" for part in ("query", "key", "value")]
        parts = (attention, ["attention.output.dense"], ["intermediate.dense"], ["output.dense"])
        self.dense = nn.ModuleList(
            _Dense(
                self.fixed,
                [f"encoder.layer.{layer}.{name}" for name in names],
                is_tuned=layer >= FIRST_TUNED_LAYER,
            )
            for layer in range(LAYERS)
            for names in parts
        )
        self.outputs = nn.Linear(WIDTH, sum(OUTPUTS.values()))

    def forward(self, ids: Tensor) -> Tensor:
        count, length = ids.shape
        tokens = (
            self.fixed["embeddings.word_embeddings.weight"][ids]
            + self.fixed["embeddings.position_embeddings.weight"][_FIRST_POSITION:][:length]
            + self.fixed["embeddings.token_type_embeddings.weight"]
        )
        tokens = self._norm("embeddings", tokens.flatten(0, 1).to(_PRECISION))
        for layer in range(LAYERS):
            attend, mix, widen, narrow = (self.dense[4 * layer + step] for step in range(4))
            split = (
                attend(tokens).view(count, length, 3, ATTENTION_HEADS, -1).permute(2, 0, 3, 1, 4)
            )
            query, key, value = split.contiguous()  # by hand, as torch's own is slow on a CPU
            attended = ((query @ key.mT * key.shape[-1] ** -0.5).softmax(-1) @ value).transpose(
                1, 2
            )
            tokens = self._norm(
                f"encoder.layer.{layer}.attention.output", tokens + mix(attended.reshape(-1, WIDTH))
            )
            tokens = self._norm(
                f"encoder.layer.{layer}.output", tokens + narrow(functional.gelu(widen(tokens)))
            )
        return self.outputs(tokens.float()).view(count, length, -1)

    def _norm(self, name: str, tokens: Tensor) -> Tensor:
        weight, bias = (self.fixed[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(tokens, [WIDTH], weight, bias)

    def load_adapter(self, path: Path) -> None:
        tensors = {name: tensor.float() for name, tensor in load_file(path).items()}
        self.outputs.load_state_dict(
            {name: tensors[f"qa_outputs.{name}"] for name in ("weight", "bias")}
        )
        for dense in self._tuned():
            dense.down.data = tensors[f"{dense.names[0]}.down"]
            dense.up.data = torch.cat([tensors[f"{name}.up"] for name in dense.names])

    def _tuned(self) -> list[_Dense]:
        return [each for each in self.modules() if isinstance(each, _Dense) and each.is_tuned]

    def save_adapter(self, path: Path) -> None:
        """In the form that `inference.convert` adds to the checkpoint."""
        tensors = {f"qa_outputs.{name}": tensor for name, tensor in self.outputs.named_parameters()}
        for dense in self._tuned():
            for name, up in zip(dense.names, dense.up.chunk(len(dense.names)), strict=True):
                tensors |= {f"{name}.up": up, f"{name}.down": dense.down}
        save_file({name: tensor.detach().half() for name, tensor in tensors.items()}, path)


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
    adapters = [each for each in reader.dense.parameters() if each.requires_grad]
    fit(
        reader,
        lessons,
        lambda batch: sum(_losses(reader, batch), torch.zeros(())),
        length=lambda each: len(each.prompt.ids),
        epochs=1,
        batch_size=32,
        optimizers=[
            torch.optim.Muon(adapters, rate, weight_decay=0.01, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(reader.outputs.parameters(), rate),
        ],
    )


def _losses(reader: Reader, batch: list[Lesson]) -> Iterator[Tensor]:
    rows = reader(stacked(each.prompt.ids for each in batch))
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
