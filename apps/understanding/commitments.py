"""Finds what the assistant promised or did, and what the person is still waiting for."""

from collections.abc import Iterator
from dataclasses import replace

from apps.inference.proposals import COMMITMENT, Note
from apps.understanding import time_head
from apps.understanding.labels import Label, Leaning
from apps.understanding.notes import JOINED_CHARACTERS, days_named, with_dates
from apps.understanding.reading import Reading, Sentence
from apps.understanding.references import reference_in
from apps.understanding.sentences import Span, is_question

OWED, COMPLAINS = 0.55, 0.66
ALSO_PROMISES = 0.2  # one that reports an act and promises another must stay open
MOST_IN_A_MESSAGE = 4


def promises_in(reading: Reading) -> dict[Span, Note]:
    """In a message of the assistant's."""
    found: dict[Span, Note] = {}
    for at, sentence in enumerate(reading.sentences):
        chances = _chances(sentence, "courtesy", "promise", "done")
        if 1 - chances["courtesy"] > OWED and not is_question(sentence.encoded.text):
            kind = "promise" if chances["promise"] > ALSO_PROMISES else "done"
            span = _with_what_it_needs(reading, at, found)
            found[span] = _note(reading, span, kind)
    return dict(list(found.items())[:MOST_IN_A_MESSAGE])


def complaints_in(reading: Reading) -> dict[Span, Note]:
    """In a message of the person's. Sentences that follow each other are one complaint."""
    spans: list[Span] = []
    for at in _complaining(reading):
        span = _with_what_it_needs(reading, at, {})
        if spans and span.end - spans[-1].start <= JOINED_CHARACTERS:
            span = Span(spans.pop().start, span.end)
        spans.append(span)
    return {span: _note(reading, span, "complaint") for span in spans[:MOST_IN_A_MESSAGE]}


def _complaining(reading: Reading) -> Iterator[int]:
    for at, sentence in enumerate(reading.sentences):
        is_borrowed = any(part.likeliest() == Label.BORROWED for part in sentence.parts)
        if _chances(sentence, "remark", "complaint")["complaint"] > COMPLAINS and not is_borrowed:
            yield at


def _chances(sentence: Sentence, *answers: str) -> dict[str, float]:
    """The speaker is known, so what belongs to the other side counts toward the first answer."""
    chances = time_head.chances_of("commitments", sentence.encoded)
    own = {answer: chances[answer] for answer in answers[1:]}
    return {answers[0]: 1 - sum(own.values()), **own}


def _with_what_it_needs(reading: Reading, at: int, taken: dict[Span, Note]) -> Span:
    """The sentence before, if this leans on it, and a neighbour that gives the reference."""
    text, sentence = reading.utterance.text, reading.sentences[at]
    span, leans = sentence.span, any(p.leaning == Leaning.OWN_WORDS for p in sentence.parts[:1])
    for other in (*reading.sentences[at + 1 : at + 2], *reading.sentences[:at][-1:]):
        gives_reference = reference_in(other.encoded.text) and not reference_in(span.of(text))
        both = Span(min(span.start, other.span.start), max(span.end, other.span.end))
        is_needed = gives_reference or (leans and other.span < span)
        is_free = not any(map(other.span.overlaps, taken)) and not _is_owed(other)
        if is_needed and is_free and both.end - both.start <= JOINED_CHARACTERS:
            span = both
    return span


def _is_owed(sentence: Sentence) -> bool:
    return 1 - _chances(sentence, "courtesy", "promise", "done")["courtesy"] > OWED


def _note(reading: Reading, span: Span, commitment: str) -> Note:
    text, _ = with_dates(reading, span)
    today = reading.utterance.said_at.date()
    note = Note(" ".join(text.split()), COMMITMENT, span.of(reading.utterance.text))
    ahead = [day for day in days_named(reading, span) if day >= today]
    return replace(note, commitment=commitment, due_on=max(ahead, default=None))
