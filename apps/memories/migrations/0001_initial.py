import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import pgvector.django.halfvec
from django.db import migrations, models

import apps.core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("core", "0001_initial"),
        ("organizations", "0001_initial"),
        ("privacy", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "tier",
                    models.CharField(
                        choices=[
                            ("organization", "Organization"),
                            ("agent", "Agent"),
                            ("channel", "Channel"),
                            ("endpoint", "Endpoint"),
                            ("person", "Person"),
                            ("person_agent", "Person, for one agent"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("fact", "Fact"),
                            ("preference", "Preference"),
                            ("episode", "Episode"),
                            ("instruction", "Instruction"),
                            ("policy", "Policy"),
                            ("block", "Block"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("live", "Live"),
                            ("proposed", "Proposed"),
                            ("superseded", "Superseded"),
                            ("pruned", "Pruned"),
                        ],
                        default="live",
                        max_length=20,
                    ),
                ),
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
                        default="",
                        max_length=10,
                    ),
                ),
                ("text", models.TextField()),
                ("digest", models.CharField(max_length=64)),
                ("topic", models.CharField(default="", max_length=100)),
                ("is_special", models.BooleanField(default=False)),
                (
                    "label",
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
                (
                    "refs",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("metadata", models.JSONField(default=dict)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("extracted", "You said this"),
                            ("inferred", "Inferred from what you said"),
                            ("correction", "Corrected by you"),
                            ("staff_correction", "Corrected by staff"),
                            ("by_hand", "Written by staff"),
                            ("on_request", "Noted by the assistant"),
                            ("host", "Recorded by the application"),
                            ("import", "Brought over from an earlier system"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "writers",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("by_staff", models.BooleanField(default=False)),
                ("quote", models.TextField(default="")),
                (
                    "parents",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("wordings", models.JSONField(default=list)),
                ("occurred_at", models.DateTimeField(null=True)),
                ("said_at", models.DateTimeField()),
                ("confirmed_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(null=True)),
                ("embedding", pgvector.django.halfvec.HalfVectorField(null=True)),
                ("embedder", models.CharField(default="", max_length=300)),
                ("terms", models.BinaryField(default=b"")),
                (
                    "agent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.agent",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="organizations.membership",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="privacy.conversation",
                    ),
                ),
                (
                    "endpoint",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.endpoint",
                    ),
                ),
                (
                    "erasure",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="privacy.erasure",
                    ),
                ),
                (
                    "learned_from",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="privacy.person",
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
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to="privacy.person",
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replaced",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("person__isnull", True)),
                        fields=["organization", "tier"],
                        name="memory_shared",
                    ),
                    models.Index(
                        condition=models.Q(("kind", "block")),
                        fields=["person"],
                        name="memory_blocks",
                    ),
                    models.Index(
                        fields=["organization", "tier", "confirmed_at"], name="memory_by_age"
                    ),
                    models.Index(
                        condition=models.Q(("expires_at__isnull", False)),
                        fields=["organization", "expires_at"],
                        name="memory_by_expiry",
                    ),
                ],
                "constraints": [
                    apps.core.tenancy.TenantPolicy(name="memories_memory_tenant"),
                    models.UniqueConstraint(
                        condition=models.Q(("state__in", ["live", "proposed"])),
                        fields=("digest", "state", "organization"),
                        name="memory_said_once",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("person__isnull", False), ("tier__in", ["person", "person_agent"])
                            ),
                            models.Q(("erasure__isnull", False), ("kind", "block")),
                            models.Q(
                                models.Q(("tier__in", ["person", "person_agent"]), _negated=True),
                                ("person__isnull", True),
                                ("quote", ""),
                            ),
                            _connector="OR",
                        ),
                        name="memory_is_personal_only_at_a_personal_tier",
                    ),
                ],
            },
        ),
    ]
