from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import F, Func, Q, QuerySet, UUIDField, Value
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from apps.agents.models import Agent
from apps.core import journal, languages
from apps.core.errors import Forbidden, found
from apps.core.forms import Form
from apps.core.text import mentions
from apps.fields.controls import restates_forgotten
from apps.memories import commitments, decay, legacy, purposes
from apps.memories.forms import NoteForm, PersonalCorrectionForm
from apps.memories.models import (
    DIRECTIONS,
    PERSONAL_TIERS,
    Change,
    Kind,
    Memory,
    Reach,
    Run,
    Source,
    State,
    Tier,
    all_memories,
)
from apps.memories.scope import agreed_writers, shared_memories
from apps.memories.write import merging, personal, storing
from apps.memories.write.drafts import Draft
from apps.memories.write.shared import check_may_change
from apps.organizations import audit
from apps.organizations.actors import Actor
from apps.organizations.models import Action
from apps.privacy import blocks, fingerprints, gate, registry
from apps.privacy.claims import Claim, Origin, Outcome, Purpose
from apps.privacy.consent_state import ConsentState
from apps.privacy.masking.placeholders import masked_text
from apps.privacy.models import Fingerprint, Person
from apps.privacy.refusals import Reason
from apps.privacy.registry import DroppedValues, GatedStore, Item, Mention, Terms
from apps.privacy.rights.export import Coded
from apps.privacy.viewers import Viewer
from apps.privacy.writer import Writer


class Memories(GatedStore):
    name = purposes.STORE
    # Translators: Remembered statements, in free text.
    title = gettext_noop("Memories")
    models = (Memory, Change, Source, Reach)
    addition = "Add a memory"

    def terms(self, agent: Agent) -> list[Terms]:
        both = [purposes.purpose_for(agent, special=special) for special in (False, True)]
        days = max(decay.decay_of(agent.organization, tier).purge.days for tier in PERSONAL_TIERS)
        return [
            Terms(purpose, days, reaches_other_agents=purpose == purposes.SHARED)
            for purpose in both
            if agent.remembers_people
        ]

    def mentions(self, actor: Actor, names: Sequence[str]) -> list[Mention]:
        return [
            Mention(
                f"{row.get_tier_display()} memory",
                row.text,
                reverse("console:change_memory", args=[row.id]),
            )
            for row in shared_memories(actor.organization).order_by("created_at").iterator()
            if any(mentions(f"{row.text} {row.topic} {row.refs} {row.metadata}", n) for n in names)
        ]

    def objection(self, writer: Writer, claim: Claim) -> Reason | None:
        return personal.objection(writer, claim)

    def restates(self, writer: Writer, claim: Claim) -> bool:
        return restates_forgotten(writer, str(claim.value))

    def keep(self, writer: Writer, claim: Claim, *, approved: bool) -> Outcome:
        return personal.keep(writer, claim, approved=approved)

    def end(self, writer: Writer, claim: Claim, *, approved: bool) -> Outcome:
        return personal.end(writer, claim)

    def reread(
        self, consent_state: ConsentState, ids: Collection[str]
    ) -> dict[str, dict[str, Any]]:
        rows = all_memories().filter(decay.unexpired(), person=consent_state.person, id__in=ids)
        is_open = consent_state.agent.organization.special_category and consent_state.covers(
            purposes.SPECIAL
        )
        return {
            str(row.id): {"id": row.id, "text": row.text, "quote": row.quote or None}
            for row in rows
            if is_open or not row.is_special
        }

    def holds_verified(self, consent_state: ConsentState, purpose: Purpose) -> bool:
        own = all_memories().filter(
            person=consent_state.person, writers__contains=[consent_state.agent.id]
        )
        return own.filter(is_special=purpose.special, verified=True).exists()

    def drop_refused(self, consent_state: ConsentState, *, special: bool) -> None:
        own = Memory.objects.filter(person=consent_state.person)
        for is_special in {special, True}:
            if consent_state.refuses(purposes.purpose_for(consent_state.agent, special=is_special)):
                _drop_writer(own.filter(is_special=is_special), consent_state.agent)

    def drop_agent(self, agent: Agent) -> None:
        _drop_writer(Memory.objects.filter(tier__in=PERSONAL_TIERS), agent)

    def scrub(self, person: Person, forgotten: Sequence[str]) -> None:
        commitments.drop_repeating(person, forgotten)
        for row in all_memories().filter(person=person).exclude(quote=""):
            if (quote := fingerprints.without(row.quote, forgotten)) != row.quote:
                Memory.objects.filter(id=row.id).update(quote=quote)
                journal.changed(row, quote="")

    def stop_telling(self, person: Person, wrong: Sequence[str]) -> None:
        commitments.cut_out(person, wrong)

    def drop_repeating(self, person: Person, gone: DroppedValues) -> None:
        if gone.in_any_words:
            storing.forget(
                person.id,
                [each for each in _near_a_fingerprint(person) if gone.fills_the_field(each.text)],
            )
        for words in gone.words:
            holding = all_memories().filter(person=person, text__icontains=words)
            storing.forget(person.id, [each for each in holding if gone.fills_the_field(each.text)])

    def export(self, viewer: Viewer) -> Iterator[dict[str, Any]]:
        organization = viewer.actor.organization
        learned = Q(learned_from=viewer.person)
        if viewer.agent_ids is not None:
            learned &= Q(writers__overlap=list(viewer.agent_ids))
        agents = {agent.id: agent for agent in Agent.objects.defer("instructions")}
        yield from blocks.listed(viewer.person)
        rows = all_memories().filter(_seen_by(viewer) | learned, decay.unexpired())
        rows = rows.exclude(decay.past(organization, "purge")).order_by("created_at")
        replaced = defaultdict(list)
        for id, successor in rows.exclude(superseded_by=None).values_list("id", "superseded_by"):
            replaced[successor].append(id)
        for row in rows.iterator():
            names = (
                "id",
                "text",
                "verified",
                "tier",
                "kind",
                "state",
                "topic",
                "label",
                "origin",
                "quote",
                "refs",
            )
            times = ("occurred_at", "began_at", "ended_at", "said_at")
            yield {name: getattr(row, name) for name in (*names, "metadata", "confirmed_at")} | {
                **{name: row.local(getattr(row, name)) for name in times},
                **({"said_by": row.said_by, "due_on": row.due_on} if row.commitment else {}),
                "replaces": replaced[row.id],
                "replaced_by": row.superseded_by_id,
                "tier": Tier(row.tier),
                "kind": Kind(row.kind),
                "state": Coded(
                    row.state, _("In use") if row.state == State.LIVE else _("Not in use")
                ),
                "origin": Origin(row.origin),
                "other_wordings": [each["text"] for each in row.wordings],
                "agent": ", ".join(agents[id].name for id in row.writers if id in agents),
                "purpose": _(_purpose_of(row)) if row.is_personal else None,
                "expires_at": decay.ends_at(organization, row),  # when its use ends
                "kept_until": _deleted_at(viewer, row, agents),
            }

    def erase(self, person: Person) -> int:
        Reach.objects.filter(digest__in=person.conversations.values("digest")).delete()
        # A host holds these under no person, so the notice of the erasure would not reach them.
        lessons = list(Memory.objects.filter(learned_from=person).only("is_summary", "summary"))
        storing.forget(None, lessons)
        _, deleted = Memory.objects.filter(person=person).only("id").delete()
        return len(lessons) + deleted.get(Memory._meta.label, 0)

    def merge(self, old: Person, new: Person) -> None:
        merging.merge_memories(old, new)

    def show(self, viewer: Viewer) -> list[Item]:
        agents = {agent.id: agent for agent in Agent.objects.defer("instructions")}
        agreed = set(agreed_writers(viewer.consents))
        items = [_item(viewer, row, agents, agreed) for row in readable_by(viewer)]
        closed = {mark.entry_id: _closed_item(mark) for mark in _marks(viewer)}
        return [*items, *closed.values()]

    def addition_form(self, viewer: Viewer, data: Any = None) -> Form | None:
        agreed = viewer.agents().filter(id__in=agreed_writers(viewer.consents), enabled=True)
        agents = [agent for agent in agreed if agent.remembers_people] if viewer.is_staff else []
        return NoteForm(agents, data) if agents else None

    def add(self, viewer: Viewer, answers: dict[str, Any]) -> Outcome:
        check_may_change(viewer.actor, answers["kind"])
        agent = found(viewer.agents().filter(id=answers["agent"]).first(), "agent")
        return _write(
            viewer, agent, Draft(answers["value"], kind=answers["kind"], origin=Origin.BY_HAND)
        )

    def correction_form(self, viewer: Viewer, item_id: UUID, data: Any = None) -> Form:
        return PersonalCorrectionForm(data, initial={"value": _access(viewer, item_id).text})

    def correct(self, viewer: Viewer, item_id: UUID, answers: dict[str, Any]) -> Outcome:
        row = _access(viewer, item_id)
        if viewer.is_staff:
            check_may_change(viewer.actor, row.kind)
        elif row.said_by == "assistant":  # or anyone could promise themselves a refund
            raise Forbidden(gettext_noop("The assistant said this"))
        origin = Origin.STAFF_CORRECTION if viewer.is_staff else Origin.CORRECTION
        draft = Draft(answers["value"], row.tier, row.kind, origin, row.topic, corrects=row.id)
        draft = replace(draft, commitment=row.commitment, due_at=row.local(row.due_at))
        if answers["has_changed_since"]:
            draft = replace(draft, corrects=None, supersedes=row.id)
        writers = Agent.objects.filter(id__in=row.writers).select_related("organization")
        agent = writers.filter(viewer.sees("id")).first() or writers[0]
        return _write(viewer, agent, draft)

    def forget(self, viewer: Viewer, item_ids: Collection[UUID]) -> None:
        memories = list(readable_by(viewer).filter(id__in=item_ids))
        for memory in memories if viewer.is_staff else ():
            check_may_change(viewer.actor, memory.kind)
        through = None if viewer.is_staff else next(iter(viewer.agent_ids or ()), None)
        personal.forget(
            actor=viewer.actor, person=viewer.person, memories=memories, through=through
        )

    def close(self, viewer: Viewer, item_id: UUID) -> None:
        commitments.close(_access(viewer, item_id))

    def bring_back(self, viewer: Viewer, item_id: UUID) -> None:
        storing.bring_back(_access(viewer, item_id), by_staff=False)

    def reopen(self, viewer: Viewer, item_id: UUID) -> None:
        found(fingerprints.lift(_marks(viewer).filter(entry_id=item_id)) or None, "entry")
        audit.record(viewer.actor, Action.PERSON_REOPENED, viewer.person.id, memory_id=item_id)


def _near_a_fingerprint(person: Person) -> Iterator[Memory]:
    forgotten = fingerprints.Forgotten(person)
    for memory in Memory.objects.filter(person=person, embedding__isnull=False):
        known = {memory.embedder: np.array(memory.embedding, "f4")}
        with suppress(fingerprints.CannotCheck):  # a missing model must not stop a forget
            if forgotten.is_near(memory.text, known):
                yield memory


def _marks(viewer: Viewer) -> QuerySet[Fingerprint]:
    """Only the person sees that something was forgotten, and only they can allow it again."""
    marks = viewer.person.fingerprints.filter(viewer.sees_or_is_orphaned(), store=purposes.STORE)
    marks = marks.select_related("agent").defer("agent__instructions").order_by("-created_at")
    return marks.none() if viewer.is_staff else marks


def _closed_item(mark: Fingerprint) -> Item:
    title = _("A memory forgotten on %(time)s") % {"time": languages.moment(mark.created_at)}
    origin = ""
    if mark.about:
        said_at = languages.moment(datetime.fromisoformat(mark.about["said_at"]))
        # Translators: Such as "Preference, from 5 May 2030, 14:00 UTC".
        words = _("%(kind)s, from %(time)s")
        origin = words % {"kind": _(Kind(mark.about["kind"]).label), "time": said_at}
    return Item(purposes.STORE, mark.entry_id, mark.agent, title, origin=origin, is_closed=True)


def _access(viewer: Viewer, item_id: UUID) -> Memory:
    return found(readable_by(viewer).filter(id=item_id).first(), "entry")


def _write(viewer: Viewer, agent: Agent, draft: Draft) -> Outcome:
    claim = personal.claim_for(agent, draft.masked(masked_text), indexed=False)
    return gate.write(viewer.writer(agent), [claim])[0]


def _drop_writer(rows: QuerySet[Memory], agent: Agent) -> None:
    """One that another agent stored too stays, without the parts that either may have added."""
    own = rows.filter(writers=[agent.id])
    # What they superseded may be another agent's, and must not be deleted along with them.
    Memory.objects.filter(superseded_by__in=own).update(superseded_by=None)
    own.only("id").delete()
    rows.filter(writers__contains=[agent.id], is_summary=True).delete()
    without = Func(F("writers"), Value(agent.id, UUIDField()), function="array_remove")
    rows.filter(writers__contains=[agent.id]).update(
        writers=without, quote="", wordings=[], metadata={}
    )


def _seen_by(viewer: Viewer) -> Q:
    own = Q(person=viewer.person)
    if viewer.agent_ids is None:
        return own
    reach = Q(writers__overlap=list(viewer.agent_ids))
    readers = (
        a for a in viewer.agents() if a.remembers_people and not viewer.consent_state(a).is_declined
    )
    if not viewer.is_staff and any(readers):
        reach |= Q(tier=Tier.PERSON, writers__overlap=agreed_writers(viewer.consents))
    return own & reach


def readable_by(viewer: Viewer) -> QuerySet[Memory]:
    """A person sees all that is held. Reading by staff is a use, and ends when use does."""
    organization = viewer.actor.organization
    rows = all_memories().filter(_seen_by(viewer), decay.unexpired()).order_by("-confirmed_at")
    if not viewer.is_staff:
        return rows.exclude(decay.past(organization, "purge"))
    agents = viewer.agents().filter(id__in=agreed_writers(viewer.consents), enabled=True)
    may_be_special = [
        agent.id
        for agent in agents
        if organization.special_category and viewer.consent_state(agent).covers(purposes.SPECIAL)
    ]
    return rows.filter(
        Q(is_special=False) | Q(agent__in=may_be_special),
        ~decay.past(organization, "prune"),
        writers__overlap=[agent.id for agent in agents],
        label__in=viewer.labels,
        state__in=[State.LIVE, State.SUPERSEDED],
    )


def _purpose_of(row: Memory) -> str:
    return (purposes.PRIVATE if row.tier == Tier.PERSON_AGENT else purposes.SHARED).sentence


def _deleted_at(viewer: Viewer, row: Memory, agents: dict[UUID, Agent]) -> datetime | None:
    organization = viewer.actor.organization
    if not row.is_personal:
        return decay.ends_at(organization, row)
    ends = [row.confirmed_at + decay.decay_of(organization, row.tier).purge, row.expires_at]
    withdrawals = [
        viewer.consent_state(agents[id]).ends(
            purposes.purpose_for(agents[id], special=row.is_special)
        )
        for id in row.writers
    ]
    if all(withdrawals):  # it stays for as long as one of the agents that stored it may keep it
        ends.append(max(filter(None, withdrawals), default=None))
    return min(filter(None, ends))


def _item(viewer: Viewer, row: Memory, agents: dict[UUID, Agent], agreed: set[UUID]) -> Item:
    agent, organization = agents[row.writers[0]], viewer.actor.organization
    unused = ""
    is_unasked = agent.id not in agreed and not viewer.consent_state(agent).is_declined
    is_legacy = row.origin == Origin.IMPORT and is_unasked
    if row.state != State.LIVE:
        is_replaced = row.state == State.SUPERSEDED
        unused = _("Something newer replaced this.") if is_replaced else _("This has grown old.")
        if row.ended_at and not row.superseded_by_id:
            unused = _("This is closed.") if row.commitment else _("This is no longer so.")
    elif row.is_special and not organization.special_category:
        unused = _("The organization has stopped using sensitive details.")
    elif is_legacy:
        is_in_use = legacy.is_in_use(viewer.consent_state(agent))
        unused = "" if is_in_use else _("It was kept without your agreement, and will be deleted.")
    elif agreed.isdisjoint(row.writers) or (
        row.is_special and not viewer.consent_state(agent).covers(purposes.SPECIAL)
    ):
        unused = _("You said no to this.")
    is_mended = row.by_staff and row.origin != Origin.BY_HAND
    origin = Origin.STAFF_CORRECTION if is_mended else Origin(row.origin)
    return Item(
        store=purposes.STORE,
        id=row.id,
        agent=agent,
        title=_("A summary of your memories") if row.is_summary else _(row.get_kind_display()),
        # As lines, so that a request to forget one of its parts does not name the whole.
        text="" if row.is_summary else row.text,
        # Translators: Beside a summary that agents are given instead of several memories.
        lines=[(_("Told in place of the memories that it repeats"), row.text)]
        if row.is_summary
        else [],
        purpose=_("You have not been asked about this yet.") if is_legacy else _(_purpose_of(row)),
        quotes=[row.quote] if row.quote and row.quote not in row.text else [],
        origin=_told(origin, row, to_staff=viewer.is_staff),
        expires_at=_deleted_at(viewer, row, agents),
        is_verified=row.verified,
        unused_because=unused,
        label=row.label,
        is_replaced=row.state == State.SUPERSEDED,
        began_at=row.local(row.began_at),
        ended_at=row.local(row.ended_at),
        due_at=row.local(row.due_at),
        replaced_by=row.superseded_by_id,
        can_come_back=row.ended_at is not None and row.kind not in DIRECTIONS,
        commitment=row.commitment,
        row_ids=[row.id],
        is_special=row.is_special,
        is_correctable=not (unused or is_legacy or row.is_summary)
        and (viewer.is_staff or not (row.kind in DIRECTIONS or row.said_by == "assistant")),
    )


def _told(origin: Origin, row: Memory, *, to_staff: bool) -> str:
    if origin == Origin.EXTRACTED and row.said_by == "assistant":
        return _("The assistant said this")
    return origin.told_to_staff if to_staff else _(origin.label)


registry.personal(Memories())
registry.not_personal(Run, because="Counts only.")
