from datetime import date, datetime, timedelta
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_noop
from pgvector.django import HalfVectorField

from apps.agents.models import Agent, Channel, Endpoint
from apps.core import days
from apps.core.models import TENANT_POLICY, Label, TenantModel
from apps.organizations.models import Membership
from apps.privacy.claims import Origin
from apps.privacy.models import Conversation, Person


class Tier(models.TextChoices):
    """Widest first."""

    ORGANIZATION = "organization"
    AGENT = "agent"
    CHANNEL = "channel"
    ENDPOINT = "endpoint"
    PERSON = "person", gettext_noop("Person")
    PERSON_AGENT = "person_agent", gettext_noop("Person, for one agent")


PERSONAL_TIERS = (Tier.PERSON, Tier.PERSON_AGENT)
SHARED_TIERS = tuple(tier for tier in Tier if tier not in PERSONAL_TIERS)


class Kind(models.TextChoices):
    # Translators: This and the next few are kinds of memory.
    FACT = "fact", gettext_noop("Fact")
    PREFERENCE = "preference", gettext_noop("Preference")
    # Translators: A memory of something that happened.
    EPISODE = "episode", gettext_noop("Episode")
    # Translators: Something promised or done for the person, or a complaint that is still open.
    COMMITMENT = "commitment", gettext_noop("Commitment")
    INSTRUCTION = "instruction", gettext_noop("Instruction")
    # Translators: A rule that agents must follow.
    POLICY = "policy", gettext_noop("Policy")
    # Translators: A ban on the person.
    BLOCK = "block", gettext_noop("Block")  # only shown as a memory: see `privacy.blocks`


DIRECTIONS = (Kind.POLICY, Kind.INSTRUCTION)  # only a human writes these
STATES_OF_AFFAIRS = (Kind.FACT, Kind.PREFERENCE)  # what a later statement can end
STORED_KINDS = [kind for kind in Kind.values if kind != Kind.BLOCK]
WRITABLE_KINDS = [kind for kind in STORED_KINDS if kind != Kind.COMMITMENT]  # at any tier


class Commitment(models.TextChoices):
    PROMISE = "promise"  # the assistant will do it
    DONE = "done"  # the assistant did it
    COMPLAINT = "complaint"  # the person is waiting for it


class State(models.TextChoices):
    LIVE = "live"
    PROPOSED = "proposed"
    SUPERSEDED = "superseded"  # it has ended, or consolidation put its words in another
    PRUNED = "pruned"
    PENDING = "pending"  # what a change would store, while it is previewed or waits for an admin


def to_be_summarised_anew(collector: Any, field: Any, parts: Any, using: str) -> None:
    collector.add_field_update(field.model._meta.get_field("is_examined"), False, list(parts))
    models.SET_NULL(collector, field, parts, using)


HAS_ENDED = models.Q(ended_at__isnull=False)
SEARCHABLE = models.Q(state__in=["live", "proposed"]) | HAS_ENDED


class Memory(TenantModel):
    """One lasting claim at one tier."""

    tier = models.CharField(max_length=20, choices=Tier)
    kind = models.CharField(max_length=20, choices=Kind)
    state = models.CharField(max_length=20, choices=State, default=State.LIVE)

    # Whose it is. Which of these are set follows from the tier.
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    channel = models.CharField(max_length=10, choices=Channel, default="")
    endpoint = models.ForeignKey(Endpoint, models.CASCADE, null=True, related_name="memories")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="memories")

    text = models.TextField()
    digest = models.CharField(max_length=64)  # keyed, of the owner and the words
    topic = models.CharField(max_length=100, default="")
    is_special = models.BooleanField(default=False)
    # That of the conversation which wrote it.
    label = models.CharField(max_length=20, choices=Label, default=Label.PUBLIC)
    refs = ArrayField(models.TextField(), default=list)
    metadata = models.JSONField(default=dict)

    # Who said so.
    origin = models.CharField(max_length=20, choices=Origin)
    writers = ArrayField(models.UUIDField(), default=list)  # the agents that stored or restated it
    author = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    by_staff = models.BooleanField(default=False)  # written or approved
    verified = models.BooleanField(default=True, db_default=True)  # that the speaker was the person
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    learned_from = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    quote = models.TextField(default="")
    parents = ArrayField(models.UUIDField(), default=list)
    prompted_by = ArrayField(models.UUIDField(), default=list)  # shared memories its agent had read
    wordings = models.JSONField(default=list)  # other words for the same thing, with their times
    superseded_by = models.ForeignKey("self", models.CASCADE, null=True, related_name="replaced")

    # A summary is told when all its parts would be. They stay, and it goes when any changes.
    is_summary = models.BooleanField(default=False)
    summary = models.ForeignKey("self", to_be_summarised_anew, null=True, related_name="parts")
    is_examined = models.BooleanField(default=False)  # by consolidation, as it reads now

    # Those that it may have ended, or that may have ended it. They are told together.
    in_doubt_with = ArrayField(models.UUIDField(), default=list, db_default=[])

    commitment = models.CharField(max_length=10, choices=Commitment, default="", db_default="")
    due_at = models.DateTimeField(null=True)  # the end of its due day
    is_reported_overdue = models.BooleanField(default=False, db_default=False)

    utc_offset = models.DurationField(default=timedelta, db_default=timedelta())  # the speaker's
    began_at = models.DateTimeField(default=timezone.now, db_default=Now())
    ended_at = models.DateTimeField(null=True)
    occurred_at = models.DateTimeField(null=True)
    said_at = models.DateTimeField()
    confirmed_at = models.DateTimeField()
    corrected_at = models.DateTimeField(null=True)  # if staff did it, `author` is who
    expires_at = models.DateTimeField(null=True)  # as given; fading may end it sooner

    # Half precision keeps a row inside its page, so a scan makes no second read for each vector.
    embedding = HalfVectorField(null=True)
    embedder = models.CharField(max_length=300, default="")  # name and checksum
    terms = models.BinaryField(default=b"")  # a hash of four bytes for each

    class Meta:
        constraints = [
            *TENANT_POLICY,
            models.UniqueConstraint(
                name="memory_said_once",
                fields=["digest", "state", "organization"],
                condition=models.Q(state__in=["live", "proposed"]),
            ),
            models.CheckConstraint(
                name="memory_is_personal_only_at_a_personal_tier",
                condition=models.Q(tier__in=["person", "person_agent"], person__isnull=False)
                | models.Q(
                    ~models.Q(tier__in=["person", "person_agent"]), person__isnull=True, quote=""
                ),
            ),
        ]
        indexes = [
            models.Index(
                name="memory_shared",
                fields=["organization", "tier"],
                condition=models.Q(person__isnull=True),
            ),
            models.Index(
                name="memory_unexamined",
                fields=["organization", "confirmed_at", "id"],
                condition=models.Q(state="live", is_examined=False),
            ),
            models.Index(
                name="memory_by_embedder", fields=["organization", "embedder"], condition=SEARCHABLE
            ),
            models.Index(
                name="memory_open_commitment",
                fields=["organization", "person"],
                condition=models.Q(kind="commitment", state="live"),
            ),
            models.Index(name="memory_by_age", fields=["organization", "tier", "confirmed_at"]),
            models.Index(
                name="memory_by_expiry",
                fields=["organization", "expires_at"],
                condition=models.Q(expires_at__isnull=False),
            ),
        ]

    @property
    def is_personal(self) -> bool:
        return self.tier in PERSONAL_TIERS

    @property
    def said_by(self) -> str | None:
        """Of a commitment."""
        if not self.commitment:
            return None
        return "person" if self.commitment == Commitment.COMPLAINT else "assistant"

    @property
    def due_on(self) -> date | None:
        return self.due_at and self.day_of(self.due_at)

    def day_of(self, moment: datetime) -> date:
        return days.day_of(moment, self.utc_offset)

    def local(self, moment: datetime | None) -> datetime | None:
        return moment and days.local(moment, self.utc_offset)

    @property
    def owner_name(self) -> str:
        if self.endpoint:
            return self.endpoint.title
        return self.agent.name if self.agent else self.get_channel_display()

    @property
    def author_name(self) -> str:
        """Of one that staff wrote, corrected or approved."""
        if self.author:
            return self.author.email
        is_known = self.origin == Origin.BY_HAND or self.corrected_at
        return "A former member" if is_known else "A member of staff"

    @property
    def origin_in_short(self) -> str:
        return Origin(self.origin).in_short

    @property
    def owner(self) -> dict[str, object]:
        """The columns that memories must share to be compared."""
        names = ("tier", "agent_id", "channel", "endpoint_id", "person_id")
        return {name: getattr(self, name) for name in names}


def all_memories() -> models.QuerySet[Memory]:
    """Without the columns that only the database's search reads."""
    return Memory.objects.defer("embedding", "terms")


class Reach(TenantModel):
    """The shared memories that one conversation was told. It holds ids only."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    # Not a foreign key: a context is often read before a turn has made the conversation.
    digest = models.CharField(max_length=64)
    is_named = models.BooleanField()  # if not, it stands for a day's calls that named none
    channel = models.CharField(max_length=10, choices=Channel)
    memory_ids = ArrayField(models.UUIDField())

    class Meta:
        constraints = [
            *TENANT_POLICY,
            models.UniqueConstraint(name="reach_unique", fields=["digest", "organization"]),
        ]
        indexes = [models.Index(name="reach_by_age", fields=["organization", "created_at"])]


class RunStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNDONE = "undone"


UNFINISHED = (RunStatus.QUEUED, RunStatus.RUNNING)


class Run(TenantModel):
    """One pass of consolidation. It holds counts and its place, and no text."""

    is_dry = models.BooleanField()
    status = models.CharField(max_length=10, choices=RunStatus, default=RunStatus.QUEUED)
    counts = models.JSONField(default=dict)
    refused = models.JSONField(default=dict)  # by reason
    examined_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            *TENANT_POLICY,
            models.UniqueConstraint(
                name="one_run_at_a_time",
                fields=["organization"],
                condition=models.Q(status__in=["queued", "running"]),
            ),
        ]


class Move(models.TextChoices):
    MERGE = "merge"
    SUMMARISE = "summarise"
    PROMOTE = "promote"


class ChangeStatus(models.TextChoices):
    PREVIEW = "preview"
    WAITING = "waiting"
    APPLIED = "applied"
    DECLINED = "declined"
    UNDONE = "undone"


class Change(TenantModel):
    """What consolidation did or would do. Its text is in the memories that it points at."""

    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="changes")
    move = models.CharField(max_length=10, choices=Move)
    status = models.CharField(max_length=10, choices=ChangeStatus)
    proposer = models.CharField(max_length=60)
    signature = models.CharField(max_length=64, db_index=True)  # so that a no is not asked again
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    result = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="results_of")
    added_refs = ArrayField(models.TextField(), default=list)
    decided_at = models.DateTimeField(null=True)


def with_what_was_made_of_it(collector: Any, field: Any, sources: Any, using: str) -> None:
    """However a memory is deleted, its words must not live on in a summary or a draft."""
    models.CASCADE(collector, field, sources, using)
    made = Memory.objects.filter(results_of__sources__in=list(sources))
    collector.collect(list(made.filter(MADE_OF_OTHERS).only("id")))


MADE_OF_OTHERS = models.Q(is_summary=True) | models.Q(state=State.PENDING)


class Source(TenantModel):
    change = models.ForeignKey(Change, models.CASCADE, related_name="sources")
    memory = models.ForeignKey(Memory, with_what_was_made_of_it, related_name="source_of")
