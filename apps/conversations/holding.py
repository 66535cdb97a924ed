"""Channels that are read once, at the end. Until then their masked messages are held."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from apps.agents.models import Agent
from apps.conversations import backlog, history, transcripts, voice
from apps.conversations.history import Said
from apps.conversations.models import Speaker, Turn, TurnStatus
from apps.conversations.reading import Heard
from apps.conversations.taking import Taken
from apps.inference.wishes.reading import Wish
from apps.inference.wishes.retracting import taken_back
from apps.organizations.actors import Actor
from apps.privacy import asks, gate
from apps.privacy.asks import Answered
from apps.privacy.calls import Call
from apps.privacy.claims import Claim
from apps.privacy.models import ConsentStatus, Conversation
from apps.privacy.refusals import Reason


def held_for_the_end(conversation: Conversation) -> QuerySet[Turn]:
    held = conversation.turns.filter(reason=Reason.CAPTURE_AT_END).exclude(pending=[])
    return held.order_by("created_at")


def hold(call: Call, taken: Taken, said: Sequence[Said], heard: list[Heard]) -> Taken:
    """Nothing is read yet, but consent must be asked while the person is still there."""
    writer, standing, conversation = taken.enter_to_write(call)
    taken.note_passed_over(said, conversation)
    marks = [each["mark"] for turn in held_for_the_end(conversation) for each in turn.pending]
    new = history.unseen(said, conversation, *marks)
    heard = [message for message in heard if message.said in new]
    messages = [message.to_json() for message in heard]
    if standing.covers(transcripts.PURPOSE):
        taken.turn.pending = backlog.pending_of(messages, standing)
    elif said and said[-1].role == Speaker.USER:
        taken.turn.unheld_words = voice.words_in(said[-1].text)
    claims = [
        claim
        for message in heard
        for claim in voice.vetted(call.channel, writer, message)
        if isinstance(claim, Claim)
        and (claim.cannot_wait or standing.status_of(claim.purpose) == ConsentStatus.UNASKED)
    ]
    if claims:
        outcomes = gate.write(writer, standing, claims)
        taken.outcomes += outcomes
        carried = {"turn": taken.turn.id, "messages": messages}
        question = asks.raise_question(writer, standing, outcomes, for_the_end=carried)
        taken.question = question or taken.question
    taken.leave(conversation)
    return taken.end(TurnStatus.SKIPPED, Reason.CAPTURE_AT_END)


def answer(*, actor: Actor, agent: Agent, contents: dict[str, Any], yes: bool) -> Answered:
    """Applies a person's answer. What raised the question on a call joins what is held."""
    answered = asks.answer(actor=actor, agent=agent, contents=contents, yes=yes)
    standing, carried = answered.standing, answered.for_the_end
    if carried and standing.covers(transcripts.PURPOSE) and not gate.obstacle(standing):
        pending = backlog.pending_of(carried["messages"], standing)
        Turn.objects.filter(id=carried["turn"]).update(pending=pending, unheld_words=0)
    return answered


def drop_held(conversation: Conversation, wish: Wish, about: str) -> bool:
    """Lets go of what the person has taken back, and of the assistant's answers to it."""
    turns = list(held_for_the_end(conversation))
    held = [message for turn in turns for message in turn.pending]
    said = [(message["role"], message["text"]) for message in held]
    gone = [held[position] for position in taken_back(said, replace(wish, about=about))]
    for turn in turns if gone else ():
        turn.pending = [message for message in turn.pending if message not in gone]
        turn.save(update_fields=["pending"])
    conversation.note_read(message["mark"] for message in gone)  # or a resend brings them back
    return bool(gone)
