from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_noop

from apps.agents.models import Agent
from apps.core import days
from apps.core.models import TENANT_POLICY, Label, TenantModel
from apps.core.sweeps import GRACE
from apps.privacy.claims import Origin, Purpose
from apps.privacy.models import Person
from apps.privacy.purpose_wording import Translations, Wording, wording_of


class FieldType(models.TextChoices):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    CHOICE = "choice"
    YES_NO = "yes_no", "Yes or no"
    LIST = "list"


class Activation(models.TextChoices):
    ALWAYS = "always"
    KEYWORD = "keyword", "On a keyword"
    TOOL = "tool", "With a tool"
    ON_REQUEST = "on_request", "On request"


class ListSelection(models.TextChoices):
    RECENT = "recent", "Most recently confirmed"
    ALL = "all"
    CLOSEST = "closest", "Closest to the conversation"


class Capture(models.TextChoices):
    STATED = "stated", "Only when stated outright"
    INFERRED = "inferred", "May be inferred"


class OnChange(models.TextChoices):
    NEWEST = "newest", "Keep the newest"
    FIRST = "first", "Keep the first"
    ASK = "ask", "Ask before replacing"


class LawfulBasis(models.TextChoices):
    # Translators: This and the next two are lawful bases, as the GDPR names them.
    CONSENT = "consent", gettext_noop("Consent")
    CONTRACT = "contract", gettext_noop("Contract")
    LEGITIMATE_INTEREST = "legitimate_interest", gettext_noop("Legitimate interest")


class Sensitivity(models.TextChoices):
    ORDINARY = "ordinary"
    SPECIAL = "special", "Special category"


def _one_of(choices: type[models.TextChoices], default: Any) -> Any:
    return models.CharField(max_length=20, choices=choices, default=default.value)


class Field(TenantModel):
    """A detail that an agent declares in advance. It holds nothing about any one person."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="fields", db_index=False)
    position = models.PositiveSmallIntegerField(default=0)
    key = models.CharField(max_length=60)
    label = models.CharField(max_length=100)
    purpose = models.CharField(max_length=500)
    translations = models.JSONField(default=dict, db_default={})  # see `translating`
    type = _one_of(FieldType, FieldType.TEXT)
    options = ArrayField(models.TextField(), default=list)
    retention_days = models.PositiveSmallIntegerField(default=180)
    priority = models.PositiveIntegerField(default=100)
    activation = _one_of(Activation, Activation.ALWAYS)
    keywords = ArrayField(models.TextField(), default=list)
    tools = ArrayField(models.TextField(), default=list)
    list_selection = _one_of(ListSelection, ListSelection.RECENT)
    list_items = models.PositiveSmallIntegerField(default=10)
    capture = _one_of(Capture, Capture.STATED)
    on_change = _one_of(OnChange, OnChange.NEWEST)
    lawful_basis = _one_of(LawfulBasis, LawfulBasis.LEGITIMATE_INTEREST)
    sensitivity = _one_of(Sensitivity, Sensitivity.ORDINARY)
    core = models.BooleanField(default=False)
    prominent = models.BooleanField(default=False)
    editable = models.BooleanField(default=True)
    contact_detail = models.BooleanField(default=False)

    reshaped_at = models.DateTimeField(null=True)  # values from before this may no longer fit
    removed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            *TENANT_POLICY,
            models.UniqueConstraint(name="field_key_unique_per_agent", fields=["agent", "key"]),
            models.CheckConstraint(
                name="field_special_category_needs_consent",
                condition=models.Q(sensitivity="ordinary") | models.Q(lawful_basis="consent"),
            ),
            models.CheckConstraint(
                name="field_core_is_not_on_request",
                condition=~models.Q(core=True, activation="on_request"),
            ),
        ]

    @property
    def is_list(self) -> bool:
        return self.type == FieldType.LIST

    @property
    def is_special(self) -> bool:
        return self.sensitivity == Sensitivity.SPECIAL

    @property
    def allowed_options(self) -> list[str]:
        return self.options if self.type in (FieldType.CHOICE, FieldType.LIST) else []

    @property
    def holds_text(self) -> bool:
        return self.type in (FieldType.TEXT, FieldType.LIST) and not self.allowed_options

    @property
    def takes_contact_details(self) -> bool:
        return self.contact_detail and self.holds_text

    @property
    def retention(self) -> timedelta:
        return timedelta(days=self.retention_days)

    @property
    def purge_at(self) -> datetime | None:
        return self.removed_at + GRACE if self.removed_at else None

    @cached_property
    def as_purpose(self) -> Purpose:
        return Purpose(str(self.id), self.label, self.purpose, self.is_special)

    @property
    def current_translations(self) -> Translations:
        return {code: each for code, each in self.translations.items() if not each.get("outdated")}

    @property
    def wording(self) -> Wording:
        return wording_of(self.label, self.purpose, self.current_translations)

    @property
    def subject(self) -> str:
        """By key, so that a forgotten field stays closed even if it is declared anew."""
        return f"field:{self.agent_id}:{self.key}"

    @property
    def audit_name(self) -> str:
        return self.label


class Value(TenantModel):
    """What one person's field holds, or held. A list has a row for each item.

    One that has ended stays until it expires. Read through `selectors`, which tell them apart.
    """

    field = models.ForeignKey(Field, models.CASCADE, related_name="values", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, related_name="values")
    slot = models.CharField(max_length=32, default="")  # a list item's keyed hash
    value = models.JSONField()
    quote = models.TextField(default="")
    origin = models.CharField(max_length=20, choices=Origin)
    verified = models.BooleanField(default=True, db_default=True)  # that the speaker was the person
    # That of the conversation which wrote it.
    label = models.CharField(
        max_length=20, choices=Label, default=Label.PUBLIC, db_default="public"
    )
    holds_contact_details = models.BooleanField(default=False)
    utc_offset = models.DurationField(default=timedelta, db_default=timedelta())  # the speaker's
    began_at = models.DateTimeField(default=timezone.now, db_default=Now())
    ended_at = models.DateTimeField(null=True)
    replaced_by = models.UUIDField(null=True)
    # The memories that may have ended it. They are told with it.
    in_doubt_with = ArrayField(models.UUIDField(), default=list, db_default=[])
    said_at = models.DateTimeField()
    confirmed_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    replacement = models.JSONField(null=True)  # the claim that waits for the person's answer
    waits_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            *TENANT_POLICY,
            models.UniqueConstraint(
                name="value_unique",
                fields=["person", "field", "slot"],
                condition=models.Q(ended_at=None),
            ),
        ]
        indexes = [
            models.Index(name="value_by_field", fields=["field", "expires_at"]),
            models.Index(name="value_by_expiry", fields=["organization", "expires_at"]),
            models.Index(
                name="value_waiting",
                fields=["organization", "waits_until"],
                condition=models.Q(waits_until__isnull=False),
            ),
        ]

    def local(self, moment: datetime | None) -> datetime | None:
        return moment and days.local(moment, self.utc_offset)


class Tally(TenantModel):
    """The latest count for a field with too many values to count while a page waits."""

    field = models.OneToOneField(Field, models.CASCADE, related_name="+")
    filled = models.PositiveIntegerField()
    needs_review = models.PositiveIntegerField()
    counted_at = models.DateTimeField()
