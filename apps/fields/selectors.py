from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from apps.agents.models import Agent
from apps.core.models import Label
from apps.core.queries import compiled_once
from apps.core.text import GAP
from apps.fields.fit import still_fitting
from apps.fields.models import Field, Value
from apps.privacy.claims import Scalar
from apps.privacy.consent_state import ConsentState
from apps.privacy.models import Person


def declared(agent: Agent) -> tuple[Field, ...]:
    """The fields in use, in order. The rows are shared between requests: never change them."""
    return _declared(agent.id, agent.version)


@lru_cache(maxsize=512)
def _declared(agent_id: UUID, version: int) -> tuple[Field, ...]:
    # Every change to a field raises its agent's version, so a cached list is never stale.
    return tuple(in_use().filter(agent_id=agent_id))


def in_use() -> QuerySet[Field]:
    return Field.objects.filter(removed_at=None).order_by("position")


def declared_by_key(agent: Agent, key: str) -> Field | None:
    return next((field for field in declared(agent) if field.key == key), None)


def restorable(agent: Agent) -> list[Field]:
    removed = Field.objects.filter(agent=agent, removed_at__isnull=False).order_by("removed_at")
    return [field for field in removed if not is_past_grace(field)]


def is_past_grace(field: Field) -> bool:
    return field.purge_at is not None and field.purge_at <= timezone.now()


def live_values() -> QuerySet[Value]:
    return Value.objects.filter(expires_at__gt=timezone.now(), ended_at=None)


def ended_values(person: Person, fields: Iterable[Field]) -> list["Holding"]:
    """Each by itself, the latest first."""
    by_id = {field.id: field for field in fields}
    own = Value.objects.filter(person=person, field__in=by_id, expires_at__gt=timezone.now())
    rows = own.exclude(ended_at=None).order_by("-ended_at", "-created_at")
    return [Holding(by_id[row.field_id], [row]) for row in rows]


def has_ended_values(consent_state: ConsentState | None) -> bool:
    """A quick look. If not, a message need not be read for its tense."""
    if not (consent_state and declared(consent_state.agent)):
        return False
    return bool(_any_ended(consent_state.person.id))


@compiled_once
def _any_ended(person_id: UUID) -> QuerySet[Value]:
    return Value.objects.filter(person_id=person_id, ended_at__isnull=False).only("id")[:1]


@dataclass(frozen=True)
class Holding:
    """All that one person has in one field, most recently confirmed first."""

    field: Field
    rows: list[Value]

    def fitting(self, row: Value) -> Scalar | None:
        return still_fitting(
            self.field, row.value, slot=row.slot, holds_contact=row.holds_contact_details
        )

    def within(self, labels: Collection[str]) -> "Holding":
        return Holding(self.field, [row for row in self.rows if row.label in labels])

    @property
    def label(self) -> str:
        return Label.highest(*(row.label for row in self.rows))

    @property
    def verified(self) -> bool:
        return all(row.verified for row in self.rows)

    @property
    def oldest_first(self) -> list[Value]:
        return sorted(self.rows, key=lambda row: row.created_at)

    @property
    def value(self) -> Any:
        items = [row.value for row in self.oldest_first]
        return items if self.field.is_list or self.rows[0].slot else items[0]

    @property
    def quotes(self) -> list[str]:
        """The items of a list are often said in one breath, so one quote may hold another."""
        quotes = dict.fromkeys(
            row.quote for row in self.oldest_first if row.quote.strip(f"{GAP} .,")
        )
        return [quote for quote in quotes if sum(quote in other for other in quotes) == 1]

    @property
    def fits(self) -> bool:
        return all(self.fitting(row) is not None for row in self.rows)

    @property
    def waiting(self) -> Value | None:
        now = timezone.now()
        return next((row for row in self.rows if row.waits_until and row.waits_until > now), None)

    @property
    def needs_review(self) -> bool:
        return self.waiting is not None or not self.fits

    @property
    def expires_at(self) -> datetime:
        return max(row.expires_at for row in self.rows)


def holdings(person: Person, fields: Iterable[Field]) -> list[Holding]:
    return _by_field(_values(person.id, timezone.now()), fields)


def bare_holdings(person: Person, fields: Sequence[Field]) -> list[Holding]:
    """With only the columns that a prompt needs, which load much faster."""
    return _by_field(_bare_values(person.id, timezone.now()), fields) if fields else []


def texts_held(person: Person | None, fields: Sequence[Field]) -> list[str]:
    rows = (row for each in bare_holdings(person, fields) for row in each.rows) if person else ()
    return [str(row.value) for row in rows if not isinstance(row.value, bool)]


def _values(person_id: UUID, now: datetime) -> QuerySet[Value]:
    own = Value.objects.filter(person_id=person_id, expires_at__gt=now, ended_at=None)
    return own.order_by("-confirmed_at", "-created_at")


@compiled_once
def _bare_values(person_id: UUID, now: datetime) -> QuerySet[Value]:
    return _values(person_id, now).only(
        *("field", "slot", "value", "label", "verified", "holds_contact_details"),
        *("utc_offset", "began_at", "ended_at", "in_doubt_with", "replacement", "waits_until"),
    )


def _by_field(values: Iterable[Value], fields: Iterable[Field]) -> list[Holding]:
    rows = defaultdict(list)
    for row in values:
        rows[row.field_id].append(row)
    return [Holding(field, rows[field.id]) for field in fields if field.id in rows]


def held_for_another_purpose(consent_state: ConsentState) -> list[Holding]:
    """Values that are out of use until the person hears their field's new purpose."""
    fields = [
        each
        for each in declared(consent_state.agent)
        if consent_state.was_told_otherwise(each.as_purpose)
    ]
    is_on = consent_state.agent.organization.special_category
    return bare_holdings(
        consent_state.person, [each for each in fields if is_on or not each.is_special]
    )
