import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.functions.comparison
import django.utils.timezone
import pgvector.django.halfvec
import pgvector.django.indexes
from django.db import migrations, models

import apps.core.tenancy
import apps.knowledge.indexes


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
            name="Chunk",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("citation", models.CharField(max_length=13)),
                ("position", models.PositiveIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("page", models.PositiveIntegerField(null=True)),
                ("heading", models.TextField(default="")),
                ("text", models.TextField()),
                (
                    "readers",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), null=True, size=None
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
            name="Collection",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("slug", models.SlugField(db_index=False, max_length=60)),
                ("name", models.CharField(max_length=100)),
                (
                    "label",
                    models.CharField(
                        choices=[
                            ("public", "Public"),
                            ("internal", "Internal"),
                            ("confidential", "Confidential"),
                            ("restricted", "Restricted"),
                        ],
                        default="internal",
                        max_length=20,
                    ),
                ),
                (
                    "ring",
                    models.CharField(
                        choices=[
                            ("organization", "Organization"),
                            ("team", "Team"),
                            ("personal", "Personal"),
                        ],
                        default="organization",
                        max_length=20,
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
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="organizations.membership",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="privacy.person",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="organizations.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AgentCollection",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attached",
                        to="agents.agent",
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
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attached",
                        to="knowledge.collection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=255)),
                (
                    "label",
                    models.CharField(
                        choices=[
                            ("public", "Public"),
                            ("internal", "Internal"),
                            ("confidential", "Confidential"),
                            ("restricted", "Restricted"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="documents",
                        to="knowledge.collection",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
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
        ),
        migrations.CreateModel(
            name="Fact",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("embedding", pgvector.django.halfvec.HalfVectorField(null=True)),
                ("embedder", models.CharField(default="", max_length=300)),
                ("terms", models.BinaryField(default=b"")),
                ("statement", models.TextField()),
                ("quote", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("approved", "Approved"), ("stale", "Stale")],
                        default="draft",
                        max_length=20,
                    ),
                ),
                (
                    "approver",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="organizations.membership",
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
                    "chunk",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="knowledge.chunk",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="privacy.conversation",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="facts",
                        to="knowledge.document",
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
        ),
        migrations.CreateModel(
            name="KeyApproval",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.agentkey",
                    ),
                ),
                (
                    "membership",
                    models.ForeignKey(
                        db_index=False,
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
        ),
        migrations.CreateModel(
            name="Pin",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "endpoint",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.endpoint",
                    ),
                ),
                (
                    "fact",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pins",
                        to="knowledge.fact",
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
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_live", models.BooleanField(default=False)),
                ("file", models.CharField(default="", max_length=200)),
                ("size", models.BigIntegerField()),
                ("content_hash", models.CharField(db_index=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("processing", "Processing"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                            ("removed", "Removed"),
                        ],
                        default="queued",
                        max_length=20,
                    ),
                ),
                ("error", models.TextField(default="")),
                ("error_code", models.CharField(default="", max_length=40)),
                ("note", models.TextField(default="")),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("leased_until", models.DateTimeField(null=True)),
                ("title", models.CharField(default="", max_length=255)),
                ("text", models.TextField(default="")),
                (
                    "page_starts",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.PositiveIntegerField(), default=list, size=None
                    ),
                ),
                ("chunk_count", models.PositiveIntegerField(default=0)),
                ("window_count", models.PositiveIntegerField(default=0)),
                ("windows_left", models.PositiveIntegerField(default=0)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="knowledge.document",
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
        ),
        migrations.AddField(
            model_name="chunk",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="chunks",
                to="knowledge.version",
            ),
        ),
        migrations.CreateModel(
            name="Window",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("embedding", pgvector.django.halfvec.HalfVectorField(null=True)),
                ("embedder", models.CharField(default="", max_length=300)),
                ("terms", models.BinaryField(default=b"")),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("heading", models.TextField(default="")),
                ("digest", models.CharField(max_length=32)),
                ("dimensions", models.PositiveSmallIntegerField(default=0)),
                (
                    "chunk",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="windows",
                        to="knowledge.chunk",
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
            name="ChunkTerms",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("collection_id", models.UUIDField()),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), size=None
                    ),
                ),
                (
                    "chunk",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="knowledge.chunk",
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
                "indexes": [
                    django.contrib.postgres.indexes.GinIndex(fields=["terms"], name="chunk_by_term")
                ],
                "constraints": [
                    apps.core.tenancy.TenantPolicy(name="knowledge_chunkterms_tenant"),
                    apps.knowledge.indexes.WordSearch(name="word_search"),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="collection",
            constraint=apps.core.tenancy.TenantPolicy(name="knowledge_collection_tenant"),
        ),
        migrations.AddConstraint(
            model_name="collection",
            constraint=models.UniqueConstraint(
                fields=("organization", "slug"), name="collection_slug_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="collection",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("owner__isnull", False), ("person__isnull", False), ("ring", "personal")
                    ),
                    models.Q(
                        models.Q(("ring", "personal"), _negated=True),
                        ("owner__isnull", True),
                        ("person__isnull", True),
                    ),
                    _connector="OR",
                ),
                name="collection_has_an_owner_only_if_personal",
            ),
        ),
        migrations.AddConstraint(
            model_name="agentcollection",
            constraint=apps.core.tenancy.TenantPolicy(name="knowledge_agentcollection_tenant"),
        ),
        migrations.AddConstraint(
            model_name="agentcollection",
            constraint=models.UniqueConstraint(
                fields=("agent", "collection"), name="attached_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=apps.core.tenancy.TenantPolicy(name="knowledge_document_tenant"),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("collection__isnull", True), ("conversation__isnull", True), _connector="XOR"
                ),
                name="document_has_one_home",
            ),
        ),
        migrations.AddConstraint(
            model_name="fact",
            constraint=apps.core.tenancy.TenantPolicy(name="knowledge_fact_tenant"),
        ),
        migrations.AddConstraint(
            model_name="fact",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("document__isnull", True), ("conversation__isnull", True), _connector="XOR"
                ),
                name="fact_has_one_source",
            ),
        ),
        migrations.AddConstraint(
            model_name="keyapproval",
            constraint=apps.core.tenancy.TenantPolicy(name="knowledge_keyapproval_tenant"),
        ),
        migrations.AddConstraint(
            model_name="keyapproval",
            constraint=models.UniqueConstraint(
                fields=("membership", "key"), name="key_approved_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="pin",
            constraint=apps.core.tenancy.TenantPolicy(name="knowledge_pin_tenant"),
        ),
        migrations.AddConstraint(
            model_name="pin",
            constraint=models.UniqueConstraint(fields=("fact", "endpoint"), name="pinned_once"),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(
                condition=models.Q(("status__in", ["queued", "processing"])),
                fields=["organization", "windows_left"],
                name="version_unfinished",
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=apps.core.tenancy.TenantPolicy(name="knowledge_version_tenant"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(
                fields=("document", "is_live"), name="one_live_and_one_next"
            ),
        ),
        migrations.AddIndex(
            model_name="chunk",
            index=models.Index(fields=["citation"], name="chunk_by_citation"),
        ),
        migrations.AddConstraint(
            model_name="chunk",
            constraint=apps.core.tenancy.TenantPolicy(name="knowledge_chunk_tenant"),
        ),
        migrations.AddIndex(
            model_name="window",
            index=pgvector.django.indexes.HnswIndex(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.comparison.Cast(
                        "embedding", pgvector.django.halfvec.HalfVectorField(dimensions=384)
                    ),
                    name="halfvec_ip_ops",
                ),
                condition=models.Q(("dimensions", 384)),
                name="window_nearest_384",
            ),
        ),
        migrations.AddIndex(
            model_name="window",
            index=pgvector.django.indexes.HnswIndex(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.comparison.Cast(
                        "embedding", pgvector.django.halfvec.HalfVectorField(dimensions=768)
                    ),
                    name="halfvec_ip_ops",
                ),
                condition=models.Q(("dimensions", 768)),
                name="window_nearest_768",
            ),
        ),
        migrations.AddIndex(
            model_name="window",
            index=pgvector.django.indexes.HnswIndex(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.comparison.Cast(
                        "embedding", pgvector.django.halfvec.HalfVectorField(dimensions=1024)
                    ),
                    name="halfvec_ip_ops",
                ),
                condition=models.Q(("dimensions", 1024)),
                name="window_nearest_1024",
            ),
        ),
        migrations.AddIndex(
            model_name="window",
            index=models.Index(
                condition=models.Q(("embedder", "")), fields=["chunk"], name="window_waiting"
            ),
        ),
        migrations.AddConstraint(
            model_name="window",
            constraint=apps.core.tenancy.TenantPolicy(name="knowledge_window_tenant"),
        ),
    ]
