"""Judges a proposal, whoever made it. The caller holds the lock of its sources' owner."""

from collections.abc import Sequence
from enum import StrEnum

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.agents.models import Agent
from apps.core.models import Organization
from apps.core.text import folded
from apps.inference.statements.comparing import disagree, restatement_of
from apps.inference.statements.covering import covers, leans_back
from apps.inference.statements.statement import Statement
from apps.memories import decay
from apps.memories.consolidation.proposals import Proposal, readers_of
from apps.memories.models import Kind, Memory, Move, Tier
from apps.memories.scope import agreed_writers, live_memories
from apps.memories.write import comparing, personal, shared
from apps.memories.write.drafts import Draft
from apps.memories.write.indexing import Index
from apps.organizations.actors import Actor
from apps.privacy import gate
from apps.privacy.claims import Origin
from apps.privacy.consent_state import ConsentState
from apps.privacy.masking.placeholders import masked_text
from apps.privacy.refusals import Reason
from apps.privacy.writer import Writer

_SOURCES: dict[str, tuple[int, int]] = {
    Move.MERGE: (2, 2),
    Move.SUMMARISE: (2, 8),
    Move.PROMOTE: (1, 1),
}
_KINDS: dict[str, tuple[str, ...]] = {
    Move.MERGE: (Kind.FACT, Kind.PREFERENCE, Kind.EPISODE),
    Move.SUMMARISE: (Kind.FACT,),  # a preference must stay alone, to override a wider default
    Move.PROMOTE: (Kind.FACT, Kind.PREFERENCE),
}


class Objection(StrEnum):
    NOT_ITS_TO_CHANGE = "not_its_to_change"
    MIXES_PEOPLE = "mixes_people"
    MIXES_READERS = "mixes_readers"
    CHANGES_KIND = "changes_kind"
    ADDS_A_CLAIM = "adds_a_claim"
    LOSES_A_CLAIM = "loses_a_claim"
    PERSONAL = "personal"
    KNOWN_ALREADY = "known_already"


def changeable(organization: Organization) -> QuerySet[Memory]:
    """What staff wrote is theirs, and a summary is made anew and never built upon."""
    live = live_memories(organization)
    return live.filter(kind__in=_KINDS[Move.MERGE], by_staff=False, is_summary=False)


def stale(organization: Organization) -> Q:
    return decay.past(organization, "fresh")


def objection(
    organization: Organization, proposal: Proposal, memories: Sequence[Memory]
) -> str | None:
    """`memories` are its sources as they are now, in its order, if they may all be changed."""
    fewest, most = _SOURCES.get(proposal.move, (0, 0))
    is_whole = fewest <= len(set(memories)) == len(proposal.sources) <= most
    if proposal.move not in _KINDS or not is_whole or not _any_is_stale(organization, memories):
        return Objection.NOT_ITS_TO_CHANGE
    first = memories[0]
    if any(memory.owner != first.owner for memory in memories):
        return Objection.MIXES_PEOPLE
    if any(readers_of(memory) != readers_of(first) for memory in memories):
        return Objection.MIXES_READERS
    kinds = {memory.kind for memory in memories} | {proposal.kind or first.kind}
    if len(kinds) > 1 or first.kind not in _KINDS[proposal.move]:
        return Objection.CHANGES_KIND
    text = proposal.text or first.text
    if proposal.move != Move.SUMMARISE and text != first.text:
        return Objection.ADDS_A_CLAIM
    if proposal.move == Move.PROMOTE and first.tier != Tier.AGENT:
        return Objection.PERSONAL if first.is_personal else Objection.NOT_ITS_TO_CHANGE
    judge = {Move.MERGE: _merging, Move.SUMMARISE: _summarising, Move.PROMOTE: _promoting}
    return _privacy(organization, proposal, first, text) or judge[Move(proposal.move)](
        organization, memories, text
    )


def _any_is_stale(organization: Organization, memories: Sequence[Memory]) -> bool:
    fresh = decay.decay_of(organization, memories[0].tier).fresh
    return any(memory.confirmed_at <= timezone.now() - fresh for memory in memories)


def _privacy(
    organization: Organization, proposal: Proposal, first: Memory, text: str
) -> str | None:
    if first.person is None:
        if proposal.move == Move.MERGE:
            return None
        return Objection.PERSONAL if shared.is_about_a_person(masked_text(text)) else None
    agreed = set(first.writers) & set(agreed_writers(first.person.consents.all()))
    agent = Agent.objects.filter(id__in=agreed).select_related("organization").first()
    if agent is None:
        return Reason.NO_CONSENT
    # The words of a merge are not new, so they keep a host's exemption from one screen.
    is_hosts = proposal.move == Move.MERGE and first.origin == Origin.HOST
    draft = Draft(text, first.tier, first.kind, Origin.HOST if is_hosts else Origin.CONSOLIDATION)
    claim = personal.claim_for(agent, draft, indexed=False)
    if claim.purpose.special and not first.is_special:
        return Reason.SPECIAL_CATEGORY
    writer = Writer(Actor.system(organization), ConsentState.of(first.person, agent))
    return gate.objection_to(writer, claim)


def _merging(organization: Organization, memories: Sequence[Memory], text: str) -> str | None:
    if memories[0].learned_from_id != memories[1].learned_from_id:
        return Objection.MIXES_PEOPLE  # erasing either would take both
    return None if can_absorb(*memories) else Objection.LOSES_A_CLAIM


def can_absorb(kept: Memory, twin: Memory) -> bool:
    if kept.kind != twin.kind or folded(twin.topic) not in ("", folded(kept.topic)):
        return False
    if any(kept.metadata.get(name) != value for name, value in twin.metadata.items()):
        return False
    return not _are_two_events(kept, twin) and covers(kept.text, twin.text)


def _are_two_events(one: Memory, other: Memory) -> bool:
    """The same thing can happen twice."""
    if one.kind == Kind.EPISODE:
        return len({(each.occurred_at or each.said_at).date() for each in (one, other)}) > 1
    days = {each.occurred_at.date() for each in (one, other) if each.occurred_at}
    return len(days) > 1 and Statement(other.text).is_past


def _summarising(organization: Organization, memories: Sequence[Memory], text: str) -> str | None:
    if len({memory.learned_from_id for memory in memories} - {None}) > 1:
        return Objection.MIXES_PEOPLE
    if len({folded(memory.topic) for memory in memories}) > 1 or not all(map(is_plain, memories)):
        return Objection.LOSES_A_CLAIM
    if len(text) > settings.KEEPWELL_MAX_VALUE_CHARACTERS or not covers(joined(memories), text):
        return Objection.ADDS_A_CLAIM
    return (
        None if all(covers(text, memory.text) for memory in memories) else Objection.LOSES_A_CLAIM
    )


def is_plain(memory: Memory) -> bool:
    """A summary has one date and no metadata, and would give a leading "it" another meaning."""
    is_dated = memory.occurred_at and Statement(memory.text).is_past
    return not (memory.metadata or is_dated or leans_back(memory.text))


def joined(memories: Sequence[Memory]) -> str:
    ends = (".", "!", "?", "。", "！", "？")
    return " ".join(each.text if each.text.endswith(ends) else f"{each.text}." for each in memories)


def _promoting(organization: Organization, memories: Sequence[Memory], text: str) -> str | None:
    wider = Memory(tier=Tier.ORGANIZATION, kind=memories[0].kind)
    known = [each.text for each in comparing.nearest_to(organization, wider, Index.of(text))]
    is_known = restatement_of(text, known) is not None or any(disagree(text, e) for e in known)
    return Objection.KNOWN_ALREADY if is_known else None
