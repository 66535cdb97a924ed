"""Search by meaning and by words, with a second look that can say "none of these"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from apps.core.models import Label
from apps.core.tenancy import tenant
from apps.inference import passages
from apps.inference.embedding import get_embedder
from apps.knowledge import access, candidates, facts, indexing
from apps.knowledge.access import Reader
from apps.knowledge.citations import Passage, with_source
from apps.knowledge.models import Window
from apps.privacy import perimeter
from apps.privacy.calls import Call, scene_of
from apps.privacy.placeholders import masked_text

QUERY_CHARACTERS = 2_000


@dataclass(frozen=True)
class _Contender:
    passage: Passage
    reading: passages.Reading


def search(organization_id: UUID, reader: Reader, query: str, limit: int) -> list[Passage]:
    """Approved facts, then chunks, each best first. Empty if nothing answers."""
    # Documents are not masked, so the words are looked for as typed. No model reads them so.
    terms = passages.terms_in(query := query[-QUERY_CHARACTERS:])
    question = masked_text(query)
    (vector,) = get_embedder().embed_queries([question])
    with tenant(organization_id):
        found = candidates.find(reader, terms, vector)
        contenders = _contenders(reader, found, limit)
        stated = facts.nearest(reader, terms, vector)
    total = found.signals.chunks
    readings = [passages.Reading(each.fact.statement, 0) for each in stated if each.fact]
    first = [stated[at] for at in passages.answering(question, readings, chunks=total)]
    order = passages.answering(question, [each.reading for each in contenders], chunks=total)
    by_chunk = {contenders[at].passage.citation: None for at in order}
    best = {contenders[at].passage.citation: contenders[at].passage for at in reversed(order)}
    return [*first, *(replace(best[citation], terms=terms) for citation in by_chunk)][:limit]


def _contenders(reader: Reader, found: candidates.Candidates, limit: int) -> list[_Contender]:
    shortlist = passages.shortlist(found.signals, found.chunks, limit)
    ids = [found.id_at(position) for position in shortlist]
    windows = Window.objects.filter(id__in=ids).defer("embedding", "terms").in_bulk()
    chunks = with_source(reader.chunks().filter(id__in={w.chunk_id for w in windows.values()}))
    by_id, coverage = chunks.in_bulk(), passages.coverage(found.signals)
    contenders = []
    for position, id in zip(shortlist, ids, strict=True):
        if (window := windows.get(id)) and (chunk := by_id.get(window.chunk_id)):
            window.chunk = chunk
            reading = passages.Reading(indexing.reading_of(window), float(coverage[position]))
            contenders.append(_Contender(Passage(chunk, span=(window.start, window.end)), reading))
    return contenders


def search_for(call: Call, query: str, limit: int) -> list[Passage]:
    organization_id = call.agent.organization_id
    with tenant(organization_id):
        reader = access.reader_for(call, scene_of(call))
    has_any = reader.collection_ids or reader.conversation_id
    found = search(organization_id, reader, query, limit) if has_any else []
    with tenant(organization_id):
        note_read(call, found)
    return found


def note_read(call: Call, read: Sequence[Passage]) -> None:
    """From now on the conversation carries their labels, and may cite them."""
    perimeter.note_reading(
        call,
        label=Label.highest(*(each.label for each in read)),
        is_restricted=not all(each.is_open_to_everyone(call.agent) for each in read),
        citations=[each.citation for each in read],
    )
