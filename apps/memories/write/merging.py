"""The memories of two records that turned out to be one person. No retention is lengthened."""

import numpy as np

from apps.core import journal
from apps.memories.models import Change, Kind, Memory, State, all_memories
from apps.memories.scope import agreed_writers
from apps.memories.write import comparing, storing
from apps.memories.write.indexing import Index
from apps.memories.write.personal import subject_of
from apps.privacy import registry
from apps.privacy.claims import Origin
from apps.privacy.fingerprints import Forgotten
from apps.privacy.models import Person

COMPARED_BY_MEANING = 100  # each comparison calls a model while both records are locked


def merge_memories(old: Person, new: Person) -> None:
    """The consent and fingerprints of both must be the new person's by now."""
    Memory.objects.filter(learned_from=old).update(learned_from=new)
    # Summaries are made anew from the memories of both.
    Memory.objects.filter(person__in=[old, new], is_summary=True).delete()
    Change.objects.filter(person=old).update(person=new)
    _drop_forgotten(old, new)
    memories = list(all_memories().filter(person=old).order_by("-confirmed_at"))
    agreed = agreed_writers(new.consents.all())
    claims = [
        memory
        for memory in memories
        if memory.state == State.LIVE
        and memory.kind != Kind.EPISODE
        and set(agreed) & {*memory.writers}
    ]
    has_rivals = (
        all_memories().filter(person=new, state=State.LIVE).exclude(kind=Kind.EPISODE).exists()
    )
    for memory in memories:
        memory.person = new
        memory.digest = storing.digest_of(memory)
    compared = claims[:COMPARED_BY_MEANING] if has_rivals else []
    meetings = [
        (memory, comparing.compare(memory.organization, memory, Index.of(memory.text), agreed))
        for memory in compared
    ]

    live = {memory.digest: memory for memory in memories if memory.state == State.LIVE}
    for twin in all_memories().filter(person=new, state=State.LIVE, digest__in=live):
        # What is out of use must not come back by a merge.
        if unused := [e for e in (live[twin.digest], twin) if not set(agreed) & {*e.writers}]:
            journal.delete_all(Memory.objects.filter(id=unused[0].id))
        else:
            _absorb(live[twin.digest], twin)
    Memory.objects.bulk_update(memories, ["person", "digest"], batch_size=500)
    for memory, met in meetings:
        for other in filter(None, [met.same, met.ended_by, *met.ends]):
            _resolve([memory, other], are_the_same=other == met.same)


def _drop_forgotten(old: Person, new: Person) -> None:
    """What either had forgotten goes from the other too."""
    gone = []
    for person in (old, new):
        theirs = Forgotten(new, before_merging=person)
        memories = list(Memory.objects.filter(person=person) if theirs else ())
        gone += [memory for memory in memories if theirs.closes(subject_of(memory.text))]
        gone += [
            memory
            for memory in memories
            if memory.embedding is not None
            and theirs.is_near(memory.text, {memory.embedder: np.array(memory.embedding, "f4")})
        ]
    if gone:
        storing.forget(new.id, gone)
        for person in (old, new):
            registry.scrub(
                person, [text for memory in gone for text in (memory.text, memory.quote)]
            )


def _resolve(pair: list[Memory], *, are_the_same: bool) -> None:
    rows = list(all_memories().filter(id__in=[each.id for each in pair], state=State.LIVE))
    if len(rows) < 2:
        return
    loser, winner = sorted(
        rows,
        key=lambda row: (row.by_staff, row.origin == Origin.CORRECTION, row.verified, row.said_at),
    )
    if are_the_same:
        _absorb(winner, loser)
    else:
        storing.end([loser], at=winner.began_at, by=winner)


def _absorb(kept: Memory, twin: Memory) -> None:
    kept.confirmed_at = max(kept.confirmed_at, twin.confirmed_at)
    storing.absorb(kept, twin)
    kept.save(update_fields=["refs", "writers", "label", "verified", "confirmed_at", "began_at"])
