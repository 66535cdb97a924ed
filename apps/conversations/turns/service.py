"""Taking a turn: one call with what was just said.

A turn has three steps, so that no transaction stays open while a model runs:

    prepare   who is speaking, and which messages are new
    extract   mask them and have the models propose claims, with no transaction
    commit    lock the person, ask the gate again, and write
"""

from collections.abc import Sequence
from contextlib import suppress

from apps.agents.models import CaptureMode
from apps.conversations import tasks
from apps.conversations.controls import controls
from apps.conversations.models import TurnStatus
from apps.conversations.turns import commit, held, limits, prepare, queue
from apps.conversations.turns.messages import user_texts
from apps.conversations.turns.prepare import ControlTurn
from apps.conversations.turns.state import PreparedTurn, TurnResult, TurnSkipped
from apps.core.tenancy import tenant
from apps.extraction import extract
from apps.extraction.extract import ModelFault, ModelsBusy
from apps.extraction.local_models import LocalReading
from apps.extraction.messages import IncomingMessage, SentMessage, Speaker
from apps.inference.encoder import reading_once
from apps.privacy import person_language
from apps.privacy.calls import Call
from apps.privacy.refusals import Reason


@reading_once()
def take_turn(
    call: Call,
    messages: Sequence[SentMessage],
    *,
    capture: bool = False,
    wait: bool = True,
    reply_to: str | None = None,
    is_end: bool = False,
) -> TurnResult:
    """Captures what was said, or carries out a request such as "forget that"."""
    with person_language.in_a_call(call, user_texts(messages)) as call:
        try:
            control_turn = prepare.control_turn_in(call, messages, reply_to=reply_to)
        except ModelFault:
            with tenant(call.agent.organization_id):
                return TurnResult.start(call).save(TurnStatus.FAILED, Reason.MODEL_FAULT)
        if control_turn:
            return _take_control_turn(call, messages, control_turn, capture=capture, is_end=is_end)
        return _capture(
            call, messages, capture=capture, wait=wait, reply_to=reply_to, is_end=is_end
        )


def _capture(
    call: Call,
    messages: Sequence[SentMessage],
    *,
    capture: bool,
    is_end: bool,
    wait: bool = True,
    reply_to: str | None = None,
    pass_over: Sequence[IncomingMessage] = (),
) -> TurnResult:
    result, organization_id = TurnResult.start(call), call.agent.organization_id

    # 1. Prepare.
    with tenant(organization_id):
        mode = prepare.capture_mode(call, capture=capture, is_end=is_end)
        turn = prepare.prepare_turn(call, result, messages, mode, reply_to, pass_over)
    if turn is None:
        return result
    limits.check_characters(turn.new)

    try:
        # 2. Extract: first locally, then with the provider. In between, the turn may be queued.
        turn = prepare.without_retracted(turn)
        masked = extract.mask_messages(turn.new, earlier_question=turn.earlier_question)
        on_request = result.is_on_request = mode == CaptureMode.ON_REQUEST
        readings = extract.read_locally(masked, turn.setup, only_requested=on_request)
        if on_request and not readings:
            raise TurnSkipped(Reason.CAPTURE_ON_REQUEST)
        limits.check_memories(sum(len(reading.notes) for reading in readings))
        if not wait and _enqueue(turn, result, readings):
            return result
        try:
            extractions = extract.consult_and_merge(readings, turn.setup)
        except ModelsBusy:
            if wait and not is_end and _enqueue(turn, result, readings):
                return result
            raise

        # 3. Commit.
        if mode == CaptureMode.AT_END:
            with tenant(organization_id):
                return held.hold_turn(turn, result, extractions)
        if result.person_id and any(each.may_write for each in extractions):
            queue.run_queued_turns(organization_id, result.person_id)  # they were said first
        with tenant(organization_id):
            return commit.commit_turn(turn, result, extractions)
    except ModelFault:
        status, reason = TurnStatus.FAILED, Reason.MODEL_FAULT
    except TurnSkipped as skipped:
        status, reason = TurnStatus.SKIPPED, skipped.reason
    with tenant(organization_id):
        return result.save(status, reason)


def _enqueue(turn: PreparedTurn, result: TurnResult, readings: Sequence[LocalReading]) -> bool:
    """Leaves the rest of the turn to a worker, if it can wait."""
    if not queue.is_allowed_for(turn):
        return False
    organization_id = turn.call.agent.organization_id
    with tenant(organization_id):
        if is_queued := queue.enqueue(turn, result, readings):
            tasks.TURNS.want(result.turn.conversation_id)
    return is_queued


def _take_control_turn(
    call: Call,
    messages: Sequence[SentMessage],
    control_turn: ControlTurn,
    *,
    capture: bool,
    is_end: bool,
) -> TurnResult:
    """What the person said before their request is captured first."""
    result, asked, pass_over = (
        TurnResult.start(call),
        control_turn.asked,
        control_turn.passed_over,
    )
    position = asked.message.position
    earlier = (m for m in control_turn.new if m.position < position and m.role == Speaker.USER)
    if any(message not in pass_over for message in earlier):
        with suppress(limits.TurnTooLarge):  # a long history must not block a control
            before = messages[:position]
            first = _capture(call, before, capture=capture, is_end=is_end, pass_over=pass_over)
            result.outcomes, result.question = first.outcomes, first.question
            result.read = first.read
    plan = controls.prepare(call, asked)
    with tenant(call.agent.organization_id):
        controls.carry_out(call, result, control_turn.incoming, asked, plan, passed_over=pass_over)
        return result.save(TurnStatus.DONE)
