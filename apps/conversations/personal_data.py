from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from apps.agents.models import Agent
from apps.conversations import transcripts
from apps.conversations.models import Message, Speaker, Turn
from apps.core.errors import found
from apps.organizations import audit
from apps.organizations.models import Action
from apps.privacy import fingerprints, registry
from apps.privacy.claims import Purpose
from apps.privacy.models import ConsentStatus, Conversation, Person
from apps.privacy.registry import Item, Store
from apps.privacy.viewers import Viewer


class Transcripts(Store):
    name = "transcripts"
    title = "Transcript lines"
    models = (Message,)

    def purposes(self, agent: Agent) -> list[Purpose]:
        return [transcripts.PURPOSE]

    def export(self, viewer: Viewer) -> Iterator[dict[str, Any]]:
        for message in _messages(viewer).iterator():
            yield {
                "agent": message.conversation.agent.name,
                "conversation": message.conversation.name,
                "role": message.role,
                "text": message.text,
                "at": message.created_at,
            }

    def erase(self, person: Person) -> int:
        return person.messages.all().delete()[0]

    def drop_conversation(self, conversation: Conversation) -> None:
        conversation.messages.all().delete()

    def scrub(self, person: Person, forgotten: Sequence[str]) -> None:
        # The same fact can stand there in any words, so all of it is closed to models.
        person.messages.filter(is_open_to_models=True).update(is_open_to_models=False)

    def show(self, viewer: Viewer) -> list[Item]:
        readable = (message for message in _messages(viewer) if _may_read(viewer, message))
        by_conversation = groupby(readable, lambda message: message.conversation_id)
        return [_item(viewer, list(messages)) for _, messages in by_conversation]

    def forget(self, viewer: Viewer, item_id: UUID) -> None:
        messages = _messages(viewer).filter(conversation_id=item_id)
        found(next((each for each in messages if _may_read(viewer, each)), None), "entry")
        messages.delete()
        audit.record(viewer.actor, Action.PERSON_FORGOT, viewer.person.id, conversation=item_id)


def _messages(viewer: Viewer) -> QuerySet[Message]:
    rows = transcripts.live_messages().filter(
        viewer.sees("conversation__agent"), person=viewer.person
    )
    rows = rows.select_related("conversation__agent").defer(
        "conversation__seen", "conversation__agent__instructions"
    )
    return rows.order_by("-conversation__created_at", "conversation_id", "created_at")


def _may_read(viewer: Viewer, message: Message) -> bool:
    if not viewer.is_staff:
        return True
    standing = viewer.standing(message.conversation.agent)
    special_is_open = (
        viewer.actor.organization.special_category
        and standing.status(special=True) == ConsentStatus.GRANTED
    )
    is_in_use = standing.agent.enabled and standing.covers(transcripts.PURPOSE)
    return is_in_use and (special_is_open or not message.is_special)


def _item(viewer: Viewer, messages: list[Message]) -> Item:
    conversation, began = messages[0].conversation, messages[0].created_at
    person = "Person" if viewer.is_staff else "You"
    return Item(
        store=Transcripts.name,
        id=conversation.id,
        agent=conversation.agent,
        title=f"{conversation.get_channel_display()} on {began.day} {began:%B, %H:%M} UTC",
        expires_at=messages[-1].created_at + transcripts.LIFE,
        lines=[
            (person if message.role == Speaker.USER else conversation.agent.name, message.text)
            for message in messages
        ],
    )


class Turns(Store):
    name = "turns"
    title = "Processing records"
    models = (Turn,)

    def export(self, viewer: Viewer) -> Iterator[dict[str, Any]]:
        turns = _turns(viewer.person).filter(viewer.sees()).select_related("agent")
        for turn in turns.order_by("created_at").iterator():
            yield {
                "agent": turn.agent.name,
                "at": turn.created_at,
                "status": turn.status,
                "results": [
                    f"{result.get('key', 'memory')}: {result['status']}" for result in turn.results
                ],
                "queued_text": [message["text"] for message in turn.pending],
            }

    def erase(self, person: Person) -> int:
        return _turns(person).delete()[0]

    def drop_conversation(self, conversation: Conversation) -> None:
        conversation.turns.all().delete()

    def scrub(self, person: Person, forgotten: Sequence[str]) -> None:
        for turn in _turns(person).exclude(pending=[]):
            for message in turn.pending:
                for part in ("text", "question"):
                    message[part] = fingerprints.without(message[part], forgotten)
            turn.save(update_fields=["pending"])


def _turns(person: Person) -> QuerySet[Turn]:
    return Turn.objects.filter(conversation__person=person)


registry.personal(Transcripts())
registry.personal(Turns())
