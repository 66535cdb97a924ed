"""Takes one message to the gate, with what it corrects and ends among all that is held.

A new memory is compared with others as it is stored. This is for the rest: "sold the van" may be
kept as nothing, and may end a field's value or close a commitment. It runs under the person's lock.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from apps.extraction.findings import Extraction, Statement
from apps.fields import capture
from apps.fields.changes import HeldValues
from apps.memories import purposes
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
        return gate.write(writer, extraction.claims)
    message = _Message(writer, extraction, just_kept)
    outcomes = gate.write(writer, message.corrected_claims())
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
                    claims[at] = self.values.weighed(own[at], statement.text)
            elif statement.may_correct and (right := self._correction(statement, own.values())):
                self.corrections.append(statement)
                at = next(iter(own), len(claims))  # in place of the memory that it would have been
                claims[at : at + 1] = [right]
        return claims

    def _correction(self, statement: Statement, own: Collection[Claim]) -> Claim | Outcome | None:
        is_made_already = any(claim.quote.find(statement.text) > 0 for claim in own)
        if is_made_already or len(own) < len(statement.claims):  # or some of it was refused
            return None
        return self.values.correction(statement.text) or self.memories.correction(statement.text)

    def endings(self, outcomes: Sequence[Outcome]) -> Iterator[Claim]:
        left = (each for each in self.extraction.statements if each not in self.corrections)
        ended: set[str] = set()
        for statement in sorted(left, key=lambda each: not each.may_change)[:MOST_STATEMENTS]:
            own = [outcomes[at] for at in statement.claims]
            if any(each.ask or each.reason in _SAYS_NOTHING_NEW for each in own):
                continue
            for claim in self._ended_by(statement, own, outcomes):
                if claim.ends not in ended:
                    ended.add(claim.ends)
                    yield claim

    def _ended_by(
        self, statement: Statement, own: Sequence[Outcome], outcomes: Sequence[Outcome]
    ) -> Iterator[Claim]:
        stored = [each for each in own if each.status in STORED and each.row_id]
        memories = [each for each in stored if each.claim.store == purposes.STORE]
        written = {each.row_id for each in outcomes if each.row_id}
        if statement.may_change or stored:
            beside = [each.row_id for each in memories if each.row_id]
            yield from self.values.ended_by(statement.text, outcomes, beside=beside)
        is_compared = any(not each.claim.purpose.special for each in memories)
        if (statement.may_change or stored) and not is_compared:
            yield from self.memories.ended_by(statement.text, apart_from=written)
        if not any(each.claim.details.get("commitment") for each in memories):
            yield from self.memories.closed_by(statement.text, apart_from=written)
