from django.utils import timezone

from apps.conversations import summaries
from apps.conversations.models import Message, SummaryLine, Turn
from apps.conversations.transcripts import LIFE
from apps.core.models import current_organization
from apps.core.sweeps import delete_batch, sweep_step


@sweep_step
def old_transcripts() -> int:
    return delete_batch(Message.objects.filter(created_at__lte=timezone.now() - LIFE))


@sweep_step
def old_turns() -> int:
    return delete_batch(Turn.objects.filter(created_at__lte=timezone.now() - LIFE))


@sweep_step
def old_summaries() -> int:
    said_before = timezone.now() - summaries.life(current_organization())
    return delete_batch(SummaryLine.objects.filter(created_at__lte=said_before))
