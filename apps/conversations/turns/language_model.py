"""The language model's part of extraction: what may be sent to it, and checking what it says."""

from collections.abc import Sequence

from apps.agents.models import Agent
from apps.conversations.turns.messages import MaskedMessage
from apps.fields import capture
from apps.fields.models import Field
from apps.inference.extraction.types import Utterance
from apps.inference.language.asking import ask
from apps.inference.language.capture import Proposed, question_about
from apps.inference.language.grounding import Doubt, checked_note
from apps.inference.language.provider import Provider
from apps.inference.statements.noting import Note
from apps.memories import blocks, personal
from apps.memories.drafts import Draft
from apps.organizations.language_models.selectors import capture_provider
from apps.privacy import screens
from apps.privacy.calls import Call, Scene, scene_of
from apps.privacy.claims import Claim, Outcome
from apps.privacy.models import ConsentStatus


def provider_for(call: Call, scene: Scene | None = None) -> Provider | None:
    """The agent's capture model, if the person has agreed and their memory is open."""
    if (provider := capture_provider(call.agent.capture_model)) is None:
        return None
    scene = scene or scene_of(call)
    has_agreed = scene.standing and scene.standing.status() == ConsentStatus.GRANTED
    if not (has_agreed or call.host_holds_consent) or blocks.why_closed(scene, call.channel):
        return None
    return provider


def may_be_sent(utterance: Utterance, touched: Sequence[Field]) -> bool:
    """Special-category data never goes to a provider, whatever was agreed."""
    return not (
        any(field.is_special for field in touched)
        or screens.special_category(utterance.text)
        or screens.special_category(utterance.question)
        or screens.special_topic(utterance.question)
    )


def propose(
    provider: Provider, sent: Sequence[tuple[Utterance, bool]], fields: Sequence[Field]
) -> list[Proposed]:
    """Asks about all the utterances together. Each comes with whether memories are wanted too."""
    specs = capture.specs_of([field for field in fields if not field.is_special])
    asked = [question_about(utterance, specs, with_notes=wanted) for utterance, wanted in sent]
    return list(ask(provider, asked))


def checked_values(
    message: MaskedMessage, proposed: Proposed, fields: Sequence[Field]
) -> list[Claim | Outcome]:
    """A claim for each value that the message supports, and a refusal for each other one."""
    return [
        capture.grounded(fields, message.utterance, message.originals, proposal)
        for index, proposal in enumerate(proposed.values)
        if proposal not in proposed.values[:index]
    ]


def checked_notes(
    message: MaskedMessage, proposed: Proposed, agent: Agent
) -> tuple[list[Note], list[Outcome]]:
    """The notes that the message supports, and a refusal for each other one."""
    sound, refused = [], []
    for note in proposed.notes:
        checked = checked_note(message.utterance, note)
        if isinstance(checked, Doubt):
            claim = personal.claim_for(agent, Draft("", kind=note.kind), indexed=False)
            refused.append(Outcome.refused(claim, capture.REASONS[checked]))
        else:
            sound.append(checked)
    return sound, refused
