"""What extraction looks for, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from apps.agents.models import Agent
from apps.extraction.messages import MaskedMessage
from apps.fields.models import Field
from apps.inference.language.provider import Provider
from apps.privacy.claims import Claim, Outcome
from apps.privacy.refusals import Reason
from apps.understanding.sentences import Span


@dataclass(frozen=True)
class ExtractionSetup:
    """What to look for in a message, and which language model may help."""

    fields: Sequence[Field]
    agent: Agent | None = None  # without one, only field values are looked for, not memories
    provider: Provider | None = None
    held_values: Sequence[str] = ()  # the person's, from `texts_held`


@dataclass(frozen=True)
class PlacedClaim:
    """A claim, or a proposal already refused, and the words of the message that it rests on."""

    place: Span | None
    claim: Claim | Outcome


@dataclass(frozen=True)
class ReadSentence:
    """A sentence, or a part of one that was judged by itself."""

    text: str
    reason: Reason  # why it is left, if it has no claim
    claims: Sequence[int] = ()  # places in `Extraction.claims`


@dataclass(frozen=True)
class Statement:
    """A sentence that may end something that is held. The assistant's only close commitments."""

    text: str
    may_change: bool = False
    may_correct: bool = False
    claims: Sequence[int] = ()  # places in `Extraction.claims`


@dataclass(frozen=True)
class Extraction:
    """What one message claims. An `Outcome` among the claims is a proposal already refused."""

    message: MaskedMessage
    claims: Sequence[Claim | Outcome]
    sentences: Sequence[ReadSentence] = ()
    statements: Sequence[Statement] = ()

    @property
    def may_write(self) -> bool:
        return bool(self.claims) or any(each.may_change for each in self.statements)
