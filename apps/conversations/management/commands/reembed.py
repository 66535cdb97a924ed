from itertools import product
from typing import Any

from django.core.management import BaseCommand, CommandError

from apps.core.sweeps import organization_ids
from apps.core.tenancy import tenant
from apps.inference.embedding import embedder_name
from apps.inference.store import ModelUnavailable
from apps.knowledge import reembedding as knowledge
from apps.memories import reembedding as memories

BATCH_ROWS = 100


class Command(BaseCommand):
    help = "Embed everything again with the current model. It can be stopped and run again."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            embedder = embedder_name()
        except ModelUnavailable as error:
            raise CommandError(str(error)) from None
        waiting = []
        for organization_id, keeper in product(organization_ids(), (memories, knowledge)):
            with tenant(organization_id):
                waiting.append((organization_id, keeper, keeper.outdated()))
        done, total = 0, sum(len(ids) for *_, ids in waiting)
        for organization_id, keeper, ids in waiting:
            for start in range(0, len(ids), BATCH_ROWS):
                keeper.reembed(organization_id, batch := ids[start : start + BATCH_ROWS])
                done += len(batch)
                self.stdout.write(f"{done:,} of {total:,}")
        self.stdout.write(f"Everything is embedded with {embedder}.")
