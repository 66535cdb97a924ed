"""A possible value, the evidence for it, and how that evidence adds up."""

from dataclasses import dataclass

from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Part, Reading
from apps.inference.extraction.words import Span


@dataclass(frozen=True)
class Candidate:
    profile: Profile
    part: Part
    span: Span
    value: str | int | float | bool
    score: float  # at least STATED for a stated value, at least IMPLIED for a guess
    debug: object = None


STATED = 1.0
IMPLIED = 0.7


def entailment(reading: Reading, part: Part, profile: Profile, value: str) -> float:
    """How surely the clause says that the field has this value, in the best of its wordings."""
    premise = reading.passage(part).of(reading.text)
    best = 0.0
    for claim in profile.claims:
        best = max(best, reading.judge(premise, claim.format(value)).entailment)
        if best > 0.9:
            break
    return best


def follows_cue(reading: Reading, part: Part, profile: Profile, span: Span) -> bool:
    if not profile.familiar:
        return False
    clause = reading.text[part.opening : part.clause.end]
    return any(
        0 <= span.start - part.opening - cue.end() <= len(" the ")
        for cue in profile.familiar.cue.finditer(clause)
    )
