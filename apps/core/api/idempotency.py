"""Lets a caller repeat a write safely by sending the same `Idempotency-Key`."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from apps.core.crypto import keyed_digest
from apps.core.errors import Conflict
from apps.core.models import IdempotencyRecord
from apps.core.sweeps import IDEMPOTENCY_LIFE

ABANDONED_AFTER = timedelta(minutes=2)
# Never a person's id, which would outlive their erasure.
_IDS_AND_STATUSES = {"id", "status", "reason", "hint", "type", "version", "results"}


def claim(*, caller_id: UUID, key: str, request: tuple[object, ...]) -> IdempotencyRecord:
    """The record for this key. It has a `status_code` if the write has already been done."""
    request_digest = keyed_digest("idempotent request", *request)
    record, is_new = IdempotencyRecord.objects.select_for_update().get_or_create(
        key_digest=keyed_digest("idempotency key", caller_id, key),
        defaults={"request_digest": request_digest},
    )
    if is_new:
        return record
    running = record.status_code is None
    if timezone.now() - record.created_at > (ABANDONED_AFTER if running else IDEMPOTENCY_LIFE):
        record.request_digest, record.created_at = request_digest, timezone.now()
        record.status_code = record.outline = None
        record.save()
    elif record.request_digest != request_digest:
        message = "This Idempotency-Key was used for a different request."
        raise Conflict(message, code="idempotency_key_reused")
    elif running:
        message = "A request with this Idempotency-Key is still running. Try again shortly."
        raise Conflict(message, code="in_progress")
    return record


def ids_and_statuses(body: Any) -> Any:
    if isinstance(body, list):
        return [ids_and_statuses(item) for item in body]
    if isinstance(body, dict):
        return {name: ids_and_statuses(body[name]) for name in body.keys() & _IDS_AND_STATUSES}
    return str(body) if isinstance(body, UUID) else body
