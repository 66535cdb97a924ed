from uuid import UUID

from celery import shared_task

from apps.conversations.mapping import pending
from apps.conversations.turns import queue
from apps.core.sweeps import organization_ids
from apps.core.tenancy import tenant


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
