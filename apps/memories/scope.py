"""Which memories one call may read. Every read starts here, and this is decided in SQL."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db.models import F, Q, QuerySet, UUIDField, Value
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from apps.agents.channels import address_of, endpoint_for
from apps.agents.models import Endpoint
from apps.core.models import Organization
from apps.core.queries import compiled_once, id_array
from apps.memories import decay, legacy, purposes
from apps.memories.models import SHARED_TIERS, Memory, State, Tier, all_memories
from apps.privacy.calls import Call, CallState, call_state, conversation_digest
from apps.privacy.consent_state import ConsentState
from apps.privacy.models import Consent
from apps.privacy.refusals import Reason

_NOBODY = UUID(int=0)


def agreed_writers(answers: Iterable[Consent]) -> list[UUID]:
    """The agents whose memories of a person may be used, by that person's answers."""
    return [each.agent_id for each in answers if purposes.STORE in each.agreed]


class _Owners(NamedTuple):
    """`_NOBODY` stands where a tier is closed, so that one compiled query serves every call."""

    channel: str
    endpoint: UUID
    agent: UUID
    agent_for_lessons: UUID
    agent_for_special: UUID
    person: UUID
    agreed_writers: str

    def owned(self) -> Q:
        """Memories in any state whose owner is part of the call."""
        shared = (
            Q(tier=Tier.ORGANIZATION)
            | Q(tier=Tier.AGENT, agent_id=self.agent_for_lessons)
            | Q(tier=Tier.CHANNEL, channel=self.channel)
            | Q(tier=Tier.ENDPOINT, endpoint_id=self.endpoint)
        )
        writers = Cast(Value(self.agreed_writers), ArrayField(UUIDField()))
        personal = (
            Q(person_id=self.person, writers__overlap=writers)
            & (Q(agent=None) | Q(agent_id=self.agent))
            & (Q(is_special=False) | Q(agent_id=self.agent_for_special))
        )
        return (Q(person=None) & shared) | personal


def _current(owners: _Owners, now: datetime, *cutoffs: datetime) -> QuerySet[Memory]:
    return all_memories().filter(owners.owned(), decay.unexpired(now), ~decay.older_than(cutoffs))


@compiled_once
def _any_memory(person_id: UUID) -> QuerySet[Memory]:
    shared, own = (Memory.objects.filter(person=each).only("id")[:1] for each in (None, person_id))
    return shared.union(own, all=True)


def recallable_from(*arguments: Any) -> QuerySet[Memory]:
    """What holds and what has ended, from `Scope.arguments`."""
    count = len(_Owners._fields)
    current = _current(_Owners(*arguments[:count]), *arguments[count:])
    return current.filter(Q(state=State.LIVE) | Q(ended_at__gt=F("began_at")), is_summary=False)


@dataclass(frozen=True)
class Scope:
    call: Call
    state: CallState
    endpoint: Endpoint | None

    @property
    def organization(self) -> Organization:
        return self.call.agent.organization

    @property
    def is_personal(self) -> bool:
        """Whether this call may be told anything about the person."""
        needs_proof = self.endpoint is not None and self.endpoint.verified_only
        # A blocked person still reads and corrects their own, though no agent is told it.
        is_open = self.state.obstacle in (None, Reason.BLOCKED)
        return is_open and (self.call.verified or not needs_proof)

    def may_hold_memories(self) -> bool:
        """A quick look. If not, nothing need be embedded or ranked."""
        return bool(_any_memory(self._owners.person))

    @property
    def consent_state(self) -> ConsentState | None:
        """The person, if this call may read their memories."""
        return (
            self.state.consent_state
            if self.is_personal and self.call.agent.remembers_people
            else None
        )

    @cached_property
    def _owners(self) -> _Owners:
        agent, consent_state = self.call.agent, self.consent_state
        may_read_special = (
            consent_state is not None
            and self.call.verified
            and self.organization.special_category
            and consent_state.covers(purposes.SPECIAL)
        )
        writers = agreed_writers(consent_state.all_answers) if consent_state else []
        if consent_state and legacy.is_in_use(consent_state):
            writers.append(agent.id)
        return _Owners(
            channel=self.call.channel,
            endpoint=self.endpoint.id if self.endpoint else _NOBODY,
            agent=agent.id,
            agent_for_lessons=agent.id if agent.remembers_its_job else _NOBODY,
            agent_for_special=agent.id if may_read_special else _NOBODY,
            person=consent_state.person.id if consent_state else _NOBODY,
            agreed_writers=id_array(writers),
        )

    @property
    def _times(self) -> list[datetime]:
        return [timezone.now(), *decay.cutoffs(self.organization, "prune")]

    @property
    def arguments(self) -> tuple[Any, ...]:
        return (*self._owners, *self._times)

    def held(self) -> QuerySet[Memory]:
        """What is in use, and what was superseded and is still readable."""
        return _current(self._owners, *self._times).filter(state__in=[State.LIVE, State.SUPERSEDED])

    def expired(self) -> QuerySet[Memory]:
        ended = ~decay.unended(self.organization) | Q(state=State.PRUNED)
        return all_memories().filter(
            self._owners.owned(), ended, state__in=[State.LIVE, State.PRUNED]
        )


def scope_of(call: Call) -> Scope:
    return Scope(call, call_state(call), endpoint_for(call.channel, call.endpoint))


def shared_memories(organization: Organization) -> QuerySet[Memory]:
    """What staff may read: the four shared tiers, proposals included."""
    rows = all_memories().filter(decay.unended(organization), person=None, tier__in=SHARED_TIERS)
    return rows.exclude(state__in=[State.PRUNED, State.PENDING])


def live_memories(organization: Organization) -> QuerySet[Memory]:
    """Everyone's, whatever they agreed to, with each summary in place of its parts."""
    return Memory.objects.filter(decay.unended(organization), state=State.LIVE, summary=None)


def narrowed(
    rows: QuerySet[Memory], filters: dict[str, Any], agent_id: UUID | None
) -> QuerySet[Memory]:
    conditions: dict[str, Any] = {
        "tier__in": filters.get("tier"),
        "kind__in": filters.get("kind"),
        "refs__contains": [filters["ref"]] if "ref" in filters else None,
        "metadata__contains": filters.get("metadata"),
    }
    if "conversation" in filters:
        conditions["conversation__digest"] = conversation_digest(agent_id, filters["conversation"])
    bounds: dict[str, datetime | None] = {
        "when__gte": filters.get("since"),
        "when__lt": filters.get("until"),
    }
    if any(bounds.values()):
        rows = rows.alias(when=Coalesce("occurred_at", "said_at"))
    wanted = {name: value for name, value in (conditions | bounds).items() if value}
    return rows.filter(**wanted) if wanted else rows


def reaching(place: dict[str, Any]) -> Q:
    """The shared memories that apply to this work. A tier that it does not name is listed whole."""
    agent, channel, endpoint = (place.get(name) for name in ("agent", "channel", "endpoint"))
    on_channel = Q(endpoint__channel=channel) if channel else Q()
    return (
        Q(tier=Tier.ORGANIZATION)
        | Q(Q(agent__slug=agent) if agent else Q(), tier=Tier.AGENT)
        | Q(Q(channel=channel) if channel else Q(), tier=Tier.CHANNEL)
        | Q(
            Q(endpoint__address=address_of(endpoint)) if endpoint else Q(),
            on_channel,
            tier=Tier.ENDPOINT,
        )
    )


def with_owners(rows: QuerySet[Memory]) -> QuerySet[Memory]:
    """For a list on a page."""
    return rows.select_related("agent", "endpoint", "author__account").defer("agent__instructions")
