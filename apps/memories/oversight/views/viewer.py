"""The six tiers for one piece of work: an agent, a channel, an endpoint or a person."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase

from apps.agents.models import Agent, Channel, Endpoint
from apps.core.errors import found
from apps.core.forms import Form, choice
from apps.memories.models import HAS_ENDED, PERSONAL_TIERS, SHARED_TIERS, Memory, State, Tier
from apps.memories.oversight import left_out, overview
from apps.memories.oversight.losses import Loss, losses_of
from apps.memories.oversight.views import render_tab, staff_page
from apps.memories.personal_data import readable_by
from apps.memories.scope import reaching, shared_memories, with_owners
from apps.organizations.actors import Actor
from apps.privacy import blocks, people
from apps.privacy.models import Look
from apps.privacy.your_memory.visits import Visit

PAGE_ROWS = 20
_ABOUT = {
    Tier.ORGANIZATION: "Every agent is told these.",
    Tier.AGENT: "What one agent knows of its own job.",
    Tier.CHANNEL: "For every agent on one channel.",
    Tier.ENDPOINT: "For one mailbox or number.",
    Tier.PERSON: "About one person, for the agents that they agreed to.",
    Tier.PERSON_AGENT: "What one agent alone knows of one person.",
}


class PlaceForm(Form):
    agent = choice(
        "Agent",
        lambda: [("", "Any"), *Agent.objects.order_by("name").values_list("slug", "name")],
        required=False,
    )
    channel = choice("Channel", [("", "Any"), *Channel.choices], required=False)
    endpoint = choice(
        "Endpoint",
        lambda: [("", "Any"), *((str(e.id), e.title) for e in Endpoint.objects.all())],
        required=False,
    )


@dataclass(frozen=True)
class Group:
    tier: Tier
    about: str
    page: Page[Memory] | None  # None where staff may only count
    count: int = 0
    place: str = ""  # for writing a new one here
    rows: list[tuple[Loss, list[left_out.Cause], list[Memory]]] = field(default_factory=list)


def _groups(
    request: HttpRequest,
    actor: Actor,
    rows: QuerySet[Memory],
    tiers: Sequence[Tier],
    *,
    place: dict[str, Any],
    owners: dict[str, Any],
) -> list[Group]:
    live = with_owners(rows.filter(state=State.LIVE, summary=None)).order_by("-confirmed_at")
    pages = {
        t: Paginator(live.filter(tier=t), PAGE_ROWS).get_page(request.GET.get(f"{t}_page"))
        for t in tiers
    }
    shown = [memory for page in pages.values() for memory in page]
    losses, causes = losses_of(shown), left_out.causes(actor.organization, shown, rows, place)
    histories = _histories([memory for memory in shown if not memory.is_personal], rows)
    return [
        Group(
            tier,
            _ABOUT[tier],
            page,
            page.paginator.count,
            f"{tier}:{owners.get(tier) or ''}",
            [
                (losses[memory.id], causes.get(memory.id, []), histories[memory.id])
                for memory in page
            ],
        )
        for tier, page in pages.items()
    ]


def _histories(shown: Sequence[Memory], readable: QuerySet[Memory]) -> dict[UUID, list[Memory]]:
    """For each memory, those that it replaced, and theirs."""
    histories: dict[UUID, list[Memory]] = defaultdict(list)
    latest = {memory.id: memory.id for memory in shown}  # by the id of each step so far
    while latest:
        earlier = readable.filter(HAS_ENDED, superseded_by__in=latest).order_by("-ended_at")
        steps = [(each, latest[found(each.superseded_by_id, "memory")]) for each in earlier]
        for each, head in steps:
            histories[head].append(each)
        latest = {each.id: head for each, head in steps}
    return histories


@staff_page
def viewer(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = PlaceForm(request.GET)
    filters = form.readable()
    agent = Agent.objects.filter(slug=filters.get("agent")).first()
    endpoint = (
        Endpoint.objects.filter(id=filters["endpoint"]).first() if filters.get("endpoint") else None
    )
    place = filters | (
        {"channel": endpoint.channel, "endpoint": endpoint.address} if endpoint else {}
    )
    owners = {
        "agent": agent and agent.id,
        "channel": place.get("channel"),
        "endpoint": endpoint and endpoint.id,
    }
    rows = shared_memories(actor.organization).filter(reaching(place))
    totals = overview.totals_by_tier()
    groups = [
        *_groups(request, actor, rows, SHARED_TIERS, place=place, owners=owners),
        *(Group(tier, _ABOUT[tier], None, totals[tier]) for tier in PERSONAL_TIERS),
    ]
    return render_tab(request, actor, "viewer", form=form, groups=groups, agent=agent)


def of_a_person(visit: Visit) -> HttpResponseBase:
    visit.note(Look.VIEWED)
    actor, person = visit.viewer.actor, visit.viewer.person
    known_to = person.consents.filter(visit.viewer.sees()).values("agent")
    shared = shared_memories(actor.organization).filter(~Q(tier=Tier.AGENT) | Q(agent__in=known_to))
    rows = shared | readable_by(visit.viewer)
    groups = _groups(visit.request, actor, rows, list(Tier), place={}, owners={})
    about = {"actor": actor, "ref": people.ref_of(person), "blocks": blocks.listed(person)}
    return visit.render("memories/person.html", groups=groups, **about)
