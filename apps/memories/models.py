from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import HalfVectorField

from apps.agents.models import Agent, Channel, Endpoint
from apps.core.models import TENANT_POLICY, Label, TenantModel
from apps.organizations.models import Membership
from apps.privacy.claims import Origin
from apps.privacy.models import Conversation, Erasure, Person


class Tier(models.TextChoices):
    """Widest first."""

    ORGANIZATION = "organization"
    AGENT = "agent"
    CHANNEL = "channel"
    ENDPOINT = "endpoint"
    PERSON = "person"
    PERSON_AGENT = "person_agent", "Person, for one agent"


PERSONAL_TIERS = (Tier.PERSON, Tier.PERSON_AGENT)
SHARED_TIERS = tuple(tier for tier in Tier if tier not in PERSONAL_TIERS)


class Kind(models.TextChoices):
    FACT = "fact"
    PREFERENCE = "preference"
    EPISODE = "episode"
    INSTRUCTION = "instruction"
    POLICY = "policy"
    BLOCK = "block"


DIRECTIONS = (Kind.POLICY, Kind.INSTRUCTION)  # only a human writes these


class State(models.TextChoices):
    LIVE = "live"
    PROPOSED = "proposed"
    SUPERSEDED = "superseded"
    PRUNED = "pruned"


class Memory(TenantModel):
    """One lasting claim at one tier."""

    tier = models.CharField(max_length=20, choices=Tier)
    kind = models.CharField(max_length=20, choices=Kind)
    state = models.CharField(max_length=20, choices=State, default=State.LIVE)

    # Whose it is. Which of these are set follows from the tier.
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    channel = models.CharField(max_length=10, choices=Channel, default="")
    endpoint = models.ForeignKey(Endpoint, models.CASCADE, null=True, related_name="+")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="memories")
    erasure = models.ForeignKey(Erasure, models.CASCADE, null=True, related_name="+")  # a block's

    text = models.TextField()
    digest = models.CharField(max_length=64)  # keyed, of the owner and the words
    topic = models.CharField(max_length=100, default="")
    is_special = models.BooleanField(default=False)
    label = models.CharField(
        max_length=20, choices=Label, default=Label.PUBLIC
    )  # its conversation's
    refs = ArrayField(models.TextField(), default=list)
    metadata = models.JSONField(default=dict)

    # Who said so.
    origin = models.CharField(max_length=20, choices=Origin)
    writers = ArrayField(models.UUIDField(), default=list)  # the agents that stored or restated it
    author = models.ForeignKey(Membership, models.SET_NULL, null=True, related_name="+")
    by_staff = models.BooleanField(default=False)  # written or approved
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    learned_from = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    quote = models.TextField(default="")
    parents = ArrayField(models.UUIDField(), default=list)
    wordings = models.JSONField(default=list)  # other words for the same thing, with their times
    superseded_by = models.ForeignKey("self", models.CASCADE, null=True, related_name="replaced")

    occurred_at = models.DateTimeField(null=True)
    said_at = models.DateTimeField()
    confirmed_at = models.DateTimeField()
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
                | models.Q(kind="block", erasure__isnull=False)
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
            models.Index(name="memory_blocks", fields=["person"], condition=models.Q(kind="block")),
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
    def owner(self) -> dict[str, object]:
        """The columns that lines must share to be compared."""
        names = ("tier", "agent_id", "channel", "endpoint_id", "person_id")
        return {name: getattr(self, name) for name in names}


def memories() -> models.QuerySet[Memory]:
    """Without the columns that only the database's search reads."""
    return Memory.objects.defer("embedding", "terms")
