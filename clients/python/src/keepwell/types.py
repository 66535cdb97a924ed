"""The API's JSON, as typed dictionaries. A key in a `total=False` class may be absent."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict

Channel = Literal["chat", "email", "whatsapp", "sms", "voice"]
Tier = Literal["organization", "agent", "channel", "endpoint", "person", "person_agent"]
Kind = Literal["fact", "preference", "episode", "commitment", "instruction", "policy", "block"]
Label = Literal["public", "internal", "confidential", "restricted"]
Consent = Literal["unasked", "granted", "declined"]
TurnStatus = Literal["done", "queued", "skipped", "failed"]
Status = Literal[
    "created",
    "merged",
    "superseded",
    "ended",
    "proposed",
    "needs_consent",
    "needs_confirmation",
    "refused",
    "failed",
]
CommitmentType = Literal["promise", "done", "complaint"]
Time = datetime | str
Value = str | int | float | bool | list[str]

# What is sent


class ByEmail(TypedDict):
    email: str


class ByPhone(TypedDict):
    phone: str


class ByMember(TypedDict):
    member: str


Person = str | ByEmail | ByPhone | ByMember


class Place(TypedDict, total=False):
    channel: Channel
    endpoint: str
    shared: bool
    verified: bool
    language: str  # a BCP 47 tag


class PersonPlace(Place, total=False):
    person: Person | None


class Call(PersonPlace, total=False):
    conversation: str | None


class Once(TypedDict, total=False):
    idempotency_key: str  # made for each call unless given


class Change(Call, Once, total=False):
    pass


class Write(Change, total=False):
    consent: bool  # your application holds this person's consent


class ConversationWrite(PersonPlace, total=False):
    consent: bool


class Ending(ConversationWrite, Once, total=False):
    pass


class Control(Once, total=False):
    verified: bool
    language: str


class _Said(TypedDict):
    role: Literal["user", "assistant", "system", "developer", "tool"]
    content: str | None


class Message(_Said, total=False):
    at: Time
    confidence: float


class MemoryOptions(Call, total=False):
    consent: bool
    tier: Tier
    kind: Kind
    topic: str
    quote: str
    ref: str
    metadata: Mapping[str, Any]
    occurred_at: Time
    expires_at: Time
    commitment: CommitmentType
    due_on: str
    supersedes: str
    origin: Literal["on_request", "extracted", "host"]


class Remembering(MemoryOptions, Once, total=False):
    pass


class NewMemory(MemoryOptions):
    text: str


class Filter(TypedDict, total=False):
    tier: Sequence[Tier]
    kind: Sequence[Kind]
    ref: str
    conversation: str
    since: Time
    until: Time
    metadata: Mapping[str, Any]


class Listing(Filter, PersonPlace, total=False):
    state: Literal["live", "superseded", "proposed"]


# What comes back


class Explained(TypedDict, total=False):
    """Present when something was refused or skipped."""

    reason: str
    hint: str


class Ask(TypedDict):
    kind: Literal["consent", "confirm", "replace", "erase"]
    text: str
    token: str


class _ResultParts(Explained, total=False):
    type: str
    id: str | None
    key: str
    text: str
    value: Value
    quote: str | None
    tier: Tier
    kind: Kind
    ask: Ask | None
    error: dict[str, Any]  # of one item in a batch


class Result(_ResultParts):
    status: Status


class Batch(TypedDict):
    results: list[Result]


class _ControlParts(Explained, total=False):
    url: str
    receipt: str
    erased: dict[str, int]


class ControlDone(_ControlParts):
    action: str
    done: bool
    text: str


class Commitment(TypedDict):
    type: CommitmentType
    said_by: Literal["assistant", "person"]
    reference: str | None
    due_on: str | None


class _MayBeOwed(TypedDict, total=False):
    commitment: Commitment


class _EntryParts(_MayBeOwed, total=False):
    id: str
    key: str
    value: Value
    text: str
    tier: Tier
    kind: Kind
    verified: bool  # given only when it is false
    or_perhaps: Value  # said later, but perhaps not in its place
    began_at: str  # these two are given only when it has ended
    ended_at: str
    reason: str  # why it was withheld
    rule: str
    overridden_by: str


class Entry(_EntryParts):
    type: Literal["field", "earlier_value", "memory", "summary"]


class _ContextParts(Explained, total=False):
    sections: dict[str, str]


class Context(_ContextParts):
    text: str
    tokens: int
    blocked: bool
    consent: Consent
    items: list[Entry]
    withheld: list[Entry]


class _Outcome(TypedDict):
    results: list[Result]
    ask: Ask | None
    control: ControlDone | None


class Answered(_Outcome):
    person_id: str | None


class Ended(_Outcome, Explained):
    conversation: str
    status: TurnStatus


class _TurnParts(Explained, total=False):
    context: Context


class Turn(Answered, _TurnParts):
    id: str
    conversation: str | None
    status: TurnStatus


class Compacted(Explained):
    summary: str
    status: Literal["done", "skipped"]


class Memory(_MayBeOwed):
    id: str
    text: str
    tier: Tier
    kind: Kind
    state: str
    label: Label
    topic: str | None
    origin: str
    verified: bool
    quote: str | None
    refs: list[str]
    metadata: dict[str, Any]
    occurred_at: str | None
    began_at: str
    ended_at: str | None
    confirmed_at: str
    expires_at: str | None


class Match(Memory):
    score: float


class MemoryWithHistory(Memory):
    author: str | None
    conversation: str | None
    parents: list[str]
    superseded_by: str | None
    history: list[dict[str, Any]]


class Refusal(TypedDict):
    status: Literal["refused"]
    id: str | None
    reason: str
    hint: str


class TierOfMemories(TypedDict):
    tier: Tier
    memories: list[Memory]


class PersonState(TypedDict):
    ref: str
    person_id: str
    consent: Consent
    special_category: Consent
    paused: bool


class Held(TypedDict):
    value: Value
    quote: str | None
    origin: str
    verified: bool
    confirmed_at: str
    expires_at: str
    needs_review: bool


class PersonRecord(PersonState):
    fields: dict[str, Held]


class Receipt(TypedDict):
    receipt: str
    erased: dict[str, int]
    erased_at: str
    note: str


class Link(TypedDict):
    url: str
    expires_at: str


class Source(TypedDict):
    id: str
    title: str
    url: str | None
    updated_at: str


class _PassageParts(TypedDict, total=False):
    heading: str
    quote: str


class Passage(_PassageParts):
    excerpt: str  # the part of the text that matched best
    type: Literal["chunk", "fact"]
    citation: str
    text: str
    page: int | None
    document: Source | None
    label: Label


class Found(TypedDict):
    status: Literal["found"]
    results: list[Passage]


class NotInKnowledge(Explained):
    status: Literal["not_in_knowledge"]
    message: str


class CheckedAnswer(TypedDict):
    valid: bool
    unknown: list[str]


class Heir(TypedDict):
    agent: str
    conversation: str


class Verdict(TypedDict):
    allowed: bool
    label: Label


class Span(TypedDict):
    start: int
    end: int
    kind: str


class Masked(TypedDict):
    text: str
    spans: list[Span]


class Document(TypedDict):
    id: str
    title: str
    name: str
    label: Label
    content_hash: str
    chunks: int
    status: Literal["queued", "processing", "ready", "failed", "removed"]
    progress: int
    error: str | None
    error_code: str | None
    warning: str | None
    updated_at: str


class Tool(TypedDict):
    name: str
    description: str
    input_schema: dict[str, Any]
