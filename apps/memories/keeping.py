"""Merging, superseding and storing, for every tier. The caller holds the owner's lock.

Lines are compared under that lock, although a comparison can call a model: two paraphrases that
arrive together must meet each other.
"""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from apps.core.crypto import keyed_digest
from apps.core.models import Label, Organization
from apps.core.queries import compiled_once
from apps.core.text import folded
from apps.inference.packing import as_sql, unpacked
from apps.inference.statements.comparing import Relation, related
from apps.memories import decay
from apps.memories.indexing import Index
from apps.memories.models import Kind, Memory, State, memories
from apps.privacy.claims import Status

NEAREST = 12
WORDINGS_KEPT = 10


def words_of(text: str) -> str:
    return folded(text).rstrip(".!。")


def digest_of(memory: Memory) -> str:
    # The same thing can happen twice, but is true only once.
    is_episode = memory.kind == Kind.EPISODE
    when = (memory.occurred_at and memory.occurred_at.timestamp(),) if is_episode else ()
    family = _family(memory.kind)[0]
    return keyed_digest("memory", *memory.owner.values(), family, *when, words_of(memory.text))


def _family(kind: str) -> tuple[str, ...]:
    """The kinds that can restate or replace one another."""
    return (Kind.FACT, Kind.PREFERENCE) if kind in (Kind.FACT, Kind.PREFERENCE) else (kind,)


def settle(
    organization: Organization,
    new: Memory,
    index: Index,
    *,
    replacing: Memory | None = None,
    writers: Sequence[UUID] | None = None,
) -> tuple[Status, Memory] | None:
    """What became of the line, and the row that holds it. None if a later one contradicts it.

    Given `writers`, only their lines count: what is out of use must not come back by a merge.
    """
    index.put_on(new)
    new.digest = digest_of(new)
    new.created_at = new.confirmed_at = timezone.now()
    same = next(iter(_saying(new.digest, new.state)), None)
    if same and writers is not None and set(same.writers).isdisjoint(writers):
        same.delete()
        same = None
    rivals = [replacing] if replacing else []
    if same is None and new.state == State.LIVE and new.kind != Kind.EPISODE:
        nearest = [
            each for each in nearest_to(organization, new, index, writers) if each != replacing
        ]
        for position, relation in related(new.text, [each.text for each in nearest]).items():
            if relation == Relation.SAME:
                same = nearest[position]
            elif new.by_staff or not nearest[position].by_staff:
                rivals.append(nearest[position])
    if not replacing and not same and any(_is_later(rival, new) for rival in rivals):
        return None

    kept = _renewed(same, new) if same else new
    rivals = [rival for rival in rivals if rival != kept]
    kept.parents = [*kept.parents, *(rival.id for rival in rivals)]
    kept.save(force_insert=same is None)
    if rivals:
        supersede(rivals, by=kept)
        return Status.SUPERSEDED, kept
    if new.state == State.PROPOSED:
        return Status.PROPOSED, kept
    return Status.MERGED if same else Status.CREATED, kept


def supersede(lines: Sequence[Memory], *, by: Memory) -> None:
    replaced = Memory.objects.filter(id__in=[line.id for line in lines])
    replaced.update(state=State.SUPERSEDED, superseded_by=by, embedding=None, terms=b"")


def absorb(kept: Memory, twin: Memory) -> None:
    """Deletes a line that says the same. The caller saves the other one."""
    _inherit(kept, twin)
    twin.replaced.update(superseded_by=kept)
    twin.delete()


def _inherit(kept: Memory, twin: Memory) -> None:
    kept.refs = list(dict.fromkeys([*kept.refs, *twin.refs]))
    kept.writers = list(dict.fromkeys([*kept.writers, *twin.writers]))
    kept.label = Label.highest(kept.label, twin.label)


def _is_later(old: Memory, new: Memory) -> bool:
    if old.occurred_at and new.occurred_at:
        return old.occurred_at > new.occurred_at
    return old.said_at > new.said_at


@compiled_once
def _saying(digest: str, state: str) -> QuerySet[Memory]:
    return memories().filter(digest=digest, state=state)


def nearest_to(
    organization: Organization, new: Memory, index: Index, writers: Sequence[UUID] | None
) -> list[Memory]:
    peers: QuerySet[Memory] = memories().filter(
        decay.unexpired(), **new.owner, state=State.LIVE, kind__in=_family(new.kind)
    )
    peers = peers.filter(is_special=new.is_special).exclude(decay.past(organization, "prune"))
    if writers is not None:
        peers = peers.filter(writers__overlap=writers)
    # A line with another model's vector is ranked by the words that it shares.
    distance = RawSQL(
        """CASE WHEN embedder = %s THEN embedding <#> %s::halfvec
           ELSE -(SELECT count(*) FROM unnest(%s::bytea[]) t WHERE position(t IN terms) > 0) END""",
        [index.embedder, as_sql(index.vector), [t.tobytes() for t in unpacked(index.terms)]],
    )
    return list(peers.order_by(distance)[:NEAREST])


def _renewed(old: Memory, new: Memory) -> Memory:
    if old.by_staff and not old.is_personal and not new.by_staff:
        return old  # an agent cannot touch what staff wrote
    if new.learned_from_id not in (None, old.learned_from_id):
        old.confirmed_at = new.confirmed_at  # anything more would outlive that person's erasure
        return old
    now = new.confirmed_at
    horizon = (now - timedelta(days=decay.LONGEST_PERSONAL_DAYS)).isoformat()
    known = {words_of(text) for text in (old.text, *(each["text"] for each in old.wordings))}
    if words_of(new.text) not in known:
        old.wordings = [*old.wordings, {"text": new.text, "at": now.isoformat()}]
    old.wordings = [each for each in old.wordings if each["at"] > horizon][-WORDINGS_KEPT:]
    _inherit(old, new)
    old.metadata = new.metadata or old.metadata
    old.topic, old.quote = new.topic or old.topic, old.quote or new.quote
    old.confirmed_at, old.said_at = now, max(old.said_at, new.said_at)
    if new.expires_at or (old.expires_at and old.expires_at <= now):
        old.expires_at = new.expires_at
    if new.by_staff:
        old.by_staff, old.author = True, new.author
    return old


def rewrite(memory: Memory, index: Index) -> Memory:
    """A correction: in place, with its origin and age. The wrong words are not kept."""
    index.put_on(memory)
    memory.digest, memory.quote, memory.wordings = digest_of(memory), "", []
    twins = memories().filter(digest=memory.digest, state=memory.state).exclude(id=memory.id)
    for twin in twins:
        absorb(memory, twin)
    memory.save()
    return memory


def history_of(memory: Memory) -> list[Memory]:
    """The lines that it superseded, and theirs, newest first."""
    history: list[Memory] = []
    newer = [memory]
    while newer := list(memories().filter(superseded_by__in=newer).order_by("-said_at")):
        history += newer
    return history
