"""What a field's settings may be. The editor, the API and agent files all answer to this."""

import re
from collections.abc import Iterator
from typing import Any

from apps.core.text import distinct, one_line
from apps.fields import translating
from apps.fields.models import Activation, Field, FieldType, LawfulBasis

SETTINGS = (
    *("key", "label", "purpose", "type", "options", "retention_days", "priority"),
    *("activation", "keywords", "tools", "list_selection", "list_items", "capture", "on_change"),
    *("lawful_basis", "sensitivity", "core", "prominent", "editable", "contact_detail"),
    "translations",
)
WORD_LISTS = ("options", "keywords", "tools")
RANGES = {
    "retention_days": (1, 3650, "a retention period", " days"),
    "priority": (0, 1_000_000, "a priority", ""),
    "list_items": (1, 25, "a number of items", ""),
}
MAX_CHARACTERS = {"key": 60, "label": 100, "purpose": 500}
MAX_WORDS = 500
MAX_WORD_CHARACTERS = 200

Declaration = dict[str, Any]


def declaration_of(field: Field) -> Declaration:
    return {name: getattr(field, name) for name in SETTINGS}


def drafted(declaration: Declaration) -> Field:
    """An unsaved field with these settings, tidied, and the default for each one left out."""
    field = Field(**{k: v for k, v in declaration.items() if k in SETTINGS and v is not None})
    for name in MAX_CHARACTERS:
        setattr(field, name, one_line(getattr(field, name)))
    for name in WORD_LISTS:
        setattr(field, name, distinct(getattr(field, name)))
    field.translations = translating.tidied(field.translations)
    if field.is_special:
        field.lawful_basis = LawfulBasis.CONSENT
    return field


def problems_of(field: Field) -> Iterator[tuple[str, str]]:
    """Each setting that is wrong, with what to do about it."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", field.key):
        yield "key", "Enter a key of lower-case letters, digits and _ that starts with a letter."
    if not field.label:
        yield "label", "Enter a label. The person sees it."
    if not field.purpose:
        yield "purpose", "Enter a purpose. It is the sentence that the person is told."
    for name, limit in MAX_CHARACTERS.items():
        if len(getattr(field, name)) > limit:
            yield name, f"Shorten the {name} to {limit} characters or fewer."
    for message in translating.problems_of(field.translations, MAX_CHARACTERS):
        yield "translations", message
    for name, (low, high, what, unit) in RANGES.items():
        if not low <= getattr(field, name) <= high:
            yield name, f"Enter {what} between {low} and {high}{unit}."
    for name in WORD_LISTS:
        words = getattr(field, name)
        if len(words) > MAX_WORDS or any(len(word) > MAX_WORD_CHARACTERS for word in words):
            yield name, f"Enter up to {MAX_WORDS}, each of up to {MAX_WORD_CHARACTERS} characters."
    if field.type == FieldType.CHOICE and not field.options:
        yield "options", "Enter the options to choose from."
    if field.activation == Activation.KEYWORD and not field.keywords:
        yield "keywords", "Enter at least one keyword."
    if field.activation == Activation.TOOL and not field.tools:
        yield "tools", "Enter at least one tool name."
    if field.core and field.activation == Activation.ON_REQUEST:
        yield "core", "A core field is always included, so it cannot be on request."
