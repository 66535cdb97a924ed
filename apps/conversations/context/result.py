"""A context, and how the API gives it."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from apps.conversations.context import prompt
from apps.fields.injection import Detail
from apps.memories.models import Memory
from apps.privacy.models import ConsentStatus
from apps.privacy.refusals import Reason, Withheld


@dataclass(frozen=True)
class LeftOut:
    """A field's value or a memory that is held, but is not in the context."""

    id: UUID
    reason: Withheld
    field_key: str = ""  # empty for a memory
    rule: str = ""  # the id of the rule that denied it
    overridden_by: UUID | None = None

    def to_json(self) -> dict[str, Any]:
        what = {"type": "memory", "id": self.id}
        if self.field_key:
            what = {"type": "field", "key": self.field_key}
        why = {"reason": self.reason, "rule": self.rule, "overridden_by": self.overridden_by}
        return what | {name: value for name, value in why.items() if value}


@dataclass
class Context:
    text: str = ""
    tokens: int = 0
    entries: list[Detail | Memory] = field(default_factory=list)  # in the order of the text
    sections: dict[str, str] | None = None  # of a voice brief
    summary: str = ""
    withheld: list[LeftOut] = field(default_factory=list)  # only when asked to explain
    consent: str = ConsentStatus.UNASKED
    obstacle: Reason | None = None
    is_blocked: bool = False

    @property
    def items(self) -> list[dict[str, Any]]:
        summary = [{"type": "summary", "text": self.summary}] if self.summary else []
        return [*map(_item, self.entries), *summary]

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "tokens": self.tokens,
            "blocked": self.is_blocked,
            "consent": self.consent,
            "items": self.items,
            "withheld": [each.to_json() for each in self.withheld],
            **({} if self.sections is None else {"sections": self.sections}),
            **(self.obstacle.explained() if self.obstacle else {}),
        }


def _item(entry: Detail | Memory) -> dict[str, Any]:
    if isinstance(entry, Detail):
        return value_item(entry)
    named = {"id": entry.id, "tier": entry.tier, "kind": entry.kind}
    return {"type": "memory", **named, "text": entry.text, **prompt.mark_of(entry)}


def value_item(detail: Detail) -> dict[str, Any]:
    """One that has ended is of another type, so that no host takes it for the field's value."""
    kind = "earlier_value" if detail.ended_at else "field"
    item = {"type": kind, "key": detail.field.key, "value": detail.value, **prompt.mark_of(detail)}
    return item | ({"or_perhaps": detail.rival.value} if detail.rival else {})
