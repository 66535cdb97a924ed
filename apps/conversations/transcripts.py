"""Masked transcripts: kept for a week, and only for someone who agreed to that."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from apps.conversations.models import Message, Speaker
from apps.conversations.turns.messages import MaskedMessage
from apps.core.text import GAP
from apps.privacy import questions, screens
from apps.privacy.claims import Outcome, Purpose
from apps.privacy.consent import Standing
from apps.privacy.models import TRANSCRIPT_LIFE, ConsentStatus, Conversation
from apps.privacy.refusals import Reason
from apps.understanding.sentences import FULL_STOPS, split

LIFE = TRANSCRIPT_LIFE
PURPOSE = Purpose(
    "transcript",
    gettext_noop("Our conversation"),
    gettext_noop(
        "Kept for 7 days, with contact details and secrets masked. A short summary may be "
        "kept for up to six months. Staff see the topics that five or more people ask about, but "
        "not who asked."
    ),
)
_NOT_TO_BE_RECORDED = (
    Reason.CONSENT_DECLINED,
    Reason.FORGOTTEN,
    Reason.SPECIAL_CATEGORY,
    Reason.OTHER_PERSON,
)


def live_messages() -> QuerySet[Message]:
    return Message.objects.filter(created_at__gt=timezone.now() - LIFE)


def last_question(conversation: Conversation) -> str:
    """What the assistant said last, if the person has not spoken since."""
    latest = live_messages().filter(conversation=conversation).order_by("-created_at")
    for role, text, is_open in latest.values_list("role", "text", "is_open_to_models")[:1]:
        if role == Speaker.ASSISTANT and is_open:
            return text
    return ""


def record(
    standing: Standing,
    conversation: Conversation,
    written: Sequence[tuple[MaskedMessage, Sequence[Outcome]]],
) -> None:
    """A transcript is no way around the gate: a message that it held back is left out."""
    if not standing.covers(PURPOSE):
        return
    now = timezone.now()
    rows: list[Message] = []
    for message, outcomes in written:
        if any(outcome.ask or outcome.reason in _NOT_TO_BE_RECORDED for outcome in outcomes):
            continue
        text = message.utterance.text
        if message.role == Speaker.ASSISTANT and questions.is_ours(text):
            continue  # it repeats the values that it asks about
        ordinary = ordinary_part(message)
        is_special = ordinary != text or any(outcome.claim.purpose.special for outcome in outcomes)
        keeps_special = is_special and may_keep_special(standing)
        rows.append(
            Message(
                person=standing.person,
                conversation=conversation,
                role=message.role,
                text=text if keeps_special else ordinary,
                is_special=keeps_special,
                created_at=now + timedelta(microseconds=len(rows)),
            )
        )
    Message.objects.bulk_create(rows)


def may_keep_special(standing: Standing) -> bool:
    agreed = standing.status(special=True) == ConsentStatus.GRANTED
    return agreed and standing.agent.organization.special_category


def ordinary_part(message: MaskedMessage) -> str:
    return GAP if answers_special(message) else without_special_sentences(message.utterance.text)


def answers_special(message: MaskedMessage) -> bool:
    return screens.answers_special(message.utterance.question, message.utterance.text)


def without_special_sentences(text: str) -> str:
    if not (findings := screens.special_category(text)):
        return text
    starts, pieces, done = sorted(finding.start for finding in findings), [], 0
    for span in split(text):
        if bisect_left(starts, span.start) < bisect_left(starts, span.end):
            pieces += [text[done : span.start].lstrip(FULL_STOPS), GAP]
            done = span.end
    text = "".join([*pieces, text[done:].lstrip(FULL_STOPS)])
    return GAP if screens.special_category(text) else text.strip()
