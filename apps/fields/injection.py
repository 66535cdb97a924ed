"""Which of a person's values may reach the prompt for this message."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from apps.core.models import Label
from apps.core.text import folded, mentions_folded
from apps.fields.models import Activation, Field, ListSelection, Value
from apps.fields.selectors import Holding, bare_holdings, declared, ended_values, holdings
from apps.fields.storing import IN_DOUBT
from apps.inference.embedding import get_embedder
from apps.privacy import perimeter, screens
from apps.privacy.calls import Call
from apps.privacy.claims import Claim
from apps.privacy.consent_state import ConsentState
from apps.privacy.refusals import Withheld

CLOSEST_AMONG = 100  # each item is embedded on the spot, so only the most recent compete
CLOSEST_READS_CHARACTERS = 2_000


@dataclass(frozen=True)
class Detail:
    """A field with what it holds. A list's items are most recently confirmed first."""

    field: Field
    value: Any
    label: str = Label.PUBLIC
    verified: bool = True
    rows: Sequence[Value] = ()
    rival: Claim | None = None  # said later, but perhaps not in its place

    @property
    def began_at(self) -> datetime | None:
        return min(filter(None, (row.local(row.began_at) for row in self.rows)), default=None)

    @property
    def ended_at(self) -> datetime | None:
        return self.rows[0].local(self.rows[0].ended_at) if self.rows else None

    @property
    def in_doubt_with(self) -> list[UUID]:
        return [id for row in self.rows if not row.ended_at for id in row.in_doubt_with]


def gather(
    call: Call,
    consent_state: ConsentState,
    *,
    message: str,
    tools: Collection[str],
    asked_for: str = "",
    is_denied: Callable[[Field, Value], bool] | None = None,
    ended: bool = False,
) -> tuple[list[Detail], list[tuple[Field, Withheld]]]:
    """`asked_for` is the key of a field that a tool reads, whatever its activation.

    `is_denied` stands for the retrieval rules, which judge each item of a list by itself.
    With `ended`, this gives the values that have ended instead, each by itself.
    """
    details, withheld = [], []
    words, labels = folded(message), perimeter.labels_told_to(call)
    load = ended_values if ended else holdings if is_denied else bare_holdings
    for held in load(consent_state.person, declared(consent_state.agent)):
        if ended and held.rows[0].ended_at == held.rows[0].began_at:
            continue  # a slip, which never held
        field, holding = held.field, held.within(labels)
        if is_denied and holding.rows:
            holding = Holding(field, [row for row in holding.rows if not is_denied(field, row)])
            if not holding.rows:
                withheld.append((field, Withheld.DENIED_BY_RULE))
                continue
        rows = [row for row in holding.rows if holding.fitting(row) is not None]
        items = list(map(holding.fitting, rows))
        if reason := out_of_use(consent_state, field):
            withheld.append((field, reason))
        elif _is_special_in_an_ordinary_field(held):
            withheld.append((field, Withheld.SPECIAL_CATEGORY))
        elif not call.verified and (field.is_special or field.contact_detail or not holding.rows):
            withheld.append((field, Withheld.UNVERIFIED))
        elif not holding.rows:
            withheld.append((field, Withheld.NEEDS_CONVERSATION))
        elif not items:
            withheld.append((field, Withheld.NEEDS_REVIEW))
        elif field.key != asked_for and not is_active(field, words, tools):
            withheld.append((field, Withheld.INACTIVE))
        else:
            value = items if field.is_list else items[0]
            rival = _rival_of(holding, is_denied)
            details.append(Detail(field, value, holding.label, holding.verified, rows, rival))
    return details, withheld


def _rival_of(holding: Holding, is_denied: Callable[[Field, Value], bool] | None) -> Claim | None:
    waiting = holding.waiting.replacement if holding.waiting else None
    if not waiting or waiting["details"] != IN_DOUBT or waiting["label"] != Label.PUBLIC:
        return None
    rival = Claim.from_json(waiting)
    as_if_held = Value(value=rival.value, origin=rival.origin, confirmed_at=rival.said_at)
    return None if is_denied and is_denied(holding.field, as_if_held) else rival


def _is_special_in_an_ordinary_field(holding: Holding) -> bool:
    """The gate refuses such a value, but the field may have been given its label since."""
    field = holding.field
    if field.is_special or field.contact_detail or not screens.special_label(field.label):
        return False
    return any(screens.special_value(field.label, row.value) for row in holding.rows)


def out_of_use(consent_state: ConsentState, field: Field) -> Withheld | None:
    if field.is_special and not consent_state.agent.organization.special_category:
        return Withheld.SPECIAL_CATEGORY
    return None if consent_state.covers(field.as_purpose) else Withheld.NO_CONSENT


def is_active(field: Field, folded_message: str, tools: Collection[str]) -> bool:
    if field.core or field.activation == Activation.ALWAYS:
        return True
    if field.activation == Activation.KEYWORD:
        return any(mentions_folded(folded_message, folded(keyword)) for keyword in field.keywords)
    if field.activation == Activation.TOOL:
        return not set(map(folded, field.tools)).isdisjoint(map(folded, tools))
    return False


def as_of(detail: Detail, moment: datetime) -> Detail | None:
    """With only what held then."""
    rows = [
        r for r in detail.rows if r.began_at <= moment and not (r.ended_at and r.ended_at <= moment)
    ]
    if not rows:
        return None
    return replace(
        detail, rows=rows, value=[r.value for r in rows] if detail.field.is_list else detail.value
    )


def needs_message(detail: Detail) -> bool:
    """Whether choosing this list's items takes a model, and so a masked message."""
    field = detail.field
    is_closest = field.is_list and field.list_selection == ListSelection.CLOSEST
    return is_closest and len(detail.value) > field.list_items


def narrowed(detail: Detail, masked_message: str) -> Detail:
    """A list cut to the items that its field lets through."""
    field, items = detail.field, detail.value
    if not field.is_list or field.list_selection == ListSelection.ALL:
        return detail
    if masked_message and needs_message(detail) and not field.contact_detail:
        embedder, items = get_embedder(), items[:CLOSEST_AMONG]
        (query,) = embedder.embed_queries([masked_message[-CLOSEST_READS_CHARACTERS:]])
        scores = embedder.embed_passages(items) @ query
        items = [items[index] for index in (-scores).argsort(kind="stable")]
    return replace(detail, value=items[: field.list_items])
