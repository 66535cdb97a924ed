"""What a sentence does to the person's memories, when it does not become one itself."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.core import days
from apps.core.errors import found
from apps.core.models import Label
from apps.inference.proposals import Utterance
from apps.memories import decay
from apps.memories.models import STATES_OF_AFFAIRS, Commitment, Kind, Memory, State, all_memories
from apps.memories.scope import agreed_writers
from apps.memories.write import comparing, personal
from apps.memories.write.drafts import Draft
from apps.memories.write.indexing import Index
from apps.privacy.claims import Claim, Origin
from apps.privacy.writer import Writer
from apps.understanding import changes
from apps.understanding.changes import Judgement
from apps.understanding.corrections import as_a_move, mended
from apps.understanding.reading import judged_alone


@dataclass
class HeldMemories:
    """Those that this writer may end."""

    writer: Writer
    utterance: Utterance
    just_kept: Collection[UUID]

    @cached_property
    def said_at(self) -> datetime:
        return days.not_after(self.utterance.said_at, timezone.now())

    def correction(self, said: str) -> Claim | None:
        """It cannot be understood alone, so it must follow the memory or name its wrong words."""
        own_words = self._rows(*STATES_OF_AFFAIRS, Kind.EPISODE).exclude(origin=Origin.HOST)
        for old in self._worth_judging(said, own_words):
            judgement = changes.judge(old.text, said)
            is_just_said = old.id in self.just_kept and self.writer.verified
            is_named = judgement.names_what_it_swaps(old.text, said)
            # The result says the old words back.
            if judgement.corrects and (
                is_just_said or (is_named and self.writer.may_repeat(old.label))
            ):
                draft = self._mended(old, said, judgement, is_a_slip=is_just_said)
                return personal.claim_for(self.writer.agent, draft, is_special=old.is_special)
        return None

    def moved_plan(self, said: str) -> Claim | None:
        """The sentence names a plan's day, and another one for it."""
        if not (self.writer.verified and len(list(judged_alone(said).named_times())) > 1):
            return None
        plans = self._rows(*STATES_OF_AFFAIRS).filter(occurred_at__gt=self.said_at)
        for old in plans.exclude(origin=Origin.HOST).order_by("occurred_at")[: comparing.NEAREST]:
            day = old.day_of(found(old.occurred_at, "day"))
            move = as_a_move(old.text, day, said, self.said_at.date())
            if move and self.writer.may_repeat(old.label):
                draft = self._mended(old, said, move, is_a_slip=False)
                return personal.claim_for(self.writer.agent, draft, is_special=old.is_special)
        return None

    def _mended(self, old: Memory, said: str, judgement: Judgement, *, is_a_slip: bool) -> Draft:
        text, day = mended(old.text, said, judgement, self.said_at.date())
        return Draft(
            text,
            old.tier,
            old.kind,
            Origin.EXTRACTED,
            old.topic,
            quote=said,
            metadata=old.metadata,
            said_at=self.said_at,
            began_at=old.began_at if is_a_slip else self.said_at,
            occurred_at=days.noon_of(day, old.utc_offset) if day else old.local(old.occurred_at),
            expires_at=old.expires_at,
            supersedes=old.id,
        )

    def ended_by(self, said: str, *, apart_from: Collection[UUID]) -> Iterator[Claim]:
        rows = self._rows(*STATES_OF_AFFAIRS).exclude(id__in=apart_from)
        for old in self._worth_judging(said, rows):
            judgement = comparing.judge(old.text, said, is_owed=False)
            if judgement.ends and (old.id in self.just_kept or not judgement.corrects):
                yield personal.ending(self.writer, old, self.said_at)

    def closed_by(
        self, said: str, *, is_the_assistants: bool, apart_from: Collection[UUID]
    ) -> Iterator[Claim]:
        if not self._is_owed_anything:
            return
        rows = comparing.by_distance(self._owed().exclude(id__in=apart_from), Index.of(said))
        nearest = list(rows[: comparing.NEAREST])
        owed = [changes.Held(each.text, comparing.likeness_of(each)) for each in nearest]
        later = changes.BY_THE_ASSISTANT * is_the_assistants + said
        for old in (nearest[at] for at in changes.may_be_settled(said, owed)):
            judgement = comparing.judge(comparing.as_said(old, old.text), later, is_owed=True)
            if judgement.ends and not judgement.corrects:
                yield personal.ending(self.writer, old, self.said_at)

    @cached_property
    def _is_owed_anything(self) -> bool:
        return self.writer.agent.remembers_people and self._owed().exists()

    def _owed(self) -> QuerySet[Memory]:
        return self._rows(Kind.COMMITMENT).exclude(commitment=Commitment.DONE)

    def _worth_judging(self, said: str, rows: QuerySet[Memory]) -> list[Memory]:
        """What was just said comes first, since "it" and "that" share no word with it."""
        if not self.writer.agent.remembers_people:
            return []
        nearest = list(comparing.by_distance(rows, Index.of(said))[: comparing.NEAREST])
        latest = rows.filter(id__in=self.just_kept)[: changes.JUDGED] if self.just_kept else ()
        return list(dict.fromkeys([*latest, *comparing.worth_judging(said, nearest)]))

    def _rows(self, *kinds: str) -> QuerySet[Memory]:
        writer, state = self.writer, self.writer.consent_state
        rows = all_memories().filter(
            decay.unended(writer.agent.organization),
            Q(agent=None) | Q(agent=writer.agent),
            person=writer.person,
            kind__in=kinds,
            state=State.LIVE,
            is_summary=False,
            by_staff=False,
            said_at__lte=self.said_at,
            writers__overlap=agreed_writers(state.all_answers),
        )
        return rows if writer.verified else rows.filter(verified=False, label=Label.PUBLIC)
