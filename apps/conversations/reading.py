"""The part of a turn that calls models. It runs outside any transaction."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from typing import Any

from django.conf import settings
from django.utils import timezone

from apps.agents.models import Agent
from apps.conversations.history import Said
from apps.conversations.models import Speaker
from apps.fields import capture
from apps.fields.models import Field
from apps.inference.extraction.types import Utterance
from apps.inference.statements.noting import Note, notes_in, requested_notes
from apps.memories import personal
from apps.memories.drafts import Draft
from apps.privacy import questions
from apps.privacy.claims import Claim, Origin, Outcome
from apps.privacy.masking import mask
from apps.privacy.placeholders import contact_originals, masked_text

QUESTION_CHARACTERS = 2_000  # an assistant's question comes at the end of its message
logger = logging.getLogger(__name__)


class ModelFault(Exception):
    pass


@dataclass
class Heard:
    """One masked message, and what it claims once it has been read."""

    role: Speaker
    utterance: Utterance
    said: Said | None = None  # None once it has waited in the queue
    masked_kinds: list[str] = field(default_factory=list)
    originals: dict[str, str] = field(default_factory=dict)
    touched: list[Field] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    claims: list[Claim | Outcome] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "role": self.role,
            "text": self.utterance.text,
            "question": self.utterance.question,
            "at": self.utterance.said_at.isoformat(),
            "mark": self.said.mark if self.said else "",
            "confidence": self.said.confidence if self.said else None,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Heard":
        at = datetime.fromisoformat(data["at"])
        return cls(Speaker(data["role"]), Utterance(data["text"], at, data["question"]))


@contextmanager
def _model_call() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Whatever the cause, the caller must hear "failed" and never "nothing to keep".
        logger.exception("A turn could not be read")
        raise ModelFault from error


def masked(said: Sequence[Said], *, earlier_question: str = "") -> list[Heard]:
    """`earlier_question` is the assistant's last word in an earlier call, already masked."""
    heard = []
    with _model_call():
        for message in said:
            question = masked_text(message.question) if message.question else earlier_question
            if questions.is_ours(question):
                question = ""
            result = mask(message.text, asked=question)
            at = message.at or timezone.now()
            utterance = Utterance(result.text, at, question[-QUESTION_CHARACTERS:])
            kinds = [str(span.kind) for span in result.spans]
            originals = contact_originals(message.text, result)
            heard.append(Heard(message.role, utterance, message, kinds, originals))
            earlier_question = ""
    return heard


def only_requested(heard: Sequence[Heard]) -> list[Heard]:
    """The skimmed messages that ask to have something remembered, with just those notes."""
    asking = []
    with _model_call():
        for message in heard:
            if message.role == Speaker.USER and requested_notes(message.utterance):
                message.notes = [note for note in message.notes if note.requested]
                asking.append(message)
    return asking


def skim(heard: Sequence[Heard], fields: Sequence[Field], agent: Agent | None = None) -> None:
    """Given an agent that remembers people, it also notes what fits no field."""
    with _model_call():
        for message in heard:
            if message.role == Speaker.USER:
                message.touched = capture.touched(fields, message.utterance)
                if agent and agent.remembers_people:
                    message.notes = notes_in(message.utterance)


def read(heard: Sequence[Heard], fields: Sequence[Field], agent: Agent | None = None) -> None:
    """Runs the models on the messages in which `skim` found something."""
    with _model_call():
        for message in heard:
            values = []
            if message.touched:
                values = capture.propose(fields, message.utterance, message.originals)
            drafts = [
                _draft(message, n) for n in message.notes if not _is_taken(message, n, values)
            ]
            message.claims = [*values, *(personal.claim_for(agent, d) for d in drafts if agent)]


def _is_taken(message: Heard, note: Note, values: Sequence[Claim | Outcome]) -> bool:
    """What a field claims is never also a memory, even if the field is then refused."""
    text = message.utterance.text
    start = text.find(note.quote)
    for value in values:
        quote = (value.claim if isinstance(value, Outcome) else value).quote
        other = text.find(quote)
        if quote and other < start + len(note.quote) and start < other + len(quote):
            return True
    return False


def _draft(message: Heard, note: Note) -> Draft:
    day = note.occurred_on
    return Draft(
        text=note.text[: settings.KEEPWELL_MAX_VALUE_CHARACTERS],
        kind=note.kind,
        origin=Origin.EXTRACTED,
        quote=note.quote,
        said_at=message.utterance.said_at,
        # Noon, so that it is the same day in nearly every time zone.
        occurred_at=datetime.combine(day, time(12), UTC) if day else None,
    )
