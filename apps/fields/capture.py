"""From a person's message to claims for the gate. Nothing here touches the database."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.utils import timezone

from apps.core import days
from apps.fields.fit import Misfit, fitted, fitted_item
from apps.fields.models import Capture, Field, FieldType
from apps.inference.proposals import FieldSpec, Proposal, Utterance
from apps.inference.statements.voice import in_first_person
from apps.privacy.claims import Claim, Origin, Outcome, Purpose
from apps.privacy.refusals import Reason
from apps.understanding.grounding import Doubt, checked_value
from apps.understanding.reading import Reading, read
from apps.understanding.values import values_in

STORE = "fields"
REASONS = {Doubt.UNSUPPORTED: Reason.NO_QUOTE, Doubt.SOMEONE_ELSE: Reason.OTHER_PERSON}


def grounded(
    fields: Sequence[Field], reading: Reading, originals: Mapping[str, str], proposal: Proposal
) -> Claim | Outcome:
    """For a language model's proposal, which must be held against the person's words."""
    utterance = reading.utterance
    field = next((field for field in fields if field.key == proposal.key), None)
    if field is None:  # the key is kept with the turn, so it must not carry free text
        return undeclared(proposal.key if re.fullmatch(r"\w{1,40}", proposal.key) else "")
    try:
        proposal = replace(proposal, value=fitted_item(field, proposal.value))
    except Misfit:
        return vetted(fields, utterance, originals, proposal)
    checked = checked_value(reading, specs_of([field])[0], proposal)
    if isinstance(checked, Doubt):
        claim = claim_on(field, "", Origin.EXTRACTED, utterance.said_at)
        return Outcome.refused(claim, REASONS[checked])
    return vetted(fields, utterance, originals, checked)


def vetted(
    fields: Sequence[Field], utterance: Utterance, originals: Mapping[str, str], proposal: Proposal
) -> Claim | Outcome:
    field = next((field for field in fields if field.key == proposal.key), None)
    if field is None:
        return undeclared(proposal.key)
    origin = Origin.INFERRED if proposal.inferred else Origin.EXTRACTED
    said_at = days.not_after(utterance.said_at, timezone.now())
    try:
        value = fitted(field, [proposal.value] if field.is_list else proposal.value)
    except Misfit:
        return Outcome.refused(claim_on(field, "", origin, said_at), Reason.DOES_NOT_FIT)
    claim = claim_on(field, value, origin, said_at, quote=proposal.quote, originals=originals)
    if not proposal.quote.strip() or proposal.quote not in utterance.text:
        return Outcome.refused(claim, Reason.NO_QUOTE)
    if proposal.inferred and field.capture != Capture.INFERRED:
        return Outcome.refused(claim, Reason.NOT_STATED)
    return claim


def claim_on(
    field: Field,
    value: Any,
    origin: Origin,
    said_at: datetime,
    *,
    quote: str = "",
    originals: Mapping[str, str] | None = None,
) -> Claim:
    return Claim(
        store=STORE,
        subject=field.subject,
        purpose=field.as_purpose,
        value=value,
        origin=origin,
        said_at=said_at,
        result={"type": "field", "key": field.key},
        quote=quote,
        is_free_text=field.holds_text or field.type == FieldType.NUMBER,
        takes_contact_details=field.takes_contact_details,
        originals=dict(originals or {}) if field.takes_contact_details else {},
    )


def undeclared(key: str) -> Outcome:
    result = {"type": "field", "key": key}
    claim = Claim(STORE, "", Purpose("", "", ""), "", Origin.EXTRACTED, timezone.now(), result)
    return Outcome.refused(claim, Reason.UNDECLARED_FIELD)


def specs_of(fields: Sequence[Field]) -> list[FieldSpec]:
    return [
        FieldSpec(
            key=field.key,
            label=field.label,
            purpose=field.purpose,
            type=field.type,
            options=tuple(field.allowed_options),
            may_infer=field.capture == Capture.INFERRED,
            contact_detail=field.takes_contact_details,
        )
        for field in fields
    ]


def would_take(fields: Sequence[Field], text: str) -> bool:
    """Whether a statement, in any voice, gives one of these fields a value."""
    return bool(values_stated(fields, text))


def values_stated(fields: Sequence[Field], text: str) -> list[Any]:
    if not (fields and text):
        return []
    reading = read(Utterance(in_first_person(text), timezone.now()))
    return [each.proposal.value for each in values_in(reading, specs_of(fields)).found]
