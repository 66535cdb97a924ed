from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("memories", "0001_initial")]
    operations = [
        AddIndexConcurrently(
            "memory",
            models.Index(
                name="memory_by_embedder",
                fields=["organization", "embedder"],
                condition=models.Q(state__in=["live", "proposed"]) & ~models.Q(kind="block"),
            ),
        )
    ]
