"""Puts right what was just said, after "sorry, I meant Basel"."""

import re
from dataclasses import replace
from datetime import date

from apps.inference.proposals import Note
from apps.understanding import changes
from apps.understanding.changes import Judgement
from apps.understanding.closed_forms import dates
from apps.understanding.notes import with_dates
from apps.understanding.reading import Reading, judged_alone, read
from apps.understanding.sentences import Span

_DATE_AFTER_WORDS = re.compile(r"[^()]{0,12} \((\d{4}-\d\d-\d\d)\)")  # as `with_dates` writes it


def mended(held: str, said: str, judgement: Judgement, today: date) -> tuple[str, date | None]:
    """The held words with the correction made, and the day that it names, if it moved one.

    If it is unclear which words are swapped, both are kept, in order.
    """
    if not (judgement.old and judgement.new):
        return f"{held.rstrip('.')}. {said}", None
    before, after, new = (
        held[: judgement.old.start],
        held[judgement.old.end :],
        judgement.new.of(said),
    )
    old = Span(judgement.old.start, len(held))
    if dated := _DATE_AFTER_WORDS.match(after) or _DATE_AFTER_WORDS.match(old.of(held)):
        if day := dates.day_moved_to(new, date.fromisoformat(dated[1]), today):
            return f"{before}{new} ({day}){held.partition(dated[0])[2]}", day
        return f"{held.rstrip('.')}. {said}", None
    return f"{before}{new}{after}", None


def days_discussed(said: str, held: date, today: date) -> dict[date, Span]:
    """The days that a sentence names, while `held` is under discussion, with their words."""
    named = judged_alone(said).named_times()
    return {
        day: words for words in named if (day := dates.day_moved_to(words.of(said), held, today))
    }


def as_a_move(held: str, day: date, said: str, today: date) -> Judgement | None:
    """For "the 14th is off, make it the 21st", where the dates show what is swapped."""
    days = days_discussed(said, day, today)
    before, is_dated, _ = held.partition(f" ({day})")
    old = list(judged_alone(before).named_times()) if is_dated else []
    if not (days.pop(day, None) and len(days) == 1 and old):
        return None
    judgement = changes.judge(held, said)
    return (
        None
        if judgement.leaves
        else replace(changes.CORRECTION, old=old[-1], new=days.popitem()[1])
    )


def with_corrections_made(reading: Reading, notes: dict[Span, Note]) -> dict[Span, Note]:
    """Where a sentence corrects the note just before it, in the same message."""
    text, notes = reading.utterance.text, dict(notes)
    for sentence in reading.sentences[1:]:
        earlier = [span for span in notes if span.start < sentence.span.start]
        if not (earlier and changes.signs_in(sentence.encoded).may_correct):
            continue
        place = max(earlier)
        words = Span(place.start, min(place.end, sentence.span.start)).stripped(text, ".!")
        said, both = sentence.encoded.text, Span(place.start, max(place.end, sentence.span.end))
        judgement = changes.judge(words.of(text), said)
        if not judgement.corrects or both.of(text).count("\n") or notes[place].question:
            continue
        right, _ = mended(words.of(text), said, judgement, reading.utterance.said_at.date())
        again = read(replace(reading.utterance, text=right))
        right, day = with_dates(again, Span(0, len(right)))
        if notes[place].quote.startswith(words.of(text)):  # no field's value was cut out of it
            note = replace(notes[place], text=right, quote=both.of(text), occurred_on=day)
            notes = {span: each for span, each in notes.items() if not span.overlaps(both)}
            notes[both] = note
    return dict(sorted(notes.items()))
