"""Takes one message to the gate, with what it corrects and ends among all that is held.

A new memory is compared with others as it is stored. This is for the rest: "sold the van" may be
kept as nothing, and may end a field's value or close a commitment. It runs under the person's lock.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

from apps.conversations.turns import voice
from apps.extraction.findings import Extraction, Statement
from apps.extraction.messages import Speaker
from apps.fields import capture
from apps.fields.changes import HeldValues
from apps.memories import purposes
from apps.memories.models import Kind
from apps.memories.write.changes import HeldMemories
from apps.privacy import gate
from apps.privacy.claims import STORED, Claim, Outcome
from apps.privacy.refusals import Reason
from apps.privacy.writer import Writer

MOST_STATEMENTS = 8  # of one message; each costs a few runs of a model
_SAYS_NOTHING_NEW = (Reason.FORGOTTEN, Reason.OLDER)


def write(writer: Writer, extraction: Extraction, just_kept: Collection[UUID]) -> list[Outcome]:
    """An outcome for each of its claims, in order, and then any others."""
    if not extraction.statements or gate.obstacle(writer.consent_state, writer.conversation):
        return gate.write(writer, voice.vetted_claims(writer, extraction))
    message = _Message(writer, extraction, just_kept)
    corrected = replace(extraction, claims=message.corrected_claims())
    outcomes = gate.write(writer, voice.vetted_claims(writer, corrected))
    return outcomes + gate.write(writer, list(message.endings(outcomes)))


@dataclass
class _Message:
    writer: Writer
    extraction: Extraction
    just_kept: Collection[UUID]  # the rows that the message before it left

    def __post_init__(self) -> None:
        self.corrections: list[Statement] = []

    @cached_property
    def values(self) -> HeldValues:
        return HeldValues(self.writer, self.extraction.message.utterance, self.just_kept)

    @cached_property
    def memories(self) -> HeldMemories:
        return HeldMemories(self.writer, self.extraction.message.utterance, self.just_kept)

    def corrected_claims(self) -> list[Claim | Outcome]:
        claims = list(self.extraction.claims)
        for statement in self.extraction.statements[:MOST_STATEMENTS]:
            own = {at: each for at in statement.claims if isinstance(each := claims[at], Claim)}
            if values := [at for at, claim in own.items() if claim.store == capture.STORE]:
                for at in values:
                    claims[at] = self.values.weighed(own[at], statement.text, statement.may_change)
            elif statement.may_change and (right := self._correction(statement, own.values())):
                self.corrections.append(statement)
                at = next(iter(own), len(claims))  # in place of the memory that it would have been
                claims[at : at + 1] = [right]
        return claims

    def _correction(self, statement: Statement, own: Collection[Claim]) -> Claim | Outcome | None:
        is_made_already = any(claim.quote.find(statement.text) > 0 for claim in own)
        if is_made_already or len(own) < len(statement.claims):  # or some of it was refused
            return None
        said = statement.text
        if (moved := self.memories.moved_plan(said)) or not statement.may_correct:
            return moved
        return self.values.correction(said) or self.memories.correction(said)

    def endings(self, outcomes: Sequence[Outcome]) -> Iterator[Claim]:
        left = (each for each in self.extraction.statements if each not in self.corrections)
        ended: set[str] = set()
        for statement in sorted(left, key=lambda each: not each.may_change)[:MOST_STATEMENTS]:
            own = [outcomes[at] for at in statement.claims]
            if any(each.reason in _SAYS_NOTHING_NEW for each in own):
                continue
            for claim in self._ended_by(statement, own, outcomes):
                if claim.ends not in ended:
                    ended.add(claim.ends)
                    yield claim

    def _ended_by(
        self, statement: Statement, own: Sequence[Outcome], outcomes: Sequence[Outcome]
    ) -> Iterator[Claim]:
        is_the_assistants = self.extraction.message.role == Speaker.ASSISTANT
        stored = [] if is_the_assistants else [e for e in own if e.status in STORED and e.row_id]
        memories = [each for each in stored if each.claim.store == purposes.STORE]
        written = {each.row_id for each in outcomes if each.row_id}
        if statement.may_change or stored:
            beside = [each.row_id for each in memories if each.row_id]
            yield from self.values.ended_by(statement.text, outcomes, beside=beside)
        # One that waits for an answer is compared when it is stored.
        is_compared = any(e.ask for e in own) or any(map(_is_ordinary, memories))
        if (statement.may_change or stored) and not is_compared:
            yield from self.memories.ended_by(statement.text, apart_from=written)
        yield from self.memories.closed_by(
            statement.text, is_the_assistants=is_the_assistants, apart_from=written
        )


def _is_ordinary(stored: Outcome) -> bool:
    """Such a memory was compared with the person's facts as it was stored."""
    return not stored.claim.purpose.special and stored.claim.result["kind"] != Kind.COMMITMENT
