"""Picks out of a message what is lasting and about the speaker."""

from dataclasses import dataclass
from datetime import date

from apps.inference.extraction.clauses import Mood, opening_of, split_clauses
from apps.inference.extraction.dates import Clock, find_dates
from apps.inference.extraction.types import Utterance
from apps.inference.extraction.words import pattern, plain

MAX_NOTES = 8
REQUEST = pattern(r"(?:please )?remember that ")
LASTING = pattern(r"i (?:live|work|prefer|like|love|have an?|am allergic|\w+ed)\b")


@dataclass(frozen=True)
class Note:
    text: str
    kind: str  # fact, preference or episode
    quote: str
    occurred_on: date | None = None
    requested: bool = False


def notes_in(utterance: Utterance) -> list[Note]:
    text, notes = plain(utterance.text), []
    for clause in split_clauses(text):
        start = opening_of(text, clause)
        request = REQUEST.match(text, start)
        if request or (clause.mood is Mood.STATEMENT and LASTING.match(text, start)):
            quote = utterance.text[request.end() if request else start : clause.end].rstrip(".!")
            days = find_dates(text, clause, Clock(utterance.said_at.date(), looks_back=True))
            day = days[0].value if days else None
            notes.append(Note(quote, "episode" if day else "fact", quote, day, bool(request)))
    return notes[:MAX_NOTES]


def requested_notes(utterance: Utterance) -> list[Note]:
    return [note for note in notes_in(utterance) if note.requested]
