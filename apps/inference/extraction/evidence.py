"""A possible value, the evidence for it, and how that evidence adds up."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from apps.inference.extraction import cues
from apps.inference.extraction.matching import Phrase
from apps.inference.extraction.parts import Part
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Reading
from apps.inference.extraction.words import Span

Value = str | int | float | bool

# Written by benchmarks.capture_cases.fit. A candidate adds up the weights of each of its groups.
# "screen" weighs only what the words show, and "full" what the models add as well.
WEIGHTS: dict[str, dict[str, dict[str, float]]] = json.loads(
    Path(__file__).with_name("weights.json").read_text()
)
FROM_MODELS = (
    "related",
    "asked_related",
    "fitting",
    "typical",
    "entailed",
    "unentailed",
    "confirmed",
    "read",
    "picked",
)
# Scores are log-odds. A wrong value costs more than a missing one, so the bar is above even.
STATED = 0.3
IMPLIED = -0.7
WORTH_WEIGHING = -4.0
MIN_ASKED = 0.3


@dataclass
class Evidence:
    """Each runs from -1 to 1. Above 0 speaks for the value, and below 0 against it."""

    # From the words around the value
    named: float = 0  # they name the field
    echoed: float = 0  # they use a word with which it describes its value
    cued: float = 0  # the value stands where this field's would: "moved to ...", "my bank is ..."
    idiomatic: float = 0  # and that is a known wording for this kind of field
    hinted: float = 0  # it stands where the field's value might: "I have ..."
    governed: float = 0  # it hangs on one of the field's words
    ungoverned: float = 0  # against: it hangs on an unrelated verb, as in "I teach 30 children"
    undiverted: float = 0  # against: the label is part of something else, as in "birthday party"
    headed: float = 0  # one of them follows it: "Thai food", "two bedrooms"
    directed: float = 0  # it is at the field's end of "from ... to ..."
    attached: float = 0  # against: it belongs to another word, as in "two towels"
    # From the clause
    wished: float = 0  # the field holds a wish, and the clause does or does not express one
    personal: float = 0  # it is in the first person, or (against) about some other thing
    lasting: float = 0  # against: it tells of a one-off event
    recalled: float = 0  # the exchange as a whole is on the field's subject
    # From the assistant's question
    asked: float = 0  # it names the field
    asked_only: float = 0  # it asks about nothing else
    asked_form: float = 0  # "when" for a date, "how many" for a number
    answered: float = 0  # it clearly asks for the field, and the clause offers only this value
    alone: float = 0  # and the reply holds no other word of substance
    unrivalled: float = 0  # against: the question fits another field better
    # From the value
    exact: float = 0  # it is an option as listed, a name in capitals, a code with digits
    kindred: float = 0  # one of its words resembles the label
    rare: float = 0  # one of them is too rare to compare
    substantial: float = 0  # against: it is a passing state, as in "my bank is terrible"
    # From the models
    related: float = 0  # the clause is on the field's subject
    asked_related: float = 0  # the question is
    fitting: float = 0  # the value resembles the label
    typical: float = 0  # it is more like the examples of its sort than their lookalikes
    entailed: float = 0  # the clause entails "my <label> is <value>"
    unentailed: float = 0  # against: it clearly does not
    confirmed: float = 0  # it does, and the value resembles the label too
    read: float = 0  # the reader prefers it to no answer
    picked: float = 0  # and to any other answer


@dataclass(eq=False)
class Candidate:
    profile: Profile
    part: Part
    span: Span
    value: Value
    kind: str  # text, choice, number, date or yes_no
    evidence: Evidence = field(default_factory=Evidence)
    is_answer: bool = False  # it means something only through the assistant's question
    claims: tuple[str, ...] = ()  # one of which should follow from the premise
    premise: str = ""  # when that is not the clause
    is_guess: bool = False  # the words imply the value and do not say it
    list_start: int | None = None  # shared by the items of one enumeration
    ruled: float | None = None  # a score that stands in for weighing, if the claims hold

    @property
    def groups(self) -> tuple[str, ...]:
        return ("any", self.kind, "answer" if self.is_answer else "statement")

    @property
    def promise(self) -> float:
        return self._total("screen")

    @property
    def score(self) -> float:
        return self._total("full")

    @property
    def bar(self) -> float:
        return IMPLIED if self.profile.spec.may_infer else STATED

    def weight_of(self, *names: str) -> float:
        return sum(WEIGHTS["full"][group].get(name, 0) for group in self.groups for name in names)

    def _total(self, stage: str) -> float:
        if self.ruled is not None:
            return self.ruled
        values = {"bias": 1, **vars(self.evidence)}
        weights = (pair for group in self.groups for pair in WEIGHTS[stage][group].items())
        return sum(weight * values[name] for name, weight in weights)


def candidate_at(
    reading: Reading,
    part: Part,
    profile: Profile,
    span: Span,
    value: Value,
    kind: str,
    *,
    around: Phrase | None = None,
    position: Span | None = None,
) -> Candidate:
    """With the evidence that every type shares. A list's items take the position of the first."""
    text, position = reading.text, position or span
    around = around or reading.around(part, span)
    asking = reading.asks_for(profile)
    cued = cues.strength_at(text, cues.cue_starts(part, profile), position)
    is_answer = asking.strength >= MIN_ASKED and part.is_bare and not cued
    governed = cues.governed(text, part, profile, position)
    is_all_it_says = all(map(position.overlaps, part.noun_phrases)) or part.is_bare
    is_only_words = len(reading.parts) == 1 and not around.is_specific and kind != "yes_no"
    evidence = Evidence(
        named=around.names(profile),
        echoed=around.echoes(profile),
        cued=cued,
        idiomatic=cued * cues.has_idiom(part, profile),
        hinted=cues.strength_at(text, cues.hint_starts(part, profile), position),
        governed=max(governed, 0),
        ungoverned=min(governed, 0) * (not cued),
        undiverted=-cues.diverted(text, part, profile, span),
        directed=cues.direction(text, part, profile, position),
        wished=profile.is_wish * (1 if part.is_wish or cued else -1),
        personal=_personal(part, profile),
        lasting=-(part.is_episode and not cued and kind != "date"),
        recalled=reading.recalls(profile),
        answered=asking.clarity * is_all_it_says,
        alone=asking.clarity * (is_only_words and not reading.asks_for_rival(profile)),
        asked=asking.named,
        asked_only=asking.kept_to,
        asked_form=asking.form,
        unrivalled=-reading.asks_for_rival(profile) * is_answer,
    )
    claims = () if is_answer else tuple(claim.format(span.of(text)) for claim in profile.claims)
    return Candidate(profile, part, span, value, kind, evidence, is_answer, claims)


def _personal(part: Part, profile: Profile) -> float:
    if part.thing is None:
        return part.is_personal / 2
    is_owned = part.body.lower().startswith(("my", "our"))
    return part.thing.keeps_to(profile) * (1.5 if is_owned else 1) - 1
