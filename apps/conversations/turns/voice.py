"""Caution about what was heard on a call: misheard names, and calls too short to learn from."""

import re
from collections.abc import Sequence

from apps.agents.models import Channel
from apps.core.text import folded
from apps.extraction.findings import Extraction
from apps.extraction.messages import SentMessage, Speaker
from apps.fields.selectors import live_values
from apps.inference.english.words import word_set
from apps.memories.models import State, Tier, all_memories
from apps.privacy.claims import Claim, Outcome
from apps.privacy.refusals import Reason
from apps.privacy.writer import Writer

THIN_CALL_WORDS = 20
SURE_ENOUGH = 0.8
_NAME_LABEL = re.compile(
    r"(?:(?:first|last|full|given|family|preferred|caller|customer|contact|your)\W*s? )?"
    r"(?:name|nickname|surname)",
    re.I,
)
_NAME_STATED = re.compile(
    r"\b(?:my (?:\w+ )?name(?: is|'s)|i(?: am|'m) called|call me|i go by) ([^.,;!]+)", re.I
)
_NAME_LIKE = re.compile(r"[^\W\d_]+(?:[ '’.-]{1,2}[^\W\d_]+){0,4}")
_NOT_NAMES = word_set("um uh yes no hello hi okay ok sorry not the unknown calling back later")


def words_in(text: str) -> int:
    # In a script with no spaces, two characters are about a word.
    return len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+", text))


def is_thin(messages: Sequence[SentMessage], *, unheld_words: int) -> bool:
    own = " ".join(message.text for message in messages if message.role == Speaker.USER)
    return words_in(own) + unheld_words < THIN_CALL_WORDS


def _name_in(claim: Claim) -> str:
    if claim.result["type"] == "field":
        return str(claim.value) if _NAME_LABEL.fullmatch(claim.purpose.label) else ""
    return stated[1].strip() if (stated := _NAME_STATED.search(str(claim.value))) else ""


def _agrees_with_known(writer: Writer, name: str) -> bool:
    values = live_values().filter(person=writer.person, field__agent=writer.agent)
    known = [
        str(v)
        for label, v in values.values_list("field__label", "value")
        if _NAME_LABEL.fullmatch(label)
    ]
    typed = all_memories().filter(person=writer.person, state=State.LIVE, tier=Tier.PERSON)
    texts = typed.exclude(conversation__channel=Channel.VOICE).values_list("text", flat=True)
    known += [stated[1] for text in texts if (stated := _NAME_STATED.search(text))]
    return not known or not set(folded(" ".join(known)).split()).isdisjoint(folded(name).split())


def vetted_claims(writer: Writer, extraction: Extraction) -> Sequence[Claim | Outcome]:
    if writer.consent_state.channel != Channel.VOICE:
        return extraction.claims
    return [_vetted(writer, claim, extraction.message.confidence) for claim in extraction.claims]


def _vetted(writer: Writer, claim: Claim | Outcome, confidence: float | None) -> Claim | Outcome:
    """The claim, or its refusal if it gives a name that may have been misheard."""
    if not (isinstance(claim, Claim) and (name := _name_in(claim))):
        return claim
    is_sure = confidence is None or confidence >= SURE_ENOUGH
    is_name = _NAME_LIKE.fullmatch(name) and _NOT_NAMES.isdisjoint(folded(name).split())
    if is_sure and is_name and _agrees_with_known(writer, name):
        return claim
    return Outcome.refused(claim, Reason.DOUBTFUL_NAME)
