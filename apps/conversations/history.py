"""Tells new messages from resent history.

A host may send only what is new, or everything each time. A conversation keeps a keyed mark of
each message it has read: of its words, of the question before it, and of its time. The last two
are not always sent, so a missing one matches anything.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from apps.conversations.models import Speaker
from apps.conversations.prompt import without_our_blocks
from apps.core.crypto import keyed_digest
from apps.privacy.models import Conversation


@dataclass(frozen=True)
class Said:
    """One message as it arrived, unmasked. It never leaves the request."""

    position: int
    role: Speaker
    text: str
    question: str
    at: datetime | None
    mark: str
    confidence: float | None = None


def spoken(messages: Sequence[dict[str, Any]], *, salt: str) -> list[Said]:
    """What the person and the assistant said. Other roles and our own echoed text are left out."""
    said: list[Said] = []
    for position, message in enumerate(messages):
        text = without_our_blocks(message["content"] or "").strip()
        if not text or message["role"] not in Speaker.values:
            continue
        follows_assistant = said and said[-1].role == Speaker.ASSISTANT
        question = said[-1].text if follows_assistant and message["role"] == Speaker.USER else ""
        at = message.get("at")
        parts = (
            message["role"][0] + keyed_digest("message", salt, text)[:12],
            keyed_digest("message", salt, question)[:6] if question else "",
            keyed_digest("message", salt, at.timestamp())[:6] if at else "",
        )
        role, mark = Speaker(message["role"]), ".".join(parts)
        said.append(Said(position, role, text, question, at, mark, message.get("confidence")))
    return said


def words_of(mark: str) -> str:
    return mark.partition(".")[0]


def unseen(said: Sequence[Said], conversation: Conversation | None, *held: str) -> list[Said]:
    """Each stored mark accounts for one message, so saying a thing twice counts twice."""
    seen = [*conversation.seen.split(), *held] if conversation else []
    if (alone := only_words(said)) and not alone.at:
        # This cannot be a longer history, so only the latest words can be a resend.
        own = [mark for mark in seen if mark[0] == alone.mark[0]]
        seen = [mark for mark in seen if mark[0] != alone.mark[0]] + own[-1:]
    marks = defaultdict(list)
    for mark in seen:
        words, *details = mark.split(".")
        marks[words].append(details)
    new = []
    for message in said:
        words, *details = message.mark.split(".")
        if match := next((seen for seen in marks[words] if _agree(seen, details)), None):
            marks[words].remove(match)
        else:
            new.append(message)
    return new


def only_words(said: Sequence[Said]) -> Said | None:
    """The person's message, if the call has just one."""
    own = [message for message in said if message.role == Speaker.USER]
    return own[0] if len(own) == 1 else None


def before_latest_words(said: Sequence[Said]) -> list[Said]:
    own = [index for index, message in enumerate(said) if message.role == Speaker.USER]
    return list(said[: own[-1]]) if len(own) > 1 else []


def _agree(seen: list[str], sent: list[str]) -> bool:
    return all(one == other or not (one and other) for one, other in zip(seen, sent, strict=True))


def last_words(messages: Sequence[dict[str, Any]]) -> str:
    own = (message for message in reversed(messages) if message["role"] == Speaker.USER)
    return next((message["content"] or "" for message in own), "")
