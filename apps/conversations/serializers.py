from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from rest_framework import serializers

from apps.conversations.models import TurnStatus
from apps.core.api.serializers import Choice, Shape
from apps.privacy.api.serializers import (
    AnyJSON,
    Ask,
    Explained,
    MessageText,
    Result,
    RuntimeCall,
    WritingCall,
)
from apps.privacy.models import ConsentStatus
from apps.privacy.refusals import Withheld

ROLES = ("user", "assistant", "system", "developer", "tool")


class LocalTime(serializers.DateTimeField):
    """Keeps the sender's offset, which decides what day "yesterday" was."""

    def to_internal_value(self, value: Any) -> datetime:
        try:
            moment = datetime.fromisoformat(value)
        except (TypeError, ValueError):
            message = "Enter an ISO 8601 time like 2030-01-31T09:30:00+01:00."
            raise serializers.ValidationError(message) from None
        if not 1900 <= moment.year <= 2999:
            raise serializers.ValidationError("Enter a time between the years 1900 and 2999.")
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Message(Shape):
    role = Choice(ROLES)
    content = MessageText(allow_null=True)
    at = LocalTime(required=False, allow_null=True)
    confidence = serializers.FloatField(required=False, allow_null=True, min_value=0, max_value=1)


class ContextWish(RuntimeCall):
    message = MessageText(required=False, allow_null=True)
    tools = serializers.ListField(child=serializers.CharField(), required=False)
    explain = serializers.BooleanField(default=False)


class NewTurn(WritingCall):
    messages = serializers.ListField(
        child=Message(),
        allow_empty=False,
        error_messages={"empty": "Send at least one message."},
    )
    wait = serializers.BooleanField(default=True)
    capture = serializers.BooleanField(default=False)
    reply_to = serializers.CharField(required=False, allow_null=True)
    tools = serializers.ListField(child=serializers.CharField(), required=False)

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "context": serializers.BooleanField(default=False)}

    def to_internal_value(self, data: Any) -> Any:
        messages, limit = data.get("messages"), settings.KEEPWELL_MAX_MESSAGES
        if isinstance(messages, list) and len(messages) > limit:
            problem = f"This is over the limit of {limit:,} messages in one call."
            raise serializers.ValidationError({"messages": [problem]})
        return super().to_internal_value(data)


class ContextItem(Shape):
    type = serializers.CharField()
    key = serializers.CharField()
    value = AnyJSON()


class WithheldItem(Shape):
    type = serializers.CharField()
    key = serializers.CharField()
    reason = Choice(list(Withheld))


class Context(Explained):
    text = serializers.CharField()
    tokens = serializers.IntegerField()
    blocked = serializers.BooleanField()
    consent = Choice(ConsentStatus.values)
    items = ContextItem(many=True)
    withheld = WithheldItem(many=True)


class Turn(Explained):
    id = serializers.UUIDField()
    person_id = serializers.UUIDField(allow_null=True)
    conversation = serializers.CharField(allow_null=True)
    status = Choice(TurnStatus.values)
    ask = Ask(allow_null=True)
    control = AnyJSON(allow_null=True)
    results = Result(many=True)

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "context": Context(required=False)}


class Answer(WritingCall):
    token = serializers.CharField()
    answer = serializers.BooleanField()


class Answered(Shape):
    person_id = serializers.UUIDField()
    results = Result(many=True)
    ask = Ask(allow_null=True, help_text="The next question, if one was waiting behind this.")
