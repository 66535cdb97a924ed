import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import apps.core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("core", "0001_initial"),
        ("privacy", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "role",
                    models.CharField(
                        choices=[("user", "User"), ("assistant", "Assistant")], max_length=10
                    ),
                ),
                ("text", models.TextField()),
                ("is_special", models.BooleanField(default=False)),
                ("is_open_to_models", models.BooleanField(default=True)),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="privacy.conversation",
                    ),
                ),
                (
                    "organization",
                    apps.core.tenancy.TenantKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.organization",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="privacy.person",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["conversation", "created_at"], name="message_in_order"),
                    models.Index(fields=["organization", "created_at"], name="message_by_age"),
                ],
                "constraints": [
                    apps.core.tenancy.TenantPolicy(name="conversations_message_tenant")
                ],
            },
        ),
        migrations.CreateModel(
            name="SummaryLine",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("position", models.PositiveSmallIntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[("user", "User"), ("assistant", "Assistant")], max_length=10
                    ),
                ),
                ("text", models.TextField()),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="summary",
                        to="privacy.conversation",
                    ),
                ),
                (
                    "organization",
                    apps.core.tenancy.TenantKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.organization",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="summary_lines",
                        to="privacy.person",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["organization", "created_at"], name="summary_by_age")
                ],
                "constraints": [
                    apps.core.tenancy.TenantPolicy(name="conversations_summaryline_tenant")
                ],
            },
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("key_id", models.UUIDField()),
                ("verified", models.BooleanField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("done", "Done"),
                            ("skipped", "Skipped"),
                            ("failed", "Failed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.CharField(default="", max_length=40)),
                ("results", models.JSONField(default=list)),
                ("control", models.JSONField(null=True)),
                ("pending", models.JSONField(default=list)),
                ("unheld_words", models.PositiveIntegerField(default=0)),
                ("ask_id", models.UUIDField(null=True)),
                ("waiting", models.JSONField(default=list)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.agent",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="privacy.conversation",
                    ),
                ),
                (
                    "organization",
                    apps.core.tenancy.TenantKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.organization",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["organization", "created_at"], name="turn_by_age"),
                    models.Index(
                        condition=models.Q(("status", "queued")),
                        fields=["organization", "created_at"],
                        name="turn_queued",
                    ),
                ],
                "constraints": [apps.core.tenancy.TenantPolicy(name="conversations_turn_tenant")],
            },
        ),
    ]
