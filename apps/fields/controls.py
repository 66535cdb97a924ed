"""Correcting, forgetting and reopening a value: the same for the API, the person and staff."""

from typing import Any

from django.utils import timezone

from apps.core.errors import Forbidden, Invalid
from apps.fields import keeping
from apps.fields.capture import STORE, claim_on
from apps.fields.fit import Misfit, fitted
from apps.fields.models import Field, Value
from apps.organizations import audit
from apps.organizations.models import Action
from apps.privacy import fingerprints, gate, registry
from apps.privacy.claims import Claim, Origin, Outcome, Status, Writer
from apps.privacy.consent import Standing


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


def forget(writer: Writer, field: Field) -> None:
    rows = Value.objects.filter(person=writer.person, field=field)
    traces = []
    for row in rows:
        traces += [row.quote] if isinstance(row.value, bool) else [row.quote, str(row.value)]
    said = [(field.subject, row.quote) for row in rows] or [(field.subject, "")]
    if rows or not writer.forgotten.closes(field.subject):
        how: dict[str, Any] = {"store": STORE, "entry_id": field.id, "agent_id": field.agent_id}
        fingerprints.record(writer.person, said, **how)
    rows.delete()
    registry.scrub(writer.person, traces)
    audit.record(writer.actor, Action.PERSON_FORGOT, writer.person.id, field_id=field.id)


def reopen(writer: Writer, field: Field) -> None:
    if writer.actor.membership is not None:
        raise Forbidden("Only the person can reopen what was forgotten.")
    writer.forgotten.reopen(field.subject)
    audit.record(writer.actor, Action.PERSON_REOPENED, writer.person.id, field_id=field.id)
