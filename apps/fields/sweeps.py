from django.utils import timezone

from apps.core.sweeps import BATCH_ROWS, GRACE, delete_batch, sweep_step
from apps.fields.models import Field, Value
from apps.fields.services import purge
from apps.organizations.actors import Actor


@sweep_step
def expired_values() -> int:
    return delete_batch(Value.objects.filter(expires_at__lte=timezone.now()))


@sweep_step
def unanswered_replacements() -> int:
    lapsed = Value.objects.filter(waits_until__lte=timezone.now())
    batch = lapsed.values("id")[:BATCH_ROWS]
    return lapsed.filter(id__in=batch).update(replacement=None, waits_until=None)


@sweep_step
def fields_past_their_grace() -> int:
    """A field's values go batch by batch, and then the field."""
    due = Field.objects.filter(removed_at__lte=timezone.now() - GRACE)
    field = due.select_related("organization").order_by("removed_at").first()
    if field is None:
        return 0
    if deleted := delete_batch(Value.objects.filter(field=field)):
        return deleted
    purge(actor=Actor.system(field.organization), field=field)
    return 1
