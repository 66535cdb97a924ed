"""Limits on the work that one turn may ask of masking and the models, which hold its thread."""

from collections.abc import Sequence

from django.conf import settings

from apps.conversations.turns.messages import IncomingMessage
from apps.core.errors import Invalid


class TurnTooLarge(Invalid):
    """Each message is within its limit, and smaller turns would do."""


def has_too_many_characters(new: Sequence[IncomingMessage]) -> bool:
    texts = [message.text for message in new]
    texts += {message.question for message in new}.difference(texts)  # these are masked too
    return sum(map(len, texts)) > settings.KEEPWELL_MAX_TURN_CHARACTERS


def check_characters(new: Sequence[IncomingMessage]) -> None:
    if has_too_many_characters(new):
        raise _over(f"{settings.KEEPWELL_MAX_TURN_CHARACTERS:,} characters of new text")


def check_memories(count: int) -> None:
    if count > (limit := settings.KEEPWELL_MAX_BATCH_ITEMS):
        raise _over(f"{limit:,} things to remember")


def _over(limit: str) -> Invalid:
    message = f"This is over the limit of {limit} in one call. Send it in parts."
    return TurnTooLarge.many({"messages": [message]})
