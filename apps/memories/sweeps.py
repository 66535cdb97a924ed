from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q

from apps.agents.models import Agent
from apps.core.models import current_organization
from apps.core.sweeps import GRACE, Rows, sweep_step
from apps.memories import commitments, decay, legacy, reach
from apps.memories.consolidation import applying
from apps.memories.models import Change, ChangeStatus, Memory, Move, Reach, Run, Source, State
from apps.privacy.models import Consent, Conversation, Fingerprint, Opening, Person

RUN_LIFE = timedelta(days=90)


@sweep_step(applying.release, at_once=1)
def outlived_changes(now: datetime) -> Rows:
    """First: a summary or a merge must not take memories that have time left along with it."""
    ended = Memory.objects.filter(~decay.unended(current_organization(), now))
    applied = Change.objects.filter(status=ChangeStatus.APPLIED, result__state=State.LIVE)
    return applied.filter(result__in=ended).exclude(move=Move.PROMOTE)


@sweep_step(lambda faded: faded.update(state=State.PRUNED, embedding=None, terms=b""))
def memories_to_prune(now: datetime) -> Rows:
    """Reads leave these out already. Marking them keeps a longer setting from reviving them."""
    return Memory.objects.filter(decay.past(current_organization(), "prune", now), state=State.LIVE)


@sweep_step()
def memories_to_purge(now: datetime) -> Rows:
    return Memory.objects.filter(decay.past(current_organization(), "purge", now))


@sweep_step()
def expired_memories(now: datetime) -> Rows:
    return Memory.objects.filter(expires_at__lte=now)


@sweep_step(commitments.report_overdue)
def overdue_commitments(now: datetime) -> Rows:
    return commitments.newly_overdue(now)


@sweep_step(commitments.lapse)
def lapsed_commitments(now: datetime) -> Rows:
    return commitments.lapsed(now)


@sweep_step()
def switched_off_legacy_memories(now: datetime) -> Rows:
    ended = Agent.objects.filter(legacy=False, legacy_ended_at__lte=now - GRACE)
    return legacy.unconsented().filter(agent__in=list(ended.only("id")))


@sweep_step()
def old_reach(now: datetime) -> Rows:
    return Reach.objects.filter(created_at__lt=now - reach.LIFE)


@sweep_step()
def changes_of_nothing(now: datetime) -> Rows:
    return Change.objects.filter(~Exists(Source.objects.filter(change=OuterRef("id"))))


@sweep_step()
def old_runs(now: datetime) -> Rows:
    return Run.objects.filter(created_at__lt=now - RUN_LIFE)


PASSER_BY_LIFE = timedelta(days=7)


@sweep_step()
def passers_by(now: datetime) -> Rows:
    """People who talked to an agent, were never asked or never answered, and set nothing."""
    cutoff = now - PASSER_BY_LIFE
    idle = Person.objects.filter(
        created_at__lt=cutoff, paused=False, blocks={}, is_member=False, opted_in_at=None
    )
    for rows in (
        Consent.objects.all(),
        Opening.objects.all(),
        Fingerprint.objects.all(),
        Memory.objects.all(),  # imported ones need no answer
        Conversation.objects.filter(Q(active_at__gte=cutoff) | Q(is_restricted=True)),
    ):
        idle = idle.exclude(Exists(rows.filter(person=OuterRef("id"))))
    return idle
