"""Finds the values that a message gives for declared fields."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from apps.inference.proposals import FieldSpec, Proposal
from apps.understanding import shortlist
from apps.understanding.candidates import GIVEN, SURE, Candidate, Lead, candidates_for, leads_in
from apps.understanding.conversion import typed_value
from apps.understanding.labels import Label
from apps.understanding.reading import Reading
from apps.understanding.sentences import Span

NOT_THEIR_WORDS = 0.7
MOST_READINGS = 48  # of one message, at about 8 ms each


@dataclass(frozen=True)
class Value:
    proposal: Proposal
    words: Span
    quoted: Span


@dataclass(frozen=True)
class Values:
    found: list[Value]
    taken: list[Span]  # the words of these, and of any that a later one corrected
    touched: set[str]  # the keys of the fields that the message may bear on
    is_complete: bool = True  # or more fields seemed to be given than could be read


@dataclass(frozen=True)
class Opinion:
    """What the reader makes of one field at one place in a message."""

    given: float  # the chance that a value is given there
    is_implied: bool
    proposals: list[Proposal]


def values_in(reading: Reading, specs: Sequence[FieldSpec]) -> Values:
    leads = sorted(
        leads_in(reading, list(map(shortlist.describe, specs))), key=lambda each: -each.odds
    )
    candidates = [
        each
        for lead in leads[:MOST_READINGS]
        for each in candidates_for(reading, lead)
        if each.given > GIVEN and (lead.field.spec.may_infer or not each.is_implied)
    ]
    found: list[Value] = []
    for candidate in sorted(candidates, key=lambda each: -each.chance):
        # The same words fill one field.
        if not any(candidate.words.overlaps(each.words) for each in found):
            found += filter(None, [_value(reading, candidate)])
    latest = _latest(found, lists={spec.key for spec in specs if spec.type == "list"})
    return Values(
        [_quoted_apart(value, found, reading.utterance.text) for value in latest],
        taken=[value.words for value in found],
        touched={lead.field.spec.key for lead in leads},
        is_complete=not any(lead.odds > 0 for lead in leads[MOST_READINGS:]),
    )


def opinion_of(reading: Reading, spec: FieldSpec, quoted: Span) -> Opinion:
    """For checking a language model's proposal, so the shortlist has no say."""
    passage = [each for each in reading.sentences if each.span.overlaps(quoted)]
    candidates = list(candidates_for(reading, Lead(0, shortlist.describe(spec), passage)))
    found = (_value(reading, each) for each in candidates if each.given > GIVEN)
    return Opinion(
        max((each.given for each in candidates), default=0),
        any(each.is_implied and each.given > GIVEN for each in candidates),
        [each.proposal for each in found if each and each.words.overlaps(quoted)],
    )


def _value(reading: Reading, candidate: Candidate) -> Value | None:
    parts = [part for part in reading.parts if part.span.overlaps(candidate.words)]
    if not parts or any(part.chances[Label.BORROWED] > NOT_THEIR_WORDS for part in parts):
        return None
    if candidate.given < SURE and all(
        part.chances[Label.OTHER] > NOT_THEIR_WORDS for part in parts
    ):
        return None  # but a field may be about someone else, and the reader is then sure
    if (value := typed_value(reading, candidate)) is None:
        return None
    quoted = [candidate.words, *(part.span for part in parts)]
    place = Span(min(quoted).start, max(each.end for each in quoted))
    quote = place.of(reading.utterance.text)
    return Value(
        Proposal(candidate.field.spec.key, value, quote, candidate.is_implied),
        candidate.words,
        place,
    )


def _quoted_apart(value: Value, found: Sequence[Value], text: str) -> Value:
    """Its quote stops short of another field's value, which has a retention of its own."""
    others = [each.words for each in found if each.proposal.key != value.proposal.key]
    start = max([value.quoted.start, *(each.end for each in others if each < value.words)])
    end = min([value.quoted.end, *(each.start for each in others if each > value.words)])
    # A lead-in such as "Just so you know," supports nothing.
    lead_in = text.rfind(", ", start, max(value.words.start - 2, 0))
    quote = text[max(start, lead_in) : end].strip(" ,")
    return replace(value, proposal=replace(value.proposal, quote=quote))


def _latest(found: Sequence[Value], lists: set[str]) -> list[Value]:
    """In the order said. Of two values for one field, the later corrects the earlier."""
    latest = {}
    for value in sorted(found, key=lambda each: each.words):
        key = value.proposal.key
        latest[key, value.proposal.value if key in lists else None] = value
    return list(latest.values())
