"""Channels that are read once, at the end. Until then their masked messages are held."""

from collections.abc import Sequence

from django.db.models import QuerySet

from apps.conversations import transcripts
from apps.conversations.controls.retraction import taken_back
from apps.conversations.models import Turn, TurnStatus
from apps.conversations.turns import commit, history, queue, voice
from apps.conversations.turns.commit import TurnWriter
from apps.conversations.turns.state import PreparedTurn, TurnResult
from apps.extraction.findings import Extraction
from apps.extraction.messages import Speaker
from apps.privacy.claims import Claim, Outcome
from apps.privacy.message_log import MessageState
from apps.privacy.models import ConsentStatus, Conversation
from apps.privacy.questions import asks
from apps.privacy.refusals import SCREENED, Reason
from apps.understanding.privacy_requests import PrivacyRequest


def held_turns(conversation: Conversation) -> QuerySet[Turn]:
    held = conversation.turns.filter(reason=Reason.CAPTURE_AT_END).exclude(pending=[])
    return held.order_by("created_at")


def hold_turn(
    turn: PreparedTurn, result: TurnResult, extractions: Sequence[Extraction]
) -> TurnResult:
    """Stores the messages for the end, but asks for consent now, while the person is there."""
    writer = commit.lock_for_writing(turn.call, result)
    marks = [each["mark"] for held in held_turns(writer.conversation) for each in held.pending]
    new = commit.still_new(turn, writer, held_marks=marks)
    extractions = [each for each in extractions if each.message.position in new]
    history.record(writer.conversation, turn.incoming, passed_over=turn.passed_over)

    messages = [each.message.to_json() for each in extractions]
    if writer.consent_state.covers(transcripts.PURPOSE):
        result.turn.pending = queue.storable(messages, writer.consent_state)
    elif turn.incoming and turn.incoming[-1].role == Speaker.USER:
        result.turn.unheld_words = voice.words_in(turn.incoming[-1].text)

    urgent = [_urgent_part(writer, each) for each in extractions]
    if any(each.claims for each in urgent):
        outcomes = commit.outcomes_of(commit.write_extractions(writer, urgent, claims_only=True))
        result.outcomes += outcomes
        carried = {"turn": result.turn.id, "messages": messages}
        question = asks.raise_question(writer, outcomes, for_the_end=carried)
        result.question = question or result.question
    commit.save_conversation(writer, result)
    return result.save(TurnStatus.SKIPPED, Reason.CAPTURE_AT_END)


def _urgent_part(writer: TurnWriter, extraction: Extraction) -> Extraction:
    """The claims that need consent, or that could not be read again from the stored text."""
    # A doubtful name is dropped here, so that it is reported once, at the end.
    vetted = voice.vetted_claims(writer, extraction)
    urgent = [
        claim
        for claim in vetted
        if isinstance(claim, Claim)
        and (
            claim.cannot_wait
            or writer.consent_state.status_of(claim.purpose) == ConsentStatus.UNASKED
        )
    ]
    # The gate needs these beside them, to keep what was refused out of their quotes.
    screened_out = [c for c in vetted if isinstance(c, Outcome) and c.reason in SCREENED]
    return Extraction(extraction.message, [*urgent, *screened_out] if urgent else [])


def drop_retracted(conversation: Conversation, request: PrivacyRequest) -> bool:
    """Deletes the held messages that the person took back, and the assistant's replies to them."""
    turns = list(held_turns(conversation))
    held = [message for turn in turns for message in turn.pending]
    said = [(message["role"], message["text"]) for message in held]
    gone = [held[position] for position in taken_back(said, request)]
    for turn in turns if gone else ():
        turn.pending = [message for message in turn.pending if message not in gone]
        turn.save(update_fields=["pending"])
    # Otherwise a resent history would bring them back.
    conversation.note_read((message["mark"] for message in gone), MessageState.PASSED_OVER)
    return bool(gone)
