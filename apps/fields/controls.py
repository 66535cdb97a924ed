"""Correcting, forgetting and reopening a value: the same for the API, the person and staff.

Each binds every agent that holds the detail, and the memories that state it.
"""

import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from django.utils import timezone

from apps.core import journal
from apps.core.errors import Forbidden, Invalid
from apps.core.models import Label
from apps.core.text import folded
from apps.fields import storing, twins
from apps.fields.capture import STORE, claim_on, would_take
from apps.fields.fit import Misfit, fitted, is_same
from apps.fields.models import Field, Value
from apps.fields.selectors import Holding, in_use, live_values
from apps.organizations import audit
from apps.organizations.actors import Actor
from apps.organizations.models import Action
from apps.organizations.webhooks import events
from apps.privacy import fingerprints, gate, people, registry
from apps.privacy.claims import Claim, Origin, Outcome, Status
from apps.privacy.consent_state import ConsentState
from apps.privacy.fingerprints import Forgotten
from apps.privacy.masking.placeholders import masked_text
from apps.privacy.models import Person
from apps.privacy.refusals import Reason
from apps.privacy.writer import Writer


def correct(writer: Writer, field: Field, value: Any) -> Outcome:
    if not _may_correct(writer, field):
        message = f"“{field.label}” is not editable, so only staff can correct it."
        raise Forbidden(message, code="not_editable")
    try:
        value = fitted(field, value)
    except Misfit as misfit:
        raise Invalid.field("value", str(misfit), code="does_not_fit") from None
    before = list(live_values().filter(person=writer.person, field=field))
    outcome = _write_correction(writer, field, value, timezone.now(), amends=bool(before))
    if outcome.row_id:
        _correct_elsewhere(writer, field, before, value, outcome.claim.said_at)
    return outcome


def _may_correct(writer: Writer, field: Field) -> bool:
    return field.editable or writer.actor.membership is not None


def _write_correction(
    writer: Writer,
    field: Field,
    value: Any,
    at: datetime,
    *,
    amends: bool,
) -> Outcome:
    origin = Origin.STAFF_CORRECTION if writer.actor.membership else Origin.CORRECTION
    claim = dataclasses.replace(claim_on(field, value, origin, at), amends=amends)
    (outcome,) = gate.write(writer, [claim])
    if outcome.row_id:
        if origin == Origin.CORRECTION:
            _lift_marks(writer, field, items_too=False)
        audit.record(writer.actor, Action.PERSON_CORRECTED, writer.person.id, field_id=field.id)
        _note_corrected(writer.person, field)
    return outcome


def _correct_elsewhere(
    writer: Writer, field: Field, before: Sequence[Value], value: Any, at: datetime
) -> None:
    right = value if isinstance(value, list) else [value]
    wrong = [row for row in before if not any(is_same(row.value, each) for each in right)]
    # What stays as it was keeps its label, which a copy would lack.
    labelled = [row.value for row in before if row.label != Label.PUBLIC]
    right = [each for each in right if not any(is_same(each, held) for held in labelled)]
    for twin in twins.twins_of(writer.person, field, wrong):
        if _may_correct(writer, twin.field):
            theirs = writer.through(twin.field.agent)
            _correct_twin(
                theirs, twin, _repeating(twin, field, [r.value for r in wrong]), right, at
            )
    _drop_memories_saying(writer.person, field, wrong)
    registry.stop_telling(writer.person, _in_words(wrong))


def _repeating(twin: Holding, field: Field, values: Sequence[Any]) -> list[Value]:
    return [
        row
        for row in twin.rows
        if any(twins.agree(field, value, twin.field, row.value) for value in values)
    ]


def _correct_twin(
    writer: Writer, twin: Holding, wrong: Sequence[Value], right: list[Any], at: datetime
) -> None:
    """If it cannot take the right value, it at least loses the wrong one."""
    field, person = twin.field, writer.person
    # They have not seen this list, so they do not vouch for what an unverified caller put in it.
    others = [row.value for row in twin.oldest_first if row.verified and row not in wrong]
    value = [*others, *right] if field.is_list or len(right) != 1 else right[0]
    with suppress(Misfit):
        outcome = _write_correction(writer, field, fitted(field, value), at, amends=True)
        if outcome.row_id or outcome.reason == Reason.AWAITS_ANSWER:
            return
    if wrong and writer.actor.membership is None:
        Value.objects.filter(id__in=[row.id for row in wrong]).delete()
        _note_corrected(person, field)


def _note_corrected(person: Person, field: Field) -> None:
    audit.journal_about(person.id, journal.Kind.CORRECTED_FIELD, field=field.id)


def drop_corrected(person: Person, wrong: str, right: str) -> None:
    """A memory was corrected: the values that only its wrong words stated go."""
    for row in _stated_by(person, wrong):
        if not twins.states(row.field, right, row.value):
            _note_corrected(person, row.field)
            row.delete()


def settle(writer: Writer, waiting: Value, *, replace: bool) -> Outcome | None:
    """The person's answer, on their page, to a replacement that waits."""
    claim = Claim.from_json(waiting.replacement)
    outcome = None
    if replace and claim.origin == Origin.STAFF_CORRECTION:  # by choosing it, they make it theirs
        field, now = waiting.field, timezone.now()
        outcome = _write_correction(writer, field, claim.value, now, amends=True)
    elif replace:
        claim = dataclasses.replace(claim, amends=True)
        (outcome,) = gate.write(writer, [claim], approved=True)
    if outcome is None or outcome.status != Status.REFUSED:
        storing.let_go(writer, claim)
    return outcome


def subject_of_item(subject: str, item: str) -> str:
    return f"{subject}:{folded(item)}"


def forget(writer: Writer, field: Field, *, item: str = "", occasion: UUID | None = None) -> None:
    """Closes the field or, given one item of a list, just that item."""
    held = Value.objects.filter(person=writer.person, field=field)
    rows = [row for row in held if not item or is_same(str(row.value), item)]
    # A closed field refuses whatever would fill it, so that goes too, in any words or language.
    alike = twins.twins_of(writer.person, field, rows, with_any_value=not item, ended=True)
    occasion = occasion or uuid4()
    _forget_in(writer, field, item, occasion)
    for twin in alike:
        if not item:
            _forget_in(writer, twin.field, "", occasion)
        for row in _repeating(twin, field, [item]) if item else ():
            _forget_in(writer, twin.field, _as_an_item(row), occasion)


def forget_stated(actor: Actor, person: Person, statement: str, occasion: UUID) -> None:
    """A memory was forgotten: so are the values that it stated."""
    for row in _stated_by(person, statement):
        writer = Writer(actor, ConsentState.of(person, row.field.agent))
        forget(writer, row.field, item=_as_an_item(row), occasion=occasion)


def _as_an_item(row: Value) -> str:
    """Empty if forgetting this row closes its whole field."""
    return str(row.value) if row.slot or row.ended_at else ""


def _stated_by(person: Person, statement: str) -> list[Value]:
    rows = Value.objects.filter(person=person).select_related("field__agent")
    return [row for row in rows if twins.states(row.field, statement, row.value)]


def _forget_in(writer: Writer, field: Field, item: str, occasion: UUID) -> None:
    held = Value.objects.filter(person=writer.person, field=field)
    rows = [row for row in held if not item or is_same(str(row.value), item)]
    subject = subject_of_item(field.subject, item) if item else field.subject
    if rows or not writer.forgotten.closes(subject):
        statements = [text for row in rows for text in (row.quote, _as_a_statement(field, row))]
        said = [(subject, statement) for statement in statements or [""]]
        how: dict[str, Any] = {"store": STORE, "entry_id": field.id, "agent_id": field.agent_id}
        fingerprints.record(writer.person, said, occasion=occasion, **how)
    # A backup may hold the item under an earlier id, so the journal names what stays as well.
    some = {"items": [row.id for row in rows], "kept": [row.id for row in held if row not in rows]}
    what = {"field": field.id, **(some if item else {})}
    people.journal_by_name(writer.person, journal.Kind.FORGOT_FIELD, **what)
    events.field_forgotten(writer.person.id, agent=field.agent.slug, key=field.key)
    drop_with_traces(writer.person, field, rows, in_any_words=bool(rows) and not item)
    audit.record(writer.actor, Action.PERSON_FORGOT, writer.person.id, field_id=field.id)


def _as_a_statement(field: Field, row: Value) -> str:
    """So that the value is refused as a memory too, even if it was never said in a sentence."""
    return f"{field.label}: {masked_text(row.value)}" if isinstance(row.value, str) else ""


def drop_with_traces(
    person: Person, field: Field, rows: Sequence[Value], *, in_any_words: bool = False
) -> None:
    Value.objects.filter(id__in=[row.id for row in rows]).delete()
    _drop_memories_saying(person, field, rows, in_any_words=in_any_words)
    registry.scrub(person, [*_in_words(rows), *(row.quote for row in rows)])


def _drop_memories_saying(
    person: Person, field: Field, rows: Sequence[Value], *, in_any_words: bool = False
) -> None:
    gone = registry.DroppedValues(_in_words(rows), partial(would_take, [field]), in_any_words)
    for store in registry.stores():
        store.drop_repeating(person, gone)


def _in_words(rows: Sequence[Value]) -> list[str]:
    return [str(row.value) for row in rows if not isinstance(row.value, bool)]


def marked_fields(person: Person) -> list[Field]:
    """Those that the person had forgotten, whole or in part."""
    marks = person.fingerprints.filter(store=STORE)
    return list(Field.objects.filter(id__in=marks.values("entry_id")))


def restates_forgotten(writer: Writer, statement: str) -> bool:
    """Whether free text is like something forgotten, or would fill a field that was."""
    if writer.forgotten.resembles(statement):
        return True
    marked = in_use().filter(
        id__in=writer.person.fingerprints.filter(store=STORE).values("entry_id")
    )
    closed = (field for field in marked if writer.forgotten.closes(field.subject))
    return any(would_take([field], statement) for field in closed)


def is_closed(forgotten: Forgotten, subject: str, items: Sequence[Any]) -> bool:
    """Whether that field was forgotten, or one of these items of it."""
    parts = (subject_of_item(subject, str(item)) for item in items)
    return any(map(forgotten.closes, (subject, *parts)))


def reopen(writer: Writer, field: Field) -> None:
    if writer.actor.membership is not None:
        raise Forbidden("Only the person can reopen what was forgotten.")
    _lift_marks(writer, field, items_too=True)
    audit.record(writer.actor, Action.PERSON_REOPENED, writer.person.id, field_id=field.id)


def _lift_marks(writer: Writer, field: Field, *, items_too: bool) -> None:
    # Their page shows a field that only shares a key as closed. A correction shows nothing.
    is_alike = twins.named_alike if items_too else twins.labelled_alike
    alike = [each for each in marked_fields(writer.person) if is_alike(each, field)]
    for each in (field, *alike):
        writer.forgotten.reopen(each.subject)
        if items_too:
            fingerprints.lift(writer.person.fingerprints.filter(entry_id=each.id))
