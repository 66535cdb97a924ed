"""Picks out of a message what is lasting and about the speaker, each note able to stand alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from apps.core.text import GAP
from apps.inference.proposals import EPISODE, FACT, PREFERENCE, Note, Utterance
from apps.understanding.closed_forms import dates
from apps.understanding.labels import LASTING, Label, Leaning
from apps.understanding.reading import Part, Reading, read
from apps.understanding.sentences import QUESTION_CHARACTERS, Span, is_question, split

WORTH_KEEPING = 0.5
LONG_PART, WORTH_KEEPING_IF_LONG = 70, 0.64
STILL_WORTH_KEEPING = 0.85  # once a field has taken its value out
SHORT_ANSWER = 50  # characters; a longer one says enough without its question
JOINED_CHARACTERS = 300  # the most that a note grows to by taking in what it leans on
_KINDS = {Label.PREFERENCE: PREFERENCE, Label.MANNER: PREFERENCE, Label.EVENT: EPISODE}
_NEVER_CARRIED_IN = (Label.OTHER, Label.BORROWED, Label.REMEMBER)


@dataclass(frozen=True)
class _Chosen:
    span: Span
    part: Part  # the first of those that it keeps
    is_requested: bool


def notes_in(reading: Reading, taken: Sequence[Span] = ()) -> dict[Span, Note]:
    """Each by its place. `taken` are the words of field values, which no note may hold."""
    requested, parts = requested_parts(reading), reading.parts
    chosen: list[_Chosen] = []
    for at, part in enumerate(parts):
        if not (is_worth_keeping(part) or (part in requested and is_own(part))):
            continue
        this = _Chosen(part.span, part, is_requested=part in requested)
        if not (at and part.leaning == Leaning.OWN_WORDS and is_own(before := parts[at - 1])):
            chosen.append(this)
        elif chosen and chosen[-1].span.end == before.span.end:  # that is a note, and this joins it
            is_requested = chosen[-1].is_requested or this.is_requested
            joined = _widened(replace(chosen[-1], is_requested=is_requested), part.span, taken)
            chosen[-1:] = [joined] if joined else [chosen[-1], this]
        else:  # that is not kept for itself, but this needs it
            chosen.append(_widened(this, before.span, taken) or this)
    return {
        each.span: note for each in chosen if (note := _note(reading, each, taken)) and note.quote
    }


def is_worth_keeping(part: Part) -> bool:
    """A long part takes more of a context, and is more often musing, so it must be surer."""
    is_long = part.span.end - part.span.start >= LONG_PART
    return is_own(part) and part.lasting > (WORTH_KEEPING_IF_LONG if is_long else WORTH_KEEPING)


def _widened(chosen: _Chosen, to: Span, taken: Sequence[Span]) -> _Chosen | None:
    """None if it would be too long, or hold a field's value."""
    both = Span(min(chosen.span.start, to.start), max(chosen.span.end, to.end))
    fits = both.end - both.start <= JOINED_CHARACTERS and not any(map(both.overlaps, taken))
    return replace(chosen, span=both) if fits else None


def is_own(part: Part) -> bool:
    return part.likeliest() not in _NEVER_CARRIED_IN


def requested_parts(reading: Reading) -> list[Part]:
    """What "remember …" is about: the rest of its sentence, or else the sentence beside it."""
    requested = []
    for at, sentence in enumerate(reading.sentences):
        asking = [part for part in sentence.parts if part.likeliest() == Label.REMEMBER]
        if not asking:
            continue
        after = [part for part in sentence.parts if part.span > asking[0].span]
        before = [
            part
            for part in sentence.parts
            if part.span < asking[0].span and part.lasting > WORTH_KEEPING
        ]
        beside = reading.sentences[at + 1 : at + 2] or reading.sentences[:at][-1:]
        requested += after or before or [part for each in beside for part in each.parts]
    return [part for part in requested if part.likeliest() not in (Label.ASK, Label.REMEMBER)]


def _note(reading: Reading, chosen: _Chosen, taken: Sequence[Span]) -> Note | None:
    utterance, taken = reading.utterance, [span for span in taken if span.overlaps(chosen.span)]
    if taken:
        rest = _rewritten(utterance.text, chosen.span, dict.fromkeys(taken, GAP))
        parts = read(Utterance(rest, utterance.said_at)).parts
        if not any(part.lasting > STILL_WORTH_KEEPING for part in parts):
            return None
    text, day = with_dates(reading, chosen.span, without=taken)
    question = ""
    if chosen.part.leaning == Leaning.QUESTION and len(text) <= SHORT_ANSWER and not taken:
        question = _last_question(utterance.question)
    kind = _KINDS.get(chosen.part.likeliest(LASTING), FACT)
    return Note(
        " ".join(text.split()),
        kind,
        _quote(utterance.text, chosen.span, taken),
        day,
        chosen.is_requested,
        question,
    )


def _quote(text: str, span: Span, taken: Sequence[Span]) -> str:
    """Its longest stretch that holds no field's value."""
    ends = [
        span.start,
        *(end for each in sorted(taken) for end in (each.start, each.end)),
        span.end,
    ]
    return max(
        (text[start:end].strip() for start, end in zip(ends[::2], ends[1::2], strict=True)), key=len
    )


def with_dates(
    reading: Reading, span: Span, without: Sequence[Span] = ()
) -> tuple[str, date | None]:
    """The words with a date after each "yesterday" and "next month", and the first day named."""
    text, today = reading.utterance.text, reading.utterance.said_at.date()
    changes, days = dict.fromkeys(without, GAP), []
    for words, time, is_past in _times_in(reading, span):
        if any(map(words.overlaps, changes)):
            continue
        if time is None:  # "the other day" is at least tied to the day on which it was said
            changes[words] = f"{words.of(text)} ({'≤' if is_past else '≥'} {today})"
            continue
        days += [time.first_day] if time.unit in ("day", "week") else []
        if time.is_relative or not time.has_year:
            changes[words] = f"{words.of(text)} ({_written(time)})"
    return _rewritten(text, span, changes), next(iter(days), None)


def days_named(reading: Reading, span: Span) -> list[date]:
    """A week or a month counts by its last day."""
    return [time.last_day for _, time, _ in _times_in(reading, span) if time]


def _times_in(reading: Reading, span: Span) -> Iterator[tuple[Span, dates.NamedTime | None, bool]]:
    """The words of each, what they name, and whether they point back."""
    text, today = reading.utterance.text, reading.utterance.said_at.date()
    for sentence in reading.sentences:
        for words in sentence.named_times() if sentence.span.overlaps(span) else ():
            if span.start <= words.start < words.end <= span.end:
                is_past = sentence.is_past(words)
                yield words, dates.time_named(words.of(text), today, is_past=is_past), is_past


def _written(time: "dates.NamedTime") -> str:
    day = time.first_day.isoformat()
    return {"day": day, "week": f"≈ {day}", "month": day[:7], "year": day[:4]}[time.unit]


def _rewritten(text: str, span: Span, changes: dict[Span, str]) -> str:
    pieces, done = [], span.start
    for words in sorted(changes):
        pieces += [text[done : words.start], changes[words]]
        done = words.end
    return "".join([*pieces, text[done : span.end]])


def _last_question(message: str) -> str:
    """Or its last sentence, since not every language marks its questions."""
    sentences = [span.of(message) for span in split(message)]
    last = ([each for each in sentences if is_question(each)] or sentences or [""])[-1]
    return last if len(last) <= QUESTION_CHARACTERS else ""
