"""How a new memory, or something just said, stands to the memories that are held."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from apps.core.models import Organization
from apps.inference.packing import as_sql, unpacked
from apps.inference.statements.comparing import disagree, restatement_of
from apps.memories import decay
from apps.memories.models import STATES_OF_AFFAIRS, Kind, Memory, State, all_memories
from apps.memories.write.indexing import Index
from apps.privacy.claims import Origin
from apps.understanding import changes, references
from apps.understanding.changes import Judgement

NEAREST = 12


@dataclass
class Comparison:
    same: Memory | None = None
    ends: list[Memory] = field(default_factory=list)
    may_end: list[Memory] = field(default_factory=list)
    ended_by: Memory | None = None  # it was said later than the new one


def family_of(kind: str) -> tuple[str, ...]:
    """The kinds that can restate one another."""
    return STATES_OF_AFFAIRS if kind in STATES_OF_AFFAIRS else (kind,)


def compare(
    organization: Organization,
    new: Memory,
    index: Index,
    writers: Sequence[UUID] | None = None,
    *,
    apart_from: Memory | None = None,
) -> Comparison:
    """With the memories of its own tier and owner. Given `writers`, only with theirs."""
    if new.kind == Kind.EPISODE and new.origin in (Origin.HOST, Origin.IMPORT):
        return Comparison()  # a log of what happened is kept as it is
    nearest = [each for each in nearest_to(organization, new, index, writers) if each != apart_from]
    if new.kind != Kind.EPISODE:
        at = restatement_of(index.text, [each.text for each in nearest])
        if at is not None:
            return Comparison(same=nearest[at])
    met = Comparison(ends=[each for each in _replaced_by_topic(new, index) if each != apart_from])
    for old in worth_judging(as_said(new, index.text), [e for e in nearest if _may_end(new, e)]):
        if _is_later(old, new):
            met.ended_by = old if _judge(new, index.text, old, old.text).ends else met.ended_by
            continue
        judgement = _judge(old, old.text, new, index.text)
        if judgement.ends:
            met.ends.append(old)
        elif judgement.repeats and new.commitment and new.commitment == old.commitment:
            return Comparison(same=old)
        elif judgement.is_in_doubt and not new.commitment:
            met.may_end.append(old)
    return met


def as_said(memory: Memory, text: str) -> str:
    return changes.BY_THE_ASSISTANT * (memory.said_by == "assistant") + text


def _judge(held: Memory, held_text: str, said: Memory, said_text: str) -> Judgement:
    return judge(as_said(held, held_text), as_said(said, said_text), is_owed=bool(held.commitment))


def judge(held: str, said: str, *, is_owed: bool) -> Judgement:
    """One order is not settled by news of another."""
    if is_owed and references.differ(held, said):
        return Judgement()
    judgement = changes.judge_one_of_many(held, said)
    may_end_a_part = judgement.chance_of_ending > changes.ENDS_A_PART and not is_owed
    return changes.DOUBTFUL if may_end_a_part and changes.says_several_things(held) else judgement


def worth_judging(said: str, nearest: Sequence[Memory]) -> list[Memory]:
    """Of memories from `by_distance`."""
    held = [changes.Held(each.text, likeness_of(each)) for each in nearest]
    return [nearest[at] for at in changes.worth_judging(said, held)]


def likeness_of(memory: Memory) -> float:
    """Of one from `by_distance`: its cosine."""
    return -float(vars(memory)["distance"] or 0)


def _may_end(new: Memory, old: Memory) -> bool:
    """Otherwise both stay. What staff wrote for many is replaced only when it is asked for."""
    if old.by_staff and not (new.by_staff and old.is_personal):
        return False
    return new.verified or not old.verified


def _replaced_by_topic(new: Memory, index: Index) -> list[Memory]:
    if not (new.by_staff and new.topic) or new.is_personal or new.kind == Kind.EPISODE:
        return []
    own = all_memories().filter(**new.owner, state=State.LIVE, by_staff=True, is_summary=False)
    on_the_topic = own.filter(topic__iexact=new.topic, kind__in=family_of(new.kind))
    return [
        old
        for old in by_distance(on_the_topic, index)[:NEAREST]
        if disagree(old.text, index.text)
        or changes.judge(old.text, index.text).chance_of_ending > changes.SURELY_ENDS
    ]


def _is_later(old: Memory, new: Memory) -> bool:
    if new.verified and not old.verified:
        return False
    # When both tell of the past, their days decide. The day of a plan says nothing of its age.
    if all(each.occurred_at and each.occurred_at <= each.said_at for each in (old, new)):
        return old.began_at > new.began_at
    return old.said_at > new.said_at


def nearest_to(
    organization: Organization, new: Memory, index: Index, writers: Sequence[UUID] | None = None
) -> list[Memory]:
    """Those that it could restate or end. An episode, such as a sale, can end a fact."""
    kinds = STATES_OF_AFFAIRS if new.kind == Kind.EPISODE else family_of(new.kind)
    peers: QuerySet[Memory] = all_memories().filter(
        decay.unended(organization), **new.owner, state=State.LIVE, kind__in=kinds
    )
    peers = peers.filter(is_special=new.is_special, is_summary=False)
    if writers is not None:
        peers = peers.filter(writers__overlap=writers)
    return list(by_distance(peers, index)[:NEAREST])


def restating(person_id: UUID, text: str) -> list[Memory]:
    """The person's memories that say the same in any words, whichever agent holds them."""
    own = all_memories().filter(person=person_id, is_summary=False).exclude(kind=Kind.EPISODE)
    nearest, same = list(by_distance(own, Index.of(text))[:NEAREST]), list[Memory]()
    while (at := restatement_of(text, [each.text for each in nearest])) is not None:
        same.append(nearest.pop(at))
    return same


def by_distance(memories: QuerySet[Memory], index: Index) -> QuerySet[Memory]:
    """A memory with another model's vector is ranked by the words that it shares."""
    distance = RawSQL(
        """CASE WHEN embedder = %s THEN embedding <#> %s::halfvec
           ELSE -(SELECT count(*) FROM unnest(%s::bytea[]) t WHERE position(t IN terms) > 0) END""",
        [index.embedder, as_sql(index.vector), [t.tobytes() for t in unpacked(index.terms)]],
    )
    return memories.annotate(distance=distance).order_by("distance")
