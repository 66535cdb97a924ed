from uuid import UUID

from celery import shared_task

from apps.core.sweeps import organization_ids
from apps.core.tenancy import tenant
from apps.knowledge import ingestion


@shared_task
def work_on_documents(organization_id: str) -> None:
    if ingestion.work(UUID(organization_id)):
        work_on_documents.delay(organization_id)


@shared_task
def resume_documents() -> None:
    """Picks up documents whose task was lost with the queue or with a worker."""
    for organization_id in organization_ids():
        with tenant(organization_id):
            is_waiting = ingestion.unclaimed().exists()
        if is_waiting:
            work_on_documents.delay(str(organization_id))
