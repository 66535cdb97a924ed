"""Which entries a person's words mean, and forgetting or correcting those."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import cast
from uuid import UUID

from apps.conversations import replies
from apps.conversations.models import Message, Search, Speaker, SummaryLine
from apps.conversations.replies import Control
from apps.conversations.turns import extract, language_model, queue
from apps.conversations.turns.extract import ModelFault
from apps.conversations.turns.held import drop_retracted
from apps.conversations.turns.messages import IncomingMessage
from apps.conversations.turns.state import ExtractionSetup, TurnResult
from apps.core import journal
from apps.core.errors import Forbidden, Unavailable, found
from apps.core.models import Label
from apps.core.tenancy import tenant
from apps.core.text import mentions, sentences
from apps.fields import capture, controls
from apps.fields.selectors import declared, declared_by_key, holdings
from apps.inference.ranking.terms import stems_of
from apps.inference.statements.comparing import related
from apps.inference.wishes.reading import Action, Wish
from apps.inference.wishes.targets import meant_by
from apps.knowledge import attachments
from apps.memories import personal, purposes, recall
from apps.memories.drafts import Draft
from apps.privacy import asks, gate, people, registry
from apps.privacy.calls import Call, Scene, find_conversation
from apps.privacy.claims import Claim, Origin, Outcome, Writer
from apps.privacy.consent import Standing
from apps.privacy.models import Conversation
from apps.privacy.placeholders import masked_text, restored
from apps.privacy.refusals import Reason
from apps.privacy.registry import Item
from apps.privacy.viewers import Viewer

ENTRIES_AT_ONCE = 60


@dataclass
class Plan:
    """What the models made of a wish, before the person was locked."""

    addresses: list[str] | None = None  # None stands for everything
    claims: list[Claim] = field(default_factory=list)
    about: str = ""
    list_items: list[Claim] = field(default_factory=list)  # to forget, while their list stays
    is_settled: bool = False  # what was taken back had never been read
    labels: Collection[str] = tuple(Label.values)  # of the entries that may be shown

    def items_now(self, writer: Writer) -> list[Item]:
        held = {
            item.address: item for item in _entries(_viewer(writer)) if item.label in self.labels
        }
        wanted = held if self.addresses is None else self.addresses
        return [held[address] for address in wanted if address in held]


def _viewer(writer: Writer) -> Viewer:
    return Viewer(writer.actor, writer.person, [writer.agent.id])


def _entries(viewer: Viewer) -> list[Item]:
    return [item for item in registry.items_of(viewer) if item.text]


def plan(
    call: Call, scene: Scene, wish: Wish, message: IncomingMessage, *, follows_unread: bool
) -> Plan:
    if not (wish.action in (Action.FORGET, Action.CORRECT) or wish.about):
        return Plan()
    if wish.is_latest and follows_unread:
        return Plan([], is_settled=True)
    about, items, rows = masked_text(wish.about), [], set()
    if scene.standing:
        organization, person = call.agent.organization, scene.standing.person
        # A control waits on no provider.
        queue.run_queued_turns(organization.id, person.id, locally=True)
        with tenant(organization.id):
            items = _entries(Viewer(people.as_actor(person, organization), person, [call.agent.id]))
            rows = _rows_left(find_conversation(call), wish)
    meant = [i for i in items if rows.intersection(i.row_ids) or _is_spelled_out(i, wish.about)]
    meant += [item for item in _meant(call, about, items) if item not in meant] if about else []
    if wish.action == Action.FORGET:
        stated = _claims_in(call, replace(message, text=wish.about, question=""), as_memory=False)
        return _plan_forgetting(about, stated, meant, items)
    claims = _claims_in(call, replace(message, text=wish.statement, question=""), as_memory=True)
    if claims and claims[0].store == purposes.STORE:
        claims = [_correcting(call, claims[0], meant, items)]
    return Plan([item.address for item in meant], claims, about)


def _rows_left(conversation: Conversation | None, wish: Wish) -> set[UUID]:
    kept = conversation.kept if conversation else []
    if not wish.is_whole_conversation:
        kept = kept[-1:] if wish.is_latest else []
    return {UUID(id) for ids in kept for id in ids}


def _is_spelled_out(item: Item, about: str) -> bool:
    """A contact detail is masked in what the models read, so it is looked for here."""
    typed, held = (re.sub(r"[\s().-]", "", text).lower() for text in (about, item.text))
    return item.is_labelled and bool(re.search(r"@|\d{6}", held)) and held in typed


def _plan_forgetting(
    about: str, stated: Sequence[Claim], meant: list[Item], items: Sequence[Item]
) -> Plan:
    """“Forget that I speak German” states a value: it goes if that is what the field holds."""
    list_items = []
    for claim in stated:
        for item in (each for each in items if str(each.id) == claim.purpose.id):
            if isinstance(claim.value, list):
                meant = [each for each in meant if each != item]
                if mentions(item.text, claim.value[0]):
                    list_items.append(claim)
            elif item not in meant and mentions(item.text, str(claim.value)):
                meant.append(item)
    return Plan([item.address for item in meant], about=about, list_items=list_items)


def _meant(call: Call, about: str, items: Sequence[Item]) -> list[Item]:
    if len(items) > ENTRIES_AT_ONCE:
        items = _candidates(call, about, items)
    meant = []
    for start in range(0, len(items), ENTRIES_AT_ONCE):
        some = items[start : start + ENTRIES_AT_ONCE]
        meant += [some[position] for position in meant_by(about, [i.as_sentence for i in some])]
    return meant


def _candidates(call: Call, about: str, items: Sequence[Item]) -> list[Item]:
    """Every field, every memory with these very words, and the nearest few of the rest."""
    recalled = recall.recall(
        call, about, limit=ENTRIES_AT_ONCE // 2, filters={}, is_own_control=True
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
    rivals = [
        memories[position] for position in related(text, [memory.text for memory in memories])
    ]
    if not (wrong := rivals or (named if len(named) == 1 else [])):
        return claim
    return replace(claim, details={**claim.details, "corrects": str(wrong[0].id)})


def forget(writer: Writer, wish: Wish, plan: Plan) -> Control:
    conversation, viewer = found(writer.conversation, "conversation"), _viewer(writer)
    items = plan.items_now(writer)
    registry.forget(viewer, items)
    for claim in plan.list_items:
        target = found(declared_by_key(writer.agent, claim.result["key"]), "field")
        controls.forget(writer, target, item=str(cast(list[str], claim.value)[0]))
    if plan.about and not (items or plan.list_items):
        personal.forget_unheld(writer, plan.about)
    # What waits on a question, or on the end of a call, must not arrive afterwards.
    was_waiting = conversation.asks.all().delete()[0] and not plan.about
    was_held = drop_retracted(conversation, wish, plan.about)
    was_said = not (plan.about or plan.is_settled) and _forget_words(writer, conversation, wish)
    is_done = items or plan.list_items or plan.is_settled or was_waiting or was_held or was_said
    return replies.forgotten(items) if is_done else replies.not_held()


def _forget_words(writer: Writer, conversation: Conversation, wish: Wish) -> bool:
    """The words themselves, which may stand only in the transcript, the summary or a search."""
    if wish.is_whole_conversation:
        attachments.drop_with_transcript(conversation.id)
        deleted = 0
        for rows in (Message.objects.all(), SummaryLine.objects.all(), Search.objects.all()):
            journal.deleted(rows.model, [conversation.id], by="conversation")
            deleted += rows.filter(conversation=conversation).delete()[0]
        return deleted > 0
    last = conversation.messages.filter(role=Speaker.USER).order_by("created_at").last()
    if last:
        registry.scrub(writer.person, sentences(last.text))
    return last is not None


def correct(writer: Writer, result: TurnResult, plan: Plan) -> Control:
    standing = Standing.of(writer.person, writer.agent)
    outcomes = []
    for claim in plan.claims:
        if claim.store == purposes.STORE:
            outcomes += gate.write(writer, standing, [claim])
        else:
            outcomes.append(_correct_field(writer, standing, claim, plan.about))
    result.outcomes += outcomes
    result.question = asks.raise_question(writer, standing, outcomes) or result.question
    return replies.corrected(outcomes)


def _correct_field(writer: Writer, standing: Standing, claim: Claim, wrong: str) -> Outcome:
    target = found(declared_by_key(writer.agent, claim.result["key"]), "field")
    value = claim.value
    if isinstance(value, list):
        held = [row.value for each in holdings(writer.person, [target]) for row in each.rows]
        right = [item for item in held if not mentions(wrong, str(item))]
        value = [*right, *(restored(item, claim.originals) for item in value)]
    elif isinstance(value, str):
        value = restored(value, claim.originals)
    try:
        return controls.correct(writer, standing, target, value)
    except Forbidden:
        return Outcome.refused(claim, Reason.NOT_EDITABLE)
