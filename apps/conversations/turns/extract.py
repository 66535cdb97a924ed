"""The second step of a turn: masking and the models. It needs no transaction and changes nothing.

Stage 1 is `mask_messages` and `read_locally`. Stage 2 is `consult_and_merge`.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from functools import cache, partial
from typing import Any

from django.conf import settings
from django.utils import timezone

from apps.agents.models import Agent
from apps.conversations.models import Speaker
from apps.conversations.turns import language_model
from apps.conversations.turns.messages import IncomingMessage, MaskedMessage
from apps.conversations.turns.state import Extraction, ExtractionSetup
from apps.fields import capture
from apps.fields.models import Field
from apps.inference.extraction.types import Utterance
from apps.inference.language.capture import Proposed
from apps.inference.language.grounding import may_tell_of_oneself
from apps.inference.language.provider import ProviderBusy, ProviderFault
from apps.inference.statements.language import is_english
from apps.inference.statements.noting import Note, notes_in, requested_notes
from apps.inference.statements.voice import in_first_person
from apps.memories import personal
from apps.memories.drafts import Draft
from apps.privacy import questions
from apps.privacy.claims import Claim, Origin, Outcome
from apps.privacy.masking import mask
from apps.privacy.placeholders import contact_originals

QUESTION_CHARACTERS = 2_000  # an assistant's question comes at the end of its message
logger = logging.getLogger(__name__)


class ModelFault(Exception):
    def __init__(self, message: str = "The cause is in the server’s log.") -> None:
        super().__init__()
        self.message = message  # to show, never to store or log


class ModelsBusy(ModelFault):
    """No thread could be spared to wait on the provider, so nothing was tried."""


@dataclass(frozen=True)
class LocalReading:
    """What the local models found in one message."""

    message: MaskedMessage
    values: Sequence[Claim | Outcome] = ()  # claims on fields
    notes: Sequence[Note] = ()  # would-be memories, embedded only if they survive stage 2
    touched: Sequence[Field] = ()  # the fields it may be about, with or without a value
    goes_to_provider: bool = False
    wants_provider_notes: bool = False  # the provider is asked for memories as well as values
    is_statement: bool = False  # the caller keeps all of it as a memory, unless a field takes it


@contextmanager
def _model_call() -> Iterator[None]:
    try:
        yield
    except ProviderBusy as busy:
        raise ModelsBusy(busy.message) from None
    except ProviderFault as fault:
        raise ModelFault(fault.message) from None
    except Exception as error:
        # Whatever the cause, the caller must hear "failed" and never "nothing to keep".
        logger.exception("A turn could not be read")
        raise ModelFault from error


# Stage 1: mask, and read with the local models.


def mask_messages(
    incoming: Sequence[IncomingMessage], *, earlier_question: str = ""
) -> list[MaskedMessage]:
    """`earlier_question` is the assistant's last message in an earlier call, already masked."""
    masked = []
    masking = cache(mask)  # an assistant's message is also the question of the next one
    with _model_call():
        for message in incoming:
            question = earlier_question
            if message.question:
                question = masking(message.question, asked="").text
            if questions.is_ours(question):
                question = ""
            result = masking(message.text, asked=question)
            at = message.at or timezone.now()
            masked.append(
                MaskedMessage(
                    role=message.role,
                    utterance=Utterance(result.text, at, question[-QUESTION_CHARACTERS:]),
                    mark=message.mark,
                    confidence=message.confidence,
                    position=message.position,
                    masked_kinds=[str(span.kind) for span in result.spans],
                    originals=contact_originals(message.text, result),
                )
            )
            earlier_question = ""
    return masked


def draft_as_message(draft: Draft, originals: Mapping[str, str]) -> MaskedMessage:
    """A model writes "The user lives in Lyon", but fields are captured from "I live in Lyon"."""
    utterance = Utterance(in_first_person(draft.text), draft.time_said)
    return MaskedMessage(Speaker.USER, utterance, originals=originals)


def read_locally(
    messages: Sequence[MaskedMessage], setup: ExtractionSetup, *, only_requested: bool = False
) -> list[LocalReading]:
    """One reading for each message.

    With `only_requested`, just the messages that ask to have something remembered are read, and
    just that is noted.
    """
    with _model_call():
        if not only_requested:
            return [_read(message, setup) for message in messages]
        asking = (m for m in messages if m.role == Speaker.USER and requested_notes(m.utterance))
        return [
            replace(each, notes=[n for n in each.notes if n.requested], wants_provider_notes=False)
            for each in (_read(message, setup) for message in asking)
        ]


def read_statement(message: MaskedMessage, setup: ExtractionSetup) -> LocalReading:
    """For a correction or a text to remember, where the question is whether a field takes it."""
    (reading,) = read_locally([message], setup)
    return replace(reading, is_statement=True, wants_provider_notes=False)


def _read(message: MaskedMessage, setup: ExtractionSetup) -> LocalReading:
    if message.role != Speaker.USER:
        return LocalReading(message)
    utterance, fields = message.utterance, setup.fields
    takes_notes = bool(setup.agent and setup.agent.remembers_people)
    touched = capture.touched(fields, utterance)
    values = capture.propose(fields, utterance, message.originals) if touched else []
    notes = notes_in(utterance) if takes_notes else []
    goes_to_provider = bool(
        setup.provider
        and (touched or notes or _provider_may_find_more(utterance, fields, takes_notes))
        and language_model.may_be_sent(utterance, touched)
    )
    wants_notes = goes_to_provider and takes_notes
    return LocalReading(message, values, notes, touched, goes_to_provider, wants_notes)


def _provider_may_find_more(
    utterance: Utterance, fields: Sequence[Field], takes_notes: bool
) -> bool:
    if takes_notes:
        return may_tell_of_oneself(utterance)
    return bool(fields) and not is_english(utterance.text)


# Stage 2: consult the provider, and merge its proposals with the local ones.


def consult_and_merge(
    readings: Sequence[LocalReading], setup: ExtractionSetup, *, map_with: Callable[..., Any] = map
) -> list[Extraction]:
    """One extraction for each reading. If `setup` has no provider, the local findings stand.

    A large batch may pass a thread pool's `map`, since each memory is embedded here.
    """
    with _model_call():
        return list(map_with(partial(_merge, setup), readings, _consult(readings, setup)))


def _consult(readings: Sequence[LocalReading], setup: ExtractionSetup) -> list[Proposed | None]:
    sent = [(r.message.utterance, r.wants_provider_notes) for r in readings if r.goes_to_provider]
    if not (sent and setup.provider):
        return [None] * len(readings)
    proposals = iter(language_model.propose(setup.provider, sent, setup.fields))
    return [next(proposals) if reading.goes_to_provider else None for reading in readings]


def _merge(setup: ExtractionSetup, reading: LocalReading, proposed: Proposed | None) -> Extraction:
    message, agent, text = reading.message, setup.agent, reading.message.utterance.text
    values, notes = reading.values, reading.notes
    refused: list[Outcome] = []
    if proposed:
        if agent and reading.wants_provider_notes:
            # The provider's notes replace the local ones, except those the person asked for.
            asked_for = [note for note in notes if note.requested]
            sound, refused = language_model.checked_notes(message, proposed, agent)
            notes = asked_for + [
                note
                for note in sound
                if not any(_overlap(text, note.quote, each.quote) for each in asked_for)
            ]
        values = language_model.checked_values(message, proposed, setup.fields)
        values = [*values, *_missed_by_provider(reading, values, notes)]
    # What a field claims is never also a memory, even if the field is then refused.
    notes = [note for note in notes if not _is_claimed(text, note, values)]
    memories = [_memory_claim(agent, message, note) for note in notes] if agent else []
    return Extraction(message, [*values, *memories, *refused])


def _missed_by_provider(
    reading: LocalReading, provided: Sequence[Claim | Outcome], notes: Sequence[Note]
) -> list[Claim]:
    """Local values that are kept anyway, since their words would otherwise become a memory."""
    filled = {each.subject for each in provided if isinstance(each, Claim)}
    missed = [each for each in reading.values if isinstance(each, Claim)]
    missed = [claim for claim in missed if claim.subject not in filled]
    if reading.is_statement:
        return missed
    text = reading.message.utterance.text
    return [claim for claim in missed if any(_is_claimed(text, note, [claim]) for note in notes)]


def _is_claimed(text: str, note: Note, values: Sequence[Claim | Outcome]) -> bool:
    claims = (value.claim if isinstance(value, Outcome) else value for value in values)
    return any(_overlap(text, note.quote, claim.quote) for claim in claims)


def _overlap(text: str, quote: str, other: str) -> bool:
    start, other_start = text.find(quote), text.find(other)
    return bool(other) and other_start < start + len(quote) and start < other_start + len(other)


def _memory_claim(agent: Agent, message: MaskedMessage, note: Note) -> Claim:
    day = note.occurred_on
    draft = Draft(
        text=note.text[: settings.KEEPWELL_MAX_VALUE_CHARACTERS],
        kind=note.kind,
        origin=Origin.EXTRACTED,
        quote=note.quote,
        said_at=message.utterance.said_at,
        # Noon, so that it is the same day in nearly every time zone.
        occurred_at=datetime.combine(day, time(12), UTC) if day else None,
    )
    return personal.claim_for(agent, draft)
