"""Tools for declared fields."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.utils import timezone

from apps.agents.models import Agent
from apps.conversations import transcripts
from apps.conversations.context.field_values import details_for
from apps.conversations.context.prompt import mark_of, without_our_blocks
from apps.core.tenancy import tenant
from apps.extraction.messages import Speaker
from apps.fields import capture, injection
from apps.fields.models import Activation, Field, FieldType
from apps.fields.selectors import declared
from apps.gateways.tools.tool import RELAY, Effect, Result, Tool, Use, one_of, refusal, text
from apps.inference.proposals import Proposal, Utterance
from apps.memories.rules.rules import RuleFilter
from apps.memories.scope import scope_of
from apps.memories.write import agent_writes
from apps.memories.write.drafts import Draft
from apps.privacy import perimeter
from apps.privacy.calls import Call, call_state
from apps.privacy.claims import Claim, Origin
from apps.privacy.masking import PLACEHOLDER, mask
from apps.privacy.masking.placeholders import contact_originals, masked_text
from apps.understanding.reading import read

MESSAGES_SEARCHED = 20
_FORMS: dict[str, str] = {
    FieldType.NUMBER: "digits",
    FieldType.DATE: "YYYY-MM-DD",
    FieldType.YES_NO: "true or false",
    FieldType.LIST: "one item in each call",
}


def tools_for(agent: Agent) -> Iterator[Tool]:
    is_on = agent.organization.special_category
    fields = [f for f in declared(agent) if is_on or not f.is_special] if agent.enabled else []
    if fields:
        yield Tool(
            "set_field",
            "Record a detail that the person stated about themselves." + RELAY,
            Effect.WRITES,
            _set,
            required={
                # No enum, so that an undeclared key is refused and counted like any other.
                "key": text(f"One of: {_listed(fields)}"),
                "value": {"description": "The value."} | _ANY_VALUE,
                "quote": text("The person’s own words that state it, copied exactly."),
            },
        )
    if on_request := [each for each in fields if each.activation == Activation.ON_REQUEST]:
        keys = one_of([each.key for each in on_request], _listed(on_request))
        description = "Read a detail about the person. Use it only for the purpose given."
        yield Tool("read_field", description, Effect.READS, _read, required={"key": keys})


_ANY_VALUE = {"anyOf": [{"type": name} for name in ("string", "number", "boolean")]}


def _listed(fields: Sequence[Field]) -> str:
    def entry(field: Field) -> str:
        form = " | ".join(field.allowed_options) or _FORMS.get(field.type, "text")
        return f"{field.key} ({field.label}: {form}). {field.purpose}"

    return "\n".join(map(entry, fields))


def _read(use: Use) -> Result:
    call, key = use.call, use.arguments["key"]
    with tenant(call.agent.organization_id):
        if reason := call_state(call).obstacle:
            return refusal(reason)
    details = readable_details(call, asked_for=key)
    for detail in (injection.narrowed(each, "") for each in details if each.field.key == key):
        perimeter.note_told(call, [detail.label])
        told = {"status": "found", "value": detail.value, "purpose": detail.field.purpose}
        return told | mark_of(detail)
    return {"status": "not_found"}


def readable_details(call: Call, *, asked_for: str) -> list[injection.Detail]:
    """The values that any context could hold, and the one asked for by its key."""
    with tenant(call.agent.organization_id):
        scope = scope_of(call)
        return details_for(scope, RuleFilter(scope), message="", asked_for=asked_for)[0]


def _set(use: Use) -> Result:
    key, value, quote = (use.arguments[name] for name in ("key", "value", "quote"))
    with tenant(use.call.agent.organization_id):
        fields, source = declared(use.call.agent), _message_with(use, quote)
    words = quote if source is None else source
    masked = mask(words)
    placeholders = {words[span.start : span.end]: span.placeholder for span in masked.spans}
    typed = _typed(next((each for each in fields if each.key == key), None), value)
    proposal = Proposal(key, _with(placeholders, typed), _with(placeholders, quote))
    reading = read(Utterance(masked.text, timezone.now()))
    claim = capture.grounded(fields, reading, contact_originals(words, masked), proposal)
    if isinstance(claim, Claim) and source is None:
        claim = replace(claim, origin=Origin.ON_REQUEST)  # only the model says that they said so
    ready = agent_writes.PreparedDraft(
        Draft(""), [str(span.kind) for span in masked.spans], [claim]
    )
    with tenant(use.call.agent.organization_id):
        (result,) = agent_writes.store(use.call, [ready])
    return {name: told for name, told in result.items() if name != "id"}


def _message_with(use: Use, quote: str) -> str | None:
    """The person's message that holds the quote, or "". None if Keepwell was sent none of them."""
    latest = without_our_blocks(use.message or "")
    if quote in latest:
        return latest
    conversation = call_state(use.call).conversation
    if not (conversation and conversation.turns.exists()):
        return None if use.message is None else ""
    own = transcripts.live_messages().filter(
        conversation=conversation, role=Speaker.USER, is_open_to_models=True
    )
    sought = _unnumbered(masked_text(quote))
    for stored in own.order_by("-created_at").values_list("text", flat=True)[:MESSAGES_SEARCHED]:
        if sought in _unnumbered(stored):
            return _unnumbered(stored).replace(sought, quote, 1)
    return ""


def _unnumbered(text: str) -> str:
    return PLACEHOLDER.sub(lambda each: each[0].rpartition("_")[0] + "_0]", text)


def _with(placeholders: dict[str, str], value: Any) -> Any:
    for original in sorted(placeholders, key=len, reverse=True) if isinstance(value, str) else ():
        value = value.replace(original, placeholders[original])
    return value


def _typed(field: Field | None, value: Any) -> Any:
    """Models often put a number or a yes in quotes, or leave them off a postcode."""
    if field and field.type in (FieldType.NUMBER, FieldType.YES_NO) and isinstance(value, str):
        words = value.strip().lower()
        try:
            return json.loads({"yes": "true", "no": "false"}.get(words, words[:40]))
        except ValueError:
            return value
    is_bare_number = isinstance(value, int) and not isinstance(value, bool)
    return str(value) if field and field.holds_text and is_bare_number else value
