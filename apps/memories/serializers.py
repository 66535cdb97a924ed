import json
from collections.abc import Callable
from copy import copy
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone
from rest_framework import serializers

from apps.agents.models import Agent
from apps.core import days
from apps.core.api.serializers import Choice, LocalTime, StrictSerializer, Text, Words
from apps.core.models import Label, Organization
from apps.memories import commitments, decay, models
from apps.memories.models import PERSONAL_TIERS, STORED_KINDS, Commitment, Kind, State, Tier
from apps.memories.write import storing
from apps.memories.write.drafts import Draft
from apps.privacy.api.serializers import Ask, Explained, MessageText, RuntimeCall, WritingCall
from apps.privacy.claims import Origin, Status

METADATA_BYTES = 2048


class MemoryText(MessageText):
    def to_internal_value(self, data: Any) -> str:
        if not (text := super().to_internal_value(data).strip()):
            raise serializers.ValidationError("Enter some text.")
        if len(text) > (limit := settings.KEEPWELL_MAX_VALUE_CHARACTERS):
            raise serializers.ValidationError(f"This is over the limit of {limit:,} characters.")
        return text

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return self.to_internal_value(data) if data == "" else super().run_validation(data)


class Choices(Words):
    def __init__(self, allowed: list[str]) -> None:
        super().__init__(child=Choice(allowed))


class NewMemory(WritingCall):
    text = MemoryText()
    tier = Choice(Tier.values, required=False)
    kind = Choice(STORED_KINDS, required=False)
    topic = Text(max_length=100, allow_null=True)
    quote = Text(max_length=2000, allow_null=True)
    ref = Text(max_length=200, allow_null=True)
    metadata = serializers.DictField(required=False, allow_null=True)
    occurred_at = LocalTime(required=False, allow_null=True)
    expires_at = LocalTime(required=False, allow_null=True)
    commitment = Choice(Commitment.values, required=False, help_text="A promise unless given.")
    due_on = serializers.DateField(required=False, allow_null=True, help_text="Of a commitment.")
    supersedes = serializers.UUIDField(required=False, allow_null=True)
    origin = Choice([Origin.ON_REQUEST, Origin.EXTRACTED, Origin.HOST], required=False)
    agent = Text(help_text="With an organization key: the owner of a memory at the agent tier.")

    def validate(self, body: dict[str, Any]) -> dict[str, Any]:
        is_commitment = body.get("kind") == Kind.COMMITMENT
        if is_commitment and body.get("tier", Tier.PERSON) not in PERSONAL_TIERS:
            raise serializers.ValidationError({"tier": "A commitment is made to one person."})
        if not is_commitment and (body.get("commitment") or body.get("due_on")):
            raise serializers.ValidationError({"kind": "Only a commitment can be promised or due."})
        return dict(super().validate(body))

    def validate_expires_at(self, moment: datetime | None) -> datetime | None:
        if moment and moment <= timezone.now():
            raise serializers.ValidationError("Enter a time in the future.")
        return moment

    def validate_metadata(self, metadata: Any) -> Any:
        if len(json.dumps(metadata, ensure_ascii=False).encode()) > METADATA_BYTES:
            raise serializers.ValidationError(f"This is over the limit of {METADATA_BYTES} bytes.")
        return metadata


def draft_from(body: dict[str, Any], **defaults: Any) -> Draft:
    given = {k: v for k, v in body.items() if k in Draft.__dataclass_fields__ and v is not None}
    if due_on := body.get("due_on"):
        given["due_at"] = days.end_of(
            due_on, days.offset_of(body.get("occurred_at") or timezone.now())
        )
    return Draft(**defaults | given)


class Batch(WritingCall):
    items = serializers.ListField(child=NewMemory(), allow_empty=False)


class Written(Explained):
    status = Choice(list(Status))
    id = serializers.UUIDField(allow_null=True)
    ask = Ask(required=False, allow_null=True)
    warning = serializers.CharField(required=False)


class BatchWritten(StrictSerializer):
    results = Written(many=True)


class Filter(StrictSerializer):
    tier = Choices(Tier.values)
    kind = Choices(Kind.values)
    ref = serializers.CharField(required=False)
    conversation = serializers.CharField(required=False, trim_whitespace=False)
    since = LocalTime(required=False, help_text="When it happened, or else when it was said.")
    until = LocalTime(required=False, help_text="Up to this time, and not including it.")
    metadata = serializers.DictField(required=False)


class Place(RuntimeCall):
    """In a query string, where `person` is a ref."""

    agent = Text()
    block = serializers.BooleanField(default=True, help_text="False leaves no fingerprint.")


class Listing(Filter, Place):
    state = Choice([State.LIVE, State.SUPERSEDED, State.PROPOSED], default=State.LIVE)
    cursor = Text()
    limit = serializers.IntegerField(required=False)


class Correction(RuntimeCall):
    text = MemoryText()


class Question(RuntimeCall):
    query = MessageText()
    limit = serializers.IntegerField(default=10, min_value=1, max_value=500)
    rerank = serializers.BooleanField(default=False)
    filter = Filter(required=False)
    as_of = LocalTime(required=False, allow_null=True, help_text="Finds what held at this time.")


class Memory(StrictSerializer):
    id = serializers.UUIDField()
    text = serializers.CharField()
    tier = Choice(Tier.values)
    kind = Choice(Kind.values)
    state = Choice(State.values)
    label: Any = Choice(Label.values, help_text="Of the conversation that wrote it.")
    topic = serializers.CharField(allow_null=True)
    origin = Choice(Origin.values)
    verified = serializers.BooleanField(help_text="False if only an unverified caller said it.")
    quote = serializers.CharField(allow_null=True)
    refs = serializers.ListField(child=serializers.CharField())
    metadata = serializers.DictField()
    occurred_at = serializers.DateTimeField(allow_null=True)
    began_at = serializers.DateTimeField(help_text="From when it holds.")
    ended_at = serializers.DateTimeField(allow_null=True)
    confirmed_at = serializers.DateTimeField()
    commitment = serializers.DictField(
        required=False, help_text="Of a commitment: `type`, `said_by`, `reference` and `due_on`."
    )
    expires_at = serializers.DateTimeField(allow_null=True)
    score = serializers.FloatField(required=False, help_text="In a recall.")
    history = serializers.ListField(child=serializers.DictField(), required=False)

    def to_representation(self, instance: models.Memory) -> dict[str, Any]:
        return described(self.context["organization"], instance)


class CommitmentListing(RuntimeCall):
    """In a query string, where `person` is a ref."""

    status = Choice(commitments.STATUSES, default="open")
    cursor = Text()
    limit = serializers.IntegerField(required=False)


class TierOfMemories(StrictSerializer):
    tier = Choice(Tier.values)
    memories = Memory(many=True)


class Tiers(StrictSerializer):
    tiers = TierOfMemories(many=True)


class Days(StrictSerializer):
    fresh_days = serializers.IntegerField(required=False)
    prune_days = serializers.IntegerField(required=False)
    grace_days = serializers.IntegerField(required=False)


class Decay(StrictSerializer):
    def get_fields(self) -> dict[str, Any]:
        return {tier: Days(required=False) for tier in Tier.values}


def described(organization: Organization, memory: models.Memory) -> dict[str, Any]:
    plain = (
        "id",
        "text",
        "tier",
        "kind",
        "state",
        "label",
        "origin",
        "verified",
        "refs",
        "metadata",
    )
    times = ("occurred_at", "began_at", "ended_at")
    return {
        **{name: getattr(memory, name) for name in plain},
        **{name: memory.local(getattr(memory, name)) for name in times},
        **({"commitment": commitments.terms_of(memory)} if memory.commitment else {}),
        "topic": memory.topic or None,
        "quote": memory.quote or None,
        "confirmed_at": memory.confirmed_at,
        "expires_at": decay.ends_at(organization, memory),
    }


def with_history(
    organization: Organization,
    memory: models.Memory,
    readable: Any,
    agent: Agent | None,
    allows: Callable[[models.Memory], bool],
) -> dict[str, Any]:
    """`readable` holds the rows that this caller may see, and `allows` applies the rules."""
    earlier = readable.filter(id__in=[each.id for each in storing.history_of(memory)])
    wordings, reworded = [], copy(memory)
    for each in reversed(memory.wordings):
        reworded.text = each["text"]
        if allows(reworded):
            wordings.append({**each, "state": "restated"})
    history = [described(organization, e) for e in earlier.order_by("-said_at") if allows(e)]
    conversation = memory.conversation
    is_own = conversation and agent and conversation.agent_id == agent.id
    return described(organization, memory) | {
        "author": memory.author_id,
        "conversation": conversation.name if conversation and is_own else None,
        "parents": memory.parents,
        "superseded_by": memory.superseded_by_id,
        "history": [*wordings, *history],
    }
