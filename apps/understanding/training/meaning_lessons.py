"""Trains the head that knows a fact again in other words."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.functional import softplus
from torch.nn.utils.rnn import pad_sequence

from apps.inference.encoder import Encoded
from apps.understanding.sentences import FULL_STOPS
from apps.understanding.training.examples import Meaning
from apps.understanding.training.fitting import encoded, fit
from apps.understanding.training.networks import MeaningHead

EPOCHS = 6
# Cosines: the line between one fact and another, and the most for facts on different topics.
DIVIDING, UNRELATED, NAMING = 0.6, 0.35, 0.45
_STEEPNESS = 12


def trained(groups: Sequence[Meaning]) -> MeaningHead:
    texts = (text for group in groups for text in _texts_of(group))
    head, read = MeaningHead(), encoded(texts)
    rates = [
        {"params": head.weight_of.parameters(), "lr": 3e-3},
        {"params": head.move.parameters(), "lr": 4e-4},
    ]
    fit(
        head,
        groups,
        lambda batch: len(batch) * _loss(head, batch, read),
        length=lambda _: 0,
        epochs=EPOCHS,
        batch_size=16,
        optimizers=[torch.optim.AdamW(rates, weight_decay=0.1)],
    )
    return head


def _texts_of(group: Meaning) -> list[str]:
    texts = (group.fact, *group.same, *group.different, *group.names)
    return [text.rstrip(FULL_STOPS) for text in texts]


def _loss(head: MeaningHead, batch: list[Meaning], read: Mapping[str, Encoded]) -> Tensor:
    layers = [torch.from_numpy(read[text].layers) for each in batch for text in _texts_of(each)]
    vectors = head(pad_sequence(layers, batch_first=True).float())
    groups = torch.tensor([at for at, each in enumerate(batch) for _ in _texts_of(each)])
    signs = "".join(
        "+" * (1 + len(each.same)) + "-" * len(each.different) + "?" * len(each.names)
        for each in batch
    )
    tells, differs, names = (torch.tensor([sign == each for sign in signs]) for each in "+-?")
    cosines, is_own = (vectors @ vectors.T)[tells], (groups[:, None] == groups)[tells]
    shortfalls = (
        (1.0, DIVIDING - cosines[is_own & tells]),
        (1.0, cosines[is_own & differs] - DIVIDING),
        (1.0, cosines[~is_own] - UNRELATED),
        (0.3, NAMING - cosines[is_own & names]),
    )
    losses = [weight * softplus(_STEEPNESS * each).mean() for weight, each in shortfalls]
    return torch.stack(losses).sum()
