"""For `explain`: what became of each sentence of a turn. None of it is stored."""

from collections.abc import Iterator, Sequence
from typing import Any

from apps.conversations.models import Speaker
from apps.conversations.turns import extract
from apps.conversations.turns.messages import RawMessages, incoming_messages
from apps.conversations.turns.results import results_of
from apps.conversations.turns.state import ReadSentence, TurnResult
from apps.privacy.calls import Call
from apps.privacy.claims import Outcome, Status
from apps.privacy.refusals import Reason
from apps.understanding.sentences import split

KEPT, WAITING, LEFT = FATES = ("kept", "waiting", "left")
_STORED = (Status.CREATED, Status.MERGED, Status.SUPERSEDED)


def sentences_of(call: Call, messages: RawMessages, result: TurnResult) -> list[dict[str, Any]]:
    return list(_sentences(call, messages, result))


def _sentences(call: Call, messages: RawMessages, result: TurnResult) -> Iterator[dict[str, Any]]:
    for message in incoming_messages(call, messages):
        if message.role != Speaker.USER:
            continue
        outcomes: Sequence[Outcome] = ()
        if message.position in result.read:
            sentences, outcomes = result.read[message.position]
        else:
            text, reason = extract.mask_messages([message])[0].utterance.text, _why_unread(result)
            sentences = [ReadSentence(span.of(text), reason) for span in split(text)]
        for sentence in sentences:
            fate = _fate([outcomes[at] for at in sentence.claims], sentence.reason)
            yield {"message": message.position, "text": sentence.text, **fate}


def _why_unread(result: TurnResult) -> Reason:
    if result.turn.reason:
        return Reason(result.turn.reason)
    return Reason.ABOUT_MEMORY if result.control else Reason.ALREADY_READ


def _fate(outcomes: Sequence[Outcome], if_unclaimed: Reason) -> dict[str, Any]:
    results = {"results": results_of(outcomes)}
    if any(outcome.status in _STORED for outcome in outcomes):
        return {"status": KEPT, **results}
    waiting = [outcome for outcome in outcomes if outcome.ask]
    reason = next((each.reason for each in waiting or outcomes if each.reason), if_unclaimed)
    return {"status": WAITING if waiting else LEFT, **reason.explained(), **results}
