from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from apps.core.sweeps import delete_batch, sweep_step
from apps.privacy import asks, people, registry
from apps.privacy.consent import Standing, drop_overdue
from apps.privacy.models import Ask, Consent, Conversation, Fingerprint, Opening, Person

IDLE_CONVERSATION_LIFE = timedelta(days=180)
PASSER_BY_LIFE = timedelta(days=7)


@sweep_step
def unanswered_questions() -> int:
    return delete_batch(Ask.objects.filter(created_at__lt=timezone.now() - asks.LIFE))


@sweep_step
def what_people_said_no_to() -> int:
    """One person to a transaction, since each takes that person's lock."""
    due = Consent.objects.filter(delete_after__lt=timezone.now())
    answer = due.select_related("agent__organization").order_by("delete_after").first()
    if answer is None:
        return 0
    if person := people.lock_person(answer.person_id):
        drop_overdue(Standing.of(person, answer.agent))
    return 1


@sweep_step
def idle_conversations() -> int:
    cutoff = timezone.now() - IDLE_CONVERSATION_LIFE
    return delete_batch(Conversation.objects.filter(active_at__lt=cutoff, shared=False))


@sweep_step
def passers_by() -> int:
    """People who talked to an agent, were never asked or never answered, and set nothing."""
    cutoff = timezone.now() - PASSER_BY_LIFE
    idle = Person.objects.filter(
        created_at__lt=cutoff, paused=False, is_member=False, opted_in_at=None
    )
    held = [store.held_without_consent() for store in registry.stores()]
    for rows in (
        Consent.objects.all(),
        Opening.objects.all(),
        Fingerprint.objects.all(),
        *(each for each in held if each is not None),
        Conversation.objects.filter(Q(active_at__gte=cutoff) | Q(is_restricted=True)),
    ):
        idle = idle.exclude(Exists(rows.filter(person=OuterRef("id"))))
    return delete_batch(idle)
