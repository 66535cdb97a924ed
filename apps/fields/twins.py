"""Other agents' fields that hold the same detail. Forgetting and correcting reach them all."""

import re
from collections.abc import Sequence

from apps.core.text import folded, mentions
from apps.fields.capture import values_stated
from apps.fields.fit import is_same
from apps.fields.models import Field, Value
from apps.fields.selectors import Holding, ended_values, holdings
from apps.privacy.masking import PLACEHOLDER
from apps.privacy.masking.placeholders import masked_text
from apps.privacy.models import Person


def named_alike(one: Field, other: Field) -> bool:
    return one.agent_id != other.agent_id and (one.key == other.key or labelled_alike(one, other))


def labelled_alike(one: Field, other: Field) -> bool:
    return folded(one.label) == folded(other.label)


def twins_of(
    person: Person,
    field: Field,
    rows: Sequence[Value],
    *,
    with_any_value: bool = False,
    ended: bool = False,
) -> list[Holding]:
    """A shared key is not enough, since two agents may each have a `size` of their own.

    With `ended`, what those fields once held counts too.
    """
    others = Field.objects.filter(values__person=person).exclude(agent=field.agent_id).distinct()
    fields = list(others.select_related("agent__organization"))
    return [
        holding
        for holding in [*holdings(person, fields), *(ended_values(person, fields) if ended else ())]
        if labelled_alike(field, holding.field)
        or _repeats(holding, field, rows)
        or (with_any_value and any(states(field, row.quote, row.value) for row in holding.rows))
    ]


def _repeats(holding: Holding, field: Field, rows: Sequence[Value]) -> bool:
    """Whether it has one of these values, and from words that would fill either field."""
    other = holding.field
    return any(
        other.key == field.key
        or _corrected_together(row, theirs)
        or states(other, row.quote, theirs.value)
        or states(field, theirs.quote, row.value)
        for row in rows
        for theirs in holding.rows
        if agree(field, row.value, other, theirs.value)
    )


def _corrected_together(row: Value, theirs: Value) -> bool:
    """A correction has no quote to compare, and is written to every twin with one time."""
    return not (row.quote or theirs.quote) and row.said_at == theirs.said_at


def agree(field: Field, value: object, other: Field, theirs: object) -> bool:
    """Whether two fields hold one value, each in its own spelling."""
    return is_same(_as_option(other, value), theirs) or is_same(_as_option(field, theirs), value)


def _as_option(field: Field, value: object) -> object:
    """One agent's "window" is another's "Window seat"."""
    if not isinstance(value, str) or any(is_same(each, value) for each in field.allowed_options):
        return value
    near = [o for o in field.allowed_options if mentions(o, value) or mentions(value, o)]
    return near[0] if len(near) == 1 else value


def states(field: Field, statement: str, value: object) -> bool:
    stated, value = values_stated([field], statement), _as_option(field, value)
    return any(is_same(each, value) or _masks(each, value) for each in stated)


def _masks(stated: object, value: object) -> bool:
    """A quote has a placeholder, numbered within its message, where a contact detail was said."""
    if not (isinstance(stated, str) and isinstance(value, str) and PLACEHOLDER.search(stated)):
        return False
    return is_same(*(re.sub(r"_\d+]", "]", text) for text in (stated, masked_text(value))))
