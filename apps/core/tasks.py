import logging
from typing import Any
from uuid import UUID

from celery import shared_task
from django.core.management import call_command
from django.db import transaction
from kombu.exceptions import OperationalError

from apps.core import sweeps

logger = logging.getLogger(__name__)


def send_on_commit(task: Any, *ids: UUID) -> None:
    """Queue a task for work that the database already records as pending."""

    def send() -> None:
        try:
            task.delay(*map(str, ids))
        except OperationalError:
            logger.warning("The queue is unreachable; %s waits for the scheduler", task.name)

    transaction.on_commit(send)


@shared_task
def sweep() -> None:
    for organization_id in sweeps.organization_ids():
        sweeps.sweep_organization(organization_id)
    call_command("clearsessions")
