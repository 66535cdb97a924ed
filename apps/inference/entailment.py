"""Judges whether one statement follows from another."""

from dataclasses import dataclass

import numpy as np

from apps.inference.runtime import get_model


@dataclass(frozen=True)
class Judgement:
    """Probabilities. What is left over is "neither"."""

    entailment: float
    contradiction: float


def judge(premise: str, hypothesis: str) -> Judgement:
    model = get_model("entailment")
    logits = model.run(model.encode(premise, hypothesis))
    odds = np.exp(logits - logits.max())
    chances = {
        label.lower(): float(odds[int(index)] / odds.sum())
        for index, label in model.config["id2label"].items()
    }
    return Judgement(chances["entailment"], chances.get("contradiction", 0.0))
