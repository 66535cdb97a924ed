"""A conversation's record of the messages it was sent, in order and without their text.

Each message has a mark, `words.question.time`: keyed digests of its text (after the first letter
of its role), of the assistant's message before it, and of its time.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum


class MessageState(StrEnum):
    """Stored as a prefix of the mark."""

    READ = ""
    UNREAD = "?"  # it waits for consent or the end of a call, or reading it failed
    PASSED_OVER = "!"  # said while paused, or taken back: it must never be read


@dataclass(frozen=True)
class LogEntry:
    mark: str
    state: MessageState = MessageState.READ

    @classmethod
    def parse(cls, stored: str) -> "LogEntry":
        return cls(stored) if stored[0].isalpha() else cls(stored[1:], MessageState(stored[0]))

    def __str__(self) -> str:
        return f"{self.state}{self.mark}"

    @property
    def is_from_user(self) -> bool:
        return self.mark.startswith("u")

    def matches(self, mark: str) -> bool:
        """A host does not always send the question or the time, so a missing one fits any."""
        if words_of(self.mark) != words_of(mark):
            return False
        pairs = zip(self.mark.split("."), mark.split("."), strict=True)
        return all(ours == theirs or not (ours and theirs) for ours, theirs in pairs)


def words_of(mark: str) -> str:
    return mark.partition(".")[0]


def settled(
    log: Sequence[LogEntry], marks: Iterable[str], state: MessageState = MessageState.READ
) -> list[LogEntry]:
    """The log once these unread messages are dealt with. Each keeps its place."""
    entries = list(log)
    for mark in marks:
        is_changed = _change_latest(entries, mark, MessageState.UNREAD, state)
        if not (is_changed or any(entry.matches(mark) for entry in entries)):
            entries.append(LogEntry(mark, state))
    return entries


def reopened(log: Sequence[LogEntry], marks: Iterable[str]) -> list[LogEntry]:
    """The log with these messages unread again, so that sending them again works."""
    entries = list(log)
    for mark in marks:
        _change_latest(entries, mark, MessageState.READ, MessageState.UNREAD)
    return entries


def _change_latest(
    entries: list[LogEntry], mark: str, old: MessageState, new: MessageState
) -> bool:
    for index in reversed(range(len(entries))):
        if entries[index].state == old and entries[index].matches(mark):
            entries[index] = LogEntry(entries[index].mark, new)
            return True
    return False
