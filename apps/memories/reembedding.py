"""Memories whose vectors are another model's."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from apps.core.tenancy import tenant
from apps.inference.embedding import embedder_name
from apps.memories.indexing import Index
from apps.memories.models import Kind, Memory, State


def outdated() -> list[UUID]:
    return list(_outdated().values_list("id", flat=True))


def _outdated() -> QuerySet[Memory]:
    rows = Memory.objects.filter(state__in=[State.LIVE, State.PROPOSED]).exclude(kind=Kind.BLOCK)
    return rows.exclude(embedder=embedder_name())


def reembed(organization_id: UUID, ids: Sequence[UUID]) -> None:
    with tenant(organization_id):
        texts = dict(_outdated().filter(id__in=ids).values_list("id", "text"))
    for id, text in texts.items():
        index = Index.of(text)
        with tenant(organization_id):  # by its text, in case it was corrected meanwhile
            unchanged = _outdated().filter(id=id, text=text)
            unchanged.update(embedding=index.vector, embedder=index.embedder, terms=index.terms)
