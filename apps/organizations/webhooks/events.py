"""The events, and the outbox that they are written to.

A delivery is a row written in the transaction of the change, so it exists exactly if the change
does. With no webhook an event costs one query: what it says is only worked out for a listener.
"""

from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

from django.db import connection, models

from apps.core.tenancy import current_tenant
from apps.organizations import audit
from apps.organizations.models import Delivery, Webhook
from apps.organizations.tasks import WEBHOOKS
from apps.organizations.webhooks.names import Event

Data = dict[str, Any]

# The lock makes a removal wait, which would otherwise fail this transaction at its commit.
_WEBHOOKS = f"""
    SELECT id, (is_active OR %s) AND %s = ANY(events) FROM {Webhook._meta.db_table}
    WHERE organization_id = %s FOR KEY SHARE
"""


class Forgot(models.TextChoices):
    MEMORY = "memory"
    FIELD = "field"
    TRANSCRIPT = "transcript"
    SUMMARY = "summary"


def person_erased(person_id: UUID, *, receipt: UUID) -> None:
    """Also deletes every other delivery that names them."""
    if webhooks := _webhooks(Event.ERASED):
        whom = _naming(person_id)
        Delivery.objects.filter(data__person_id__in=[str(person_id), *whom["merged_ids"]]).delete()
        _write(webhooks, Event.ERASED, lambda: whom | {"receipt": str(receipt)})


def forgotten(person_id: UUID | None, kind: Forgot, ids: Iterable[UUID]) -> None:
    """`ids` is read only if someone listens, so it may be a query. Call this before deleting."""
    _announce(
        Event.FORGOTTEN,
        lambda: _naming(person_id) | {"kind": kind, "ids": list(dict.fromkeys(map(str, ids)))},
    )


def field_forgotten(person_id: UUID, *, agent: str, key: str) -> None:
    what = {"kind": Forgot.FIELD, "agent": agent, "key": key}
    _announce(Event.FORGOTTEN, lambda: _naming(person_id) | what)


def consent_changed(person_id: UUID, *, agent: str, special: bool, consent: str) -> None:
    what = {"agent": agent, "special_category": special, "consent": consent}
    _announce(Event.CONSENT_CHANGED, lambda: _naming(person_id) | what)


def proposal_waiting(**ids: UUID) -> None:
    _announce(Event.PROPOSAL_WAITING, lambda: {name: str(id) for name, id in ids.items()})


def commitment_overdue(person_id: UUID, *, commitment_id: UUID, agent: str) -> None:
    what = {"commitment_id": str(commitment_id), "agent": agent}
    _announce(Event.COMMITMENT_OVERDUE, lambda: _naming(person_id) | what)


def document_ready(document_id: UUID, *, collection: str) -> None:
    what = {"document_id": str(document_id), "collection": collection}
    _announce(Event.DOCUMENT_READY, lambda: what)


def _naming(person_id: UUID | None) -> Data:
    """A host may know someone by the id of a record that was since merged into theirs."""
    if person_id is None:
        return {"person_id": None, "merged_ids": []}
    return {"person_id": str(person_id), "merged_ids": list(map(str, audit.merged_into(person_id)))}


def _announce(event: Event, data: Callable[[], Data]) -> None:
    _write(_webhooks(event), event, data)


def _webhooks(event: Event) -> dict[UUID, bool]:
    """Each webhook, and whether it listens for this. An erasure waits for one that is off."""
    with connection.cursor() as cursor:
        cursor.execute(_WEBHOOKS, [event == Event.ERASED, event.value, current_tenant()])
        return dict(cursor.fetchall())


def _write(webhooks: dict[UUID, bool], event: Event, data: Callable[[], Data]) -> None:
    if listeners := [id for id, listens in webhooks.items() if listens]:
        said = data()
        Delivery.objects.bulk_create(
            Delivery(webhook_id=id, event=event, data=said) for id in listeners
        )
        for id in listeners:
            WEBHOOKS.want(id)
