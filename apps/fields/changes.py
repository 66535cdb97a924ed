"""What a sentence does to the values that a person's fields hold."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from uuid import UUID

from django.utils import timezone

from apps.core import days, languages
from apps.core.text import mentions
from apps.fields import capture, storing
from apps.fields.fit import as_text, is_same
from apps.fields.injection import out_of_use
from apps.fields.models import FieldType, Value
from apps.fields.selectors import declared, holdings
from apps.inference.encoder import encode
from apps.inference.model import Floats
from apps.inference.proposals import Proposal, Utterance
from apps.inference.ranking.scoring import telling_stems
from apps.privacy.claims import Claim, Outcome
from apps.privacy.masking.placeholders import masked_text
from apps.privacy.writer import Writer
from apps.understanding import changes, shortlist
from apps.understanding.changes import Judgement
from apps.understanding.closed_forms import dates
from apps.understanding.corrections import days_discussed


@dataclass
class HeldValues:
    """Those in use before the message was written."""

    writer: Writer
    utterance: Utterance
    just_kept: Collection[UUID]

    def __post_init__(self) -> None:
        state = self.writer.consent_state
        fields = [each for each in declared(state.agent) if not out_of_use(state, each)]
        self.rows: list[Value] = []
        for holding in holdings(state.person, fields) if fields else ():
            for row in holding.rows:
                row.field = holding.field
                # An unverified caller could learn what is held from what ends.
                is_theirs = self.writer.verified or not row.verified
                if is_theirs and row.said_at <= self.said_at and holding.fitting(row) is not None:
                    self.rows.append(row)

    @cached_property
    def said_at(self) -> datetime:
        return days.not_after(self.utterance.said_at, timezone.now())

    def weighed(self, claim: Claim, said: str, may_change: bool) -> Claim:
        """A value that the reader found, seen beside what its field holds."""
        own = [each for each in self.rows if str(each.field_id) == claim.purpose.id]
        items = claim.value if isinstance(claim.value, list) else [claim.value]
        if same := next((row for row in own if is_same(row.value, items[0])), None):
            # "I cycle now instead of taking the ferry" names the value that it ends.
            is_given_up = (
                may_change and not self.utterance.question and self._judge(same, said).ends
            )
            return self._ending(same) if is_given_up else claim
        row = next(iter(own), None)
        if row is None or row.field.is_list or row.holds_contact_details:
            return claim
        if row.field.type == FieldType.DATE:
            return self._moved(row, claim, said)
        names_the_field = telling_stems(row.field.label) <= telling_stems(said)
        if self.utterance.question or names_the_field or row.id in self.just_kept:
            return claim
        return replace(claim, details=storing.IN_DOUBT) if self._judge(row, said).leaves else claim

    def _ending(self, row: Value) -> Claim:
        result = {"type": "field", "key": row.field.key}
        return Claim.ending(row.id, capture.STORE, row.field.as_purpose, self.said_at, **result)

    def _moved(self, row: Value, claim: Claim, said: str) -> Claim:
        """In "the 14th is off, make it the 21st", the month is that of the day held."""
        held = date.fromisoformat(row.value)
        named = days_discussed(said, held, self.said_at.date())
        is_discussed = held in named or row.id in self.just_kept or self._judge(row, said).corrects
        others = [day for day in named if day != held]
        return replace(claim, value=others[-1].isoformat()) if is_discussed and others else claim

    def correction(self, said: str) -> Claim | Outcome | None:
        """It cannot be understood alone, so it must follow the value or name it."""
        for row in self._worth_judging(said):
            judgement = self._judge(row, said)
            is_meant = row.id in self.just_kept or judgement.names_what_it_swaps(_held(row), said)
            if not (judgement.corrects and judgement.new and is_meant) or row.field.is_list:
                continue
            if (value := self._value_of(row, judgement.new.of(said))) is not None:
                proposal = Proposal(row.field.key, value, said)
                right = capture.vetted([row.field], self.utterance, {}, proposal)
                if isinstance(right, Claim) and row.id in self.just_kept:
                    return replace(right, details=storing.MENDS_A_SLIP)
                return right
        return None

    def _value_of(self, row: Value, words: str) -> str | float | None:
        field = row.field
        if field.type == FieldType.DATE:
            day = dates.day_moved_to(words, date.fromisoformat(row.value), self.said_at.date())
            return day.isoformat() if day else None
        if field.holds_text:
            return None if field.contact_detail else words
        return next(iter(capture.values_stated([field], f"{field.label}: {words}")), None)

    def ended_by(
        self, said: str, outcomes: Sequence[Outcome], *, beside: Sequence[UUID]
    ) -> Iterator[Claim]:
        """`outcomes` are the message's. A value in doubt is tied to the memories `beside` it."""
        for row in self._worth_judging(said):
            if any(_speaks_for(each.claim, row) for each in outcomes):
                continue
            judgement = changes.judge_one_of_many(_held(row), said)
            if judgement.ends and (row.id in self.just_kept or not judgement.corrects):
                yield self._ending(row)
            if beside and (judgement.ends or judgement.is_in_doubt):
                doubts = [*row.in_doubt_with, *beside][-changes.DOUBTS_KEPT :]
                Value.objects.filter(id=row.id).update(in_doubt_with=doubts)

    def _worth_judging(self, said: str) -> list[Value]:
        if not self.rows:
            return []
        vector = encode(said).vector
        held = [changes.Held(_held(row), _likeness(row, said, vector)) for row in self.rows]
        latest = [row for row in self.rows if row.id in self.just_kept][: changes.JUDGED]
        nearest = (self.rows[at] for at in changes.worth_judging(said, held, related=-1))
        return list(dict.fromkeys([*latest, *nearest]))

    def _judge(self, row: Value, said: str) -> Judgement:
        return changes.judge(_held(row), said)


def _likeness(row: Value, said: str, vector: Floats) -> float:
    """By the field's wording, whose vectors are kept, so that no value has to be read."""
    described = shortlist.describe(capture.specs_of([row.field])[0])
    return float((described.vectors[:2] @ vector).max()) + mentions(said, str(row.value))


def _held(row: Value) -> str:
    with languages.speaking("en"):
        value = as_text(row.field, row.value)
    return f"{row.field.label}: {masked_text(value) if row.holds_contact_details else value}"


def _speaks_for(claim: Claim, row: Value) -> bool:
    """The message gave this field a value, or named this item of its list."""
    if claim.ends or claim.purpose.id != str(row.field_id):
        return claim.ends == str(row.id)
    return not isinstance(claim.value, list) or any(is_same(row.value, e) for e in claim.value)
