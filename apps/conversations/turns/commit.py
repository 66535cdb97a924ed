"""The last step of a turn: lock the person, ask the gate again, and write.

Consent, a pause or an erasure may have changed while the models ran, so all of it is read again
under the lock. Live, queued, held and repeated turns all write through `write_extractions`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.utils import timezone

from apps.agents.models import Agent
from apps.conversations import transcripts
from apps.conversations.models import TurnStatus
from apps.conversations.turns import changes, history
from apps.conversations.turns.state import PreparedTurn, TurnResult, TurnSkipped
from apps.core.errors import found
from apps.extraction.findings import Extraction
from apps.extraction.messages import IncomingMessage, MaskedMessage, Speaker
from apps.fields.selectors import held_for_another_purpose
from apps.privacy import filter_counts
from apps.privacy.calls import Call, admit, lock_named, start_conversation
from apps.privacy.claims import AskKind, Outcome, Status
from apps.privacy.models import ConsentStatus, Conversation
from apps.privacy.questions import asks, question_text
from apps.privacy.refusals import Reason
from apps.privacy.results import outline_of
from apps.privacy.writer import Writer

Written = list[tuple[MaskedMessage, list[Outcome]]]


@dataclass(frozen=True)
class TurnWriter(Writer):
    """A turn always has a conversation."""

    conversation: Conversation


def commit_turn(
    turn: PreparedTurn, result: TurnResult, extractions: Sequence[Extraction]
) -> TurnResult:
    """Commits a turn that the host is waiting for, and raises any question that it needs."""
    call = turn.call
    if any(each.claims for each in extractions):
        call = _with_current_settings(call)
    writer = lock_for_writing(call, result)
    new = still_new(turn, writer)
    extractions = [each for each in extractions if each.message.position in new]
    count_masked([each.message for each in extractions])
    written = write_extractions(writer, extractions, is_answer=bool(result.outcomes))
    result.outcomes += outcomes_of(written)
    for extraction, (message, outcomes) in zip(extractions, written, strict=True):
        result.read[message.position] = extraction.sentences, outcomes

    # Until consent is answered, a resent history gives these messages another chance.
    unread = [m for m, outcomes in written if any(o.ask == AskKind.CONSENT for o in outcomes)]
    read = {message.position for message, _ in written if message not in unread}
    history.record(writer.conversation, turn.incoming, read=read, passed_over=turn.passed_over)

    if waiting := [m.position for m, outcomes in written if any(o.ask for o in outcomes)]:
        question = asks.raise_question(
            writer,
            result.outcomes,
            unread=[message.mark for message in unread],
            again=result.question.ask if result.question else None,
        )
        result.question, result.turn.waiting = question or result.question, waiting
    result.question = result.question or _ask_about_changed_purposes(writer)
    # Even which fields came up says something, so nothing of it is kept before a yes.
    if writer.consent_state.status() == ConsentStatus.GRANTED:
        result.turn.results = outline_of(o for o in result.outcomes if o.ask != AskKind.CONSENT)
    save_conversation(writer, result)
    return result.save(TurnStatus.DONE)


def _ask_about_changed_purposes(writer: TurnWriter) -> asks.Question | None:
    """By label and purpose. The values are out of use, so the question does not say them."""
    if not (writer.verified and (held := held_for_another_purpose(writer.consent_state))):
        return None
    entries = {
        each.field.as_purpose: question_text.with_purpose(*each.field.wording) for each in held
    }
    return asks.ask_about_new_purposes(writer, entries)


def write_extractions(
    writer: TurnWriter,
    extractions: Sequence[Extraction],
    *,
    claims_only: bool = False,
    is_answer: bool = False,
) -> Written:
    """Takes each message's claims through the gate, and adds the message to the transcript.

    `claims_only` is for messages that are recorded at another time. `is_answer` says that the turn
    answered our question, so "forget that" covers both it and what was asked about.
    """
    written: Written = []
    just_kept = [UUID(id) for ids in writer.conversation.kept[-1:] for id in ids]
    for each in extractions:
        outcomes = changes.write(writer, each, just_kept)
        written.append((each.message, outcomes))
        if each.message.role == Speaker.USER:
            just_kept = [outcome.row_id for outcome in outcomes if outcome.row_id] or just_kept
    if not claims_only:
        transcripts.record(writer, written)
        for message, outcomes in written:
            rows = [outcome.row_id for outcome in outcomes if outcome.status != Status.ENDED]
            is_own = message.role == Speaker.USER
            if is_own or rows:  # so that "forget that" knows what "that" is
                writer.conversation.note_kept(rows, is_new_message=is_own and not is_answer)
    return written


def outcomes_of(written: Written) -> list[Outcome]:
    return [outcome for _, outcomes in written for outcome in outcomes]


def lock(call: Call, result: TurnResult) -> TurnWriter:
    """Locks the person, and creates them and the conversation if they are new."""
    if (person := lock_named(call, result.person_id)) is None:
        result.person_id = None
        raise TurnSkipped(Reason.ERASED)
    conversation = start_conversation(call, person)
    if conversation.shared:
        raise TurnSkipped(Reason.SHARED_CONVERSATION)
    conversation.active_at = timezone.now()
    conversation.had_unverified_turns |= not call.verified
    return TurnWriter(call.actor, call.consent_of(person), conversation, call.verified)


def lock_for_writing(call: Call, result: TurnResult) -> TurnWriter:
    """As `lock`, but skips the turn if nothing about the person may be recorded now."""
    writer = lock(call, result)
    if reason := admit(call, writer.consent_state):
        raise TurnSkipped(reason)
    return writer


def still_new(
    turn: PreparedTurn, writer: TurnWriter, *, held_marks: Sequence[str] = ()
) -> set[int]:
    """Positions of the messages that no other call has brought while the models ran."""
    new = history.new_messages(turn.incoming, writer.conversation, held_marks=held_marks)
    return {message.position for message in new}


def count_masked(messages: Sequence[MaskedMessage]) -> None:
    filter_counts.add(
        filter_counts.MASKED, (kind for message in messages for kind in message.masked_kinds)
    )


def pass_over_all(call: Call, result: TurnResult, incoming: Sequence[IncomingMessage]) -> None:
    """Logs these messages as never to be read."""
    writer = lock(call, result)
    history.record(writer.conversation, incoming, passed_over=incoming)
    save_conversation(writer, result)


def save_conversation(writer: TurnWriter, result: TurnResult) -> None:
    conversation = writer.conversation
    conversation.save(update_fields=["seen", "asked", "active_at", "had_unverified_turns", "kept"])
    result.turn.conversation, result.person_id = conversation, conversation.person_id


def _with_current_settings(call: Call) -> Call:
    agents = Agent.objects.filter(id=call.agent.id).select_related("organization")
    agent = found(agents.defer("instructions").first(), "agent")
    return replace(call, agent=agent, actor=replace(call.actor, organization=agent.organization))
