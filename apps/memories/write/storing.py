"""Merging, ending and storing, for every tier. The caller holds the owner's lock.

Memories are compared under that lock, although a comparison can call a model: two paraphrases that
arrive together must meet each other.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext_noop

from apps.core import journal
from apps.core.crypto import keyed_digest
from apps.core.errors import Conflict
from apps.core.models import Label, Organization
from apps.core.queries import compiled_once
from apps.core.text import folded, sentences
from apps.inference.packing import unpacked
from apps.inference.statements.comparing import disagree
from apps.memories import decay
from apps.memories.models import (
    DIRECTIONS,
    MADE_OF_OTHERS,
    Change,
    ChangeStatus,
    Kind,
    Memory,
    Move,
    State,
    all_memories,
)
from apps.memories.write import comparing
from apps.memories.write.indexing import Index
from apps.organizations.webhooks import events
from apps.privacy.claims import Origin, Status
from apps.understanding.changes import DOUBTS_KEPT

WORDINGS_KEPT = 10
_NEWEST_FIRST = ("-said_at", "-created_at", "id")


def words_of(text: str) -> str:
    return folded(text).rstrip(".!。")


def digest_of(memory: Memory) -> str:
    # The same thing can happen twice, but is true only once.
    is_episode = memory.kind == Kind.EPISODE
    when = (memory.occurred_at and memory.occurred_at.timestamp(),) if is_episode else ()
    family = comparing.family_of(memory.kind)[0]
    return keyed_digest("memory", *memory.owner.values(), family, *when, words_of(memory.text))


def settle(
    organization: Organization,
    new: Memory,
    index: Index,
    *,
    replacing: Memory | None = None,
    only_named: bool = False,
    writers: Sequence[UUID] | None = None,
) -> tuple[Status, Memory] | None:
    """What became of the memory, and the row that holds it. None if a later one contradicts it.

    With `only_named`, it ends no memory but `replacing`.
    Given `writers`, only their memories count: what is out of use must not come back by a merge.
    """
    if replacing and replacing.is_summary:
        replacing, index = _part_meant(replacing, index)
    index.put_on(new)
    new.digest = digest_of(new)
    new.created_at = new.confirmed_at = timezone.now()
    same = next(iter(_saying(new.digest, new.state)), None)
    if same and writers is not None and set(same.writers).isdisjoint(writers):
        same.delete()
        same = None
    met = comparing.Comparison(same)
    if same is None and new.state == State.LIVE:
        met = comparing.compare(organization, new, index, writers, apart_from=replacing)
    if only_named:
        met = comparing.Comparison(met.same)
    if met.ended_by and not replacing:
        return None

    same, rivals = met.same, [*filter(None, [replacing]), *met.ends]
    kept = _renewed(same, new) if same else new
    rivals = [rival for rival in rivals if rival != kept]
    kept.parents = [*kept.parents, *(rival.id for rival in rivals)]
    kept.save(force_insert=same is None)
    put_in_doubt(kept, met.may_end)
    if replacing in rivals and new.origin in (
        Origin.CORRECTION,
        Origin.STAFF_CORRECTION,
        Origin.BY_HAND,
    ):
        journal.note(journal.Kind.CORRECTED_MEMORIES, ids=[each.id for each in rivals])
    if rivals:
        for old in rivals:  # a change may be dated to before the old one was told
            end([old], at=new.began_at if new.began_at >= old.began_at else new.said_at, by=kept)
        return Status.SUPERSEDED, kept
    if new.state == State.PROPOSED:
        if same is None:
            events.proposal_waiting(memory_id=kept.id)
        return Status.PROPOSED, kept
    return Status.MERGED if same else Status.CREATED, kept


def end(memories: Sequence[Memory], *, at: datetime, by: Memory | None = None) -> None:
    """They leave the context, and keep their vectors for questions about the past.

    One that ends when it began was a slip, and is never recalled.
    """
    ids = [memory.id for memory in memories]
    withdraw_what_was_made_of(ids)
    Memory.objects.filter(id__in=ids).update(
        state=State.SUPERSEDED, superseded_by=by, ended_at=Greatest("began_at", Value(at))
    )


def bring_back(memory: Memory, *, by_staff: bool) -> Memory:
    """It had not ended after all. What took its place stays, beside it."""
    if memory.ended_at is None:
        raise Conflict(gettext_noop("This has not ended."), code="not_ended")
    if _saying(memory.digest, State.LIVE):
        raise Conflict(gettext_noop("This has been said again since."), code="said_again")
    successor = memory.superseded_by
    if not by_staff and (memory.kind in DIRECTIONS or (successor and successor.by_staff)):
        raise Conflict(gettext_noop("Something newer replaced this."), code="superseded")
    if memory.commitment:  # or it would lapse again at once
        memory.confirmed_at = timezone.now()
    if successor:
        successor.parents = [each for each in successor.parents if each != memory.id]
        successor.save(update_fields=["parents"])
    memory.state, memory.superseded_by, memory.ended_at = State.LIVE, None, None
    memory.save(update_fields=["state", "superseded_by", "ended_at", "confirmed_at"])
    return memory


def put_in_doubt(later: Memory, earlier: Sequence[Memory]) -> None:
    for one, other in (pair for each in earlier for pair in ((later, each), (each, later))):
        one.in_doubt_with = [*one.in_doubt_with, other.id][-DOUBTS_KEPT:]
        one.save(update_fields=["in_doubt_with"])


def _parts_of(memories: Sequence[Memory]) -> list[UUID]:
    """Of a summary that is named with some of its parts, only those are meant."""
    summaries = {memory.id for memory in memories if memory.is_summary} - {
        e.summary_id for e in memories
    }
    return list(Memory.objects.filter(summary__in=summaries).values_list("id", flat=True))


def _made_of(ids: Sequence[UUID]) -> QuerySet[Memory]:
    return Memory.objects.filter(MADE_OF_OTHERS, results_of__sources__memory__in=ids)


def withdraw_what_was_made_of(ids: Sequence[UUID]) -> None:
    """These have changed, so their summary and any waiting change no longer hold."""
    _made_of(ids).only("id").delete()
    naming = Q(sources__memory__in=ids) | Q(result__in=ids)
    Change.objects.filter(naming, status=ChangeStatus.WAITING).delete()


def with_kin(memories: Sequence[Memory], *, and_kept: bool = True) -> list[Memory]:
    """To forget a summary is to forget its parts, and a merged memory lives on in the one kept."""
    merges = Change.objects.filter(move=Move.MERGE, status=ChangeStatus.APPLIED)
    kin, ids = {memory.id for memory in memories}, [memory.id for memory in memories]
    while ids and and_kept:
        kept = merges.filter(sources__memory__in=ids).exclude(result__in=kin)
        kin.update(ids := list(kept.values_list("result", flat=True)))
    return list(all_memories().filter(id__in=[*kin, *_parts_of(memories)]).order_by(*_NEWEST_FIRST))


def check_stands_alone(memory: Memory, *moves: str) -> None:
    """Changing it would report success, while agents are still told its words."""
    applied = Change.objects.filter(status=ChangeStatus.APPLIED, move__in=moves)
    if memory.superseded_by_id and applied.filter(sources__memory=memory).exists():
        message = f"Its words live on in the memory {memory.superseded_by_id}. Change that one."
        raise Conflict(message, code="consolidated")


def absorb(kept: Memory, twin: Memory) -> None:
    """Deletes a memory that says the same. The caller saves the other one."""
    _inherit(kept, twin)
    twin.replaced.update(superseded_by=kept)
    journal.note(journal.Kind.ABSORBED, ids=[twin.id], into=kept.id)
    twin.delete()


def _inherit(kept: Memory, twin: Memory) -> None:
    kept.refs = list(dict.fromkeys([*kept.refs, *twin.refs]))
    kept.writers = list(dict.fromkeys([*kept.writers, *twin.writers]))
    kept.label = Label.highest(kept.label, twin.label)
    kept.verified |= twin.verified
    kept.began_at = min(kept.began_at, twin.began_at)


@compiled_once
def _saying(digest: str, state: str) -> QuerySet[Memory]:
    return all_memories().filter(digest=digest, state=state)


def _part_meant(summary: Memory, index: Index) -> tuple[Memory, Index]:
    """The one part that the new words replace, and those words without the parts they repeat."""
    parts, said = list(summary.parts.all()), sentences(index.text)
    for part in list(parts):
        own = set(map(words_of, sentences(part.text)))
        if own <= set(map(words_of, said)):
            parts.remove(part)
            said = [each for each in said if words_of(each) not in own]
    if not (parts and said):
        raise _unclear(summary)
    if len(said) < len(sentences(index.text)):
        index = Index.of(" ".join(said))
        if len(parts) == 1:
            return parts[0], index
    meant = [part for part in parts if disagree(index.text, part.text)]
    if not meant:  # both its words and its meaning must point at one part
        terms = {part: set(unpacked(part.terms)) for part in parts}
        telling = set(unpacked(index.terms)) - set.intersection(*terms.values())
        meant = [part for part in parts if terms[part] & telling]
        if list(comparing.by_distance(summary.parts.all(), index)[:1]) != meant:
            raise _unclear(summary)
    if len(meant) != 1:
        raise _unclear(summary)
    return meant[0], index


def _unclear(summary: Memory) -> Conflict:
    ids = ", ".join(map(str, summary.parents))
    message = f"This sums up several memories. Name the one that has changed: {ids}."
    return Conflict(message, code="consolidated")


def _renewed(old: Memory, new: Memory) -> Memory:
    if old.by_staff and not old.is_personal and not new.by_staff:
        return old  # an agent cannot touch what staff wrote
    if old.verified and not new.verified:
        return old  # nor an unverified caller what the person said
    if new.learned_from_id not in (None, old.learned_from_id):
        old.confirmed_at = new.confirmed_at  # anything more would outlive that person's erasure
        return old
    now = new.confirmed_at
    horizon = (now - timedelta(days=decay.LONGEST_PERSONAL_DAYS)).isoformat()
    known = {words_of(text) for text in (old.text, *(each["text"] for each in old.wordings))}
    if words_of(new.text) not in known:
        old.wordings = [*old.wordings, {"text": new.text, "at": now.isoformat()}]
    old.wordings = [each for each in old.wordings if each["at"] > horizon][-WORDINGS_KEPT:]
    has_other_readers = old.label != new.label or set(new.writers) - set(old.writers)
    if old.summary_id and (has_other_readers or new.expires_at or new.metadata or new.topic):
        withdraw_what_was_made_of([old.id])  # it would be open to others, or outlast its part
        old.summary = None
    _inherit(old, new)
    old.metadata = new.metadata or old.metadata
    if new.due_at and new.due_at != old.due_at:
        old.due_at, old.utc_offset, old.is_reported_overdue = new.due_at, new.utc_offset, False
    old.is_examined = False
    old.topic, old.quote = new.topic or old.topic, old.quote or new.quote
    old.confirmed_at, old.said_at = now, max(old.said_at, new.said_at)
    if new.expires_at or (old.expires_at and old.expires_at <= now):
        old.expires_at = new.expires_at
    if new.by_staff and not old.by_staff:
        old.by_staff, old.author, old.corrected_at = True, new.author, None
    return old


def rewrite(memory: Memory, index: Index) -> Memory:
    """A correction: in place, with its origin and age. The wrong words are not kept."""
    check_stands_alone(memory, Move.MERGE, Move.PROMOTE)
    if memory.state == State.SUPERSEDED:
        message = gettext_noop("Something newer replaced this.")
        raise Conflict(message, code="superseded")
    journal.note(journal.Kind.CORRECTED_MEMORIES, ids=[memory.id])
    merged = Memory.objects.filter(source_of__change__move=Move.MERGE, superseded_by=memory)
    wrong = [*_parts_of([memory]), *merged.values_list("id", flat=True)]
    Change.objects.filter(result=memory).delete()
    withdraw_what_was_made_of([memory.id])
    Memory.objects.filter(id__in=wrong).delete()
    memory.is_summary, memory.summary, memory.is_examined = False, None, False
    index.put_on(memory)
    memory.corrected_at = timezone.now()
    memory.digest, memory.quote, memory.wordings = digest_of(memory), "", []
    twins = all_memories().filter(digest=memory.digest, state=memory.state).exclude(id=memory.id)
    for twin in twins:
        absorb(memory, twin)
    memory.save()
    return memory


def going_with(memories: Sequence[Memory]) -> list[Memory]:
    """All that forgetting these would delete, themselves included."""
    kin = with_kin(memories)
    return list(dict.fromkeys([*kin, *history_of(*kin)]))


def forget(person_id: UUID | None, memories: Sequence[Memory], *, and_kept: bool = True) -> None:
    """Deletes them with their history, and tells the host, which may have copies."""
    if memories:
        memories = with_kin(memories, and_kept=and_kept)
        summaries = [memory.summary_id for memory in memories if memory.summary_id]
        gone = list(
            dict.fromkeys([*summaries, *(e.id for e in (*memories, *history_of(*memories)))])
        )
        events.forgotten(person_id, events.Forgot.MEMORY, gone)
        journal.deleted(Memory, gone)
        Memory.objects.filter(id__in=[memory.id for memory in memories]).only("id").delete()


def history_of(*memories: Memory) -> list[Memory]:
    """The memories that they superseded, and theirs, newest first."""
    history: list[Memory] = []
    newer = list(memories)
    while newer := list(all_memories().filter(superseded_by__in=newer).order_by(*_NEWEST_FIRST)):
        history += newer
    return history
