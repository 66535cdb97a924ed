"""The personalization page's unsaved state. It lives in the form, and only Save stores it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import QueryDict
from django.utils.crypto import get_random_string

from apps.agents.models import Agent
from apps.conversations.editing.forms import PersonalizationForm
from apps.conversations.editing.serializers import described
from apps.core.errors import KeepwellError
from apps.core.forms import Form
from apps.core.models import MAX_FIELD_LIMIT
from apps.fields import rules, tallies
from apps.fields.forms import FieldForm
from apps.fields.models import Field
from apps.fields.selectors import declared, restorable
from apps.privacy import screens

TABS = {"configuration": "Configuration", "fields": "Memory fields"}


@dataclass
class Row:
    form: FieldForm
    is_open: bool = False
    counts: tallies.Counts | None = None

    @property
    def id(self) -> str:
        return str(self.form.prefix)

    @cached_property
    def field(self) -> Field:
        """The row as a field, with the default in place of anything unreadable."""
        return rules.drafted(self.form.readable())

    @property
    def saved_key(self) -> str:
        return self.form["saved_key"].value() or ""

    @property
    def looks_special(self) -> bool:
        words = f"My {self.field.label}: {', '.join(self.field.allowed_options)}"
        return not self.field.is_special and bool(screens.special_category(words))


class Editor:
    def __init__(self, agent: Agent, data: QueryDict | None, *, validate: bool = False) -> None:
        """With `validate` the forms are bound, and so show their errors."""
        self.agent, self.is_dirty = agent, data is not None
        self.in_use, self.archived = declared(agent), restorable(agent)
        self.tab = "configuration"
        if data is None:
            initial = {**described(agent)["personalization"], "version": agent.version}
            self.settings = PersonalizationForm(initial=initial)
            self.rows = [_row_for(field) for field in self.in_use]
        else:
            self.settings = _refilled(PersonalizationForm, data, None, validate)
            prefixes = [each for each in dict.fromkeys(data.getlist("row")) if each.isalnum()]
            self.rows = [
                Row(_refilled(FieldForm, data, prefix, validate), prefix in data.getlist("open"))
                for prefix in prefixes[: 2 * MAX_FIELD_LIMIT]
            ]
        ceiling = f" At most {agent.organization.budget_ceiling}."
        for name in ("budget_tokens", "shared_budget_tokens"):
            self.settings.fields[name].help_text += ceiling

    @property
    def limit(self) -> int:
        return self.agent.organization.field_limit

    @property
    def is_full(self) -> bool:
        return len(self.rows) >= self.limit

    @property
    def forms(self) -> list[Form]:
        return [self.settings, *(row.form for row in self.rows)]

    def act(self, action: str) -> None:
        verb, _, target = action.partition(":")
        if verb == "tab" and target in TABS:
            self.tab = target
        elif verb == "add" and not self.is_full:
            self.rows.append(_row_for(Field(), is_open=True))
            self.rows[-1].form.fields["label"].widget.attrs["autofocus"] = True
        elif verb == "remove":
            self.rows = [row for row in self.rows if row.id != target]
        elif verb == "restore":
            for field in self.removed:
                if field.key == target and self.can_restore(field):
                    self.rows.append(_row_for(field))

    def can_restore(self, field: Field) -> bool:
        """Taking back a removal that is not saved yet adds nothing, so the limit allows it."""
        return field.removed_at is None or not self.is_full

    @property
    def removed(self) -> list[Field]:
        keys = {row.field.key for row in self.rows}
        return [field for field in (*self.in_use, *self.archived) if field.key not in keys]

    def changes(self) -> dict[str, Any]:
        """What the valid forms say, in the shape that a Save takes."""
        settings = dict(self.settings.cleaned_data)
        if settings.pop("end_legacy"):
            settings["legacy"] = False
        fields = [row.form.cleaned_data for row in self.rows]
        return {"version": settings.pop("version"), "personalization": settings, "fields": fields}

    @property
    def restoring(self) -> set[str]:
        return {row.saved_key for row in self.rows if row.saved_key == row.field.key}

    def show(self, error: KeepwellError) -> None:
        for path, messages in error.fields.items() or [("", [error.message])]:
            match path.split("."):
                case ["fields", position, name]:
                    form: Form = self.rows[int(position)].form
                case [*_, name]:
                    form = self.settings
            for message in messages:
                form.add_error(name if name in form.fields else None, message)

    def prepare_to_render(self) -> None:
        stored = {field.key: field for field in (*self.in_use, *self.archived)}
        counts = tallies.counts_of(list(stored.values()))
        for row in self.rows:
            if row.saved_key == row.field.key and row.saved_key in stored:
                row.counts = counts.get(stored[row.saved_key].id)
            if not self.agent.organization.special_category:
                control = row.form.fields["sensitivity"]
                control.widget.attrs["disabled"] = True
                control.help_text = "Special-category data is off. An owner can turn it on."
            if row.form.errors:
                row.is_open, self.tab = True, "fields"
        if self.settings.errors.keys() - {"__all__"}:
            self.tab = "configuration"


def _row_for(field: Field, *, is_open: bool = False) -> Row:
    form = FieldForm(initial=FieldForm.initial_for(field), prefix=f"f{get_random_string(8)}")
    return Row(form, is_open)


def _refilled(form_class: Any, data: QueryDict, prefix: str | None, validate: bool) -> Any:
    bound = form_class(data, prefix=prefix)
    if validate:
        return bound
    return form_class(initial={name: bound[name].data for name in bound.fields}, prefix=prefix)
