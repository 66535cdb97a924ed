"""What an agent is told before it replies."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from apps.agents import channels
from apps.agents.models import Channel
from apps.conversations import summaries
from apps.conversations.context import prompt, voice_brief
from apps.conversations.context.field_values import details_for, earlier_details
from apps.conversations.context.result import Context, LeftOut
from apps.conversations.controls.replies import Control
from apps.conversations.models import SummaryLine
from apps.core.tenancy import tenant
from apps.fields import injection
from apps.fields.injection import Detail
from apps.fields.models import Field
from apps.fields.selectors import has_ended_values
from apps.inference.tokens import count_tokens
from apps.knowledge import access, facts, search
from apps.knowledge.citations import Passage
from apps.knowledge.models import Ring
from apps.memories.models import DIRECTIONS, Kind, Memory
from apps.memories.recall import recall
from apps.memories.recall.ranking import PendingQuery, scan
from apps.memories.rules.rules import RuleFilter
from apps.memories.scope import Scope, scope_of
from apps.privacy import perimeter
from apps.privacy.calls import Call, CallState
from apps.privacy.masking.placeholders import masked_text
from apps.privacy.questions.asks import Question
from apps.privacy.refusals import Withheld


@dataclass(frozen=True)
class _Knowledge:
    can_search: bool = False
    pinned: Sequence[Passage] = ()


def context_for(
    call: Call,
    *,
    message: str = "",
    tools: Collection[str] = (),
    explain: bool = False,
    question: Question | None = None,
    control: Control | None = None,
) -> Context:
    message = prompt.without_our_blocks(message).strip()
    # Where memories are likely, the message is embedded while the database is read.
    expects_memories = call.name is not None and call.agent.remembers_people
    pending_query = PendingQuery.begin(message) if message and expects_memories else None
    with tenant(call.agent.organization_id):
        scope = scope_of(call)
        state = scope.state
        if state.is_blocked:
            return _with_state(Context(), state)
        has_memories = scope.may_hold_memories()
        has_history = bool(message) and has_ended_values(state.consent_state)
        if message and (has_memories or has_history) and not pending_query:
            pending_query = PendingQuery.begin(message)
        rules = RuleFilter(scope)
        summary = _summary_for(scope, rules)
        details, unused = details_for(scope, rules, message=message, tools=tools)
        if call.channel == Channel.VOICE:
            call.agent.refresh_from_db(fields=["instructions"])
        knowledge = _knowledge_for(scope)
        scanned = scan(scope) if has_memories else None

    masked = masked_text(message) if any(map(injection.needs_message, details)) else ""
    details = [injection.narrowed(detail, masked) for detail in details]
    details += earlier_details(scope, rules, pending_query) if has_history else []
    selection = recall.Selection()
    if scanned:
        budget = max(call.agent.budget_in_force, call.agent.shared_budget_in_force)
        selection = recall.select(
            scope,
            rules,
            scanned,
            pending_query,
            budget_tokens=budget,
            explain=explain,
            beside_values=[id for detail in details for id in detail.in_doubt_with],
        )
    _note_doubts(details, selection.memories)
    render = _brief if call.channel == Channel.VOICE else _blocks
    context = render(scope, details, selection.memories, knowledge)
    withheld = _withheld(rules, unused, details, selection, context) if explain else []
    memories = [entry for entry in context.entries if isinstance(entry, Memory)]
    if (fewer := recall.summarised(scope, rules, memories)) != memories:
        shorter = render(scope, details, fewer, knowledge)
        if all(memory in shorter.entries for memory in fewer):
            context, memories = shorter, memories + fewer

    recall.note_read(call, memories)
    perimeter.note_told(call, (each.label for each in context.entries if isinstance(each, Detail)))
    if closing := _closing_blocks(summary, control, question):
        context.text = "\n".join(filter(None, [context.text, *closing]))
        (context.tokens,) = count_tokens([context.text])
    context.summary, context.withheld = summaries.as_text(summary), withheld
    return _with_state(context, state)


def _note_doubts(details: Sequence[Detail], memories: Sequence[Memory]) -> None:
    """A value keeps the ids of the memories that may have ended it. Both lines get their dates."""
    for memory in memories:
        doubting = (
            row.id for each in details for row in each.rows if memory.id in row.in_doubt_with
        )
        memory.in_doubt_with = [*memory.in_doubt_with, *doubting]


def _with_state(context: Context, state: CallState) -> Context:
    context.is_blocked, context.obstacle = state.is_blocked, state.obstacle
    if state.consent_state:
        context.consent = state.consent_state.status()
    return context


def _closing_blocks(
    summary: list[SummaryLine], control: Control | None, question: Question | None
) -> list[str]:
    blocks = [prompt.summary_block(summary)] if summary else []
    if control and not (question and question.text == control.text):
        blocks.append(prompt.control_block(control.text))
    if question:
        blocks.append(prompt.ask_block(question.text))
    return blocks


def _withheld(
    rules: RuleFilter,
    unused: Sequence[tuple[Field, Withheld]],
    details: Sequence[Detail],
    selection: recall.Selection,
    context: Context,
) -> list[LeftOut]:
    """What was ruled out, and what was chosen but found no room."""
    told, no_room = set(map(id, context.entries)), Withheld.OVER_BUDGET
    fields = [*unused, *((each.field, no_room) for each in details if id(each) not in told)]
    memories = [(each.id, no_room) for each in selection.memories if id(each) not in told]

    def left_out(row_id: UUID, reason: Withheld, field_key: str = "") -> LeftOut:
        rule = rules.rule_against(row_id) if reason == Withheld.DENIED_BY_RULE else ""
        winner = selection.winners[row_id].id if reason == Withheld.OVERRIDDEN else None
        return LeftOut(row_id, reason, field_key, rule, winner)

    return [
        *(left_out(field.id, reason, field.key) for field, reason in fields),
        *(left_out(row_id, reason) for row_id, reason in memories + selection.withheld),
    ]


def _summary_for(scope: Scope, rules: RuleFilter) -> list[SummaryLine]:
    lines = summaries.summary_for(scope.state) if scope.is_personal else []
    if not (rules and (conversation := scope.state.conversation)):
        return lines
    about = {"kind": Kind.EPISODE, "label": conversation.label}
    return [
        line
        for line in lines
        if not rules.denies_personal(line.id, text=line.text, confirmed_at=line.created_at, **about)
    ]


def _knowledge_for(scope: Scope) -> _Knowledge:
    call, state = scope.call, scope.state
    rings = access.attached_rings(call.agent)
    if call.channel == Channel.VOICE:
        if not (rings and scope.endpoint):
            return _Knowledge()
        return _Knowledge(pinned=facts.pinned(access.reader_for(call, state), scope.endpoint))
    may_be_own = rings and call.reaches_members and call.name
    has_files = state.conversation and state.conversation.has_attachments
    return _Knowledge(can_search=bool(rings - {Ring.PERSONAL} or may_be_own or has_files))


def _blocks(
    scope: Scope, details: list[Detail], memories: list[Memory], knowledge: _Knowledge
) -> Context:
    agent = scope.call.agent
    place = channels.settings_for(scope.organization, scope.call.channel, scope.endpoint)
    others = [memory for memory in memories if memory.kind not in DIRECTIONS]
    parts = [
        prompt.rules_block([memory for memory in memories if memory.kind in DIRECTIONS]),
        prompt.memory_block(
            details,
            [memory for memory in others if memory.is_personal],
            budget_tokens=place.cut(agent.budget_in_force),
            attribute=agent.attribute,
        ),
        prompt.background_block(
            [memory for memory in others if not memory.is_personal],
            budget_tokens=place.cut(agent.shared_budget_in_force),
        ),
        prompt.knowledge_block() if knowledge.can_search else prompt.Block(),
    ]
    parts = [part for part in parts if part.text]
    entries: list[Detail | Memory] = []
    for part in parts:
        entries += [*part.kept, *part.memories]
    line_breaks = max(len(parts) - 1, 0)
    return Context(
        "\n".join(part.text for part in parts),
        sum(part.tokens for part in parts) + line_breaks,
        entries,
    )


def _brief(
    scope: Scope, details: list[Detail], memories: list[Memory], knowledge: _Knowledge
) -> Context:
    brief = voice_brief.brief_for(
        scope.call.agent, scope.endpoint, details, memories, knowledge.pinned
    )
    if brief.facts:
        with tenant(scope.organization.id):
            search.note_read(scope.call, brief.facts)
    (tokens,) = count_tokens([brief.text])
    return Context(brief.text, tokens, [*brief.details, *brief.memories], brief.sections)
