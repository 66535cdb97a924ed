"""The locked part of a turn: how it is entered, and what is left on record."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.utils import timezone

from apps.conversations import history
from apps.conversations.history import Said
from apps.conversations.models import Turn, TurnStatus
from apps.conversations.reading import Heard
from apps.conversations.replies import Control
from apps.core.errors import found
from apps.privacy.asks import Question
from apps.privacy.calls import Call, Scene, admit, lock_named, start_conversation
from apps.privacy.claims import Outcome, Writer
from apps.privacy.consent import Standing
from apps.privacy.models import Conversation
from apps.privacy.refusals import Reason


class Skip(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


@dataclass
class Taken:
    turn: Turn
    person_id: UUID | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    question: Question | None = None
    control: Control | None = None
    passed_over: list[Said] = field(default_factory=list)

    @classmethod
    def begin(cls, call: Call) -> "Taken":
        key_id = found(call.actor.id, "key")
        return cls(Turn(agent=call.agent, key_id=key_id, verified=call.verified))

    def enter(self, call: Call) -> tuple[Writer, Standing, Conversation]:
        """Locks the person, who is made if new, and reads all that may have changed meanwhile."""
        if (person := lock_named(call, self.person_id)) is None:
            self.person_id = None
            raise Skip(Reason.ERASED)
        conversation = start_conversation(call, person)
        if conversation.shared:
            raise Skip(Reason.SHARED_CONVERSATION)
        conversation.active_at = timezone.now()
        conversation.had_unverified_turns |= not call.verified
        writer = Writer(call.actor, call.agent, person, conversation, call.verified)
        return writer, Standing.of(person, call.agent), conversation

    def enter_to_write(self, call: Call) -> tuple[Writer, Standing, Conversation]:
        writer, standing, conversation = self.enter(call)
        if reason := admit(call, standing):
            raise Skip(reason)
        return writer, standing, conversation

    def note_passed_over(self, said: Sequence[Said], conversation: Conversation) -> None:
        new = history.unseen(said, conversation)
        conversation.note_read(message.mark for message in new if message in self.passed_over)

    def leave(self, conversation: Conversation) -> None:
        conversation.save(
            update_fields=["seen", "asked", "active_at", "had_unverified_turns", "kept"]
        )
        self.turn.conversation, self.person_id = conversation, conversation.person_id

    def end(self, status: TurnStatus, reason: Reason | None = None) -> "Taken":
        turn = self.turn
        turn.status, turn.reason = status, reason or ""
        turn.ask_id = self.question.ask.id if self.question else None
        turn.control = self.control.outline if self.control else None
        turn.created_at = timezone.now()  # taken under the person's lock, so it orders their turns
        turn.save(force_insert=True)
        return self


def marks_of(heard: Sequence[Heard]) -> list[str]:
    return [message.said.mark for message in heard if message.said]


def from_before(new: Sequence[Said], scene: Scene) -> list[Said]:
    """An erasure took the marks of what was read, so resent history would bring it all back."""
    if not (opted_in_at := scene.standing.person.opted_in_at if scene.standing else None):
        return []
    is_known = scene.conversation and scene.conversation.seen
    undated = [] if is_known else history.before_latest_words(new)
    return [each for each in new if (each.at < opted_in_at if each.at else each in undated)]
