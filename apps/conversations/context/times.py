"""What a line of a prompt says about time. A model does not know what day it is."""

from datetime import date, datetime, timedelta

from django.utils import timezone

from apps.core import days
from apps.fields.injection import Detail
from apps.fields.models import FieldType
from apps.memories.models import Commitment, Memory

_NO_LONGER_NEWS = timedelta(days=365)  # nobody takes a date of birth for a plan


def of_memory(memory: Memory) -> str:
    day = memory.day_of(memory.occurred_at) if memory.occurred_at else None
    dated = f" ({day})" if day and str(day) not in memory.text else ""
    said = memory.day_of(memory.said_at)
    if memory.commitment:
        return f" [said {said}; {_standing_of(memory)}]"
    if ended_at := memory.local(memory.ended_at):
        return dated + _ended(memory.day_of(memory.began_at), ended_at)
    marks = [_upcoming_or_past(day, memory.utc_offset)] if day and day > said else []
    marks += [f"said {said}"] if memory.in_doubt_with else []
    return dated + _bracketed(marks)


def of_value(detail: Detail) -> str:
    if not (began_at := detail.began_at):
        return ""
    if detail.ended_at:
        return _ended(began_at.date(), detail.ended_at)
    marks = [f"said {began_at.date()}"] if detail.in_doubt_with or detail.rival else []
    if detail.field.type == FieldType.DATE:
        day = date.fromisoformat(detail.value)
        if day > began_at.date() - _NO_LONGER_NEWS:
            marks.insert(0, _upcoming_or_past(day, days.offset_of(began_at)))
    return _bracketed(marks)


def _standing_of(commitment: Memory) -> str:
    if commitment.ended_at:
        return f"closed {commitment.day_of(commitment.ended_at)}"
    if commitment.commitment == Commitment.DONE:
        return "done"
    if commitment.due_at is None:
        return "open"
    return f"{'overdue since' if commitment.due_at < timezone.now() else 'due'} {commitment.due_on}"


def _ended(began: date, ended_at: datetime) -> str:
    return f" [no longer so: from {began} until {ended_at.date()}]"


def _upcoming_or_past(day: date, offset: timedelta) -> str:
    today = days.day_of(timezone.now(), offset)
    return "today" if day == today else "upcoming" if day > today else "past"


def _bracketed(marks: list[str]) -> str:
    return f" [{'; '.join(marks)}]" if marks else ""
