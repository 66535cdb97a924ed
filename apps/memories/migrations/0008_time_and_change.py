import datetime
from datetime import timedelta

import django.contrib.postgres.fields
import django.db.models.functions.datetime
import django.utils.timezone
from django.db import migrations, models
from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Coalesce, Greatest, Least

from apps.core.data_migrations import Rows, in_each_organization


def give_times(rows: Rows) -> None:
    """A memory ended when its successor began. One that consolidation merged has not ended."""
    memories = rows("memories.Memory")
    memories.update(began_at=Least("occurred_at", "said_at", "created_at"))
    merged = rows("memories.Source").filter(
        change__status="applied", change__result=F("memory__superseded_by")
    )
    successor = memories.filter(id=OuterRef("superseded_by")).values("began_at")
    memories.filter(state="superseded").exclude(id__in=merged.values("memory")).update(
        ended_at=Greatest(
            F("began_at") + timedelta(microseconds=1), Coalesce(Subquery(successor), "confirmed_at")
        ),
        embedder="",  # it lost its vector, and is given one again in the background
    )


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0002_memory_scope_wording"),
        ("core", "0003_jobs"),
        ("memories", "0007_rules_follow_agents"),
        ("organizations", "0002_former_names"),
        ("privacy", "0005_end_with_the_role"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="memory",
            name="memory_by_embedder",
        ),
        migrations.AddField(
            model_name="memory",
            name="began_at",
            field=models.DateTimeField(
                db_default=django.db.models.functions.datetime.Now(),
                default=django.utils.timezone.now,
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="commitment",
            field=models.CharField(
                choices=[("promise", "Promise"), ("done", "Done"), ("complaint", "Complaint")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="due_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="memory",
            name="ended_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="memory",
            name="in_doubt_with",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.UUIDField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="is_reported_overdue",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="memory",
            name="utc_offset",
            field=models.DurationField(
                db_default=datetime.timedelta(0), default=datetime.timedelta
            ),
        ),
        migrations.AlterField(
            model_name="memory",
            name="kind",
            field=models.CharField(
                choices=[
                    ("fact", "Fact"),
                    ("preference", "Preference"),
                    ("episode", "Episode"),
                    ("commitment", "Commitment"),
                    ("instruction", "Instruction"),
                    ("policy", "Policy"),
                    ("block", "Block"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(
                    ("state__in", ["live", "proposed"]),
                    ("ended_at__isnull", False),
                    _connector="OR",
                ),
                fields=["organization", "embedder"],
                name="memory_by_embedder",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("kind", "commitment"), ("state", "live")),
                fields=["organization", "person"],
                name="memory_open_commitment",
            ),
        ),
        in_each_organization(give_times),
    ]
