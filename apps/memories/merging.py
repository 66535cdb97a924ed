"""The memories of two records that turned out to be one person. No retention is lengthened."""

from itertools import compress
from uuid import UUID

import numpy as np

from apps.core.crypto import keyed_digest
from apps.inference.embedding import embedder_name
from apps.inference.statements.comparing import Relation, related
from apps.memories import keeping
from apps.memories.indexing import Index
from apps.memories.models import Kind, Memory, State, memories
from apps.memories.personal import subject_of
from apps.memories.scope import agreed_writers
from apps.privacy import registry
from apps.privacy.claims import Origin
from apps.privacy.fingerprints import Forgotten
from apps.privacy.models import Person

COMPARED_BY_MEANING = 100  # each comparison calls a model while both records are locked


def merge_lines(old: Person, new: Person) -> None:
    """The consent and fingerprints of both must be the new person's by now."""
    Memory.objects.filter(learned_from=old).update(learned_from=new)
    _move_blocks(old, new)
    _drop_forgotten(old, new)
    lines = list(memories().filter(person=old).order_by("-confirmed_at"))
    agreed = agreed_writers(new.consents.all())
    claims = [
        line
        for line in lines
        if line.state == State.LIVE and line.kind != Kind.EPISODE and set(agreed) & {*line.writers}
    ]
    has_rivals = memories().filter(person=new, state=State.LIVE).exclude(kind=Kind.EPISODE).exists()
    for line in lines:
        line.person = new
        line.digest = keeping.digest_of(line)
    compared = claims[:COMPARED_BY_MEANING] if has_rivals else []
    meetings = [(line, _met_by(line, agreed)) for line in compared]

    live = {line.digest: line for line in lines if line.state == State.LIVE}
    for twin in memories().filter(person=new, state=State.LIVE, digest__in=live):
        # What is out of use must not come back by a merge.
        if unused := [e for e in (live[twin.digest], twin) if not set(agreed) & {*e.writers}]:
            Memory.objects.filter(id=unused[0].id).delete()
        else:
            _absorb(live[twin.digest], twin)
    Memory.objects.bulk_update(lines, ["person", "digest"], batch_size=500)
    for line, others in meetings:
        for other, relation in others:
            _resolve([line, other], relation)


def _move_blocks(old: Person, new: Person) -> None:
    blocks = Memory.objects.filter(kind=Kind.BLOCK)
    blocks.filter(person=old, channel__in=blocks.filter(person=new).values("channel")).delete()
    for id, channel in blocks.filter(person=old).values_list("id", "channel"):
        blocks.filter(id=id).update(person=new, digest=keyed_digest("block", new.id, channel))


def _drop_forgotten(old: Person, new: Person) -> None:
    """What either had forgotten goes from the other too."""
    gone = []
    for person in (old, new):
        theirs = Forgotten(new, before_merging=person)
        lines = list(
            Memory.objects.filter(person=person).exclude(kind=Kind.BLOCK) if theirs else ()
        )
        gone += [line for line in lines if theirs.closes(subject_of(line.text))]
        embedded = [e for e in lines if e.embedding is not None and e.embedder == embedder_name()]
        if embedded:
            vectors = np.array([line.embedding for line in embedded], np.float32)
            gone += compress(embedded, theirs.near(vectors))
    if gone:
        Memory.objects.filter(id__in=[line.id for line in gone]).delete()
        for person in (old, new):
            registry.scrub(person, [text for line in gone for text in (line.text, line.quote)])


def _met_by(line: Memory, agreed: list[UUID]) -> list[tuple[Memory, Relation]]:
    nearest = keeping.nearest_to(line.organization, line, Index.of(line.text), agreed)
    relations = related(line.text, [each.text for each in nearest])
    return [(nearest[position], relation) for position, relation in relations.items()]


def _resolve(pair: list[Memory], relation: Relation) -> None:
    rows = list(memories().filter(id__in=[each.id for each in pair], state=State.LIVE))
    if len(rows) < 2:
        return
    loser, winner = sorted(
        rows, key=lambda row: (row.by_staff, row.origin == Origin.CORRECTION, row.said_at)
    )
    if relation == Relation.SAME:
        _absorb(winner, loser)
    else:
        keeping.supersede([loser], by=winner)


def _absorb(kept: Memory, twin: Memory) -> None:
    kept.confirmed_at = max(kept.confirmed_at, twin.confirmed_at)
    keeping.absorb(kept, twin)
    kept.save(update_fields=["refs", "writers", "label", "confirmed_at"])
