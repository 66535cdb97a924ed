"""Correcting, forgetting and reopening a value: the same for the API, the person and staff."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

from django.utils import timezone

from apps.core import journal
from apps.core.errors import Forbidden, Invalid
from apps.core.text import folded
from apps.fields import keeping
from apps.fields.capture import STORE, claim_on, would_take
from apps.fields.fit import Misfit, fitted, is_same
from apps.fields.models import Field, Value
from apps.organizations import audit
from apps.organizations.models import Action
from apps.organizations.webhooks import events
from apps.privacy import fingerprints, gate, registry
from apps.privacy.claims import Claim, Origin, Outcome, Status, Writer
from apps.privacy.consent import Standing
from apps.privacy.models import Person
from apps.privacy.placeholders import masked_text


def correct(writer: Writer, standing: Standing, field: Field, value: Any) -> Outcome:
    by_staff = writer.actor.membership is not None
    if not (field.editable or by_staff):
        message = f"“{field.label}” is not editable, so only staff can correct it."
        raise Forbidden(message, code="not_editable")
    try:
        value = fitted(field, value)
    except Misfit as misfit:
        raise Invalid.field("value", str(misfit), code="does_not_fit") from None
    origin = Origin.STAFF_CORRECTION if by_staff else Origin.CORRECTION
    (outcome,) = gate.write(writer, standing, [claim_on(field, value, origin, timezone.now())])
    if outcome.row_id:
        writer.forgotten.reopen(field.subject)
        audit.record(writer.actor, Action.PERSON_CORRECTED, writer.person.id, field_id=field.id)
    return outcome


def settle(writer: Writer, waiting: Value, *, replace: bool) -> Outcome | None:
    """The person's answer, on their page, to a replacement that waits."""
    claim = Claim.from_json(waiting.replacement)
    outcome = None
    if replace:
        standing = Standing.of(writer.person, writer.agent)
        (outcome,) = gate.write(writer, standing, [claim], approved=True)
    if outcome is None or outcome.status != Status.REFUSED:
        keeping.let_go(writer, claim)
    return outcome


def subject_of_item(subject: str, item: str) -> str:
    return f"{subject}:{folded(item)}"


def forget(writer: Writer, field: Field, *, item: str = "") -> None:
    """Closes the field or, given one item of a list, just that item."""
    held = Value.objects.filter(person=writer.person, field=field)
    rows = [row for row in held if not item or is_same(row.value, item)]
    subject = subject_of_item(field.subject, item) if item else field.subject
    if rows or not writer.forgotten.closes(subject):
        statements = [text for row in rows for text in (row.quote, _as_a_statement(field, row))]
        said = [(subject, statement) for statement in statements or [""]]
        how: dict[str, Any] = {"store": STORE, "entry_id": field.id, "agent_id": field.agent_id}
        fingerprints.record(writer.person, said, **how)
    # A backup may hold the item under an earlier id, so the journal names what stays as well.
    some = {"items": [row.id for row in rows], "kept": [row.id for row in held if row not in rows]}
    what = {"field": field.id, **(some if item else {})}
    audit.journal_about(writer.person.id, journal.Kind.FORGOT_FIELD, **what)
    events.field_forgotten(writer.person.id, agent=writer.agent.slug, key=field.key)
    drop_with_traces(writer.person, field, rows)
    audit.record(writer.actor, Action.PERSON_FORGOT, writer.person.id, field_id=field.id)


def _as_a_statement(field: Field, row: Value) -> str:
    """So that the value is refused as a memory too, even if it was never said in a sentence."""
    return f"{field.label}: {masked_text(row.value)}" if isinstance(row.value, str) else ""


def drop_with_traces(person: Person, field: Field, rows: Sequence[Value]) -> None:
    Value.objects.filter(id__in=[row.id for row in rows]).delete()
    values = [str(row.value) for row in rows if not isinstance(row.value, bool)]
    for value, store in product(values, registry.stores()):
        store.drop_saying(person, value, partial(would_take, [field]))
    registry.scrub(person, [*values, *(row.quote for row in rows)])


def reopen(writer: Writer, field: Field) -> None:
    if writer.actor.membership is not None:
        raise Forbidden("Only the person can reopen what was forgotten.")
    writer.forgotten.reopen(field.subject)
    writer.person.fingerprints.filter(entry_id=field.id).delete()
    audit.record(writer.actor, Action.PERSON_REOPENED, writer.person.id, field_id=field.id)
