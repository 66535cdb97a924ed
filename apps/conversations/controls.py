"""A person's controls, asked for in plain language. They do what Your memory does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from apps.conversations import amending, history, replies
from apps.conversations.amending import Plan
from apps.conversations.history import Said
from apps.conversations.models import Speaker
from apps.conversations.replies import Control
from apps.conversations.taking import Skip, Taken
from apps.core.tenancy import tenant
from apps.inference.wishes.reading import Action, Wish, wish_in
from apps.privacy import asks, erasure, links, people
from apps.privacy.calls import Call, Scene, admit, scene_of
from apps.privacy.claims import Writer
from apps.privacy.models import Conversation, Look
from apps.privacy.openings import record_opening
from apps.privacy.refusals import Reason

# Asking for one of these twice changes nothing, so a repeat need not be told from a resend.
REPEATABLE = (Action.SHOW, Action.EXPORT, Action.ERASE)
# What came with one of these, and was not read yet, is not to be kept either.
STOPPING = (Action.FORGET, Action.PAUSE, Action.ERASE)


@dataclass(frozen=True)
class Wished:
    wish: Wish
    message: Said


def is_wish(message: Said) -> bool:
    """Such a message is never captured or transcribed: "forget that I smoke" states nothing."""
    return message.role == Speaker.USER and wish_in(message.text) is not None


def wished(said: Sequence[Said], conversation: Conversation | None) -> Wished | None:
    """What the person's own latest message asks for, unless that is resent history."""
    latest = next((each for each in reversed(said) if each.role == Speaker.USER), None)
    if latest is None or (wish := wish_in(latest.text)) is None:
        return None
    is_repeat = wish.action in REPEATABLE and len(said) == 1
    is_new = latest in history.unseen(said, conversation)
    return Wished(wish, latest) if is_new or is_repeat else None


def prepare(call: Call, asked: Wished) -> Plan:
    """The part that calls models."""
    with tenant(call.agent.organization_id):
        scene = scene_of(call)
    if _objection(call, scene, asked.wish.action):
        return Plan([])
    return amending.plan(call, scene, asked.wish, asked.message)


def carry_out(call: Call, taken: Taken, said: Sequence[Said], asked: Wished, plan: Plan) -> None:
    """Sets the turn's control."""
    wish, scene = asked.wish, scene_of(call)
    try:
        if reason := _objection(call, scene, wish.action):
            raise Skip(reason)
        if scene.obstacle == Reason.ERASED and call.name and taken.person_id is None:
            erasure.opt_in_again(actor=call.actor, name=call.name)
        writer, standing, conversation = taken.enter(call)
    except Skip as skip:
        taken.control = replies.refused(wish.action, skip.reason)
        return
    unseen = history.unseen(said, conversation)
    passed = unseen if wish.action in STOPPING else [m for m in unseen if m == asked.message]
    conversation.note_read(message.mark for message in passed)
    record_opening(actor=call.actor, person=writer.person, look=Look.ASKED, agent=call.agent)
    if wish.action == Action.CORRECT:
        admit(call, standing)  # the gate gives the refusal
    writer = replace(writer, actor=people.as_actor(writer.person, call.agent.organization))
    taken.control = _apply(call, taken, writer, wish, plan)
    taken.leave(conversation)


def _objection(call: Call, scene: Scene, action: Action) -> Reason | None:
    if scene.obstacle in (Reason.SHARED_CONVERSATION, Reason.NO_PERSON):
        return scene.obstacle
    if not call.verified and action != Action.PAUSE:
        return Reason.UNVERIFIED
    return Reason.ERASED if scene.obstacle == Reason.ERASED and action != Action.RESUME else None


def _apply(call: Call, taken: Taken, writer: Writer, wish: Wish, plan: Plan) -> Control:
    person = writer.person
    match wish.action:
        case Action.SHOW:
            page = links.link(links.PAGE, actor=call.actor, person=person)["url"]
            return replies.shown(plan.items_now(writer), about=wish.about, page=page)
        case Action.EXPORT:
            file = links.link(links.EXPORT, actor=call.actor, person=person, format="markdown")
            return replies.exported(file["url"])
        case Action.ERASE:
            taken.question = asks.ask_to_erase(writer)
            return Control(Action.ERASE, False, taken.question.text)
        case Action.FORGET:
            return amending.forget(writer, wish, plan)
        case Action.CORRECT:
            return amending.correct(writer, taken, plan)
        case _:
            paused = wish.action == Action.PAUSE
            people.set_paused(actor=writer.actor, person=person, paused=paused)
            return replies.plainly(wish.action, done=True)
