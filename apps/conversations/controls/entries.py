"""Which entries a person's words mean, and forgetting or correcting those."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast
from uuid import UUID

from apps.conversations.controls import replies
from apps.conversations.controls.replies import Control
from apps.conversations.models import Message, Search, SummaryLine
from apps.conversations.turns import queue
from apps.conversations.turns.held import drop_retracted
from apps.conversations.turns.state import TurnResult
from apps.core import journal
from apps.core.errors import Forbidden, Unavailable, found
from apps.core.models import Label
from apps.core.tenancy import tenant
from apps.core.text import mentions, sentences
from apps.extraction import extract, language_model
from apps.extraction.extract import ModelFault
from apps.extraction.findings import ExtractionSetup
from apps.extraction.messages import IncomingMessage, Speaker
from apps.fields import capture, controls
from apps.fields.fit import as_text
from apps.fields.models import Field
from apps.fields.selectors import declared, declared_by_key, holdings
from apps.inference.ranking.terms import stems_of
from apps.knowledge import attachments
from apps.memories import purposes
from apps.memories.recall import recall
from apps.memories.recall.ranking import PendingQuery
from apps.memories.write import personal
from apps.memories.write.drafts import Draft
from apps.privacy import gate, people, registry
from apps.privacy.calls import Call, CallState, find_conversation
from apps.privacy.claims import Claim, Origin, Outcome
from apps.privacy.masking import PLACEHOLDER
from apps.privacy.masking.placeholders import masked_text, restored
from apps.privacy.models import Conversation
from apps.privacy.questions import asks, question_text
from apps.privacy.refusals import Reason
from apps.privacy.registry import Item
from apps.privacy.viewers import Viewer
from apps.privacy.writer import Writer
from apps.understanding import changes
from apps.understanding.privacy_requests import Action, PrivacyRequest, is_bare_value
from apps.understanding.targets import Entry, meant_by

ENTRIES_AT_ONCE = 60


@dataclass
class Plan:
    """What the models made of a request, before the person was locked."""

    addresses: list[str] | None = None  # None stands for everything
    claims: list[Claim] = field(default_factory=list)
    things: Sequence[str] = ()  # what the request is about, masked
    unheld: list[str] = field(default_factory=list)  # those of the things that match no entry
    list_items: list[Claim] = field(default_factory=list)  # to forget, while their list stays
    message_id: str | None = None  # in the transcript, of what was said last
    is_guess: bool = False  # some entries were matched by meaning alone
    is_settled: bool = False  # what was taken back had never been read
    labels: Collection[str] = tuple(Label.values)  # of the entries that may be shown

    @property
    def about(self) -> str:
        return ", ".join(self.things)

    def to_json(self) -> dict[str, Any]:
        """To carry in a question's token. A correction never waits there."""
        items = [claim.to_json() for claim in self.list_items]
        return {**vars(self), "labels": list(self.labels), "claims": [], "list_items": items}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Plan":
        return replace(cls(**data), list_items=list(map(Claim.from_json, data["list_items"])))

    def items_now(self, writer: Writer) -> list[Item]:
        held = {item.address: item for item in _entries(_viewer(writer))}
        wanted = held if self.addresses is None else self.addresses
        return [held[address] for address in wanted if address in held]


def _viewer(writer: Writer) -> Viewer:
    return Viewer(writer.actor, writer.person, [writer.agent.id])


def _entries(viewer: Viewer) -> list[Item]:
    return [item for item in registry.items_of(viewer) if item.text]


def plan(
    call: Call,
    state: CallState,
    request: PrivacyRequest,
    message: IncomingMessage,
    *,
    follows_unread: bool,
) -> Plan:
    if not (request.action in (Action.FORGET, Action.CORRECT) or request.about):
        return Plan()
    if request.is_latest and follows_unread:
        return Plan([], is_settled=True)
    things, items, conversation, last = list(map(masked_text, request.things)), [], None, None
    if state.consent_state:
        organization, person = call.agent.organization, state.consent_state.person
        # A control waits on no provider.
        queue.run_queued_turns(organization.id, person.id, locally=True)
        with tenant(organization.id):
            items = _entries(Viewer(people.as_actor(person, organization), person, [call.agent.id]))
            conversation = find_conversation(call)
            last = _last_message_id(conversation) if request.is_latest else None
    rows = _rows_left(conversation, request)
    meant = [i for i in items if rows.intersection(i.row_ids) or _is_spelled_out(i, request.about)]
    found_plan = Plan([item.address for item in meant], things=things, message_id=last)
    for thing in things:
        _add_meant(
            found_plan, call, replace(message, text=thing, question=""), request.action, items
        )
    if request.action == Action.CORRECT:
        # A correction asks nothing, so it never replaces an entry on a guess.
        named = () if found_plan.is_guess else found_plan.addresses or ()
        meant = [item for item in items if item.address in named]
        found_plan.claims = _corrections(call, request, message, meant, items)
    return found_plan


def _last_message_id(conversation: Conversation | None) -> str | None:
    own = Message.objects.filter(conversation=conversation, role=Speaker.USER)
    last = own.order_by("created_at").last()
    return str(last.id) if last else None


def _rows_left(conversation: Conversation | None, request: PrivacyRequest) -> set[UUID]:
    kept = conversation.kept if conversation else []
    if not request.is_whole_conversation:
        kept = kept[-1:] if request.is_latest else []
    return {UUID(id) for ids in kept for id in ids}


def _is_spelled_out(item: Item, about: str) -> bool:
    """A contact detail is masked in what the models read, so it is looked for here."""
    typed, held = (re.sub(r"[\s().-]", "", text).lower() for text in (about, item.text))
    return item.is_labelled and bool(re.search(r"@|\d{6}", held)) and held in typed


def _add_meant(
    plan: Plan, call: Call, thing: IncomingMessage, action: Action, items: Sequence[Item]
) -> None:
    some = _candidates(call, thing.text, items) if len(items) > ENTRIES_AT_ONCE else items
    targets = meant_by(
        thing.text, [Entry(i.as_sentence, i.quotes, i.title if i.is_labelled else "") for i in some]
    )
    named, guessed = ([some[at] for at in each] for each in (targets.named, targets.guessed))
    list_items: list[Claim] = []
    # “Forget that I speak German” states a value: it goes if that is what the field holds.
    for claim in _claims_in(call, thing, as_memory=False) if action == Action.FORGET else ():
        for item in (each for each in items if str(each.id) == claim.purpose.id):
            if isinstance(claim.value, list):
                named, guessed = [each for each in named if each != item], []
                if mentions(item.text, claim.value[0]):
                    list_items.append(claim)
            elif mentions(item.text, str(claim.value)):
                named, guessed = [*named, item], []
    if not (named or guessed or list_items or PLACEHOLDER.search(thing.text)):
        plan.unheld.append(thing.text)
    plan.list_items += list_items
    known = plan.addresses or []
    plan.is_guess |= any(item.address not in known for item in guessed)
    plan.addresses = list(dict.fromkeys([*known, *(item.address for item in (*named, *guessed))]))


def _corrections(
    call: Call,
    request: PrivacyRequest,
    message: IncomingMessage,
    meant: Sequence[Item],
    items: Sequence[Item],
) -> list[Claim]:
    """A bare value, as in “correct my city to Ghent”, is read after the words that name it."""
    is_bare = request.things and is_bare_value(request.statement)
    text = f"{request.about}: {request.statement}" if is_bare else request.statement
    claims = _claims_in(call, replace(message, text=text, question=""), as_memory=True)
    if claims and claims[0].store == purposes.STORE:
        return [_correcting(call, claims[0], meant, items)]
    return claims


def _candidates(call: Call, about: str, items: Sequence[Item]) -> list[Item]:
    """Every field, every memory with these very words, and the nearest few of the rest."""
    recalled = recall.recall(
        call, PendingQuery.begin(about), limit=ENTRIES_AT_ONCE // 2, filters={}, is_own_control=True
    )
    words = set(stems_of(about))
    alike = sorted(items, key=lambda item: -len(words.intersection(stems_of(item.text))))
    near = {memory.id for memory, _ in recalled} | {
        item.id for item in alike[: ENTRIES_AT_ONCE // 2]
    }
    return [i for i in items if i.store == capture.STORE or i.id in near or mentions(i.text, about)]


def _claims_in(call: Call, statement: IncomingMessage, *, as_memory: bool) -> list[Claim]:
    """For the fields that take the statement, or else for a memory.

    What is to be forgotten goes to no provider, and a correction does not depend on one.
    """
    if not statement.text:
        return []
    with tenant(call.agent.organization_id):
        provider = language_model.provider_for(call) if as_memory else None
        setup = ExtractionSetup(declared(call.agent), provider=provider)
    try:
        (message,) = extract.mask_messages([statement])
        readings = [extract.read_statement(message, setup)]
        try:
            (extraction,) = extract.consult_and_merge(readings, setup)
        except ModelFault:
            (extraction,) = extract.consult_and_merge(readings, replace(setup, provider=None))
    except ModelFault:
        raise Unavailable("A model failed, and nothing was changed. Try again.") from None
    draft = Draft(message.utterance.text, origin=Origin.CORRECTION)
    claims = [each for each in extraction.claims if isinstance(each, Claim)]
    return claims if claims or not as_memory else [personal.claim_for(call.agent, draft)]


def _correcting(call: Call, claim: Claim, meant: Sequence[Item], items: Sequence[Item]) -> Claim:
    """In place of the memory that it contradicts, or else of the only one that was named."""
    text = str(claim.value)
    named = [i for i in meant if i.store == purposes.STORE and i.is_correctable]
    memories = named or [i for i in items if i.store == purposes.STORE and i.is_correctable]
    if len(memories) > ENTRIES_AT_ONCE:
        memories = _candidates(call, text, memories)[:ENTRIES_AT_ONCE]
    corrected = changes.corrected_by(text, [memory.text for memory in memories])
    rivals = [] if corrected is None else [memories[corrected]]
    if not (wrong := rivals or (named if len(named) == 1 else [])):
        return claim
    return replace(claim, amends=True, details={**claim.details, "corrects": str(wrong[0].id)})


def forget(writer: Writer, request: PrivacyRequest, plan: Plan) -> Control:
    conversation, viewer = found(writer.conversation, "conversation"), _viewer(writer)
    items = plan.items_now(writer)
    registry.forget(viewer, items)
    for claim in plan.list_items:
        target = found(declared_by_key(writer.agent, claim.result["key"]), "field")
        controls.forget(writer, target, item=str(cast(list[str], claim.value)[0]))
    for thing in plan.unheld if items or plan.list_items else plan.things:
        personal.forget_unheld(writer, thing)
    # What waits on a question, or on the end of a call, must not arrive afterwards.
    was_waiting = conversation.asks.all().delete()[0] and not plan.about
    was_held = drop_retracted(conversation, replace(request, things=tuple(plan.things)))
    was_said = not (plan.about or plan.is_settled) and _forget_words(
        writer, conversation, request, plan
    )
    is_done = items or plan.list_items or plan.is_settled or was_waiting or was_held or was_said
    return replies.forgotten(items) if is_done else replies.not_held()


def _forget_words(
    writer: Writer, conversation: Conversation, request: PrivacyRequest, plan: Plan
) -> bool:
    """The words themselves, which may stand only in the transcript, the summary or a search."""
    if request.is_whole_conversation:
        attachments.drop_with_transcript(conversation.id)
        deleted = 0
        for rows in (Message.objects.all(), SummaryLine.objects.all(), Search.objects.all()):
            journal.deleted(rows.model, [conversation.id], by="conversation")
            deleted += rows.filter(conversation=conversation).delete()[0]
        return deleted > 0
    last = conversation.messages.filter(id__in=filter(None, [plan.message_id])).first()
    if last:
        # A "Thanks" in it must not take every other message with that word along.
        telling = [each for each in sentences(last.text) if not is_bare_value(each)]
        registry.scrub(writer.person, [last.text, *telling])
    return last is not None


def correct(writer: Writer, result: TurnResult, plan: Plan) -> Control:
    outcomes, by_field, now_held = [], defaultdict(list), []
    for claim in plan.claims:
        if claim.store == purposes.STORE:
            outcomes += gate.write(writer, [claim])
        else:
            by_field[claim.result["key"]].append(claim)
    for key, claims in by_field.items():
        target = found(declared_by_key(writer.agent, key), "field")
        outcomes.append(outcome := _correct_field(writer, target, claims, plan))
        # So that they hear what stayed and what went.
        for held in holdings(writer.person, [target] if target.is_list and outcome.row_id else []):
            if writer.may_repeat(held.label):
                now_held.append(
                    question_text.labelled(target.wording.label, as_text(target, held.value))
                )
    result.outcomes += outcomes
    result.question = asks.raise_question(writer, outcomes) or result.question
    return replies.corrected(outcomes, now_held)


def _correct_field(writer: Writer, target: Field, claims: Sequence[Claim], plan: Plan) -> Outcome:
    """Of a list, what they name as wrong goes: some of its items, or the list itself."""
    value = claims[-1].value
    if isinstance(value, list):
        held = [row for each in holdings(writer.person, [target]) for row in each.oldest_first]
        said = [restored(item, c.originals) for c in claims for item in cast(list[str], c.value)]
        right = [str(row.value) for row in held if not _names(plan.about, str(row.value))]
        is_named = f"{capture.STORE}/{target.id}" in (plan.addresses or ()) and not plan.is_guess
        value = said if is_named and len(right) == len(held) else [*right, *said]
    elif isinstance(value, str):
        value = restored(value, claims[-1].originals)
    try:
        return controls.correct(writer, target, value)
    except Forbidden:
        return Outcome.refused(claims[-1], Reason.NOT_EDITABLE)


def _names(words: str, item: str) -> bool:
    """“My peanut allergy” names “peanuts”."""
    stems = set(stems_of(item))
    return mentions(words, item) or (bool(stems) and stems <= set(stems_of(words)))
