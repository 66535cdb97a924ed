"""What a host or its model asks to have remembered goes to a field, or else becomes a memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from apps.core.errors import Unavailable
from apps.core.shares import map_on_two_threads
from apps.core.tenancy import tenant
from apps.extraction import extract, language_model
from apps.extraction.extract import ModelFault
from apps.extraction.findings import Extraction, ExtractionSetup
from apps.extraction.local_models import LocalReading
from apps.fields import capture
from apps.fields.models import Field
from apps.fields.selectors import declared
from apps.inference.encoder import reading_once
from apps.inference.language.provider import Provider
from apps.memories.models import PERSONAL_TIERS, Kind
from apps.memories.write import agent_writes
from apps.memories.write.agent_writes import PreparedDraft
from apps.memories.write.drafts import Draft
from apps.privacy.calls import Call
from apps.privacy.claims import Claim, Origin, Outcome
from apps.privacy.refusals import SCREENED
from apps.privacy.results import Result


def remember(call: Call, drafts: Sequence[Draft]) -> list[Result]:
    """One result for each draft, in order, from one transaction."""
    with tenant(call.agent.organization_id):
        fields = declared(call.agent)
        provider = language_model.provider_for(call) if fields else None
    ready = prepare(call, fields, drafts, provider)
    with tenant(call.agent.organization_id):
        return agent_writes.store(call, ready)


@reading_once()
def prepare(
    call: Call, fields: Sequence[Field], drafts: Sequence[Draft], provider: Provider | None = None
) -> list[PreparedDraft]:
    """The part that calls models."""
    each: Any = map_on_two_threads if len(drafts) > 1 else map
    setup = ExtractionSetup(fields, call.agent, provider)
    try:
        masked = list(each(partial(_mask_and_read, setup), drafts))
        readings = [reading for _, reading in masked if reading]
        merged = iter(extract.consult_and_merge(readings, setup, map_with=each))
        extractions = [next(merged) if reading else None for _, reading in masked]
        return list(each(partial(_with_claims, call), [ready for ready, _ in masked], extractions))
    except ModelFault:
        raise Unavailable("A model failed, and nothing was kept. Try again.") from None


def _mask_and_read(
    setup: ExtractionSetup, given: Draft
) -> tuple[PreparedDraft, LocalReading | None]:
    """The masked draft, and its local reading if a field might take it."""
    ready = agent_writes.masked(given)
    draft = ready.draft
    is_hosts_episode = draft.kind == Kind.EPISODE and draft.origin == Origin.HOST
    is_for_no_field = is_hosts_episode or draft.kind == Kind.COMMITMENT
    if draft.tier not in PERSONAL_TIERS or not setup.fields or is_for_no_field:
        return ready, None
    reading = extract.read_statement(extract.draft_as_message(draft, ready.originals), setup)
    return ready, reading if reading.values or reading.goes_to_provider else None


def _with_claims(call: Call, ready: PreparedDraft, extraction: Extraction | None) -> PreparedDraft:
    """What a declared field would take goes to that field alone, so its settings always apply."""
    proposed = extraction.claims if extraction else ()
    claims = [each for each in proposed if isinstance(each, Claim)]
    if not any(claim.store == capture.STORE for claim in claims):
        return agent_writes.as_memory(call, ready)
    # A reworded text is no quote.
    claims = [c if c.quote in ready.draft.text else replace(c, quote="") for c in claims]
    screened_out = [c for c in proposed if isinstance(c, Outcome) and c.reason in SCREENED]
    return replace(ready, claims=[*claims, *screened_out])
