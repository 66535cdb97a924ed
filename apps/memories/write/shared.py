"""The four shared tiers: what staff write, what agents learn, and what they propose."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from apps.agents.models import Agent, Endpoint
from apps.core.crypto import keyed_digest
from apps.core.errors import Conflict, Forbidden, found
from apps.core.locks import lock_number
from apps.core.models import Organization
from apps.inference.statements.comparing import restatement_of
from apps.inference.statements.voice import in_first_person
from apps.memories import reach
from apps.memories.models import DIRECTIONS, Kind, Memory, Move, State, Tier
from apps.memories.scope import Scope, shared_memories, with_owners
from apps.memories.write import comparing, storing
from apps.memories.write.drafts import Draft
from apps.memories.write.indexing import Index
from apps.organizations import audit
from apps.organizations.actors import Actor, check_role
from apps.organizations.models import Action, Role
from apps.privacy import filter_counts, gate, people, screens
from apps.privacy.calls import conversation_digest, identify
from apps.privacy.claims import Origin, Status
from apps.privacy.fingerprints import Forgotten
from apps.privacy.masking import PLACEHOLDER
from apps.privacy.refusals import Reason
from apps.understanding import changes

SIMILAR, SIMILAR_SHOWN = 0.6, 3  # a cosine, and a count
_SOMEONE = "(?:customer|user|caller|client|person|guest)"
_ONE_PERSON = re.compile(
    r"\b(?:he|she|his|her|him|mrs?|dr)\b|\bmy (?:name|address|birthday|wife|husband|son|daughter)"
    rf"|\bi (?:live|was born|work at)\b|\b(?:this|that) {_SOMEONE}\b"
    rf"|^(?:the )?{_SOMEONE}(?:'s| (?:is|was|has|lives|likes|prefers))\b"
    r"|(?-i:\b[A-Z][a-z]+ (?:lives|prefers|likes|loves|hates|was born|told me)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Owner:
    """Only the part that the tier names is used."""

    agent: Agent | None = None
    channel: str = ""
    endpoint: Endpoint | None = None

    def columns(self, tier: str) -> dict[str, object]:
        return {} if tier == Tier.ORGANIZATION else {tier: getattr(self, tier)}


def access_shared(*, actor: Actor, memory_id: UUID | str) -> Memory:
    check_role(actor, Role.CONTRIBUTOR, "read shared memories")
    return found(shared_memories(actor.organization).filter(id=memory_id).first(), "memory")


def access_locked(*, actor: Actor, memory_id: UUID | str) -> Memory:
    """As it is once no other writer can change it."""
    lock_owner(access_shared(actor=actor, memory_id=memory_id))
    return access_shared(actor=actor, memory_id=memory_id)


def check_may_change(actor: Actor, kind: str, state: str = State.LIVE) -> None:
    check_role(actor, Role.CONTRIBUTOR, "change shared memories")
    if kind == Kind.POLICY:
        check_role(actor, Role.ADMIN, "write or change a policy")
    if state == State.PROPOSED:
        check_role(actor, Role.ADMIN, "decide on a proposal")


def can_change(actor: Actor, memory: Memory) -> bool:
    try:
        check_may_change(actor, memory.kind, memory.state)
    except Forbidden:
        return False
    return True


def write_as_staff(
    *, actor: Actor, draft: Draft, owner: Owner, index: Index | None = None, was_asked: bool = False
) -> tuple[Status, Memory]:
    """The draft must be masked by `without_secrets`: staff may give contact details.

    If the writer `was_asked` what it replaces, it replaces only the memory that it names.
    """
    check_may_change(actor, draft.kind)
    new = draft.row(
        **owner.columns(draft.tier), origin=Origin.BY_HAND, author=actor.membership, by_staff=True
    )
    lock_owner(new)
    replacing = access_shared(actor=actor, memory_id=draft.supersedes) if draft.supersedes else None
    if replacing:
        check_may_change(actor, replacing.kind, replacing.state)
        check_replaceable(replacing, new)
    settled = _settle_for_staff(
        actor, new, index or Index.of(draft.text), replacing, was_asked=was_asked
    )
    audit.record(actor, Action.MEMORY_WRITTEN, settled[1].id, tier=new.tier, status=settled[0])
    return settled


def _settle_for_staff(
    actor: Actor,
    new: Memory,
    index: Index,
    replacing: Memory | None = None,
    *,
    was_asked: bool = False,
) -> tuple[Status, Memory]:
    if settled := storing.settle(
        actor.organization, new, index, replacing=replacing, only_named=was_asked
    ):
        return settled
    raise Conflict("A memory that was said later contradicts this one.", code=Reason.OLDER)


def check_replaceable(old: Memory, new: Memory) -> None:
    if old.state != State.LIVE or old.owner != new.owner:
        raise Conflict("Only a memory in use, of the same tier and owner, can be superseded.")


def write_as_agent(scope: Scope, draft: Draft, index: Index) -> tuple[Status, Memory] | Reason:
    """A lesson about its own job is stored. Anything wider waits for an admin."""
    agent, reason = scope.call.agent, objection(scope, draft)
    person_id = None if reason else _speaker(scope)
    person = people.lock_person(person_id) if person_id else None
    if person_id and person is None:
        reason = Reason.ERASED
    elif person:
        reason = gate.stop(scope.call.consent_of(person))  # again, now that they are locked
    # Another store's rows can be about anyone, and no conversation says whom to erase them with.
    needs_approval = agent.lessons_need_approval or draft.origin == Origin.IMPORT
    is_lesson = draft.tier == Tier.AGENT and not needs_approval
    new = draft.row(
        **Owner(agent, scope.call.channel, scope.endpoint).columns(draft.tier),
        state=State.LIVE if is_lesson else State.PROPOSED,
        writers=[agent.id],
        learned_from=person,
    )
    if not reason:
        if scope.call.conversation:
            reach.note_lineage(
                new, draft.text, conversation_digest(agent.id, scope.call.conversation)
            )
        lock_owner(new)
        replacing = None
        if draft.supersedes and is_lesson:
            replacing = found(scope.held().filter(id=draft.supersedes).first(), "memory")
            check_is_own_lesson(agent, replacing)
            check_replaceable(replacing, new)
        if settled := storing.settle(scope.organization, new, index, replacing=replacing):
            return settled
    filter_counts.add(filter_counts.REFUSED, [str(reason or Reason.OLDER)])
    return reason or Reason.OLDER


def _speaker(scope: Scope) -> UUID | None:
    """In whose conversation this was learned, so that it can be erased with them."""
    if identity := identify(scope.call, enrol=True):
        return identity.person_id
    return scope.state.conversation.person_id if scope.state.conversation else None


def objection(scope: Scope, draft: Draft) -> Reason | None:
    if draft.kind in DIRECTIONS:
        return Reason.STAFF_ONLY
    if draft.tier == Tier.AGENT and not scope.call.agent.remembers_its_job:
        return Reason.TIER_CLOSED
    if scope.state.stop:
        return scope.state.stop
    if scope.state.conversation and scope.state.conversation.is_restricted:
        return Reason.RESTRICTED_CONVERSATION
    if scope.call.has_no_host and scope.call.conversation is None:
        return Reason.NEEDS_CONVERSATION  # nothing records what this member's model has read
    if scope.state.consent_state and Forgotten(scope.state.consent_state.person).resembles(
        draft.text
    ):
        return Reason.FORGOTTEN
    text = draft.all_text
    if screens.uncovered_language(text, scope.call.agent.organization.accepted_languages):
        return Reason.LANGUAGE_NOT_COVERED
    name = scope.call.name.value if scope.call.name else ""
    names_them = len(name) > 2 and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I)
    return Reason.ABOUT_A_PERSON if names_them or is_about_a_person(text) else None


def is_about_a_person(text: str) -> bool:
    if PLACEHOLDER.search(text) or _ONE_PERSON.search(text):
        return True
    if in_first_person(text).startswith("I ") and not re.match(r"\s*I\b", text, re.I):
        return True  # "Collects stamps" is how a note about someone is worded
    return bool(screens.other_people(text) or screens.class_of(text))


def check_is_own_lesson(agent: Agent, memory: Memory) -> None:
    if memory.agent_id != agent.id or memory.by_staff or agent.lessons_need_approval:
        raise Forbidden("An agent changes only its own lessons. Staff change shared memories.")


def correct_shared(*, actor: Actor, memory: Memory, index: Index) -> Memory:
    lock_owner(memory)
    if actor.membership:
        check_may_change(actor, memory.kind, memory.state)
        memory.by_staff, memory.author = memory.state != State.PROPOSED, actor.membership
    audit.record(actor, Action.MEMORY_CORRECTED, memory.id)
    return storing.rewrite(memory, index)


def forget_shared(*, actor: Actor, memory: Memory) -> None:
    """For a proposal, this is turning it down."""
    if actor.membership:
        check_may_change(actor, memory.kind, memory.state)
    lock_owner(memory)
    storing.check_stands_alone(memory, Move.PROMOTE)
    audit.record(actor, Action.MEMORY_FORGOTTEN, memory.id, tier=memory.tier)
    storing.forget(None, [memory])


def access_many_locked(*, actor: Actor, memory_ids: Collection[UUID]) -> list[Memory]:
    """Any that have gone are left out."""
    check_role(actor, Role.CONTRIBUTOR, "change shared memories")
    rows = shared_memories(actor.organization).filter(id__in=memory_ids).order_by("created_at")
    for memory in sorted(rows.all(), key=lambda each: str(each.owner)):
        check_may_change(actor, memory.kind, memory.state)
        lock_owner(memory)
    return list(with_owners(rows))


def displaced_by(organization: Organization, new: Memory) -> list[Memory]:
    """The memories of its owner that it restates or would end, whoever wrote them.

    Staff are shown these before they decide.
    """
    if new.kind == Kind.EPISODE:
        return []
    nearest = comparing.nearest_to(organization, new, Index.of(new.text))
    if (at := restatement_of(new.text, [each.text for each in nearest])) is not None:
        return [nearest[at]]
    judged = comparing.worth_judging(new.text, nearest)
    return [old for old in judged if changes.judge(old.text, new.text).ends]


def similar_to(*, actor: Actor, draft: Draft, owner: Owner) -> list[Memory]:
    """What the writer might mean to replace. Nothing, if it only says something again."""
    new, index = draft.row(**owner.columns(draft.tier), by_staff=True), Index.of(draft.text)
    nearest = comparing.nearest_to(actor.organization, new, index)
    if restatement_of(draft.text, [each.text for each in nearest]) is not None:
        return []
    near = [each for each in nearest[:SIMILAR_SHOWN] if comparing.likeness_of(each) > SIMILAR]
    ended = comparing.compare(actor.organization, new, index).ends
    return list(dict.fromkeys([*ended, *displaced_by(actor.organization, new), *near]))


def bring_back(*, actor: Actor, memory_id: UUID) -> Memory:
    """Undoes a replacement."""
    memory = access_locked(actor=actor, memory_id=memory_id)
    check_may_change(actor, memory.kind)
    audit.record(actor, Action.MEMORY_WRITTEN, memory.id, tier=memory.tier, status="put back")
    return storing.bring_back(memory, by_staff=True)


def approve(*, actor: Actor, memory_id: UUID) -> Memory:
    check_role(actor, Role.ADMIN, "decide on a proposal")
    proposal = access_locked(actor=actor, memory_id=memory_id)
    if proposal.state != State.PROPOSED:
        raise Conflict("This is not waiting for approval.")
    asked_for = (each for each in displaced_by(actor.organization, proposal) if each.by_staff)
    replacing = next(
        (e for e in asked_for if restatement_of(proposal.text, [e.text]) is None), None
    )
    Memory.objects.filter(id=proposal.id).delete()
    proposal.state, proposal.by_staff, proposal.author = State.LIVE, True, actor.membership
    proposal.corrected_at = None
    settled = _settle_for_staff(actor, proposal, Index.of(proposal.text), replacing)
    audit.record(actor, Action.MEMORY_APPROVED, settled[1].id, tier=proposal.tier)
    return settled[1]


def lock_owner(memory: Memory) -> None:
    """One writer at a time for each owner, until the transaction ends."""
    lock_number(int(keyed_digest("memory owner", *memory.owner.values())[:15], 16))
