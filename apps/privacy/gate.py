"""The one way into personal storage, for the API, pages and tasks alike.

A claim passes every stage in order, or is refused by the first that objects:

    may this actor write -> is recording allowed -> mask -> screens -> fingerprint -> consent
    -> the store merges, supersedes or stores it

Consent is raised last so that nobody is asked about something that would be refused anyway. The
caller holds the person's lock, taken after any model call, so what is checked here still holds
at the commit.
"""

from collections.abc import Sequence
from dataclasses import replace

from apps.agents.models import Agent
from apps.core.text import folded
from apps.privacy import filter_counts, registry, screens
from apps.privacy.claims import AskKind, Claim, Origin, Outcome, Status
from apps.privacy.consent_state import ConsentState
from apps.privacy.masking.placeholders import mask_value, masked_text, says_nothing
from apps.privacy.models import ConsentStatus, Conversation
from apps.privacy.refusals import Reason
from apps.privacy.staff_access import grants
from apps.privacy.writer import Writer


class _Refusal(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


def write(
    writer: Writer,
    claims: Sequence[Claim | Outcome],
    *,
    approved: bool = False,
) -> list[Outcome]:
    """`approved` says that the person has confirmed these very claims.

    An outcome among the claims is a proposal refused before it got here. It is only counted.
    """
    judged = [c if isinstance(c, Outcome) else _admitted(writer, c) for c in claims]
    held_back = [each for each in judged if isinstance(each, Outcome)]
    outcomes = []
    for each in judged:
        if isinstance(each, Claim) and each.ends:
            outcomes.append(registry.store_for(each).end(writer, each, approved=approved))
        elif isinstance(each, Claim):
            claim = _clear_of(each, held_back)
            outcomes.append(registry.store_for(claim).keep(writer, claim, approved=approved))
        else:
            # What waits on the same answer may share a quote.
            others = [other for other in held_back if other.reason != each.reason]
            outcomes.append(replace(each, claim=_clear_of(each.claim, others)))
    refused = (outcome.reason for outcome in outcomes if outcome.status == Status.REFUSED)
    filter_counts.add(filter_counts.REFUSED, map(str, refused))
    return outcomes


def obstacle(
    consent_state: ConsentState, conversation: Conversation | None = None
) -> Reason | None:
    """Why nothing about this person may be recorded, used or sent to a model now, if anything.

    This is the one rule. Every door and job asks it, and asks again under the person's lock.
    """
    if not consent_state.agent.enabled:
        return Reason.PERSONALIZATION_OFF
    return stop(consent_state, conversation)


def stop(consent_state: ConsentState, conversation: Conversation | None = None) -> Reason | None:
    """The part of that rule which also binds what needs no personalization, such as a file."""
    if conversation and conversation.shared:
        return Reason.SHARED_CONVERSATION
    if consent_state.person.paused:
        return Reason.PAUSED
    if consent_state.is_declined:
        return Reason.CONSENT_DECLINED
    channel = consent_state.channel or (conversation.channel if conversation else "")
    return Reason.BLOCKED if consent_state.person.is_blocked_on(channel) else None


def rehearse(agent: Agent, claim: Claim) -> Claim | Reason:
    """The claim as it would be stored for someone who agreed, or why it would not be."""
    if reason := obstacle(ConsentState.agreeing_to(agent, [claim.purpose])):
        return reason
    try:
        return _screened(agent, _masked(claim))
    except _Refusal as refusal:
        return refusal.reason


def objection_to(writer: Writer, claim: Claim) -> Reason | None:
    """Why the claim could not be stored just as it is, for a change that asks nobody."""
    judged = _admitted(writer, claim)
    if isinstance(judged, Outcome):
        return judged.reason
    return None if judged.value == claim.value else Reason.ONLY_MASKED


def _admitted(writer: Writer, claim: Claim) -> Claim | Outcome:
    if claim.ends:  # it has no words to screen, and keeps nothing that needs consent
        reason = obstacle(writer.consent_state, writer.conversation)
        return Outcome.refused(claim, reason) if reason else claim
    try:
        _check_actor(writer, claim)
        reason = obstacle(writer.consent_state, writer.conversation)
        # A blocked person keeps their controls, so what is held can still be put right.
        if reason and not (reason == Reason.BLOCKED and claim.amends):
            raise _Refusal(reason)
        claim = _screened(writer.agent, _masked(claim))
        _check_fingerprint(writer, claim)
        _check_may_answer(writer, claim)
    except _Refusal as refusal:
        return Outcome.refused(claim, refusal.reason)

    consent = writer.consent_state.status_of(claim.purpose)
    if consent == ConsentStatus.DECLINED:
        return Outcome.refused(claim, Reason.CONSENT_DECLINED)
    is_legacy = claim.origin == Origin.IMPORT and writer.agent.legacy and not claim.purpose.special
    if consent == ConsentStatus.UNASKED and not is_legacy:
        reason = Reason.NO_SPECIAL_CONSENT if claim.purpose.special else Reason.NO_CONSENT
        return Outcome(claim, Status.NEEDS_CONSENT, reason, ask=AskKind.CONSENT)
    return claim


def _clear_of(claim: Claim, held_back: Sequence[Outcome]) -> Claim:
    """A quote must not carry in what the same sentence was refused."""
    quote = folded(claim.quote)
    for other in held_back:
        traces = (folded(text) for text in (other.claim.quote, *_texts(other.claim)))
        if any(trace and trace in quote for trace in traces):
            return replace(claim, quote=_bare_value_in(claim))
    return claim


def _check_actor(writer: Writer, claim: Claim) -> None:
    by_staff = writer.actor.membership is not None
    if by_staff != (claim.origin in (Origin.STAFF_CORRECTION, Origin.BY_HAND)):
        raise _Refusal(Reason.NOT_ALLOWED)
    if by_staff and writer.agent.id not in grants.agents_open_to(writer.actor):
        raise _Refusal(Reason.NOT_ALLOWED)
    if reason := registry.store_for(claim).objection(writer, claim):
        raise _Refusal(reason)


def _masked(claim: Claim) -> Claim:
    if claim.quote:
        claim = replace(claim, quote=masked_text(claim.quote))
    if not claim.is_free_text:
        return claim
    label, keeps_contact = claim.purpose.label, claim.takes_contact_details
    masked = [
        mask_value(text, claim.originals, label=label, keep_contact_details=keeps_contact)
        for text in _texts(claim)
    ]
    texts = [value.text for value in masked]
    if any(map(says_nothing, texts)):
        raise _Refusal(Reason.ONLY_MASKED)
    if not isinstance(claim.value, str | list):
        if texts != _texts(claim):  # a number cannot hold a placeholder
            raise _Refusal(Reason.ONLY_MASKED)
        return claim
    return replace(
        claim,
        value=texts if isinstance(claim.value, list) else texts[0],
        originals={},
        holds_contact_details=claim.holds_contact_details or any(v.has_contact for v in masked),
    )


def _screened(agent: Agent, claim: Claim) -> Claim:
    if claim.purpose.special and not agent.organization.special_category:
        # A reason that the switch would not lift is the more useful one.
        raise _Refusal(_objection(agent, claim, _texts(claim)[0]) or Reason.SPECIAL_CATEGORY)
    against_the_quote = _objection(agent, claim, claim.quote)
    for text in _texts(claim):
        if reason := _objection_to_value(agent, claim, text, against_the_quote):
            raise _Refusal(reason)
    return replace(claim, quote=_bare_value_in(claim)) if against_the_quote else claim


def _objection_to_value(
    agent: Agent, claim: Claim, text: str, against_the_quote: Reason | None
) -> Reason | None:
    """A few words are judged by what surrounds them: "Christian" may be a name or a faith."""
    if against_the_quote == Reason.LANGUAGE_NOT_COVERED:
        return against_the_quote
    is_in_doubt = not claim.quote or against_the_quote == Reason.SPECIAL_CATEGORY
    is_ordinary_value = claim.result["type"] == "field" and not claim.purpose.special
    if is_in_doubt and is_ordinary_value and screens.special_value(claim.purpose.label, text):
        return _objection(agent, claim, text) or Reason.SPECIAL_CATEGORY
    is_vouched_for = not against_the_quote and text in claim.quote
    return _objection(agent, claim, text) if claim.is_free_text and not is_vouched_for else None


def _objection(agent: Agent, claim: Claim, text: str) -> Reason | None:
    if screens.uncovered_language(text, agent.organization.accepted_languages):
        return Reason.LANGUAGE_NOT_COVERED
    if claim.origin != Origin.HOST and screens.other_people(text):
        return Reason.OTHER_PERSON
    if not claim.purpose.special and screens.special_category(text):
        return Reason.SPECIAL_CATEGORY
    return None


def _bare_value_in(claim: Claim) -> str:
    """The part of the quote that is the value itself, when the words around it may not be kept."""
    value = _texts(claim)[0]
    start = claim.quote.lower().find(value.lower())
    part = claim.quote[start : start + len(value)]
    return part if start >= 0 and folded(part) == folded(value) else ""


def _check_fingerprint(writer: Writer, claim: Claim) -> None:
    if claim.origin == Origin.CORRECTION or not (forgotten := writer.forgotten):
        return  # the person's own correction reopens it
    if forgotten.closes(claim.subject) or registry.store_for(claim).restates(writer, claim):
        raise _Refusal(Reason.FORGOTTEN)


def _check_may_answer(writer: Writer, claim: Claim) -> None:
    """An answer about a changed purpose revives or ends all that is held for it."""
    if writer.verified or not writer.consent_state.was_told_otherwise(claim.purpose):
        return
    if registry.store_for(claim).holds_verified(writer.consent_state, claim.purpose):
        raise _Refusal(Reason.UNVERIFIED)


def _texts(claim: Claim) -> list[str]:
    return claim.value if isinstance(claim.value, list) else [str(claim.value)]
