"""Memories about one person. They pass the gate, like everything personal."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from apps.agents.models import Agent
from apps.core import journal
from apps.core.models import Label
from apps.core.text import GAP
from apps.fields import controls as field_controls
from apps.fields.capture import would_take
from apps.fields.selectors import declared
from apps.inference.encoder import reading_once
from apps.inference.statements.comparing import restatement_of
from apps.memories import purposes, reach
from apps.memories.models import DIRECTIONS, Commitment, Kind, Memory, State, Tier, all_memories
from apps.memories.scope import agreed_writers
from apps.memories.write import comparing, storing
from apps.memories.write.drafts import Draft
from apps.memories.write.indexing import Index
from apps.organizations import audit
from apps.organizations.actors import Actor
from apps.organizations.models import Action
from apps.privacy import fingerprints, registry, screens
from apps.privacy.claims import AskKind, Claim, Origin, Outcome, Status
from apps.privacy.models import Person
from apps.privacy.refusals import Reason
from apps.privacy.writer import Writer
from apps.understanding.sentences import is_question, split

SHORTEST_CLAIM = 8  # characters; a shorter piece, such as "with", is in too much else
_CORRECTIONS = (Origin.CORRECTION, Origin.STAFF_CORRECTION)


def subject_of(text: str) -> str:
    return f"memory:{storing.words_of(text)}"


@reading_once()
def claim_for(
    agent: Agent, draft: Draft, *, indexed: bool = True, is_special: bool = False
) -> Claim:
    """The draft must be masked. Indexing calls a model, so do this before the transaction.

    `is_special` is for what the text alone does not show.
    """
    is_special = is_special or bool(screens.special_category(draft.all_text))
    if draft.kind == Kind.COMMITMENT:
        draft = replace(draft, commitment=draft.commitment or Commitment.PROMISE)
    if is_special or agent.private_memories or draft.commitment:
        draft = replace(draft, tier=Tier.PERSON_AGENT)
    return Claim(
        store=purposes.STORE,
        subject=subject_of(draft.text),
        purpose=purposes.purpose_for(agent, special=is_special),
        value=draft.text,
        origin=Origin(draft.origin),
        said_at=draft.time_said,
        result={"type": "memory", "tier": draft.tier, "kind": draft.kind},
        quote=draft.quote,
        amends=bool(draft.corrects or draft.supersedes) and draft.origin in _CORRECTIONS,
        details=draft.to_json(),
        prepared=Index.of(draft.text) if indexed else None,
    )


def refusal(agent: Agent, reason: Reason) -> Outcome:
    """For words that are turned down before they are made into a memory."""
    return Outcome.refused(claim_for(agent, Draft(""), indexed=False), reason)


def objection(writer: Writer, claim: Claim) -> Reason | None:
    if not writer.agent.remembers_people:
        return Reason.TIER_CLOSED
    draft = Draft.from_json(dict(claim.details))
    if draft.kind in DIRECTIONS and writer.actor.membership is None:
        return Reason.STAFF_ONLY
    if draft.supersedes and not writer.verified:
        return Reason.UNVERIFIED
    # The gate screens the text. A memory also has a topic and metadata.
    if screens.uncovered_language(draft.all_text, writer.agent.organization.accepted_languages):
        return Reason.LANGUAGE_NOT_COVERED
    if claim.origin != Origin.HOST and screens.other_people(draft.all_text):
        return Reason.OTHER_PERSON
    # Other writes were offered to the fields before they got here.
    is_typed = claim.origin in (*_CORRECTIONS, Origin.BY_HAND)
    if is_typed and not draft.commitment and would_take(declared(writer.agent), str(claim.value)):
        return Reason.BELONGS_IN_A_FIELD
    return None


def keep(writer: Writer, claim: Claim, *, approved: bool) -> Outcome:
    draft, text = Draft.from_json(dict(claim.details)), str(claim.value)
    staff = writer.actor.membership
    if writer.agent.confirm and not (approved or staff or draft.corrects):
        return Outcome.to_confirm(claim, AskKind.CONFIRM, text)

    conversation, label = writer.conversation, writer.label
    if is_private := label not in Label.INTERNAL.and_below:
        draft = replace(draft, tier=Tier.PERSON_AGENT)
        claim = replace(claim, result={**claim.result, "tier": draft.tier})

    is_prepared = claim.prepared is not None and claim.prepared.text == text
    index = claim.prepared if is_prepared else Index.of(text)
    own = all_memories().filter(person=writer.person)
    named_id = draft.corrects or draft.supersedes
    named = own.filter(id=named_id).first() if named_id else None
    if draft.corrects and named:
        named.label = Label.highest(named.label, label)
        named.is_special |= claim.purpose.special
        if claim.purpose.special or is_private:
            named.tier, named.agent = Tier.PERSON_AGENT, writer.agent
            named.writers = [writer.agent.id]
        named.by_staff, named.author = staff is not None, staff  # whose words they are now
        audit.record(writer.actor, Action.PERSON_CORRECTED, writer.person.id, memory_id=named.id)
        wrong, quote, named.verified = named.text, named.quote, True
        storing.rewrite(named, index)
        _drop_wrong_elsewhere(writer, wrong, quote, named)
        return Outcome(claim, Status.MERGED, row_id=named.id)

    new = draft.row(
        person=writer.person,
        agent=writer.agent if draft.tier == Tier.PERSON_AGENT else None,
        writers=[writer.agent.id],
        author=staff,
        by_staff=staff is not None,
        verified=writer.verified,
        conversation=conversation,
        label=label,
        quote=claim.quote,
        is_special=claim.purpose.special,
        said_at=claim.said_at,
    )
    if claim.origin == Origin.ON_REQUEST and conversation:
        reach.note_lineage(new, text, conversation.digest)
    replacing = named if named and named.state == State.LIVE else None
    settled = storing.settle(
        writer.agent.organization,
        new,
        index,
        replacing=replacing,
        writers=[*agreed_writers(writer.consent_state.all_answers), writer.agent.id],
    )
    if settled is None:
        return Outcome.refused(claim, Reason.OLDER)
    if replacing and claim.amends:
        _drop_wrong_elsewhere(writer, replacing.text, replacing.quote, settled[1])
    return Outcome(claim, settled[0], row_id=settled[1].id)


def ending(writer: Writer, memory: Memory, said_at: datetime) -> Claim:
    purpose = purposes.purpose_for(writer.agent, special=memory.is_special)
    result = {"type": "memory", "tier": memory.tier, "kind": memory.kind}
    return Claim.ending(memory.id, purposes.STORE, purpose, said_at, **result)


def end(writer: Writer, claim: Claim) -> Outcome:
    own = all_memories().filter(person=writer.person, id=claim.ends, state=State.LIVE)
    storing.end(list(own), at=claim.said_at)
    return Outcome(claim, Status.ENDED, row_id=UUID(claim.ends))


def _drop_wrong_elsewhere(writer: Writer, wrong: str, quote: str, right: Memory) -> None:
    """The wrong words may also stand in a summary, or in another agent's memory or value."""
    if writer.actor.membership or restatement_of(wrong, [right.text]) is not None:
        return
    repeats = comparing.restating(writer.person.id, wrong)
    live = [each for each in repeats if each.state == State.LIVE and each.id != right.id]
    storing.forget(writer.person.id, live)
    field_controls.drop_corrected(writer.person, wrong, right.text)
    registry.stop_telling(writer.person, [wrong, quote])


def forget(
    *,
    actor: Actor,
    person: Person,
    memories: Sequence[Memory],
    through: UUID | None,
    block: bool = True,
) -> None:
    """Each takes its history along. It can be allowed again on the page of the agent `through`."""
    for memory in memories:
        audit.record(actor, Action.PERSON_FORGOT, person.id, memory_id=memory.id)
    if not block:
        storing.forget(person.id, memories, and_kept=False)
        return
    # The same words can stand at the other tier, as an episode, or pruned.
    # Another agent may hold it in other words. All of these are allowed again together.
    occasions: dict[str, UUID] = {}
    for memory in storing.with_kin(memories):
        occasion = occasions.setdefault(storing.words_of(memory.text), memory.id)
        for each in _held_apart(memory):
            occasions.setdefault(storing.words_of(each.text), occasion)
    twins: dict[str, list[Memory]] = {words: [] for words in occasions}
    earlier = defaultdict(list)
    for each in all_memories().filter(person=person):
        twins.get(storing.words_of(each.text), []).append(each)
        earlier[each.superseded_by_id].append(each)
    traces, all_gone, stated = [], [], []
    for gone in filter(None, twins.values()):
        for each in gone:  # it grows, until it holds their whole history
            gone += earlier.pop(each.id, [])
        texts = [text for each in gone for text in (each.text, *(w["text"] for w in each.wordings))]
        texts += [
            claim for each in gone if each.origin == Origin.EXTRACTED for claim in _claims_in(each)
        ]
        said = [(subject_of(text), text) for text in texts]
        first, occasion = gone[0], occasions[storing.words_of(gone[0].text)]
        fingerprints.record(
            person,
            said,
            store=purposes.STORE,
            entry_id=first.id,
            agent_id=through or first.writers[0],
            occasion=occasion,
            about={"kind": first.kind, "said_at": first.said_at.isoformat()},
        )
        stated.append((first.text, occasion))
        traces += [text.rstrip(".!。 ") for text in (*texts, *(each.quote for each in gone))]
        all_gone += gone
    ids = [memory.id for memory in all_gone]
    audit.journal_about(person.id, journal.Kind.FORGOT_MEMORIES, ids=ids)
    storing.forget(person.id, all_gone)
    for text, occasion in stated:
        field_controls.forget_stated(actor, person, text, occasion)
    registry.scrub(person, traces)


def _held_apart(memory: Memory) -> list[Memory]:
    """Its restatements under other owners. Under its own, they were merged when written."""
    others = Memory.objects.filter(person=memory.person_id).exclude(**memory.owner)
    if not (memory.person_id and others.exists()):
        return []
    return comparing.restating(memory.person_id, memory.text)


def _claims_in(memory: Memory) -> list[str]:
    """Capture may have joined sentences, added a date or cut a value out. Each piece goes too."""
    pieces = [
        piece.strip(" ,")
        for text in (memory.text, memory.quote)
        for span in split(text)
        for piece in span.of(text).split(GAP)
    ]
    return [each for each in pieces if len(each) >= SHORTEST_CLAIM and not is_question(each)]


def forget_unheld(writer: Writer, text: str) -> None:
    """The person wants something forgotten that is no memory yet, and must not become one."""
    person, occasion = writer.person, uuid4()
    if not writer.forgotten.closes(subject := subject_of(text)):
        how: dict[str, Any] = {"store": purposes.STORE, "agent_id": writer.agent.id}
        fingerprints.record(person, [(subject, text)], entry_id=occasion, occasion=occasion, **how)
    if held_by_others := comparing.restating(person.id, text):
        forget(actor=writer.actor, person=person, memories=held_by_others, through=writer.agent.id)
    field_controls.forget_stated(writer.actor, person, text, occasion)
    registry.scrub(person, [text])
