from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from apps.agents.models import Agent
from apps.core import journal
from apps.core.errors import found
from apps.core.forms import Form
from apps.core.sweeps import GRACE
from apps.fields import controls, merging, storing, twins
from apps.fields.capture import STORE
from apps.fields.fit import as_text, to_be_kept
from apps.fields.forms import CorrectionForm
from apps.fields.injection import out_of_use
from apps.fields.models import Field, LawfulBasis, Tally, Value
from apps.fields.selectors import Holding, declared, ended_values, holdings, live_values
from apps.privacy import fingerprints, registry
from apps.privacy.claims import Claim, Origin, Outcome, Purpose
from apps.privacy.consent_state import ConsentState
from apps.privacy.fingerprints import Forgotten
from apps.privacy.models import Person
from apps.privacy.registry import GatedStore, Item, Terms
from apps.privacy.rights.export import Coded
from apps.privacy.viewers import Viewer
from apps.privacy.writer import Writer


class Values(GatedStore):
    name = STORE
    # Translators: Labelled facts about a person, such as their home city.
    title = gettext_noop("Details")
    models = (Value,)

    def terms(self, agent: Agent) -> list[Terms]:
        return [
            Terms(
                f.as_purpose,
                f.retention_days,
                f.get_lawful_basis_display(),
                f.contact_detail,
                translations=f.current_translations,
            )
            for f in declared(agent)
        ]

    def to_be_kept(self, claim: Claim) -> str:
        # The field may have changed or gone since the claim began to wait.
        field = Field.objects.filter(id=claim.purpose.id, purpose=claim.purpose.sentence).first()
        field = field or Field(label=claim.purpose.label, purpose=claim.purpose.sentence)
        return to_be_kept(field, claim.value)

    def restates(self, writer: Writer, claim: Claim) -> bool:
        forgotten, own = writer.forgotten, Field.objects.filter(id=claim.purpose.id).first()
        items = claim.value if isinstance(claim.value, list) else [claim.value]
        is_closed = partial(controls.is_closed, forgotten, items=items)
        if is_closed(claim.subject):
            return True
        for other in controls.marked_fields(writer.person):
            if own and other.agent_id != own.agent_id and is_closed(other.subject):
                is_stated = (twins.states(other, claim.quote, item) for item in items)
                if twins.named_alike(other, own) or any(is_stated):
                    return True
        # "From Lisbon" and "to Lisbon" are alike, so one forgotten field must not close another.
        return forgotten.resembles(claim.quote, apart_from=STORE)

    def keep(self, writer: Writer, claim: Claim, *, approved: bool) -> Outcome:
        return storing.keep(writer, claim, approved=approved)

    def end(self, writer: Writer, claim: Claim, *, approved: bool) -> Outcome:
        return storing.end(writer, claim, approved=approved)

    def let_go(self, writer: Writer, claim: Claim) -> None:
        storing.let_go(writer, claim)

    def reread(
        self, consent_state: ConsentState, ids: Collection[str]
    ) -> dict[str, dict[str, Any]]:
        fields = [
            field for field in declared(consent_state.agent) if not out_of_use(consent_state, field)
        ]
        return {
            str(row.id): {
                "value": [row.value] if row.slot else row.value,
                "quote": row.quote or None,
            }
            for row in live_values().filter(id__in=ids, field__in=fields)
        }

    def holds_verified(self, consent_state: ConsentState, purpose: Purpose) -> bool:
        own = Value.objects.filter(person=consent_state.person, field=UUID(purpose.id))
        return own.filter(verified=True, expires_at__gt=timezone.now()).exists()

    def drop_refused(self, consent_state: ConsentState, *, special: bool) -> None:
        fields = Field.objects.filter(agent=consent_state.agent)
        own = [field for field in fields if field.is_special or not special]
        refused = [field for field in own if consent_state.refuses(field.as_purpose)]
        Value.objects.filter(person=consent_state.person, field__in=refused).delete()

    def scrub(self, person: Person, forgotten: Sequence[str]) -> None:
        for row in Value.objects.filter(person=person):
            before = (row.quote, row.replacement)
            row.quote = fingerprints.without(row.quote, forgotten)
            if row.replacement:
                quote = fingerprints.without(row.replacement["quote"], forgotten)
                value, was_said = str(row.replacement["value"]), quote != row.replacement["quote"]
                row.replacement = {**row.replacement, "quote": quote}
                is_told = row.replacement["details"] == storing.IN_DOUBT
                if fingerprints.without(value, forgotten) != value or (was_said and is_told):
                    row.replacement = row.waits_until = None
            if (row.quote, row.replacement) != before:
                row.save(update_fields=["quote", "replacement", "waits_until"])
                journal.changed(row, quote="", replacement=None, waits_until=None)

    def export(self, viewer: Viewer) -> Iterator[dict[str, Any]]:
        fields = _fields_open_to(viewer)
        ended = ended_values(viewer.person, fields)
        earlier = [row for holding in ended for row in holding.rows]
        for holding in [*holdings(viewer.person, fields), *ended]:
            field = holding.field
            for row in holding.oldest_first:
                yield {
                    "id": row.id,
                    "agent": field.agent.name,
                    "key": field.key,
                    "label": Coded(field.label, field.wording.label),
                    "purpose": Coded(field.purpose, field.wording.purpose),
                    "lawful_basis": LawfulBasis(field.lawful_basis),
                    "value": row.value,
                    "quote": row.quote or None,
                    "origin": Origin(row.origin),
                    "verified": row.verified,
                    "began_at": row.local(row.began_at),
                    "ended_at": row.local(row.ended_at),
                    "replaces": [each.id for each in earlier if each.replaced_by == row.id],
                    "replaced_by": row.replaced_by,
                    "said_at": row.said_at,
                    "confirmed_at": row.confirmed_at,
                    "expires_at": _deleted_at(viewer, field, row.expires_at),
                    "awaiting_value": (row.replacement or {}).get("value"),
                    "awaiting_quote": (row.replacement or {}).get("quote"),
                }

    def erase(self, person: Person) -> int:
        return Value.objects.filter(person=person).delete()[0]

    def merge(self, old: Person, new: Person) -> None:
        merging.merge_values(old, new)

    def show(self, viewer: Viewer) -> list[Item]:
        fields = _fields_open_to(viewer)
        held = [*holdings(viewer.person, fields), *ended_values(viewer.person, fields)]
        held = [each.within(viewer.labels) for each in held if _may_read(viewer, each.field)]
        items = [_item(viewer, holding) for holding in held if holding.rows]
        return items if viewer.is_staff else [*items, *_closed_items(viewer, fields)]

    def correction_form(self, viewer: Viewer, item_id: UUID, data: Any = None) -> Form:
        return CorrectionForm(_access_holding(viewer, item_id), data)

    def correct(self, viewer: Viewer, item_id: UUID, answers: dict[str, Any]) -> Outcome:
        field = _access_holding(viewer, item_id).field
        return controls.correct(viewer.writer(field.agent), field, answers["value"])

    def choose(self, viewer: Viewer, item_id: UUID, *, replace: bool) -> Outcome | None:
        holding = _access_holding(viewer, item_id)
        waiting = holding.waiting
        if viewer.is_staff or waiting is None or not waiting.replacement:
            return None
        return controls.settle(viewer.writer(holding.field.agent), waiting, replace=replace)

    def forget(self, viewer: Viewer, item_ids: Collection[UUID]) -> None:
        readable = [field for field in _fields_open_to(viewer) if _may_read(viewer, field)]
        for ended in ended_values(viewer.person, readable):
            if ended.rows[0].id in item_ids and ended.label in viewer.labels:
                writer = viewer.writer(ended.field.agent)
                controls.forget(writer, ended.field, item=str(ended.rows[0].value))
        # Any other id is of an ended value, which may just have gone with an entry that said it.
        for item_id in Field.objects.filter(id__in=item_ids).values_list("id", flat=True):
            field = _access_field(viewer, item_id)
            writer = viewer.writer(field.agent)
            if holdings(viewer.person, [field]):
                controls.forget(writer, _access_holding(viewer, item_id).field)
            # Its value may just have gone, along with another entry that said the same.
            elif not writer.forgotten.closes(field.subject):
                controls.forget(writer, field)

    def bring_back(self, viewer: Viewer, item_id: UUID) -> None:
        ended = ended_values(viewer.person, _fields_open_to(viewer))
        holding = next((each for each in ended if each.rows[0].id == item_id), None)
        is_offered = holding and _item(viewer, holding).can_come_back
        storing.bring_back(found(holding if is_offered else None, "entry").rows[0])

    def reopen(self, viewer: Viewer, item_id: UUID) -> None:
        field = _access_field(viewer, item_id)
        controls.reopen(viewer.writer(field.agent), field)


def _closed_items(viewer: Viewer, fields: Sequence[Field]) -> Iterator[Item]:
    forgotten, marked = Forgotten(viewer.person), controls.marked_fields(viewer.person)
    # What was forgotten with an agent that this page does not show closes this one's field too.
    elsewhere = [each for each in marked if each not in fields]
    for field in (each for each in fields if not each.removed_at):
        alike = [field, *(each for each in elsewhere if twins.named_alike(each, field))]
        title = field.wording.label
        if not any(forgotten.closes(each.subject) for each in alike):
            if not set(alike) & set(marked):
                continue
            # Translators: Something forgotten from a list, while the rest of it stays.
            title = _("Part of “%(label)s”") % {"label": title}
        yield Item(STORE, field.id, field.agent, title, is_closed=True)


def _fields_open_to(viewer: Viewer) -> list[Field]:
    fields = Field.objects.filter(viewer.sees()).select_related("agent__organization")
    in_order = fields.defer("agent__instructions").order_by("agent__name", "agent_id", "position")
    now = timezone.now()
    return [field for field in in_order if _deleted_at(viewer, field, now + GRACE) > now]


def _deleted_at(viewer: Viewer, field: Field, expires_at: datetime) -> datetime:
    """Removing a field, or saying no to it, can bring the end forward."""
    ends = (expires_at, field.purge_at, viewer.consent_state(field.agent).ends(field.as_purpose))
    return min(filter(None, ends))


def _may_read(viewer: Viewer, field: Field) -> bool:
    """A person sees all that is held. Reading by staff is a use, and ends when use does."""
    return not (viewer.is_staff and _why_unused(viewer, field))


def _access_field(viewer: Viewer, field_id: UUID) -> Field:
    fields = (field for field in _fields_open_to(viewer) if field.id == field_id)
    return found(next((field for field in fields if _may_read(viewer, field)), None), "entry")


def _access_holding(viewer: Viewer, field_id: UUID) -> Holding:
    held = holdings(viewer.person, [_access_field(viewer, field_id)])
    is_readable = held and held[0].label in viewer.labels
    return found(held[0] if is_readable else None, "entry")


def _why_unused(viewer: Viewer, field: Field) -> str:
    consent_state = viewer.consent_state(field.agent)
    if field.removed_at:
        return _("%(agent)s no longer asks for this.") % {"agent": field.agent.name}
    if consent_state.refuses(field.as_purpose):
        return _("You said no to this.")
    if field.is_special and not field.agent.organization.special_category:
        return _("The organization has stopped using sensitive details.")
    if not field.agent.enabled:
        return _("%(agent)s is not remembering anyone at the moment.") % {"agent": field.agent.name}
    if not consent_state.covers(field.as_purpose):
        return _("Its purpose has changed since you agreed.")
    return ""


def _item(viewer: Viewer, holding: Holding) -> Item:
    field, waiting = holding.field, holding.waiting
    first, unused = holding.oldest_first[0], _why_unused(viewer, field)
    if first.ended_at:
        is_replaced = first.replaced_by is not None
        unused = _("Something newer replaced this.") if is_replaced else _("This is no longer so.")
    origin = Origin(holding.rows[0].origin)
    replacement = waiting.replacement if waiting and not unused else None
    return Item(
        store=STORE,
        id=first.id if first.ended_at else field.id,
        agent=field.agent,
        title=field.wording.label,
        text=as_text(field, holding.value),
        purpose=field.wording.purpose,
        quotes=holding.quotes,
        origin=origin.told_to_staff if viewer.is_staff else _(origin.label),
        expires_at=_deleted_at(viewer, field, holding.expires_at),
        unused_because=unused
        or ("" if holding.fits else _("It no longer fits what is asked for.")),
        replacement=as_text(field, replacement["value"]) if replacement else "",
        replacement_by=_source_of(replacement) if replacement else "",
        is_verified=holding.verified,
        label=holding.label,
        is_labelled=True,
        is_replaced=first.ended_at is not None,
        began_at=first.local(first.began_at),
        ended_at=first.local(first.ended_at),
        replaced_by=first.replaced_by,
        can_come_back=first.ended_at is not None and (field.editable or not first.replaced_by),
        row_ids=[row.id for row in holding.rows],
        is_prominent=field.prominent and not first.ended_at,
        is_special=field.is_special,
        is_correctable=not unused and (field.editable or viewer.is_staff),
    )


def _source_of(replacement: dict[str, Any]) -> str:
    if replacement["origin"] == Origin.STAFF_CORRECTION:
        return "staff"
    return "unverified" if replacement["details"] == storing.UNVERIFIED else ""


registry.personal(Values())
registry.not_personal(Field, Tally, because="What may be stored, and counts. No values.")
