"""Turns that the host does not wait for. One person's apply in order, and each fails alone."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from apps.agents.models import CaptureMode, Channel
from apps.agents.selectors import hold_agent
from apps.conversations import transcripts
from apps.conversations.models import Turn, TurnStatus
from apps.conversations.turns import commit, history
from apps.conversations.turns.commit import TurnWriter
from apps.conversations.turns.state import PreparedTurn, TurnResult
from apps.core import jobs
from apps.core.api.errors import is_passing
from apps.core.errors import NotFound, Unavailable
from apps.core.models import Job
from apps.core.tenancy import tenant
from apps.extraction import extract
from apps.extraction.extract import ModelFault, ModelsBusy
from apps.extraction.findings import Extraction, ExtractionSetup
from apps.extraction.local_models import LocalReading
from apps.extraction.messages import MaskedMessage
from apps.fields import storing
from apps.fields.selectors import declared, held_for_another_purpose, texts_held
from apps.inference.language.provider import Provider
from apps.memories.purposes import purpose_for
from apps.organizations.actors import Actor
from apps.organizations.language_models.selectors import capture_provider
from apps.organizations.models import ActorKind
from apps.privacy import gate, message_log, people
from apps.privacy.consent_state import ConsentState
from apps.privacy.fingerprints import CannotCheck
from apps.privacy.refusals import Reason
from apps.privacy.results import outline_of
from apps.privacy.writer import Writer

WAIT_SECONDS = 20
logger = logging.getLogger(__name__)


def is_allowed_for(turn: PreparedTurn) -> bool:
    return turn.call.channel != Channel.VOICE and turn.capture_mode == CaptureMode.AUTOMATIC


def enqueue(turn: PreparedTurn, result: TurnResult, readings: Sequence[LocalReading]) -> bool:
    """Saves the turn as queued, with its masked messages. False if it must be finished now."""
    writer = commit.lock_for_writing(turn.call, result)
    result.person_id = writer.person.id
    # A worker knows only the conversation's channel, and a block may be on this one.
    is_its_channel = turn.call.channel == writer.conversation.channel
    if not (is_its_channel and _can_wait(writer, readings)):
        return False
    new = commit.still_new(turn, writer)
    messages = [each.message for each in readings if each.message.position in new]
    commit.count_masked(messages)
    read = {message.position for message in messages}
    history.record(writer.conversation, turn.incoming, read=read, passed_over=turn.passed_over)
    result.turn.pending = storable([each.to_json() for each in messages], writer.consent_state)
    commit.save_conversation(writer, result)
    result.save(TurnStatus.QUEUED)
    return True


def _can_wait(writer: Writer, readings: Sequence[LocalReading]) -> bool:
    """Queueing stores the masked text, and nobody is there later to be asked a question."""
    filled = {field for reading in readings for field in reading.filled}
    if any(reading.goes_to_provider for reading in readings):  # it may fill any field it is shown
        offered = (field for field in declared(writer.agent) if not field.is_special)
        filled |= {field for field in offered if not field.takes_contact_details}
    has_notes = any(reading.notes or reading.wants_provider_notes for reading in readings)
    may_change = any(each.may_change for reading in readings for _, each in reading.statements)
    may_note = (
        writer.consent_state.covers(purpose_for(writer.agent, special=False))
        and not writer.agent.confirm
    )
    return (
        writer.consent_state.covers(transcripts.PURPOSE)
        and (may_note or not has_notes)
        and all(writer.consent_state.covers(field.as_purpose) for field in filled)
        and not any(reading.screened for reading in readings)
        and not held_for_another_purpose(writer.consent_state)
        and storing.can_decide_later(writer, filled)
        and (not may_change or storing.can_end_later(writer))
    )


def storable(
    messages: Sequence[dict[str, Any]], consent_state: ConsentState
) -> list[dict[str, Any]]:
    """These messages, from `MaskedMessage.to_json`, without what may not be stored."""
    return [
        {
            **message,
            "text": transcripts.storable_part(MaskedMessage.from_json(message), consent_state),
            "question": transcripts.without_refused(message["question"], consent_state),
        }
        for message in messages
    ]


def queued_turns() -> QuerySet[Turn]:
    return Turn.objects.filter(status=TurnStatus.QUEUED).order_by("created_at")


def run_queued_turns(organization_id: UUID, person_id: UUID, *, locally: bool = False) -> None:
    """For a request that must come after them. Safe to run twice, or beside a worker."""
    while turn := _oldest(organization_id, person_id):
        try:
            _apply(turn, locally=locally)
        except CannotCheck:
            return
        except Exception as error:
            if is_passing(error):
                raise
            logger.exception("A queued turn could not be applied")
            _give_up_on(turn)


def work(job: Job) -> float | None:
    """Applies the conversation's next turn, unless its person said something earlier elsewhere."""
    if (turn := _next_for(job)) is None:
        return None
    if turn.conversation_id != job.subject:
        return WAIT_SECONDS
    try:
        _apply(turn, locally=False)
    except CannotCheck:  # it waits for a model to be fetched, and is not at fault
        return WAIT_SECONDS
    _want_what_follows(job, turn)
    return 0


def give_up(job: Job) -> float:
    if (turn := _next_for(job)) and turn.conversation_id == job.subject:
        _give_up_on(turn)
        _want_what_follows(job, turn)
    return 0


def waiting_conversations() -> Iterable[UUID]:
    return queued_turns().exclude(conversation=None).values_list("conversation", flat=True)


def _next_for(job: Job) -> Turn | None:
    with tenant(job.organization_id):
        own = queued_turns().filter(conversation=job.subject)
        person_id = own.values_list("conversation__person", flat=True).first()
        return _oldest(job.organization_id, person_id) if person_id else None


def _oldest(organization_id: UUID, person_id: UUID) -> Turn | None:
    with tenant(organization_id):
        rows = queued_turns().filter(conversation__person_id=person_id)
        return rows.select_related("agent__organization", "conversation__person").first()


def _want_what_follows(job: Job, turn: Turn) -> None:
    with tenant(job.organization_id):
        following = _oldest(job.organization_id, _person_id(turn))
        if following and following.conversation_id != job.subject:
            jobs.kinds[job.kind].want(following.conversation_id)


def _person_id(turn: Turn) -> UUID:
    assert turn.person is not None  # it was found by its person
    return turn.person.id


def _apply(turn: Turn, *, locally: bool) -> None:
    with tenant(turn.organization_id):
        provider = None if locally else _provider_for(turn)
        fields = declared(turn.agent)
        setup = ExtractionSetup(fields, turn.agent, provider, texts_held(turn.person, fields))
    if (extractions := _extract(turn, setup)) is None:
        _give_up_on(turn)
        return
    with tenant(turn.organization_id):
        _commit(turn, _person_id(turn), extractions)


def _give_up_on(as_read: Turn) -> None:
    """Its messages count as unread again, so that the host can send them once more."""
    with tenant(as_read.organization_id):
        people.lock_person(_person_id(as_read))
        rows = queued_turns().filter(id=as_read.id)
        if (turn := rows.select_related("conversation").first()) and turn.conversation:
            log, marks = turn.conversation.message_log, [each["mark"] for each in turn.pending]
            turn.conversation.message_log = message_log.reopened(log, marks)
            turn.conversation.save(update_fields=["seen"])
        rows.update(status=TurnStatus.FAILED, reason=Reason.MODEL_FAULT, pending=[])


def _provider_for(turn: Turn) -> Provider | None:
    """The person may have paused or withdrawn since the turn was queued."""
    person = turn.person
    if person and not gate.obstacle(ConsentState.of(person, turn.agent), turn.conversation):
        with suppress(Unavailable):  # an unreadable key must not hold up the whole queue
            return capture_provider(turn.agent.capture_model)
    return None


def _extract(turn: Turn, setup: ExtractionSetup) -> list[Extraction] | None:
    """None if a model failed."""
    try:
        readings = extract.read_locally([MaskedMessage.from_json(m) for m in turn.pending], setup)
        try:
            return extract.consult_and_merge(readings, setup)
        except ModelsBusy:  # a later turn is waiting for this one, and they must apply in order
            return extract.consult_and_merge(readings, replace(setup, provider=None))
    except ModelFault:
        return None


def _commit(as_read: Turn, person_id: UUID, extractions: Sequence[Extraction]) -> None:
    try:
        hold_agent(as_read.agent)
    except NotFound:  # a deleted agent takes its turns along
        return
    person = people.lock_person(person_id)
    rows = queued_turns().filter(id=as_read.id)
    turn = rows.select_related("agent__organization", "conversation").first()
    # Changed text means that something was forgotten meanwhile: it is then read again.
    if not (person and turn and turn.conversation) or turn.pending != as_read.pending:
        return
    consent_state, conversation = ConsentState.of(person, turn.agent), turn.conversation
    if reason := gate.obstacle(consent_state, conversation):
        turn.status, turn.reason = TurnStatus.SKIPPED, reason
    else:
        actor = Actor(turn.agent.organization, ActorKind.AGENT_KEY, turn.key_id)
        writer = TurnWriter(actor, consent_state, conversation, turn.verified)
        written = commit.write_extractions(writer, extractions)
        conversation.save(update_fields=["kept"])
        turn.status, turn.results = TurnStatus.DONE, outline_of(commit.outcomes_of(written))
    turn.pending = []
    turn.save(force_update=True)
