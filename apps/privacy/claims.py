"""What goes into the write gate, and what comes out."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db import models
from django.utils.translation import gettext_noop

from apps.core.models import Label
from apps.privacy.refusals import Reason

Scalar = str | int | float | bool


class Origin(models.TextChoices):
    # Translators: This and the next few say where a remembered detail came from.
    EXTRACTED = "extracted", gettext_noop("You said this")
    INFERRED = "inferred", gettext_noop("Inferred from what you said")
    CORRECTION = "correction", gettext_noop("Corrected by you")
    STAFF_CORRECTION = "staff_correction", gettext_noop("Corrected by staff")
    BY_HAND = "by_hand", gettext_noop("Written by staff")
    ON_REQUEST = "on_request", gettext_noop("Noted by the agent")
    HOST = "host", gettext_noop("Recorded by the application")
    IMPORT = "import", gettext_noop("Brought over from an earlier system")
    CONSOLIDATION = "consolidation", gettext_noop("Put together from other memories")

    @property
    def in_short(self) -> str:
        words = {self.ON_REQUEST: "On request", self.HOST: "Application", self.BY_HAND: "By hand"}
        return words.get(self, self.value.replace("_", " ").capitalize())

    @property
    def told_to_staff(self) -> str:
        own_words = {
            self.EXTRACTED: "They said this",
            self.INFERRED: "Inferred from what they said",
            self.CORRECTION: "Corrected by them",
        }
        return own_words.get(self, self.label)


class Status(StrEnum):
    CREATED = "created"
    MERGED = "merged"
    SUPERSEDED = "superseded"
    ENDED = "ended"
    NEEDS_CONSENT = "needs_consent"
    NEEDS_CONFIRMATION = "needs_confirmation"
    PROPOSED = "proposed"
    REFUSED = "refused"
    FAILED = "failed"


STORED = (Status.CREATED, Status.MERGED, Status.SUPERSEDED)


class AskKind(StrEnum):
    """In the order in which they are asked."""

    CONSENT = "consent"
    REPLACE = "replace"
    CONFIRM = "confirm"
    ERASE = "erase"


@dataclass(frozen=True)
class Purpose:
    """One thing that a person can agree to. A changed sentence is a new question."""

    id: str
    label: str
    sentence: str
    special: bool = False

    @property
    def as_recorded(self) -> str:
        return f"{self.label}: {self.sentence}"


@dataclass(frozen=True)
class Claim:
    """Something about a person that wants to be stored."""

    store: str
    subject: str  # what the store files it under, and what forgetting closes
    purpose: Purpose
    value: Scalar | list[str]
    origin: Origin
    said_at: datetime
    result: Mapping[str, str]  # how the API names it
    quote: str = ""
    is_free_text: bool = True  # a declared option, a date or a yes cannot hide anything
    takes_contact_details: bool = False
    originals: Mapping[str, str] = field(default_factory=dict)  # behind the value's placeholders
    holds_contact_details: bool = False
    label: str = Label.PUBLIC
    amends: bool = False  # it corrects something that is held
    ends: str = ""  # the id of a row that no longer holds; such a claim stores nothing
    details: Mapping[str, Any] = field(default_factory=dict)  # the store's own, already masked
    prepared: Any = field(default=None, compare=False)  # model work done ahead; never in a token

    @property
    def cannot_wait(self) -> bool:
        """Only masked text may be held, so a contact detail is stored now or never."""
        return self.holds_contact_details or bool(self.originals)

    @classmethod
    def ending(
        cls, row_id: UUID, store: str, purpose: Purpose, said_at: datetime, **result: str
    ) -> "Claim":
        return cls(store, "", purpose, "", Origin.EXTRACTED, said_at, result, ends=str(row_id))

    def with_prepared(self, prepared: Any) -> "Claim":
        return replace(self, prepared=prepared)

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self.with_prepared(None)), "said_at": self.said_at.isoformat()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Claim":
        typed = {
            "purpose": Purpose(**data["purpose"]),
            "origin": Origin(data["origin"]),
            "said_at": datetime.fromisoformat(data["said_at"]),
        }
        return cls(**{**data, **typed})


@dataclass(frozen=True)
class Outcome:
    claim: Claim
    status: Status
    reason: Reason | None = None
    row_id: UUID | None = None
    ask: AskKind | None = None
    question: str = ""  # this claim's line in a question to confirm or replace

    @classmethod
    def refused(cls, claim: Claim, reason: Reason) -> "Outcome":
        return cls(claim, Status.REFUSED, reason)

    @classmethod
    def to_confirm(cls, claim: Claim, ask: AskKind, question: str) -> "Outcome":
        status, reason = Status.NEEDS_CONFIRMATION, Reason.AWAITS_ANSWER
        return cls(claim, status, reason, ask=ask, question=question)

    def to_json(self) -> dict[str, Any]:
        result: dict[str, Any] = {**self.claim.result, "status": self.status}
        is_memory = result["type"] == "memory"
        if is_memory:
            result["id"] = self.row_id
        if self.status != Status.REFUSED and not self.claim.ends:
            result |= {
                "text" if is_memory else "value": self.claim.value,
                "quote": self.claim.quote or None,
            }
        return result | (self.reason.explained() if self.reason else {})
