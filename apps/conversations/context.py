"""What an agent is told about the person before it replies. This only reads."""

from collections.abc import Collection
from typing import Any

from apps.conversations import prompt
from apps.core.tenancy import tenant
from apps.fields import injection
from apps.fields.injection import Detail
from apps.fields.models import Field
from apps.inference.tokens import count_tokens
from apps.privacy.asks import Question
from apps.privacy.calls import Call, scene_of
from apps.privacy.models import ConsentStatus
from apps.privacy.placeholders import masked_text
from apps.privacy.refusals import Withheld


def context_for(
    call: Call,
    *,
    message: str = "",
    tools: Collection[str] = (),
    explain: bool = False,
    question: Question | None = None,
) -> dict[str, Any]:
    message = prompt.without_our_blocks(message)
    details: list[Detail] = []
    withheld: list[tuple[Field, Withheld]] = []
    with tenant(call.agent.organization_id):
        scene = scene_of(call)
        if scene.standing and not scene.obstacle:
            details, withheld = injection.gather(
                scene.standing, message=message, tools=tools, verified=call.verified
            )

    masked = masked_text(message) if any(map(injection.needs_message, details)) else ""
    block = prompt.memory_block(
        [injection.narrowed(detail, masked) for detail in details],
        budget_tokens=call.agent.budget_in_force,
        attribute=call.agent.attribute,
    )
    withheld += [(detail.field, Withheld.OVER_BUDGET) for detail in block.dropped]
    text, tokens = block.text, block.tokens
    if question:
        text = "\n".join(filter(None, [text, prompt.ask_block(question.text)]))
        (tokens,) = count_tokens([text])
    return {
        "text": text,
        "tokens": tokens,
        "blocked": False,
        "consent": scene.standing.status() if scene.standing else ConsentStatus.UNASKED,
        "items": [_item(detail.field, value=detail.value) for detail in block.kept],
        "withheld": [_item(field, reason=reason) for field, reason in withheld if explain],
        **(scene.obstacle.explained() if scene.obstacle else {}),
    }


def _item(field: Field, **rest: Any) -> dict[str, Any]:
    return {"type": "field", "key": field.key, **rest}
