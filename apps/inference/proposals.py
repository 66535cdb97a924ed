"""What the local judgements and a language model are given, and what they give back.

Both only propose. The write gate decides.
"""

from dataclasses import dataclass
from datetime import date, datetime

FACT, PREFERENCE, EPISODE = KINDS = ("fact", "preference", "episode")
COMMITMENT = "commitment"  # found only by the local models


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


@dataclass(frozen=True)
class Note:
    """Something to keep as a memory."""

    text: str
    kind: str  # one of KINDS, or COMMITMENT
    quote: str
    occurred_on: date | None = None
    requested: bool = False  # the person asked to have it remembered
    question: str = ""  # the assistant's, where the text means nothing without it
    commitment: str = ""  # "promise", "done" or "complaint"
    due_on: date | None = None
