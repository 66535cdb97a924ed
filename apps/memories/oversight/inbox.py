"""What waits for an admin: agents' proposals and consolidation's, each as a before and an after."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from apps.memories.consolidation import services
from apps.memories.models import Change, ChangeStatus, Memory, Move, State
from apps.memories.oversight.losses import loss_of, mark_of
from apps.memories.scope import shared_memories, with_owners
from apps.memories.write import shared
from apps.organizations.actors import Actor

SHOWN = 15  # finding what a proposal would replace calls a model for each
_TITLES: dict[str, str] = {
    Move.MERGE: "Merge two that say the same",
    Move.SUMMARISE: "Tell these as one",
    Move.PROMOTE: "Share a lesson with every agent",
}


@dataclass(frozen=True)
class Difference:
    title: str
    before: list[Memory]
    after: Memory | None  # None if the change was undone or turned down
    at: datetime
    change: Change | None = None

    @property
    def mark(self) -> str:
        return mark_of(*self.before, self.after)

    @property
    def mark_of_proposal(self) -> str:
        """Turning it down does not depend on what it would replace."""
        return loss_of(self.after).mark if self.after else ""


def _proposed(actor: Actor) -> QuerySet[Memory]:
    return shared_memories(actor.organization).filter(state=State.PROPOSED)


def _changes(actor: Actor) -> QuerySet[Change]:
    return services.shared_changes(actor=actor).filter(status=ChangeStatus.WAITING)


def count_waiting(actor: Actor) -> int:
    return _proposed(actor).count() + _changes(actor).count()


def waiting(actor: Actor) -> list[Difference]:
    """The oldest few."""
    proposed = with_owners(_proposed(actor)).order_by("created_at")[:SHOWN]
    changes = _changes(actor).order_by("created_at")[:SHOWN]
    both: list[Memory | Change] = [*proposed, *changes]
    oldest = sorted(both, key=lambda each: each.created_at)[:SHOWN]
    return [of_change(e) if isinstance(e, Change) else of_proposal(actor, e) for e in oldest]


def of_change(change: Change) -> Difference:
    after, sources = change.result, [e.memory for e in change.sources.all()]
    before = [after, *sources] if after and change.move == Move.MERGE else sources
    after = None if change.status in (ChangeStatus.UNDONE, ChangeStatus.DECLINED) else after
    return Difference(_TITLES[change.move], before, after, change.created_at, change)


def of_proposal(actor: Actor, memory: Memory) -> Difference:
    before = shared.displaced_by(actor.organization, memory)
    return Difference("An agent proposes a memory", before, memory, memory.created_at)
