"""What the steps of a turn hand to each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.utils import timezone

from apps.agents.models import Agent
from apps.conversations.models import Turn, TurnStatus
from apps.conversations.replies import Control
from apps.conversations.turns.messages import IncomingMessage, MaskedMessage
from apps.core.errors import found
from apps.fields.models import Field
from apps.inference.language.provider import Provider
from apps.privacy.asks import Question
from apps.privacy.calls import Call
from apps.privacy.claims import Claim, Outcome
from apps.privacy.refusals import Reason


class TurnSkipped(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


@dataclass(frozen=True)
class ExtractionSetup:
    """What to look for in a message, and which language model may help."""

    fields: Sequence[Field]
    agent: Agent | None = None  # without one, only field values are looked for, not memories
    provider: Provider | None = None


@dataclass(frozen=True)
class PreparedTurn:
    call: Call
    incoming: Sequence[IncomingMessage]  # all that the host sent
    new: Sequence[IncomingMessage]  # those to read
    passed_over: Sequence[IncomingMessage]  # new too, but never to be read
    earlier_question: str  # the assistant's last message in an earlier call, already masked
    capture_mode: str
    setup: ExtractionSetup


@dataclass(frozen=True)
class Extraction:
    """What one message claims. An `Outcome` among the claims is a proposal already refused."""

    message: MaskedMessage
    claims: Sequence[Claim | Outcome]


@dataclass
class TurnResult:
    """The turn's row, and what the host is told beside it. It fills up as the turn goes on."""

    turn: Turn
    person_id: UUID | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    question: Question | None = None
    control: Control | None = None

    @classmethod
    def start(cls, call: Call) -> "TurnResult":
        key_id = found(call.actor.id, "key")
        return cls(Turn(agent=call.agent, key_id=key_id, verified=call.verified))

    def save(self, status: TurnStatus, reason: Reason | None = None) -> "TurnResult":
        turn = self.turn
        turn.status, turn.reason = status, reason or ""
        turn.ask_id = self.question.ask.id if self.question else None
        turn.control = self.control.outline if self.control else None
        turn.created_at = timezone.now()  # taken under the person's lock, so it orders their turns
        turn.save(force_insert=True)
        return self
