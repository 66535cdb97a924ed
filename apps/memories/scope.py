"""Which memories one call may read. Every read starts here, and this is decided in SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from apps.agents.models import Endpoint
from apps.core.models import Organization
from apps.core.queries import compiled_once
from apps.memories import decay, purposes
from apps.memories.models import SHARED_TIERS, Kind, Memory, State, Tier, memories
from apps.privacy.calls import Call, Scene, conversation_digest
from apps.privacy.consent import Standing
from apps.privacy.models import Consent, Person


@compiled_once
def _consents(person_id: UUID) -> QuerySet[Consent]:
    return Consent.objects.filter(person_id=person_id).only("agent", "special", "granted", "agreed")


def agreed_writers(person: Person) -> list[UUID]:
    """The agents whose memories of this person may be used."""
    return [each.agent_id for each in _consents(person.id) if purposes.STORE in each.agreed]


@dataclass(frozen=True)
class Scope:
    call: Call
    scene: Scene
    endpoint: Endpoint | None

    @property
    def organization(self) -> Organization:
        return self.call.agent.organization

    @property
    def standing(self) -> Standing | None:
        """The person, if this call may read about them."""
        is_open = self.call.agent.remembers_people and not self.scene.obstacle
        return self.scene.standing if is_open else None

    @cached_property
    def owned(self) -> Q:
        """Lines in any state whose owner is part of this call."""
        shared = [Q(tier=Tier.ORGANIZATION), Q(tier=Tier.CHANNEL, channel=self.call.channel)]
        if self.call.agent.remembers_its_job:
            shared.append(Q(tier=Tier.AGENT, agent=self.call.agent))
        if self.endpoint:
            shared.append(Q(tier=Tier.ENDPOINT, endpoint=self.endpoint))
        owned = Q(person=None) & reduce(or_, shared)
        return owned | self._personal(self.standing) if self.standing else owned

    def _personal(self, standing: Standing) -> Q:
        reach = Q(agent=None) | Q(agent=standing.agent)
        own = Q(person=standing.person, writers__overlap=agreed_writers(standing.person)) & reach
        is_open = self.organization.special_category and standing.covers(purposes.SPECIAL)
        return own if is_open and self.call.verified else own & Q(is_special=False)

    def held(self, states: Sequence[str] = (State.LIVE, State.SUPERSEDED)) -> QuerySet[Memory]:
        """By default what is in use, and what was superseded and is still readable."""
        is_current = decay.unexpired() & ~decay.past(self.organization, "prune")
        return memories().filter(self.owned, is_current, ~Q(kind=Kind.BLOCK), state__in=states)

    def in_use(self) -> QuerySet[Memory]:
        return self.held([State.LIVE])

    def expired(self) -> QuerySet[Memory]:
        ended = ~decay.unexpired() | decay.past(self.organization, "prune") | Q(state=State.PRUNED)
        return memories().filter(self.owned, ended, state__in=[State.LIVE, State.PRUNED])


def shared_memories(organization: Organization) -> QuerySet[Memory]:
    """What staff may read: the four shared tiers, proposals included."""
    rows = memories().filter(decay.unexpired(), person=None, tier__in=SHARED_TIERS)
    return rows.exclude(decay.past(organization, "prune")).exclude(state=State.PRUNED)


def narrowed(
    rows: QuerySet[Memory], wish: dict[str, Any], agent_id: UUID | None
) -> QuerySet[Memory]:
    conditions: dict[str, Any] = {
        "tier__in": wish.get("tier"),
        "kind__in": wish.get("kind"),
        "refs__contains": [wish["ref"]] if "ref" in wish else None,
        "metadata__contains": wish.get("metadata"),
    }
    if "conversation" in wish:
        conditions["conversation__digest"] = conversation_digest(agent_id, wish["conversation"])
    bounds: dict[str, datetime | None] = {
        "when__gte": wish.get("since"),
        "when__lt": wish.get("until"),
    }
    if any(bounds.values()):
        rows = rows.alias(when=Coalesce("occurred_at", "said_at"))
    wanted = {name: value for name, value in (conditions | bounds).items() if value}
    return rows.filter(**wanted) if wanted else rows
