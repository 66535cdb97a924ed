from itertools import groupby

from celery import shared_task

from apps.core.sweeps import organization_ids
from apps.core.tenancy import tenant
from apps.fields import tallies
from apps.fields.models import Field


@shared_task
def count_values() -> None:
    for organization_id in organization_ids():
        with tenant(organization_id):
            fields = Field.objects.order_by("agent_id")
            by_agent = [list(own) for _, own in groupby(fields, lambda field: field.agent_id)]
            crowded = [field for own in by_agent if tallies.has_many_values(own) for field in own]
        for field in crowded:
            with tenant(organization_id):
                if Field.objects.filter(id=field.id).exists():
                    tallies.store_count(field)
