import datetime

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.db import migrations, models
from django.db.models.functions import Least

from apps.core.data_migrations import Rows, in_each_organization


def give_times(rows: Rows) -> None:
    """`said_at` moves on each time a value is said again, so the row may be older."""
    rows("fields.Value").update(began_at=Least("said_at", "created_at"))


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_jobs"),
        ("fields", "0003_label_and_verified"),
        ("privacy", "0005_end_with_the_role"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="value",
            name="value_unique",
        ),
        migrations.AddField(
            model_name="value",
            name="began_at",
            field=models.DateTimeField(
                db_default=django.db.models.functions.datetime.Now(),
                default=django.utils.timezone.now,
            ),
        ),
        migrations.AddField(
            model_name="value",
            name="ended_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="value",
            name="in_doubt_with",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.UUIDField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="value",
            name="replaced_by",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="value",
            name="utc_offset",
            field=models.DurationField(
                db_default=datetime.timedelta(0), default=datetime.timedelta
            ),
        ),
        migrations.AlterField(
            model_name="value",
            name="person",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="values",
                to="privacy.person",
            ),
        ),
        migrations.AddConstraint(
            model_name="value",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)),
                fields=("person", "field", "slot"),
                name="value_unique",
            ),
        ),
        in_each_organization(give_times),
    ]
