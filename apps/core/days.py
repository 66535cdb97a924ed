"""Days are the speaker's own: each time is stored with the offset that it was given in."""

from datetime import date, datetime, time, timedelta, timezone


def offset_of(moment: datetime) -> timedelta:
    return moment.utcoffset() or timedelta()


def local(moment: datetime, offset: timedelta) -> datetime:
    return moment.astimezone(timezone(offset))


def day_of(moment: datetime, offset: timedelta) -> date:
    return local(moment, offset).date()


def noon_of(day: date, offset: timedelta) -> datetime:
    """Noon, so that a reader who ignores the offset mostly gets the same day."""
    return datetime.combine(day, time(12), timezone(offset))


def end_of(day: date, offset: timedelta) -> datetime:
    return datetime.combine(day, time.max, timezone(offset))


def not_after(moment: datetime, now: datetime) -> datetime:
    """In its own offset. A time in the future would make all said after it look older."""
    return min(moment, local(now, offset_of(moment)))
