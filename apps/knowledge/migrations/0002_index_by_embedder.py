from django.contrib.postgres.operations import AddIndexConcurrently
from django.db import migrations, models


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("knowledge", "0001_initial")]
    operations = [
        AddIndexConcurrently(
            "fact", models.Index(name="fact_by_embedder", fields=["organization", "embedder"])
        ),
        AddIndexConcurrently(
            "window", models.Index(name="window_by_embedder", fields=["organization", "embedder"])
        ),
    ]
