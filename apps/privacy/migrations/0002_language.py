from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("privacy", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="person",
            name="language",
            field=models.CharField(db_default="", default="", max_length=8),
        ),
        migrations.AlterField(
            model_name="opening",
            name="look",
            field=models.CharField(
                choices=[
                    ("viewed", "%(who)s opened your memory"),
                    ("looked_up", "%(who)s looked you up"),
                    ("consent", "%(who)s recorded your answer on consent"),
                    ("corrected", "%(who)s corrected a detail"),
                    ("added", "%(who)s added a memory"),
                    ("forgot", "%(who)s removed a detail"),
                    ("paused", "%(who)s paused your memory"),
                    ("resumed", "%(who)s resumed your memory"),
                    ("exported", "%(who)s prepared a download"),
                    ("blocked", "%(who)s blocked you"),
                    ("unblocked", "%(who)s lifted a block"),
                    ("linked", "%(who)s made a link to this page"),
                    ("identified", "%(who)s added a way to recognise you"),
                    ("merged", "%(who)s joined two records of you"),
                    ("asked", "%(who)s passed on your request"),
                ],
                max_length=20,
            ),
        ),
    ]
