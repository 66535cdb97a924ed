"""The values of two records that turned out to be one person."""

from collections import defaultdict

from django.utils import timezone

from apps.core import journal
from apps.fields import twins
from apps.fields.capture import STORE
from apps.fields.controls import drop_with_traces, is_closed, marked_fields
from apps.fields.models import Field, Value
from apps.fields.storing import slot_of
from apps.organizations.webhooks import events
from apps.privacy.claims import Origin
from apps.privacy.fingerprints import Forgotten
from apps.privacy.models import Person


def merge_values(old: Person, new: Person) -> None:
    """The fingerprints of both must be the new person's by now."""
    by_field: dict[Field, list[Value]] = defaultdict(list)
    both = Value.objects.filter(person__in=[old, new])
    for row in both.filter(expires_at__gt=timezone.now()).select_related("field"):
        by_field[row.field].append(row)
    both.delete()  # the winners go back, under new slots
    forgotten, marked = Forgotten(new), marked_fields(new)
    by_the_other = {each.id: Forgotten(new, before_merging=each) for each in (old, new)}
    for field, rows in by_field.items():
        gone = [
            row
            for row in rows
            if is_closed(forgotten, field.subject, [row.value])
            or _was_forgotten_elsewhere(row, by_the_other[row.person_id], marked)
        ]
        if gone:
            journal.deleted(Value, [row.id for row in gone])
            events.field_forgotten(new.id, agent=field.agent.slug, key=field.key)
            for person in (old, new):
                drop_with_traces(person, field, gone)
        kept = [row for row in rows if row not in gone and row.ended_at]
        if holding := [row for row in rows if row not in gone and not row.ended_at]:
            kept += _winners(field, holding, new)
        for row in kept:
            row.person = new
        Value.objects.bulk_create(kept)


def _was_forgotten_elsewhere(row: Value, forgotten: Forgotten, marked: list[Field]) -> bool:
    """As another agent's field, or as a memory."""
    return forgotten.resembles(row.quote, apart_from=STORE) or any(
        twins.labelled_alike(other, row.field) or twins.states(other, row.quote, row.value)
        for other in marked
        if other.agent_id != row.field.agent_id and is_closed(forgotten, other.subject, [row.value])
    )


def _winners(field: Field, rows: list[Value], person: Person) -> list[Value]:
    """Their own correction wins, then what was verified, then the latest. Lists are joined."""
    rows.sort(key=lambda row: (row.origin == Origin.CORRECTION, row.verified, row.said_at))
    best = rows[-1]
    if not field.is_list or best.origin == Origin.CORRECTION:
        rows = [row for row in rows if row.person_id == best.person_id]
    for row in rows:
        row.slot = row.slot and slot_of(person, str(row.value))
    return list({row.slot: row for row in rows}.values())
