import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import apps.core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("organizations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("slug", models.SlugField(db_index=False, max_length=60)),
                ("name", models.CharField(max_length=100)),
                ("instructions", models.TextField(default="")),
                ("model", models.CharField(default="", max_length=200)),
                (
                    "memory",
                    models.CharField(
                        choices=[
                            ("", "No memory"),
                            ("user", "People"),
                            ("agent", "Its own job"),
                            ("user+agent", "People and its own job"),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                ("private_memories", models.BooleanField(default=False)),
                ("lessons_need_approval", models.BooleanField(default=False)),
                (
                    "guest_label",
                    models.CharField(
                        choices=[
                            ("public", "Public"),
                            ("internal", "Internal"),
                            ("confidential", "Confidential"),
                            ("restricted", "Restricted"),
                        ],
                        default="public",
                        max_length=20,
                    ),
                ),
                ("enabled", models.BooleanField(default=False)),
                ("capture_model", models.CharField(default="", max_length=200)),
                ("budget_tokens", models.PositiveIntegerField(default=400)),
                ("shared_budget_tokens", models.PositiveIntegerField(default=400)),
                ("confirm", models.BooleanField(default=False)),
                ("attribute", models.BooleanField(default=True)),
                ("legacy", models.BooleanField(default=False)),
                ("legacy_ended_at", models.DateTimeField(null=True)),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    apps.core.tenancy.TenantKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.organization",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="organizations.membership",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AgentKey",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("ending", models.CharField(max_length=4)),
                ("act_as_members", models.BooleanField(default=False)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keys",
                        to="agents.agent",
                    ),
                ),
                (
                    "maker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="organizations.membership",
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
            },
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("chat", "Chat"),
                            ("email", "Email"),
                            ("whatsapp", "WhatsApp"),
                            ("sms", "SMS"),
                            ("voice", "Voice"),
                        ],
                        max_length=10,
                    ),
                ),
                ("address", models.CharField(max_length=400)),
                ("purpose", models.TextField(default="")),
                (
                    "capture",
                    models.CharField(
                        choices=[
                            ("automatic", "Automatically"),
                            ("on_request", "Only on request"),
                            ("at_end", "Once, at the end"),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                ("budget_tokens", models.PositiveIntegerField(null=True)),
                ("verified_only", models.BooleanField(default=False)),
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
                "ordering": ["channel", "address"],
            },
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=apps.core.tenancy.TenantPolicy(name="agents_agent_tenant"),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.UniqueConstraint(
                fields=("organization", "slug"), name="agent_slug_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="agentkey",
            constraint=apps.core.tenancy.TenantPolicy(name="agents_agentkey_tenant"),
        ),
        migrations.AddConstraint(
            model_name="endpoint",
            constraint=apps.core.tenancy.TenantPolicy(name="agents_endpoint_tenant"),
        ),
        migrations.AddConstraint(
            model_name="endpoint",
            constraint=models.UniqueConstraint(
                fields=("organization", "channel", "address"), name="endpoint_unique"
            ),
        ),
    ]
