"""A possible value, the evidence for it, and how that evidence adds up."""

from dataclasses import dataclass
from functools import cached_property

from apps.inference.extraction.meaning import closest, ramp, word_vectors
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Part, Phrase, Reading
from apps.inference.extraction.weights import WEIGHTS
from apps.inference.extraction.words import Span, find_words

Value = str | int | float | bool

# Scores are log-odds. A wrong value costs more than a missing one, so the bar is above even.
STATED = 0.4
IMPLIED = -0.6


@dataclass(frozen=True)
class Evidence:
    """Each runs from 0 to 1, except `read` and `typical`, which start at -1."""

    entailed: float = 0  # the clause entails "my <label> is <value>"
    named: float = 0  # the words around the value name the field
    echoed: float = 0  # they use a word of its purpose
    related: float = 0  # the clause as a whole is on its subject
    cued: float = 0  # the value stands where this kind of value stands: "moved to ..."
    wished: float = 0  # the field holds a wish and the clause expresses one
    asked: float = 0  # the assistant asked for the field
    answered: float = 0  # and the clause is little more than the value
    fitting: float = 0  # the value looks like the field: an exact option, the right unit
    typical: float = 0  # it is more like the field's examples than its lookalikes
    read: float = 0  # the reader picks it as the answer
    misfit: float = 0  # it belongs to another word: "two towels", "smoked salmon"

    def score(self, kind: str) -> float:
        weights = WEIGHTS[kind]
        return weights["bias"] + sum(weights.get(n, 0) * value for n, value in vars(self).items())


@dataclass(frozen=True, eq=False)
class Candidate:
    profile: Profile
    part: Part
    span: Span
    value: Value
    kind: str  # which weights apply
    evidence: Evidence
    is_guess: bool = False  # the words imply the value and do not say it

    @cached_property
    def score(self) -> float:
        return self.evidence.score(self.kind)

    @property
    def is_stated(self) -> bool:
        return self.score >= STATED and not self.is_guess

    @property
    def is_worth_proposing(self) -> bool:
        return self.is_stated or (self.profile.spec.may_infer and self.score >= IMPLIED)


# For what rules settle by themselves: a yes to a plain question, "my email is [EMAIL_1]".
BY_RULE = "rule"


def surroundings(reading: Reading, part: Part, profile: Profile, around: Phrase) -> Evidence:
    """The evidence that does not depend on the value. `around` is the clause without it."""
    asked = reading.asks_for(profile)
    return Evidence(
        named=around.names(profile),
        echoed=reading.echoes(around, profile),
        related=part.phrase.relates_to(profile),
        wished=profile.is_wish and part.is_wish,
        asked=asked,
        answered=asked * (part.is_bare or not around.words),
    )


def entailment(reading: Reading, premise: str, profile: Profile, value: str) -> float:
    """How surely the premise says that the field has this value, in the best of its wordings."""
    return reading.entails(premise, [claim.format(value) for claim in profile.claims])


def follows_cue(reading: Reading, part: Part, profile: Profile, span: Span) -> bool:
    clause = reading.text[part.opening : part.clause.end]
    return any(
        0 <= span.start - part.opening - match.end() <= len(" the ")
        for cue in profile.cues
        for match in cue.finditer(clause)
    )


def modifies_another_word(text: str, span: Span, clause: Span, profile: Profile) -> float:
    """Whether the span only describes a noun that has nothing to do with the field."""
    following = find_words(text, Span(span.end, clause.end))[:1]
    if not following or not following[0].is_content or text[span.end : following[0].start] != " ":
        return 0
    if following[0].stem in profile.vocabulary:
        return 0
    likeness = closest(word_vectors([following[0].lower]), profile.description_vectors)
    return 1 - ramp(likeness, 0.2, 0.45)
