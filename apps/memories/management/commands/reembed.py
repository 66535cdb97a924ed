from typing import Any
from uuid import UUID

from django.core.management import BaseCommand, CommandError
from django.db.models import QuerySet

from apps.core.sweeps import organization_ids
from apps.core.tenancy import tenant
from apps.inference.embedding import embedder_name
from apps.inference.store import ModelUnavailable
from apps.memories.indexing import Index
from apps.memories.models import Kind, Memory, State

BATCH_ROWS = 100


class Command(BaseCommand):
    help = "Embed memories again with the current model. It can be stopped and run again."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            embedder = embedder_name()
        except ModelUnavailable as error:
            raise CommandError(str(error)) from None
        waiting = {}
        for organization_id in organization_ids():
            with tenant(organization_id):
                waiting[organization_id] = list(_outdated().values_list("id", flat=True))
        done, total = 0, sum(map(len, waiting.values()))
        for organization_id, ids in waiting.items():
            for start in range(0, len(ids), BATCH_ROWS):
                _reembed(organization_id, batch := ids[start : start + BATCH_ROWS])
                done += len(batch)
                self.stdout.write(f"{done:,} of {total:,}")
        self.stdout.write(f"Every memory is embedded with {embedder}.")


def _outdated() -> QuerySet[Memory]:
    rows = Memory.objects.filter(state__in=[State.LIVE, State.PROPOSED]).exclude(kind=Kind.BLOCK)
    return rows.exclude(embedder=embedder_name())


def _reembed(organization_id: UUID, ids: list[UUID]) -> None:
    with tenant(organization_id):
        texts = dict(_outdated().filter(id__in=ids).values_list("id", "text"))
    for id, text in texts.items():
        index = Index.of(text)
        with tenant(organization_id):  # by its text, in case it was corrected meanwhile
            unchanged = _outdated().filter(id=id, text=text)
            unchanged.update(embedding=index.vector, embedder=index.embedder, terms=index.terms)
