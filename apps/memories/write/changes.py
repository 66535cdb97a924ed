"""What a sentence does to the person's memories, when it does not become one itself."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.core import days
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
from apps.understanding.corrections import mended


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
        for old in self._worth_judging(said, self._rows(*STATES_OF_AFFAIRS, Kind.EPISODE)):
            judgement = changes.judge(old.text, said)
            is_meant = old.id in self.just_kept or judgement.names_what_it_swaps(old.text, said)
            if judgement.corrects and is_meant and self.writer.verified:
                text, day = mended(old.text, said, judgement, self.said_at.date())
                draft = Draft(
                    text,
                    old.tier,
                    old.kind,
                    Origin.EXTRACTED,
                    old.topic,
                    quote=said,
                    said_at=self.said_at,
                    occurred_at=days.noon_of(day, old.utc_offset)
                    if day
                    else old.local(old.occurred_at),
                    supersedes=old.id,
                )
                if self.writer.may_build_on(old.label):
                    return personal.claim_for(self.writer.agent, draft, is_special=old.is_special)
        return None

    def ended_by(self, said: str, *, apart_from: Collection[UUID]) -> Iterator[Claim]:
        return self._endings(said, self._rows(*STATES_OF_AFFAIRS).exclude(id__in=apart_from))

    def closed_by(self, said: str, *, apart_from: Collection[UUID]) -> Iterator[Claim]:
        if not self._is_owed_anything:
            return iter(())
        return self._endings(said, self._owed().exclude(id__in=apart_from))

    @cached_property
    def _is_owed_anything(self) -> bool:
        return self._owed().exists()

    def _owed(self) -> QuerySet[Memory]:
        return self._rows(Kind.COMMITMENT).exclude(commitment=Commitment.DONE)

    def _endings(self, said: str, rows: QuerySet[Memory]) -> Iterator[Claim]:
        for old in self._worth_judging(said, rows):
            held = comparing.as_said(old, old.text)
            judgement = comparing.judge(held, said, is_owed=bool(old.commitment))
            if judgement.ends and (old.id in self.just_kept or not judgement.corrects):
                yield personal.ending(self.writer, old, self.said_at)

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
        return rows if writer.verified else rows.filter(verified=False)
