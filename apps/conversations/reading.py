"""The part of a turn that calls models. It runs outside any transaction."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.utils import timezone

from apps.conversations.history import Said
from apps.conversations.models import Speaker
from apps.fields import capture
from apps.fields.models import Field
from apps.inference.extraction.types import Utterance
from apps.privacy import questions
from apps.privacy.claims import Claim, Outcome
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
    claims: list[Claim | Outcome] = field(default_factory=list)

    def to_json(self) -> dict[str, str]:
        return {
            "role": self.role,
            "text": self.utterance.text,
            "question": self.utterance.question,
            "at": self.utterance.said_at.isoformat(),
            "mark": self.said.mark if self.said else "",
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


def skim(heard: Sequence[Heard], fields: Sequence[Field]) -> None:
    with _model_call():
        for message in heard:
            if message.role == Speaker.USER:
                message.touched = capture.touched(fields, message.utterance)


def read(heard: Sequence[Heard], fields: Sequence[Field]) -> None:
    """Runs the capture model on the messages in which `skim` found something."""
    with _model_call():
        for message in heard:
            if message.touched:
                message.claims = capture.propose(fields, message.utterance, message.originals)
