"""What every extractor is given and gives back. Extractors only propose; the write gate decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol


@dataclass(frozen=True)
class FieldSpec:
    key: str
    label: str
    purpose: str
    type: str  # text, number, date, choice, yes_no or list
    options: tuple[str, ...] = ()
    may_infer: bool = False
    contact_detail: bool = False


@dataclass(frozen=True)
class Utterance:
    """One masked message from the person, and the assistant's message before it."""

    text: str
    said_at: datetime  # carries the speaker's own offset, which relative dates resolve against
    question: str = ""


@dataclass(frozen=True)
class Proposal:
    """One value for one field. A list field gets one proposal for each item."""

    key: str
    value: str | int | float | bool  # a date is an ISO string
    quote: str  # the shortest span of the utterance that supports the value, word for word
    inferred: bool = False


class Extractor(Protocol):
    def touched(self, utterance: Utterance, fields: Sequence[FieldSpec]) -> list[FieldSpec]:
        """The fields that this utterance might fill, found cheaply."""

    def extract(self, utterance: Utterance, fields: Sequence[FieldSpec]) -> list[Proposal]:
        """The values it states. `fields` is all that are declared, so that rivals can compete."""
