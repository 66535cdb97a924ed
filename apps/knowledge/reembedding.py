"""Gives windows and facts the vector of the current model."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from apps.core.tenancy import tenant
from apps.knowledge import facts, indexing
from apps.knowledge.models import Fact, Window


def embedded_windows() -> QuerySet[Window]:
    """One with no vector yet is left to the worker that is taking its document in."""
    return Window.objects.filter(embedder__gt="")


def embedded_facts() -> QuerySet[Fact]:
    return Fact.objects.filter(embedder__gt="")


def reembed_windows(organization_id: UUID, ids: Sequence[UUID]) -> None:
    with tenant(organization_id):
        windows = indexing.waiting(Window.objects.filter(id__in=ids))
    indexing.embed(organization_id, windows)


def reembed_facts(organization_id: UUID, ids: Sequence[UUID]) -> None:
    with tenant(organization_id):
        stated = list(Fact.objects.filter(id__in=ids))
    for fact in stated:
        facts.put_words(fact, fact.statement)
        with tenant(organization_id):  # by its words, in case it was edited meanwhile
            unchanged = Fact.objects.filter(id=fact.id, statement=fact.statement)
            unchanged.update(embedding=fact.embedding, embedder=fact.embedder)
