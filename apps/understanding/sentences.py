"""Cuts a message into the sentences that the encoder reads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import sentencex

from apps.inference.tokenizing import encodable

MOST_CHARACTERS = 400  # in any script, this is fewer tokens than the encoder can read
MOST_SENTENCES = 100
QUESTION_CHARACTERS = 200
FULL_STOPS = ".!。！।"
_QUESTION_MARKS = "?？؟"
_BULLET = re.compile(r"(?:[-*•・–]|\d{1,2}[.)])\s*\S")
_LAST_PAUSE = re.compile(r".*[,;，、،；]|.*\s", re.S)


@dataclass(frozen=True, order=True)
class Span:
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)

    def stripped(self, text: str, marks: str = "") -> "Span":
        """Without white space at either end, nor these marks at its end."""
        words = self.of(text)
        start = self.end - len(words.lstrip())
        end = self.start + len(words.rstrip().rstrip(marks + " ").rstrip())
        return Span(start, max(start, end))


def split(text: str) -> list[Span]:
    """Each without its full stop. An unsure break is not made: the heads find it if it is real."""
    joined: list[Span] = []
    for found in sentencex.get_sentence_boundaries("en", encodable(text)):
        span = Span(found["start_index"], found["end_index"]).stripped(text)
        if span.start == span.end:
            continue
        if joined and _runs_on(text, joined[-1], span):
            span = Span(joined.pop().start, span.end)
        joined.append(span)
    pieces = (piece.stripped(text, FULL_STOPS) for span in joined for piece in _cut(text, span))
    return [piece for piece in pieces if any(map(str.isalnum, piece.of(text)))]


def split_at_both_ends(text: str) -> tuple[list[Span], Span | None]:
    """The sentences to read, and what is left unread between them: that is mostly pasted."""
    spans, half = split(text), MOST_SENTENCES // 2
    if len(spans) <= MOST_SENTENCES:
        return spans, None
    return spans[:half] + spans[-half:], Span(spans[half].start, spans[-half - 1].end)


def _runs_on(text: str, before: Span, after: Span) -> bool:
    if after.end - before.start > MOST_CHARACTERS:
        return False
    last, following = before.of(text), after.of(text)
    if "\n" in text[before.end : after.start]:
        return last.endswith((":", "：")) or bool(_BULLET.match(following))
    # "approx. 3 cups" and "am 3. Mai"
    return last.endswith(".") and (following[0].isdigit() or bool(re.search(r"\b\d\d?\.$", last)))


def _cut(text: str, span: Span) -> Iterator[Span]:
    start = span.start
    while span.end - start > MOST_CHARACTERS:
        limit = start + MOST_CHARACTERS
        pause = _LAST_PAUSE.match(text, start + MOST_CHARACTERS // 2, limit)
        yield Span(start, start := pause.end() if pause else limit)
    yield Span(start, span.end)


def is_question(sentence: str) -> bool:
    return any(mark in sentence for mark in _QUESTION_MARKS)


def asking_part(message: str) -> str:
    """What a reply to the assistant's message answers: its last question, and a little before."""
    if not (spans := split(message)):
        return ""
    last = next((span for span in reversed(spans) if is_question(span.of(message))), spans[-1])
    start = min(
        span.start for span in spans if last.end - span.start <= QUESTION_CHARACTERS or span == last
    )
    return message[start : last.end]
