from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from apps.core import languages
from apps.core.forms import CommaList, Form, choice, switch, text, whole_number
from apps.fields import models, rules
from apps.fields.models import FieldType
from apps.fields.selectors import Holding

_OF_A_TRANSLATION = ("label", "purpose", "outdated")


class FieldForm(Form):
    """One row of the editor."""

    label = text("Label", "The person sees this.", placeholder="Home city")
    key = text("Key", "Its name in the API. A changed key is another field.", spellcheck="false")
    purpose = text(
        "Purpose",
        "The exact sentence that the person is told. Changing it asks them again.",
        placeholder="To suggest places near you.",
    )
    type = choice("Type", FieldType.choices, "A value that does not fit is refused.")
    options = CommaList("Options", "Comma-separated. A list with none accepts anything.")
    capture = choice("Capture", models.Capture.choices, "Whether a hint is enough.")
    on_change = choice("On change", models.OnChange.choices, "When they later say otherwise.")
    retention_days = whole_number("Retention in days", "From the last confirmation; up to 3650.")
    activation = choice("Activation", models.Activation.choices, "When it reaches the prompt.")
    keywords = CommaList("Keywords", "Comma-separated. Whole words only, in any letter case.")
    tools = CommaList("Tool names", "Comma-separated. Used while one of them is on offer.")
    priority = whole_number("Priority", "Over budget, the highest number is dropped first.")
    list_selection = choice(
        "List selection", models.ListSelection.choices, "Which items reach the prompt."
    )
    list_items = whole_number("List items", "How many reach the prompt, 1 to 25. All are stored.")
    sensitivity = choice(
        "Sensitivity", models.Sensitivity.choices, "Health, beliefs and the like are special."
    )
    lawful_basis = choice("Lawful basis", models.LawfulBasis.choices, "Why you may hold it.")
    core = switch("Core", "Always included and never trimmed, even over budget.")
    prominent = switch("Prominent", "Has its own place at the top of the person’s page.")
    editable = switch("Editable", "The person may correct it. They see it either way.")
    contact_detail = switch(
        "Holds a contact detail", "Keeps an email, phone or address unmasked. Never a secret."
    )
    saved_key = forms.CharField(required=False, widget=forms.HiddenInput)
    new_language = forms.CharField(
        label="Language to translate into", required=False, widget=forms.Select
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.languages: list[str] = []
        self._offer_the_rest()
        for code in languages.COVERED:
            if f"label_{code}" in self.initial or self.add_prefix(f"label_{code}") in self.data:
                self.add_translation(code)

    def add_translation(self, code: str) -> None:
        name = languages.name_of(code)
        self.languages.append(code)
        self.fields[f"label_{code}"] = text(f"{name} label", lang=code)
        self.fields[f"purpose_{code}"] = text(f"{name} purpose", lang=code)
        self.fields[f"outdated_{code}"] = switch(
            "Out of date, so not shown",
            "The purpose has changed. Translate it again, or turn this off if it is still right.",
        )
        self._offer_the_rest()

    @property
    def untranslated(self) -> list[str]:
        """English comes last: most fields are written in it."""
        rest = (code for code in languages.COVERED if code not in self.languages)
        return sorted(rest, key=lambda code: (code == languages.ENGLISH, languages.name_of(code)))

    def _offer_the_rest(self) -> None:
        choices = [(code, languages.name_of(code)) for code in self.untranslated]
        self.fields["new_language"].widget.choices = choices

    def translation_controls(self) -> Iterator[list[forms.BoundField]]:
        for code in self.languages:
            yield [self[f"{part}_{code}"] for part in _OF_A_TRANSLATION]

    def readable(self) -> dict[str, Any]:
        answers = super().readable()
        translations = {
            code: {part: answers.get(f"{part}_{code}", "") for part in _OF_A_TRANSLATION}
            for code in self.languages
        }
        return answers | {"translations": translations}

    @property
    def title(self) -> str:
        return self["label"].value() or self["key"].value() or "New field"

    @classmethod
    def showing(cls, field: models.Field, *, prefix: str) -> "FieldForm":
        initial = {**rules.declaration_of(field), "saved_key": field.key}
        for code, translation in field.translations.items():
            initial |= {f"{part}_{code}": value for part, value in translation.items()}
        return cls(initial=initial, prefix=prefix)


class CorrectionForm(Form):
    def __init__(self, holding: Holding, data: Any) -> None:
        super().__init__(data)
        self.declared = field = holding.field
        current: Any = holding.value if holding.fits else None
        if field.is_list and not isinstance(current, list):
            current = [] if current is None else [current]
        control = _control_for(field)
        control.label = field.wording.label
        control.error_messages["required"] = _("Give an answer. To remove it, use Forget instead.")
        self.fields["value"] = control
        self.initial["value"] = "\n".join(current) if _is_lines(field) else current

    def clean_value(self) -> Any:
        value = self.cleaned_data["value"]
        if _is_lines(self.declared):
            return [line for line in value.splitlines() if line.strip()]
        return value.isoformat() if self.declared.type == FieldType.DATE else value


def _is_lines(field: models.Field) -> bool:
    return field.is_list and not field.options


def _control_for(field: models.Field) -> forms.Field:
    options = [(option, option) for option in field.allowed_options]
    if _is_lines(field):
        area = forms.Textarea({"rows": 5, "dir": "auto"})
        return forms.CharField(help_text=_("One on each line."), widget=area)
    if field.is_list:
        return forms.MultipleChoiceField(choices=options, widget=forms.CheckboxSelectMultiple)
    if field.type == FieldType.CHOICE:
        return forms.ChoiceField(choices=options)
    if field.type == FieldType.YES_NO:
        answers = [("True", _("Yes")), ("False", _("No"))]
        return forms.TypedChoiceField(
            choices=answers, coerce=lambda answer: answer == "True", widget=forms.RadioSelect
        )
    if field.type == FieldType.NUMBER:
        return forms.FloatField(widget=forms.TextInput({"inputmode": "decimal", "class": "short"}))
    if field.type == FieldType.DATE:
        return forms.DateField(widget=forms.DateInput({"type": "date"}))
    return forms.CharField(widget=forms.TextInput({"dir": "auto"}))
