"""Making a change, and taking it back. No source is deleted or given more time."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from apps.core import journal
from apps.core.models import Organization
from apps.memories import decay
from apps.memories.consolidation import validator
from apps.memories.consolidation.proposals import Proposal
from apps.memories.models import (
    Change,
    ChangeStatus,
    Kind,
    Memory,
    Move,
    Run,
    Source,
    State,
    Tier,
    all_memories,
)
from apps.memories.write import comparing, shared, storing
from apps.memories.write.indexing import Index
from apps.organizations.models import Membership
from apps.organizations.webhooks import events
from apps.privacy import people
from apps.privacy.claims import Origin


def lock_sources(organization: Organization, ids: Sequence[object]) -> list[Memory]:
    """Those that may be changed, in the order given, as they are once their owner is locked."""
    if first := all_memories().filter(id__in=ids).first():
        _lock(first)
    rows = validator.changeable(organization).defer("embedding", "terms").in_bulk(ids)
    return [rows[id] for id in ids if id in rows]


def _lock(memory: Memory) -> None:
    if memory.person_id:
        people.lock_person(memory.person_id)
    else:
        shared.lock_owner(memory)


def record(run: Run, proposal: Proposal, memories: Sequence[Memory], status: str) -> Change:
    """The proposal must have passed the validator."""
    first, is_merge = memories[0], proposal.move == Move.MERGE
    is_unseen = status == ChangeStatus.PREVIEW and first.is_personal  # so it is only counted
    change = Change.objects.create(
        run=run,
        move=proposal.move,
        status=status,
        proposer=proposal.proposer,
        signature=proposal.signature,
        person_id=first.person_id,
        result=first if is_merge else None if is_unseen else _draft(proposal, memories),
    )
    Source.objects.bulk_create(
        Source(change=change, memory=memory) for memory in memories[is_merge:]
    )
    if status == ChangeStatus.APPLIED:
        apply(change, memories)
    elif status == ChangeStatus.WAITING:
        events.proposal_waiting(change_id=change.id)
    return change


def _draft(proposal: Proposal, memories: Sequence[Memory]) -> Memory:
    first, is_summary = memories[0], proposal.move == Move.SUMMARISE
    ends = [
        memory.expires_at if is_summary else decay.ends_at(memory.organization, memory)
        for memory in memories
    ]
    made = Memory(
        **first.owner if is_summary else {"tier": Tier.ORGANIZATION},
        **{name: getattr(first, name) for name in ("kind", "topic", "label", "is_special")},
        state=State.PENDING,
        origin=Origin.CONSOLIDATION,
        is_summary=is_summary,
        writers=first.writers,
        learned_from_id=next(filter(None, (memory.learned_from_id for memory in memories)), None),
        parents=[memory.id for memory in memories],
        refs=list(dict.fromkeys(ref for memory in memories for ref in memory.refs)),
        metadata=first.metadata,
        began_at=min(memory.began_at for memory in memories),
        utc_offset=first.utc_offset,
        said_at=max(memory.said_at for memory in memories),
        confirmed_at=min(memory.confirmed_at for memory in memories),
        expires_at=min(filter(None, ends), default=None),
    )
    Index.of(proposal.text or first.text).put_on(made)
    # Unlike any that a write looks for, so that saying its words again does not renew a summary.
    made.digest = made.id.hex if is_summary else storing.digest_of(made)
    made.save(force_insert=True)
    return made


def apply(change: Change, memories: Sequence[Memory], approver: Membership | None = None) -> None:
    result = memories[0] if change.move == Move.MERGE else all_memories().get(results_of=change)
    sources = Memory.objects.filter(id__in=[memory.id for memory in memories if memory != result])
    if change.move == Move.SUMMARISE:
        sources.update(summary=result)
    else:  # with its vector, for when this is taken back
        sources.update(state=State.SUPERSEDED, superseded_by=result)
    if change.move == Move.MERGE:
        change.added_refs = [ref for ref in memories[1].refs if ref not in result.refs]
        result.refs = [*result.refs, *change.added_refs]
    elif change.move == Move.PROMOTE:
        result.by_staff, result.author = True, approver
    result.state = State.LIVE
    result.save(update_fields=["state", "refs", "by_staff", "author"])
    change.status, change.decided_at = ChangeStatus.APPLIED, timezone.now()
    change.save()


def proposal_of(change: Change) -> Proposal:
    ids = list(change.sources.values_list("memory", flat=True))
    if change.result is None or change.move == Move.MERGE:
        return Proposal(change.move, [change.result_id, *ids] if change.result_id else ids)
    return Proposal(change.move, change.result.parents, change.result.text)


def undo_until(organization: Organization, change: Change) -> datetime | None:
    if change.status != ChangeStatus.APPLIED or not (change.result and change.decided_at):
        return None
    source = Tier.AGENT if change.move == Move.PROMOTE else change.result.tier
    return change.decided_at + timedelta(days=decay.decay_of(organization, source).grace_days)


def undo(change: Change) -> bool:
    """False if what it made has been replaced since, or is the only copy left."""
    if source := all_memories().filter(source_of__change=change).first():
        _lock(source)
    result = (
        all_memories().filter(results_of=change, results_of__status=ChangeStatus.APPLIED).first()
    )
    if (
        result is None
        or result.state != State.LIVE
        or (source is None and change.move == Move.PROMOTE)
    ):
        return False
    for memory in all_memories().filter(source_of__change=change, superseded_by=result):
        if Memory.objects.filter(digest=memory.digest, state=State.LIVE).exists():
            memory.delete()  # it has been said again
        elif newer := _contradicting(memory):
            storing.end([memory], at=newer.began_at, by=newer)
        else:
            Memory.objects.filter(id=memory.id).update(state=State.LIVE, superseded_by=None)
    if change.move == Move.MERGE:
        result.refs = [ref for ref in result.refs if ref not in change.added_refs]
        result.save(update_fields=["refs"])
    close(change, ChangeStatus.UNDONE)
    return True


def _contradicting(memory: Memory) -> Memory | None:
    """What was said while this was out of use has not been compared with it."""
    later = Memory.objects.filter(**memory.owner, state=State.LIVE, said_at__gt=memory.said_at)
    if memory.kind == Kind.EPISODE or not later.exclude(id=str(memory.superseded_by_id)).exists():
        return None
    result = memory.superseded_by
    index = Index.of(memory.text)
    return comparing.compare(memory.organization, memory, index, apart_from=result).ended_by


def close(change: Change, status: str) -> None:
    """The change stays, with no text, so that the same is not proposed again."""
    made = [change.result_id] if change.result_id and change.move != Move.MERGE else []
    change.status, change.decided_at, change.added_refs = status, timezone.now(), []
    change.result_id = None if made else change.result_id
    change.save()
    # To a restore, a promoted memory that was taken back is one that was corrected.
    if made and change.move == Move.PROMOTE:
        journal.note(journal.Kind.CORRECTED_MEMORIES, ids=made)
    Memory.objects.filter(id__in=made).delete()


def discard(changes: QuerySet[Change]) -> None:
    Memory.objects.filter(results_of__in=changes, state=State.PENDING).only("id").delete()
    changes.delete()


def release(outlived: QuerySet[Change]) -> int:
    """One to a transaction, since each takes a lock."""
    if (change := outlived.first()) is None:
        return 0
    undo(change)
    Change.objects.filter(id=change.id).delete()
    return 1
