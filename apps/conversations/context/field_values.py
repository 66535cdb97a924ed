"""The field values that one call may be told, for a context and for the tools alike."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import partial
from itertools import compress

from apps.core.tenancy import tenant
from apps.fields import injection
from apps.fields.fit import as_text
from apps.fields.injection import Detail
from apps.fields.models import Field, Value
from apps.fields.selectors import declared
from apps.memories.models import all_memories
from apps.memories.recall.ranking import PendingQuery
from apps.memories.rules.rules import RuleFilter
from apps.memories.scope import Scope, scope_of
from apps.privacy import perimeter
from apps.privacy.calls import Call
from apps.privacy.refusals import Withheld
from apps.privacy.registry import Item
from apps.understanding.relevance import bearing_on

EARLIER_VALUES_TOLD = 6


def details_for(
    scope: Scope,
    rules: RuleFilter,
    *,
    message: str,
    tools: Collection[str] = (),
    asked_for: str = "",
    ended: bool = False,
) -> tuple[list[Detail], list[tuple[Field, Withheld]]]:
    if not (scope.state.consent_state and scope.is_personal) or scope.state.is_blocked:
        return [], []
    return injection.gather(
        scope.call,
        scope.state.consent_state,
        message=message,
        tools=tools,
        asked_for=asked_for,
        is_denied=partial(_is_denied, rules) if rules else None,
        ended=ended,
    )


def earlier_details(scope: Scope, rules: RuleFilter, query: PendingQuery | None) -> list[Detail]:
    """The values that have ended, for a message that asks about the past."""
    if not (query and declared(scope.call.agent) and query.is_about_the_past):
        return []
    with tenant(scope.organization.id):
        details, _ = details_for(scope, rules, message=query.query.text, ended=True)
    return _bearing_on(query, details)[:EARLIER_VALUES_TOLD]


def values_bearing_on(
    call: Call, query: PendingQuery, *, as_of: datetime | None, limit: int
) -> list[Detail]:
    """For a recall: those that held at that time, or that the query asks about."""
    if not declared(call.agent):
        return []
    looks_back = bool(as_of) or query.is_about_the_past
    with tenant(call.agent.organization_id):
        scope = scope_of(call)
        load = partial(details_for, scope, RuleFilter(scope), message=query.query.text)
        details = load()[0] + (load(ended=True)[0] if looks_back else [])
    if as_of:
        details = [held for each in details if (held := injection.as_of(each, as_of))]
    details = _bearing_on(query, details)[:limit]
    perimeter.note_told(call, (detail.label for detail in details))
    return [injection.narrowed(detail, query.query.text) for detail in details]


def _bearing_on(query: PendingQuery, details: Sequence[Detail]) -> list[Detail]:
    statements = list(map(_as_statement, details))
    return list(compress(details, bearing_on(query.query.text, statements))) if details else []


def _as_statement(detail: Detail) -> str:
    value = "" if detail.field.contact_detail else as_text(detail.field, detail.value)
    return f"{detail.field.label}: {value}"


def left_by_the_rules(call: Call, items: Sequence[Item]) -> list[Item]:
    """Of the entries on a person's page, those that may be said in this call."""
    if not (items and (rules := RuleFilter(scope_of(call)))):
        return list(items)
    ids = [id for item in items for id in item.row_ids]
    values = Value.objects.filter(id__in=ids).select_related("field")
    allowed = {row.id for row in values if not _is_denied(rules, row.field, row)}
    allowed |= {row.id for row in all_memories().filter(id__in=ids) if rules.allows(row)}
    return [item for item in items if item.row_ids and allowed.issuperset(item.row_ids)]


def _is_denied(rules: RuleFilter, field: Field, row: Value) -> bool:
    return rules.denies_personal(
        field.id,
        text=f"{field.label}: {as_text(field, row.value)}",
        topic=field.key,
        is_special=field.is_special,
        origin=row.origin,
        label=row.label,
        confirmed_at=row.confirmed_at,
    )
