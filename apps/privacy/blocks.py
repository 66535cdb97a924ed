"""Blocking a person, on one channel or all. The gate enforces it, from the person's own row.

An erasure takes the blocks over, so that asking to be erased lifts none.
"""

from typing import Any
from uuid import UUID, uuid5

from django.utils import timezone

from apps.agents.models import Agent
from apps.core import journal
from apps.core.errors import Conflict
from apps.organizations import audit
from apps.organizations.actors import Actor
from apps.organizations.models import Action
from apps.privacy import people
from apps.privacy.claims import Origin
from apps.privacy.models import EVERY_CHANNEL, Erasure, Identity, Look, Person
from apps.privacy.staff_access.openings import record_opening


def block(
    *, actor: Actor, identity: Identity, channel: str = EVERY_CHANNEL, agent: Agent | None = None
) -> dict[str, Any]:
    whom = _locked(identity)
    origin = Origin.BY_HAND if actor.membership else Origin.HOST
    whom.blocks.setdefault(channel, {"origin": origin, "at": timezone.now().isoformat()})
    whom.save(update_fields=["blocks"])
    if isinstance(whom, Person):
        record_opening(actor=actor, person=whom, look=Look.BLOCKED, agent=agent)
    audit.record(actor, Action.PERSON_BLOCKED, whom.id, channel=channel)
    people.journal_by_name(whom, journal.Kind.BLOCKED, blocks={channel: whom.blocks[channel]})
    return _as_a_memory(whom.id, channel, whom.blocks[channel])


def lift(
    *, actor: Actor, identity: Identity, channel: str = EVERY_CHANNEL, agent: Agent | None = None
) -> bool:
    """With no channel, every block is lifted. False if there was none."""
    whom = _locked(identity)
    if channel and EVERY_CHANNEL in whom.blocks:
        raise Conflict("This person is blocked on every channel. Lift that block, with no channel.")
    remaining = {name: each for name, each in whom.blocks.items() if channel and name != channel}
    if remaining == whom.blocks:
        return False
    whom.blocks = remaining
    whom.save(update_fields=["blocks"])
    if isinstance(whom, Person):
        record_opening(actor=actor, person=whom, look=Look.UNBLOCKED, agent=agent)
    audit.record(actor, Action.PERSON_UNBLOCKED, whom.id, channel=channel)
    return True


def listed(person: Person) -> list[dict[str, Any]]:
    return [_as_a_memory(person.id, channel, each) for channel, each in person.blocks.items()]


def _as_a_memory(whose: UUID, channel: str, block: dict[str, str]) -> dict[str, Any]:
    """The API, the export and the viewer give a block in the shape of a memory."""
    return {
        "id": uuid5(whose, channel),
        "text": f"Blocked on {channel or 'every channel'}.",
        "tier": "person",
        "kind": "block",
        "state": "live",
        "label": "public",
        "origin": block["origin"],
        "verified": True,
        "refs": [],
        "metadata": {},
        "confirmed_at": block["at"],
        "began_at": block["at"],
        **dict.fromkeys(("topic", "quote", "occurred_at", "ended_at", "expires_at")),
    }


def _locked(identity: Identity) -> Person | Erasure:
    """Whom the name leads to once the lock is held: they may just have been merged or erased."""
    while True:
        erasures = Erasure.objects.filter(id__in=[identity.erasure_id]).select_for_update()
        whom = people.lock_person(identity.person_id) if identity.person_id else erasures.first()
        identity.refresh_from_db()
        if whom and whom.id == (identity.person_id or identity.erasure_id):
            return whom
