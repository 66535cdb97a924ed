"""Windows and facts whose vectors are another model's."""

from collections.abc import Sequence
from uuid import UUID

from apps.core.tenancy import tenant
from apps.inference.embedding import embedder_name
from apps.knowledge import facts, indexing
from apps.knowledge.models import Fact, Window


def outdated() -> list[UUID]:
    current = ["", embedder_name()]  # a window with no vector yet is left to its worker
    kinds = (
        Fact.objects.exclude(embedder__in=current),
        Window.objects.exclude(embedder__in=current),
    )
    return [id for rows in kinds for id in rows.values_list("id", flat=True)]


def reembed(organization_id: UUID, ids: Sequence[UUID]) -> None:
    with tenant(organization_id):
        windows = indexing.waiting(Window.objects.filter(id__in=ids))
        stated = list(Fact.objects.filter(id__in=ids))
    indexing.embed(organization_id, windows)
    for fact in stated:
        facts.put_words(fact, fact.statement)
        with tenant(organization_id):  # by its words, in case it was edited meanwhile
            unchanged = Fact.objects.filter(id=fact.id, statement=fact.statement)
            unchanged.update(embedding=fact.embedding, embedder=fact.embedder)
