"""A memory that someone wants stored, at any tier."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from apps.core import days
from apps.core.text import one_line
from apps.memories.models import Kind, Memory, Tier
from apps.privacy.claims import Origin
from apps.privacy.masking.placeholders import without_secrets

_TIMES = ("said_at", "occurred_at", "expires_at", "due_at", "began_at")


@dataclass(frozen=True)
class Draft:
    text: str
    tier: str = Tier.PERSON
    kind: str = Kind.FACT
    origin: str = Origin.ON_REQUEST
    topic: str = ""
    quote: str = ""
    ref: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    said_at: datetime | None = None
    began_at: datetime | None = None
    occurred_at: datetime | None = None
    expires_at: datetime | None = None
    commitment: str = ""
    due_at: datetime | None = None
    supersedes: UUID | str | None = None
    corrects: UUID | str | None = None

    @property
    def time_said(self) -> datetime:
        return days.not_after(self.said_at or timezone.now(), timezone.now())

    @property
    def all_text(self) -> str:
        """A paragraph for each part, so that each is screened by itself."""
        return "\n\n".join([self.text, self.topic, *map(str, self.metadata.values())]).strip()

    def masked(self, mask: Callable[[str], str]) -> "Draft":
        """Every part of it that can hold someone's words."""
        return replace(
            self,
            text=mask(self.text.strip()),
            topic=one_line(mask(self.topic))[:100] if self.topic else "",
            quote=mask(self.quote) if self.quote else "",
            # An id may look like a phone number, so a ref loses only secrets.
            ref=without_secrets(self.ref) if self.ref else "",
            metadata=_masked_json(self.metadata, mask),
        )

    def row(self, **columns: Any) -> Memory:
        own = ("tier", "kind", "origin", "topic", "metadata", "occurred_at", "expires_at")
        given = {name: getattr(self, name) for name in (*own, "commitment", "due_at")}
        said_at = columns.get("said_at", self.time_said)
        given |= {
            "refs": [self.ref] if self.ref else [],
            "said_at": said_at,
            # A plan holds once it is made.
            "began_at": self.began_at or min(self.occurred_at or said_at, said_at),
            "utc_offset": days.offset_of(self.occurred_at or self.due_at or said_at),
        }
        return Memory(**given | columns)

    def to_json(self) -> dict[str, Any]:
        """Without the text and the quote, which the gate checks and may change."""
        data = asdict(self) | {"text": "", "quote": ""}
        return {k: str(v) if isinstance(v, datetime | UUID) else v for k, v in data.items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Draft":
        times = {name: datetime.fromisoformat(data[name]) for name in _TIMES if data.get(name)}
        return cls(**{**data, **times})


def _masked_json(value: Any, mask: Callable[[str], str], name: str = "") -> Any:
    if isinstance(value, dict):
        return {mask(key): _masked_json(inner, mask, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [_masked_json(inner, mask, name) for inner in value]
    if value is None or isinstance(value, bool):
        return value
    # With its key in front, as a label: {"password": "tulips"} has no other sign.
    label = f"{mask(name).replace('_', ' ')}: "
    masked = mask(f"{label}{value}")
    text = masked.removeprefix(label) if masked.startswith(label) else mask(str(value))
    return value if text == str(value) else text
