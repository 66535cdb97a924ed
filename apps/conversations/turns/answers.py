"""A person's yes or no to a question that a turn raised.

The claims that waited travel in the question's token, and `asks.answer` takes them to the gate.
"""

from collections.abc import Sequence
from typing import Any

from apps.agents.models import Agent
from apps.conversations import transcripts
from apps.conversations.models import Speaker, Turn
from apps.conversations.turns import history, queue
from apps.conversations.turns.messages import IncomingMessage
from apps.core.errors import Conflict, Invalid
from apps.organizations.actors import Actor
from apps.privacy import asks, gate, questions
from apps.privacy.asks import Answered
from apps.privacy.calls import Call, Scene


def apply_answer(
    *, actor: Actor, agent: Agent, contents: dict[str, Any], yes: bool, language: str = ""
) -> Answered:
    """On a channel read at the end, the messages that raised the question are now held too."""
    answered = asks.answer(actor=actor, agent=agent, contents=contents, yes=yes, language=language)
    standing, carried = answered.standing, answered.for_the_end
    if carried and standing.covers(transcripts.PURPOSE) and not gate.obstacle(standing):
        pending = queue.storable(carried["messages"], standing)
        Turn.objects.filter(id=carried["turn"]).update(pending=pending, unheld_words=0)
    return answered


def apply_reply(
    call: Call, scene: Scene, incoming: Sequence[IncomingMessage], token: str
) -> Answered | None:
    """Takes the latest message as the answer. None if it is no plain yes or no, or is too late."""
    try:
        contents = asks.open_token(token, call.agent, field="reply_to")
        if scene.standing is None:
            return None
        if contents["person"] != str(scene.standing.person.id):
            raise Invalid.field("reply_to", "This question was put to another person.")
        if not incoming or (latest := incoming[-1]).role != Speaker.USER:
            return None
        # A lone "yes" with an unspent token is new, however often it was said before.
        is_alone = sum(message.role == Speaker.USER for message in incoming) == 1
        if not (is_alone or latest in history.new_messages(incoming, scene.conversation)):
            return None
        if (yes := questions.read_reply(latest.text, contents["kind"])) is None:
            return None
        if contents["verified"] and not call.verified:
            return None
        return apply_answer(
            actor=call.actor, agent=call.agent, contents=contents, yes=yes, language=call.language
        )
    except Conflict:
        return None
