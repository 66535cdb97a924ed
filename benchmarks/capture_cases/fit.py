"""Fits the local extractor's weights, and measures them on fields that they were not fitted on.

    python -m benchmarks.capture_cases.fit DATA [--write]

DATA holds `slots`, of which only the tuning half is used.
"""

import argparse
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

import django
import numpy as np

from apps.inference.extraction import evidence
from apps.inference.extraction.evidence import FROM_MODELS, WEIGHTS, Candidate, Evidence
from apps.inference.extraction.local import candidates_for, is_worth_weighing, proposals_from
from apps.inference.extraction.profile import profile_of
from apps.inference.extraction.reading import Reading
from apps.inference.proposals import Utterance
from apps.inference.extraction.weighing import Scales
from benchmarks.capture_cases.cases import (
    SAID_AT,
    Cases,
    Tally,
    Turn,
    bundled_cases,
    load_cases,
    small_talk,
)

Weights = dict[str, dict[str, float]]

GROUPS = list(WEIGHTS["full"])
COLUMNS = [(group, name) for group in GROUPS for name in ["bias", *asdict(Evidence())]]
# A weight of one group alone costs more, so that types share what they can.
SHARED_PENALTY = 0.15
GROUP_PENALTY = 0.4
SWEEPS = 200
NEVER_TUNED_ON = "assorted"


@dataclass(frozen=True)
class Example:
    turn: Turn
    reading: Reading
    candidates: list[Candidate]


def examples_of(cases: Cases) -> list[Example]:
    # With this bias no candidate is ruled out early, so each gets all its evidence.
    WEIGHTS.update({stage: {group: {"bias": 1} for group in GROUPS} for stage in WEIGHTS})
    profiles = [profile_of(spec) for spec in cases.specs()]
    examples = []
    for turn in [*cases.turns, *small_talk()]:
        reading = Reading(Utterance(turn.user, SAID_AT, turn.assistant), profiles)
        found = [each for profile in profiles for each in candidates_for(reading, profile)]
        examples.append(Example(turn, reading, Scales(reading).weigh(found)))
    return examples


def fit(examples: list[Example]) -> dict[str, Weights]:
    rows, truths = _table(examples)
    from_words = np.array([name not in FROM_MODELS for _, name in COLUMNS])
    return {"screen": _regress(rows * from_words, truths), "full": _regress(rows, truths)}


def _regress(rows: np.ndarray, truths: np.ndarray) -> Weights:
    """Logistic regression by coordinate descent. Evidence may never count the wrong way round."""
    weights, scores = np.zeros(len(COLUMNS)), np.zeros(len(rows))
    uses = [np.flatnonzero(column) for column in rows.T]
    for _ in range(SWEEPS):
        for index, (group, name) in enumerate(COLUMNS):
            if not (used := uses[index]).size:
                continue
            column, chances = rows[used, index], 1 / (1 + np.exp(-scores[used]))
            penalty = SHARED_PENALTY if group == "any" or name == "bias" else GROUP_PENALTY
            slope = column @ (chances - truths[used]) + penalty * weights[index]
            curvature = column**2 @ (chances * (1 - chances)) + penalty
            moved = weights[index] - np.clip(slope / curvature, -1, 1)
            moved = moved if name == "bias" else max(moved, 0)
            scores[used] += column * (moved - weights[index])
            weights[index] = moved
    fitted: Weights = {group: {} for group in GROUPS}
    for (group, name), weight in zip(COLUMNS, weights.round(1).tolist(), strict=True):
        if weight:
            fitted[group][name] = weight
    return fitted


def score(examples: list[Example], tally: Tally) -> Tally:
    for example in examples:
        proposals = proposals_from(
            example.reading, list(filter(is_worth_weighing, example.candidates))
        )
        tally.add(example.turn, [(each.key, each.value) for each in proposals])
    return tally


def _table(examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    rows, truths = [], []
    for example in examples:
        for candidate in example.candidates:
            if candidate.ruled is not None:
                continue
            values = {"bias": 1, **asdict(candidate.evidence)}
            # An agent may not have declared the rival, so a candidate also counts without it.
            for each in [values, values | {"unrivalled": 0}][: 1 + bool(values["unrivalled"])]:
                rows.append([each[name] * (group in candidate.groups) for group, name in COLUMNS])
                truths.append(example.turn.expects(candidate.profile.spec.key, candidate.value))
    return np.array(rows, dtype=float, order="F"), np.array(truths, dtype=float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the extractor's weights")
    arguments = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()

    sets = [load_cases(arguments.data / "slots").tuning_half()]
    sets += [cases for cases in bundled_cases() if cases.name != NEVER_TUNED_ON]
    examples = {cases.name: examples_of(cases) for cases in sets}
    overall = Tally()
    for name, left_out in examples.items():
        WEIGHTS.update(fit([e for other in examples if other != name for e in examples[other]]))
        print(f"{name}, fitted on the other sets: {score(left_out, Tally())}")
        score(left_out, overall)
    print(f"all: {overall}")
    if arguments.write:
        fitted = fit([example for each in examples.values() for example in each])
        Path(evidence.__file__).with_name("weights.json").write_text(
            json.dumps(fitted, indent=2) + "\n"
        )


if __name__ == "__main__":
    main()
