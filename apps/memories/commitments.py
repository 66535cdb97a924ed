"""What the assistant promised or did for a person, and what the person is still waiting for.

A commitment is a memory. It is open until it ends, and is never a fact about the person.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.core.errors import found
from apps.core.text import names_in
from apps.memories.models import HAS_ENDED, Commitment, Kind, Memory, State, all_memories
from apps.memories.write import storing
from apps.memories.write.indexing import Index
from apps.organizations.webhooks import events
from apps.privacy import fingerprints, gate
from apps.privacy.consent_state import ConsentState
from apps.privacy.models import Person
from apps.understanding.references import reference_in

LAPSES_AFTER = timedelta(days=30)  # from its due day or its last mention, whichever is later
STATUSES = ["open", "overdue", "closed", "all"]
IS_OPEN = Q(kind=Kind.COMMITMENT, state=State.LIVE)


def with_status(rows: QuerySet[Memory], status: str) -> QuerySet[Memory]:
    wanted = {"open": IS_OPEN, "overdue": _overdue(timezone.now()), "closed": HAS_ENDED, "all": Q()}
    return rows.filter(wanted[status], kind=Kind.COMMITMENT)


def terms_of(memory: Memory) -> dict[str, Any]:
    return {
        "type": memory.commitment,
        "said_by": memory.said_by,
        "reference": reference_in(memory.text),
        "due_on": memory.due_on,
    }


def close(memory: Memory) -> Memory:
    """The person must be locked. Closing it again changes nothing."""
    found(memory.commitment or None, "commitment")
    if memory.state == State.LIVE:
        storing.end([memory], at=timezone.now())
    return all_memories().get(id=memory.id)


def drop_repeating(person: Person, forgotten: Sequence[str]) -> None:
    """A promise may repeat anything that the person said."""
    storing.forget(person.id, list(_repeating(person, forgotten)))
    cut_out(person, [name for trace in forgotten for name in names_in(trace)])


def cut_out(person: Person, words: Sequence[str]) -> None:
    """These words are no longer told, but the rest of a promise still stands."""
    for memory, rest in _repeating(person, words).items():
        if memory.state == State.LIVE and any(map(str.isalpha, rest)):
            storing.rewrite(memory, Index.of(rest))
        else:
            storing.forget(person.id, [memory])


def _repeating(person: Person, traces: Sequence[str]) -> dict[Memory, str]:
    """Each with the rest of its text."""
    own = all_memories().filter(person=person, kind=Kind.COMMITMENT)
    rests = {memory: fingerprints.without(memory.text, traces) for memory in own}
    return {memory: rest for memory, rest in rests.items() if rest != memory.text}


def _overdue(now: datetime) -> Q:
    return IS_OPEN & Q(due_at__lt=now) & ~Q(commitment=Commitment.DONE)


def newly_overdue(now: datetime) -> QuerySet[Memory]:
    return Memory.objects.filter(_overdue(now), is_reported_overdue=False)


def report_overdue(rows: QuerySet[Memory]) -> int:
    """Telling the host is a use, so it ends when use does."""
    locked = rows.select_for_update(skip_locked=True, of=["self"])
    overdue = list(locked.select_related("person", "agent__organization").defer("embedding"))
    for memory in overdue:
        person, agent = found(memory.person, "person"), found(memory.agent, "agent")
        if not gate.obstacle(ConsentState.of(person, agent)):
            events.commitment_overdue(person.id, commitment_id=memory.id, agent=agent.slug)
    return Memory.objects.filter(id__in=[e.id for e in overdue]).update(is_reported_overdue=True)


def lapsed(now: datetime) -> QuerySet[Memory]:
    cutoff = now - LAPSES_AFTER
    return Memory.objects.filter(IS_OPEN, confirmed_at__lt=cutoff).exclude(due_at__gte=cutoff)


def lapse(rows: QuerySet[Memory]) -> int:
    memories = list(rows.select_for_update(skip_locked=True).only("id"))
    storing.end(memories, at=timezone.now())
    return len(memories)
