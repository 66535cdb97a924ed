"""Runs the trained heads, which `python -m apps.understanding.training` writes."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apps.inference.encoder import WIDTH, Encoded
from apps.inference.model import Floats, open_graph
from apps.inference.runtime import get_model
from apps.inference.store import ModelUnavailable

WEIGHTS = Path(__file__).parent / "weights"
NAMES = ("sentences", "shortlist", "meaning-1", "time")


def run(name: str, **inputs: NDArray[Any]) -> dict[str, Floats]:
    """The head's outputs by name, as logits."""
    graph = _graph(name)
    names = [output.name for output in graph.get_outputs()]
    return dict(zip(names, graph.run(None, inputs), strict=True))


def context_of(earlier: Sequence[Encoded], question: Encoded | None) -> Floats:
    """The sentence before, all those before in the same message, and the assistant's question."""
    nothing = np.zeros(WIDTH, np.float32)
    before = [each.vector for each in earlier] or [nothing]
    asked = question.vector if question else nothing
    return np.concatenate([before[-1], np.mean(before, axis=0), asked])


def judge_sentence(sentence: Encoded, context: Floats) -> dict[str, Floats]:
    judged = run("sentences", layers=sentence.layers[None], context=context[None])
    return {name: batch[0] for name, batch in judged.items()}


def chances(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


@cache
def centre() -> Floats:
    """The mean of all tokens' vectors. Cosines are measured from here, or all would be high."""
    return np.load(WEIGHTS / "centre.npy")


def warm_up() -> None:
    for name in NAMES:
        _graph(name)


@cache
def _graph(name: str) -> Any:
    trained_on = json.loads((WEIGHTS / "encoder.json").read_text())
    if (encoder := get_model("encoder")).checksum != trained_on["checksum"]:
        raise ModelUnavailable(
            f"The model {encoder.name} is not the one that the judgements were trained on. Set "
            f"KEEPWELL_MODEL_ENCODER to a copy of {trained_on['name']}, or train them again."
        )
    return open_graph(WEIGHTS / f"{name}.onnx")
