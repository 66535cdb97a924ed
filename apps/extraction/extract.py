"""Masks messages, and has the models propose claims. It needs no transaction and changes nothing.

Stage 1 is `mask_messages` and `read_locally`. Stage 2 is `consult_and_merge`.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import Any

from django.conf import settings
from django.utils import timezone

from apps.agents.models import Agent
from apps.core import days
from apps.core.text import GAP
from apps.extraction import language_model, local_models, screening
from apps.extraction.findings import Extraction, ExtractionSetup, PlacedClaim, ReadSentence
from apps.extraction.local_models import LocalReading, Notes
from apps.extraction.messages import IncomingMessage, MaskedMessage, Speaker
from apps.inference.language.capture import Proposed
from apps.inference.language.provider import ProviderBusy, ProviderFault
from apps.inference.proposals import Note, Utterance
from apps.inference.statements.voice import in_first_person
from apps.memories.write import personal
from apps.memories.write.drafts import Draft
from apps.privacy.claims import Claim, Origin
from apps.privacy.fingerprints import without
from apps.privacy.masking import mask
from apps.privacy.masking.placeholders import contact_originals
from apps.privacy.questions import question_text
from apps.understanding.reading import read
from apps.understanding.sentences import Span

QUESTION_CHARACTERS = 2_000  # an assistant's question comes at the end of its message
logger = logging.getLogger(__name__)


class ModelFault(Exception):
    def __init__(self, message: str = "The cause is in the server’s log.") -> None:
        super().__init__()
        self.message = message  # to show, never to store or log


class ModelsBusy(ModelFault):
    """No thread could be spared to wait on the provider, so nothing was tried."""


@contextmanager
def model_call() -> Iterator[None]:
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
    with model_call():
        for message in incoming:
            question = earlier_question
            if message.question:
                question = masking(message.question, asked="").text
            if question_text.is_ours(question):
                question = ""
            result = masking(message.text, asked=question)
            at = message.at or _time_of_reply(message, incoming) or timezone.now()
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


def _time_of_reply(
    message: IncomingMessage, incoming: Sequence[IncomingMessage]
) -> datetime | None:
    """A host may date only the person's messages. "Tomorrow" is then counted from the nearest."""
    dated = [each for each in incoming if each.at and message.role == Speaker.ASSISTANT]
    return min(dated, key=lambda each: abs(each.position - message.position)).at if dated else None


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
    with model_call():
        readings = (
            local_models.read_message(each, setup, only_requested=only_requested)
            for each in messages
        )
        return [reading for reading in readings if reading]


def read_statement(message: MaskedMessage, setup: ExtractionSetup) -> LocalReading:
    """For a correction or a text to remember, where the question is whether a field takes it."""
    (reading,) = read_locally([message], setup)
    is_sent = reading.goes_to_provider and reading.touches_a_field
    return replace(reading, is_statement=True, goes_to_provider=is_sent, wants_provider_notes=False)


# Stage 2: consult the provider, and merge its proposals with the local ones.


def consult_and_merge(
    readings: Sequence[LocalReading], setup: ExtractionSetup, *, map_with: Callable[..., Any] = map
) -> list[Extraction]:
    """One extraction for each reading. If `setup` has no provider, the local findings stand.

    A large batch may pass a thread pool's `map`, since each memory is embedded here.
    """
    with model_call():
        return list(map_with(partial(_merge, setup), readings, _consult(readings, setup)))


def _consult(readings: Sequence[LocalReading], setup: ExtractionSetup) -> list[Proposed | None]:
    sent = [(r.message.utterance, r.wants_provider_notes) for r in readings if r.goes_to_provider]
    if not (sent and setup.provider):
        return [None] * len(readings)
    proposals = iter(language_model.propose(setup.provider, sent, setup.fields))
    return [next(proposals) if reading.goes_to_provider else None for reading in readings]


def _merge(setup: ExtractionSetup, local: LocalReading, proposed: Proposed | None) -> Extraction:
    if proposed:
        local = _with_proposals(setup, local, proposed)
    memories = [
        PlacedClaim(place, _memory_claim(setup.agent, setup.held_values, local, place, note))
        for place, note in _clear_of([each.place for each in local.screened_out], local.notes)
        if setup.agent
    ]
    found = [*local.values, *memories, *local.screened_out, *local.refused]
    text = local.message.utterance.text
    return Extraction(
        local.message,
        [each.claim for each in found],
        [ReadSentence(span.of(text), why, _resting_on(span, found)) for span, why in local.parts],
        [replace(each, claims=_resting_on(span, found)) for span, each in local.statements],
    )


def _with_proposals(
    setup: ExtractionSetup, local: LocalReading, proposed: Proposed
) -> LocalReading:
    """What a field claims is never also a memory, even if the field is then refused."""
    reading = local.held or read(local.message.utterance)
    values = language_model.checked_values(local.message, reading, proposed, setup.fields)
    notes, provided, unsound = local.notes, list[tuple[Span, Note]](), list[PlacedClaim]()
    if setup.agent and local.wants_provider_notes:
        # Its notes replace the local ones, but for commitments, those asked for and those beside
        # a value.
        notes = [(at, n) for at, n in notes if n.commitment or n.requested or GAP in n.text]
        provided, unsound = language_model.checked_notes(reading, proposed, setup.agent)
    missed = _missed_by_provider(local, values, [*notes, *provided])
    cut_out = [value.place for value in local.values]  # of the local notes, already
    only_provided = [
        v.place for v in values if v.place and not any(e and v.place.overlaps(e) for e in cut_out)
    ]
    notes = _clear_of(only_provided, notes)
    provided = _clear_of([*cut_out, *only_provided, *(place for place, _ in notes)], provided)
    return replace(
        local,
        values=[*values, *missed],
        notes=[*notes, *provided],
        refused=[*local.refused, *unsound],
    )


def _missed_by_provider(
    local: LocalReading, provided: Sequence[PlacedClaim], notes: Notes
) -> list[PlacedClaim]:
    """Local values that are kept anyway, since their words would otherwise become a memory."""
    filled = {each.claim.subject for each in provided if isinstance(each.claim, Claim)}
    return [
        value
        for value in local.values
        if isinstance(value.claim, Claim)
        and value.claim.subject not in filled
        and (local.is_statement or _clear_of([value.place], notes) != list(notes))
    ]


def _clear_of(places: Sequence[Span | None], notes: Notes) -> list[tuple[Span, Note]]:
    return [
        (own, note)
        for own, note in notes
        if not any(each and each.overlaps(own) for each in places)
    ]


def _resting_on(words: Span, found: Sequence[PlacedClaim]) -> list[int]:
    return [at for at, each in enumerate(found) if each.place and each.place.overlaps(words)]


def _memory_claim(
    agent: Agent, held_values: Sequence[str], local: LocalReading, place: Span, note: Note
) -> Claim:
    # The assistant may have asked with a field's value, which must not outlive that field.
    text = f"{without(note.question, held_values)} {note.text}".strip()
    offset = days.offset_of(local.message.utterance.said_at)
    draft = Draft(
        text=text[: settings.KEEPWELL_MAX_VALUE_CHARACTERS],
        kind=note.kind,
        origin=Origin.EXTRACTED,
        quote=note.quote,
        said_at=local.message.utterance.said_at,
        occurred_at=days.noon_of(note.occurred_on, offset) if note.occurred_on else None,
        commitment=note.commitment,
        due_at=days.end_of(note.due_on, offset) if note.due_on else None,
    )
    is_special = local.screened.is_special(place) or bool(
        note.question and screening.answers_special(local.message)
    )
    return personal.claim_for(agent, draft, is_special=is_special)
