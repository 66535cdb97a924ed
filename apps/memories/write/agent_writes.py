"""Stores the drafts that an agent's call asks to have remembered, at any tier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from apps.agents.selectors import hold_agent
from apps.core import languages
from apps.core.errors import Invalid, found
from apps.fields.changes import HeldValues
from apps.fields.selectors import declared
from apps.inference.proposals import Utterance
from apps.memories.models import PERSONAL_TIERS, STATES_OF_AFFAIRS, State, Tier
from apps.memories.purposes import STORE
from apps.memories.scope import Scope, scope_of
from apps.memories.write import personal, shared
from apps.memories.write.drafts import Draft
from apps.memories.write.indexing import Index
from apps.privacy import filter_counts, gate
from apps.privacy.calls import Call, admit, lock_named, start_conversation
from apps.privacy.claims import Claim, Origin, Outcome, Status
from apps.privacy.masking import mask
from apps.privacy.masking.placeholders import contact_originals, masked_text
from apps.privacy.questions import asks
from apps.privacy.refusals import Reason
from apps.privacy.results import Result, results_of
from apps.privacy.writer import Writer
from apps.understanding.languages import written_in


@dataclass(frozen=True)
class PreparedDraft:
    """A draft once the models have seen it."""

    draft: Draft
    masked_kinds: list[str]
    claims: Sequence[Claim | Outcome] = ()
    index: Index | None = None  # for a shared tier
    originals: Mapping[str, str] = field(default_factory=dict)  # the masked contact details


def masked(draft: Draft) -> PreparedDraft:
    """With no claims yet."""
    found_in_text = mask(draft.text)
    rest = replace(draft, text="").masked(masked_text)
    return PreparedDraft(
        replace(rest, text=found_in_text.text.strip()),
        [str(span.kind) for span in found_in_text.spans],
        originals=contact_originals(draft.text, found_in_text),
    )


def as_memory(call: Call, ready: PreparedDraft) -> PreparedDraft:
    """For a draft that no field takes. This calls a model."""
    if ready.draft.tier not in PERSONAL_TIERS:
        return replace(ready, index=Index.of(ready.draft.text))
    return replace(ready, claims=[personal.claim_for(call.agent, ready.draft)])


def store(call: Call, ready: Sequence[PreparedDraft], *, can_ask: bool = True) -> list[Result]:
    """One result for each draft, in order. Without `can_ask`, nothing waits for an answer."""
    hold_agent(call.agent)
    scope = scope_of(call)
    personal_writes = _PersonalWrites(scope, can_ask)
    results = [
        _shared(scope, each) if each.index else personal_writes.write(each) for each in ready
    ]
    filter_counts.add(filter_counts.MASKED, (kind for each in ready for kind in each.masked_kinds))
    stored = (each.draft for each, result in zip(ready, results, strict=True) if result["id"])
    filter_counts.add(
        filter_counts.UNSCREENED, (draft.origin for draft in stored if draft.origin == Origin.HOST)
    )
    return results


def _shared(scope: Scope, ready: PreparedDraft) -> Result:
    if ready.draft.tier == Tier.ENDPOINT and scope.endpoint is None:
        raise Invalid.field("endpoint", "Name the endpoint that this memory is for.")
    written = shared.write_as_agent(scope, ready.draft, found(ready.index, "index"))
    return (
        _refusal(written)
        if isinstance(written, Reason)
        else {"status": written[0], "id": written[1].id}
    )


def _values_ended_by(writer: Writer, draft: Draft, outcomes: Sequence[Outcome]) -> list[Claim]:
    """As a turn would: "no longer vegetarian" ends the diet that a field holds."""
    stored = [each.row_id for each in outcomes if each.row_id and each.claim.store == STORE]
    if not (stored and draft.kind in STATES_OF_AFFAIRS and declared(writer.agent)):
        return []
    held = HeldValues(writer, Utterance(draft.text, draft.time_said), just_kept=())
    return list(held.ended_by(draft.text, outcomes, beside=stored))


def _refusal(reason: Reason) -> Result:
    return {"status": Status.REFUSED, "id": None, **reason.explained()}


class _PersonalWrites:
    """Locks the person on the first personal write, and holds them for the rest."""

    def __init__(self, scope: Scope, can_ask: bool) -> None:
        self.scope, self.call, self.can_ask = scope, scope.call, can_ask
        self.writer_or_refusal: Writer | Reason | None = None

    def write(self, ready: PreparedDraft) -> Result:
        self.writer_or_refusal = self.writer_or_refusal or self._lock()
        if isinstance(self.writer_or_refusal, Reason):
            filter_counts.add(filter_counts.REFUSED, [str(self.writer_or_refusal)])
            return _refusal(self.writer_or_refusal)
        writer = self.writer_or_refusal
        if ready.draft.supersedes:
            self._check_supersedable(ready.draft)
        # The text may be a model's wording, so its language is the last resort.
        known = self.call.language or writer.person.language
        with languages.speaking(known or written_in(ready.draft.text)):
            return self._write(writer, ready)

    def _write(self, writer: Writer, ready: PreparedDraft) -> Result:
        outcomes = gate.write(writer, ready.claims, approved=not self.can_ask)
        if writer.conversation and ready.draft.origin != Origin.HOST:
            writer.conversation.note_kept(outcome.row_id for outcome in outcomes)
            writer.conversation.save(update_fields=["kept"])
        outcomes += gate.write(writer, _values_ended_by(writer, ready.draft, outcomes))
        result, *more = results_of(outcomes)
        if self.can_ask and any(outcome.ask for outcome in outcomes):
            result["ask"] = self._ask(writer, outcomes)
        return {"id": None, **result, **({"also": more} if more else {})}

    def _lock(self) -> Writer | Reason:
        call, state = self.call, self.scope.state
        if state.obstacle:
            return state.obstacle
        person = lock_named(call, state.consent_state.person.id if state.consent_state else None)
        if person is None:
            return Reason.ERASED
        consent_state = call.consent_of(person)
        admit(call, consent_state)  # the gate gives each refusal
        conversation = start_conversation(call, person) if call.conversation else None
        return Writer(call.actor, consent_state, conversation, call.verified)

    def _check_supersedable(self, draft: Draft) -> None:
        # Anew, since this call may have added to what was agreed.
        own = scope_of(self.call).held().filter(tier__in=PERSONAL_TIERS, by_staff=False)
        found(own.filter(id=str(draft.supersedes), state=State.LIVE).first(), "memory to supersede")

    def _ask(self, writer: Writer, outcomes: list[Outcome]) -> Result | None:
        conversation = writer.conversation or start_conversation(
            self.call.in_a_new_conversation(), writer.person
        )
        writer = replace(writer, conversation=conversation)
        question = asks.raise_question(writer, outcomes)
        conversation.save(update_fields=["asked"])
        return question.to_json() if question else None
