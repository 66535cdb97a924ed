from contextlib import suppress
from uuid import UUID

from celery import shared_task
from django.core.cache import cache

from apps.conversations import reembedding
from apps.conversations.mapping import pending
from apps.conversations.turns import queue
from apps.core.sweeps import organization_ids
from apps.core.tenancy import tenant
from apps.privacy.fingerprints import CannotCheck

# Set while batches follow one another, so that the scheduler starts no second chain of them.
REEMBEDDING, REEMBEDDING_LEASE_SECONDS = "reembedding", 240


@shared_task
def read_turns(organization_id: str, turn_id: str) -> None:
    """Named by a turn, so that nothing in the queue points at a person."""
    with tenant(UUID(organization_id)):
        turn = queue.queued_turns().filter(id=turn_id)
        person_id = turn.values_list("conversation__person_id", flat=True).first()
    if person_id:
        queue.run_queued_turns(UUID(organization_id), person_id)


@shared_task
def resume_turns() -> None:
    """Picks up turns whose task was lost with the queue or with a worker."""
    for organization_id in organization_ids():
        with tenant(organization_id):
            waiting = set(queue.queued_turns().values_list("conversation__person_id", flat=True))
        for person_id in waiting:
            with suppress(CannotCheck):  # their turns wait for the model, and nobody else's
                queue.run_queued_turns(organization_id, person_id)


@shared_task
def draw_map(organization_id: str) -> None:
    # Imported here, so that a web process never loads scikit-learn.
    from apps.conversations.mapping import drawing

    drawing.draw(UUID(organization_id))


@shared_task
def resume_maps() -> None:
    """Picks up a drawing whose task was lost."""
    for organization_id in organization_ids():
        with tenant(organization_id):
            is_due = pending.due().exists()
        if is_due:
            draw_map.delay(str(organization_id))


@shared_task
def reembed(organization_id: str) -> None:
    """One batch, and then to the back of the queue, so that other jobs get their turn."""
    cache.set(REEMBEDDING, True, REEMBEDDING_LEASE_SECONDS)
    if reembedding.work(UUID(organization_id)):
        reembed.delay(organization_id)
    else:
        cache.delete(REEMBEDDING)
        resume_reembedding.delay()


@shared_task
def resume_reembedding() -> None:
    """Starts after a change of embedder, and picks up a batch whose task was lost."""
    if not cache.get(REEMBEDDING) and (organization_id := reembedding.waiting_organization()):
        cache.set(REEMBEDDING, True, REEMBEDDING_LEASE_SECONDS)
        reembed.delay(str(organization_id))
