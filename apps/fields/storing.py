"""The gate's last stage for a field: renew, replace, end, ask or store."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.db.models import Value as Literal
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core import days
from apps.core.crypto import keyed_digest
from apps.core.models import Label
from apps.core.text import folded
from apps.fields.fit import Misfit, as_text, fitted, is_same
from apps.fields.models import Field, OnChange, Value
from apps.fields.selectors import Holding, declared_by_key, live_values
from apps.privacy.claims import AskKind, Claim, Origin, Outcome, Status
from apps.privacy.models import Person
from apps.privacy.questions import tokens
from apps.privacy.questions.question_text import labelled
from apps.privacy.refusals import Reason
from apps.privacy.writer import Writer

CORRECTIONS = (Origin.CORRECTION, Origin.STAFF_CORRECTION)
UNVERIFIED = {"verified": False}  # the details of a replacement from an unverified caller
IN_DOUBT = {"in_doubt": True}  # the details of a value that may not replace the one held
MENDS_A_SLIP = {"slip": True}  # and of one that "sorry, I meant" puts in its place
REPLACEMENT_LIFE = timedelta(days=30)


def keep(writer: Writer, claim: Claim, *, approved: bool) -> Outcome:
    # A claim can wait in a token while its field is edited, so it is checked against today's.
    field = declared_by_key(writer.agent, claim.result["key"])
    if field is None or str(field.id) != claim.purpose.id:
        return Outcome.refused(claim, Reason.UNDECLARED_FIELD)
    if field.is_special != claim.purpose.special:
        return Outcome.refused(claim, Reason.SPECIAL_CATEGORY)
    if claim.holds_contact_details and not field.takes_contact_details:
        return Outcome.refused(claim, Reason.ONLY_MASKED)
    try:
        value = fitted(field, claim.value)
    except Misfit:
        return Outcome.refused(claim, Reason.DOES_NOT_FIT)

    holding = _held(writer, field)
    claim = replace(claim, label=Label.highest(claim.label, writer.label))  # in case it must wait
    items: list[Any] = value if isinstance(value, list) else [value]
    if claim.origin == Origin.STAFF_CORRECTION and _is_corrected(holding):
        return _put_to_the_person(holding, claim, Reason.AWAITS_ANSWER)
    if claim.origin in CORRECTIONS:
        return _store(writer, holding, claim, items, replacing=holding.rows)
    (item,) = items  # what a person says arrives one item at a time
    for row in holding.rows:
        if holding.fitting(row) is not None and is_same(row.value, item):
            return _renew(writer, field, row, claim)
    if objection := _objection(writer, holding, claim, approved):
        return objection
    return _store(writer, holding, claim, items, replacing=[] if field.is_list else holding.rows)


def end(writer: Writer, claim: Claim, *, approved: bool) -> Outcome:
    """The field's rule for a change holds for an ending too."""
    field = declared_by_key(writer.agent, claim.result["key"])
    row = live_values().filter(person=writer.person, field=field, id=claim.ends).first()
    if field is None or row is None:
        return Outcome(claim, Status.ENDED)
    is_corrected = row.origin == Origin.CORRECTION
    if row.verified and not writer.verified:
        return Outcome.refused(claim, Reason.UNVERIFIED)
    if field.on_change == OnChange.FIRST and not is_corrected:
        return Outcome.refused(claim, Reason.KEEPS_FIRST)
    if not approved and (is_corrected or field.on_change == OnChange.ASK):
        parts = {"label": field.wording.label, "old": as_text(field, row.value)}
        # Translators: A change, such as "Diet: no longer vegetarian".
        line = _("%(label)s: no longer %(old)s") % parts
        # Translators: A change that takes a value away, such as "Diet: remove".
        unnamed = _("%(label)s: remove") % parts
        may_name = writer.may_repeat(row.label) and not row.holds_contact_details
        return Outcome.to_confirm(claim, AskKind.REPLACE, line if may_name else unnamed)
    _end([row], at=claim.said_at)
    return Outcome(claim, Status.ENDED)


def bring_back(row: Value) -> None:
    """It had not ended after all. Whatever stands in its place ends instead."""
    in_its_place = Value.objects.filter(
        person=row.person_id, field=row.field_id, slot=row.slot, ended_at=None
    )
    _end(list(in_its_place), at=timezone.now(), by=row)
    Value.objects.filter(id=row.id).update(
        ended_at=None, replaced_by=None, in_doubt_with=[], said_at=timezone.now()
    )


def _end(rows: Sequence[Value], *, at: datetime, by: Value | None = None) -> None:
    """An old contact detail is of use to nobody, so it is not kept."""
    ending = Value.objects.filter(id__in=[row.id for row in rows])
    if any(row.holds_contact_details for row in rows):
        ending.filter(holds_contact_details=True).delete()
    ending.update(
        ended_at=Greatest("began_at", Literal(at)),
        replaced_by=by and by.id,
        replacement=None,
        waits_until=None,
    )


def let_go(writer: Writer, claim: Claim) -> None:
    waiting = Value.objects.filter(person=writer.person, field_id=claim.purpose.id)
    waiting.update(replacement=None, waits_until=None)


def can_end_later(writer: Writer) -> bool:
    """Whether any of the person's values could end with no question to them."""
    asks_first = Q(field__on_change=OnChange.ASK) | Q(origin=Origin.CORRECTION)
    return not live_values().filter(asks_first, person=writer.person, field__agent=writer.agent)


def can_decide_later(writer: Writer, fields: Collection[Field]) -> bool:
    """Whether these can be filled from stored, masked text, with no question to the person."""
    for field in fields:
        asks_first = writer.agent.confirm or field.on_change == OnChange.ASK
        is_closed = writer.forgotten.closes(field.subject)
        if asks_first or is_closed or field.is_special or field.takes_contact_details:
            return False
    held = live_values().filter(person=writer.person, field__in=fields)
    return not held.filter(origin=Origin.CORRECTION).exists()


def _held(writer: Writer, field: Field) -> Holding:
    own = Value.objects.filter(person=writer.person, field=field, ended_at=None)
    rows = list(own.order_by("-confirmed_at"))
    now = timezone.now()
    if expired := [row.id for row in rows if row.expires_at <= now]:
        Value.objects.filter(id__in=expired).delete()
    return Holding(field, [row for row in rows if row.expires_at > now])


def _is_corrected(holding: Holding) -> bool:
    return any(row.origin == Origin.CORRECTION for row in holding.rows)


def _objection(writer: Writer, holding: Holding, claim: Claim, approved: bool) -> Outcome | None:
    """What stands between a new or different value and storage."""
    field = holding.field
    is_corrected = _is_corrected(holding)
    # Adding to a list replaces nothing, and a value that no longer fits is not worth defending.
    is_change = bool(holding.rows) and not field.is_list and holding.fits
    if is_corrected and (claim.origin == Origin.INFERRED or not writer.verified):
        return Outcome.refused(claim, Reason.CORRECTION_KEPT)
    if holding.rows and field.takes_contact_details and not writer.verified:
        return Outcome.refused(claim, Reason.UNVERIFIED)  # or a faked sender could redirect calls
    is_verified = any(row.verified for row in holding.rows)
    if is_verified and not writer.verified:
        return _keep_apart(writer, holding, claim)
    if writer.verified and not is_verified:
        is_change = False  # nor is what only an unverified caller said
    if is_change and claim.said_at < holding.rows[0].said_at:
        return Outcome.refused(claim, Reason.OLDER)
    if is_change and field.on_change == OnChange.FIRST and not is_corrected:
        return Outcome.refused(claim, Reason.KEEPS_FIRST)
    if approved:
        return None
    if is_corrected or (is_change and field.on_change == OnChange.ASK):
        return _ask_to_replace(writer, holding, claim)
    if is_change and claim.details == IN_DOUBT and not writer.agent.confirm:
        return _put_to_the_person(holding, claim, Reason.IN_DOUBT)
    if writer.agent.confirm:
        line = labelled(field.wording.label, as_text(field, claim.value))
        return Outcome.to_confirm(claim, AskKind.CONFIRM, line)
    return None


def _keep_apart(writer: Writer, holding: Holding, claim: Claim) -> Outcome:
    """An unverified caller changes nothing that was verified, and is not asked to confirm."""
    waiting = holding.waiting
    is_taken = waiting and (waiting.replacement or {}).get("details") != UNVERIFIED
    if writer.agent.confirm or is_taken:
        return Outcome.refused(claim, Reason.UNVERIFIED)
    return _put_to_the_person(holding, replace(claim, details=UNVERIFIED), Reason.KEPT_APART)


def _put_to_the_person(holding: Holding, claim: Claim, reason: Reason) -> Outcome:
    """It waits beside the value, for them to choose on their page."""
    waiting = Value.objects.filter(id=(holding.waiting or holding.rows[0]).id)
    waiting.update(replacement=claim.to_json(), waits_until=timezone.now() + REPLACEMENT_LIFE)
    return Outcome(claim, Status.NEEDS_CONFIRMATION, reason)


def _ask_to_replace(writer: Writer, holding: Holding, claim: Claim) -> Outcome:
    field, row = holding.field, holding.rows[0]
    # An agent that confirms before storing leaves the new value in the token alone.
    row.replacement = None if writer.agent.confirm else claim.to_json()
    life = REPLACEMENT_LIFE if row.replacement else tokens.LIFE
    row.waits_until = timezone.now() + life
    row.save(update_fields=["replacement", "waits_until"])
    label, new = field.wording.label, as_text(field, claim.value)
    if field.is_list:
        # Translators: A change to a list, such as "Languages: add French".
        line = _("%(label)s: add %(new)s") % {"label": label, "new": new}
    elif writer.may_repeat(row.label):
        parts = {"label": label, "new": new, "old": as_text(field, row.value)}
        line = _("%(label)s: %(new)s instead of %(old)s") % parts
    else:
        line = labelled(label, new)
    return Outcome.to_confirm(claim, AskKind.REPLACE, line)


def _renew(writer: Writer, field: Field, row: Value, claim: Claim) -> Outcome:
    if row.verified and not writer.verified:
        return Outcome(claim, Status.MERGED)
    row.verified = writer.verified
    if row.origin == Origin.INFERRED and claim.origin == Origin.EXTRACTED:
        row.origin, row.quote = claim.origin, claim.quote
        row.label = Label.highest(row.label, writer.label)
    if claim.said_at >= row.said_at and claim.origin == Origin.EXTRACTED:
        row.said_at, row.replacement, row.waits_until = claim.said_at, None, None
        row.in_doubt_with = []
    row.confirmed_at = timezone.now()
    row.expires_at = row.confirmed_at + field.retention
    row.save(force_update=True)
    return Outcome(claim, Status.MERGED, row_id=row.id)


def _store(
    writer: Writer, holding: Holding, claim: Claim, items: list[Any], *, replacing: list[Value]
) -> Outcome:
    field, now = holding.field, timezone.now()
    rows = [
        Value(
            field=field,
            person=writer.person,
            slot=slot_of(writer.person, item) if field.is_list else "",
            value=item,
            quote=claim.quote,
            origin=claim.origin,
            verified=writer.verified,
            label=Label.highest(claim.label, _label_of(item, holding)),
            holds_contact_details=claim.holds_contact_details,
            utc_offset=days.offset_of(claim.said_at),
            began_at=_holds_from(item, holding, claim),
            said_at=claim.said_at,
            confirmed_at=now,
            expires_at=now + field.retention,
        )
        for item in items
    ]
    slots = {row.slot for row in rows}
    gone = [row for row in holding.rows if row in replacing or row.slot in slots]
    # What was corrected, or what only an unverified caller said, may never have been true.
    is_a_change = claim.origin not in CORRECTIONS
    ended = [row for row in replacing if is_a_change and row.verified == writer.verified]
    if ended:
        _end(ended, at=rows[0].began_at, by=rows[0])
    if wrong := [row.id for row in gone if row not in ended]:
        Value.objects.filter(id__in=wrong).delete()
    if holding.waiting and not replacing:
        let_go(writer, claim)
    Value.objects.bulk_create(rows)
    return Outcome(claim, Status.SUPERSEDED if replacing else Status.CREATED, row_id=rows[0].id)


def _holds_from(item: Any, holding: Holding, claim: Claim) -> datetime:
    """What puts a mistake right was true all along."""
    if claim.origin not in CORRECTIONS and claim.details != MENDS_A_SLIP:
        return claim.said_at
    same = (row for row in holding.rows if not holding.field.is_list or is_same(row.value, item))
    return next((row.began_at for row in same), claim.said_at)


def _label_of(item: Any, holding: Holding) -> str:
    """A correction that leaves an item as it was leaves its label too."""
    return Label.highest(*(row.label for row in holding.rows if is_same(row.value, item)))


def slot_of(person: Person, item: str) -> str:
    return keyed_digest("list item", person.id, folded(item))[:32]
