from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("fields", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="field",
            name="translations",
            field=models.JSONField(db_default={}, default=dict),
        ),
    ]
