"""The record of a drawing that waits, runs or is done. Its task is only a nudge."""

from datetime import datetime, timedelta

from django.db.models import QuerySet, Subquery
from django.utils import timezone

from apps.conversations.models import Map
from apps.core.crypto import keyed_digest
from apps.core.leases import is_free
from apps.core.locks import lock_number

LEASE = timedelta(minutes=10)  # a first drawing screens every memory


def want() -> bool:
    """Whether this is news to the worker."""
    _, is_new = Map.objects.get_or_create()
    return is_new or bool(Map.objects.filter(is_wanted=False).update(is_wanted=True))


def due() -> QuerySet[Map]:
    return Map.objects.filter(is_free(), is_wanted=True)


def claim() -> datetime | None:
    """The end of the lease, if there is work that no other worker has."""
    until = timezone.now() + LEASE
    return until if due().update(leased_until=until) else None


def lock_dots() -> None:
    """An erasure and the landing of a drawing take turns, so neither misses the other's rows."""
    lock_number(int(keyed_digest("map dots")[:15], 16))


def drawn_at() -> Subquery:
    """Which dots are the map. Read in the same statement, it never mixes two drawings."""
    return Subquery(Map.objects.values("drawn_at")[:1])
