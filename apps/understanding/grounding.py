"""Holds a language model's proposals against the person's words.

A real quote proves little: "Graz" is also in "My friend lives in Graz" and "I never liked Graz".
The language model may know more than the local ones, so they turn it down only when they are sure.
"""

import re
from dataclasses import replace
from datetime import date
from enum import Enum, auto
from itertools import dropwhile, takewhile

from apps.core.text import folded, mentions
from apps.inference.encoder import encode
from apps.inference.entailment import judge
from apps.inference.proposals import FieldSpec, Note, Proposal
from apps.inference.ranking.terms import stems_of
from apps.inference.statements.language import is_english
from apps.understanding import notes, values
from apps.understanding.closed_forms import dates, numbers, units
from apps.understanding.labels import COUNTS, Label
from apps.understanding.reading import Part, Reading, read
from apps.understanding.sentences import Span
from apps.understanding.shortlist import label_and_purpose
from apps.understanding.values import Opinion

MOST_NOTE_CHARACTERS = 1000
SURE = 0.8  # that words are another's, or about another
SURELY_NOT_GIVEN = 0.015
SAME_THING = 0.8  # the cosine of a value with the words that say it in another form or language
SAME_SUBJECT = 0.4  # of a note with its quote
FOLLOWS = 0.7


class Doubt(Enum):
    UNSUPPORTED = auto()
    SOMEONE_ELSE = auto()


def checked_value(reading: Reading, spec: FieldSpec, proposal: Proposal) -> Proposal | Doubt:
    """The proposal, marked as a guess if the words only suggest it."""
    text = reading.utterance.text
    if not (quoted := place_of(proposal.quote, text)) or not (parts := _parts_at(reading, quoted)):
        return Doubt.UNSUPPORTED
    proposal = replace(proposal, quote=quoted.of(text))
    if spelled := place_of(str(proposal.value), proposal.quote):
        parts = _parts_at(reading, spelled.shifted(quoted.start)) or parts
    opinion = values.opinion_of(reading, spec, quoted)
    if _are_surely(parts, Label.BORROWED):
        return Doubt.UNSUPPORTED
    if any(folded(str(each.value)) == folded(str(proposal.value)) for each in opinion.proposals):
        return replace(proposal, inferred=proposal.inferred or opinion.is_implied)
    is_anothers = all(part.likeliest() == Label.OTHER for part in parts)
    if _are_surely(parts, Label.OTHER) or (is_anothers and opinion.given < SURELY_NOT_GIVEN):
        return Doubt.SOMEONE_ELSE
    if proposal.inferred:  # nothing can prove a guess; the field says whether it takes one
        return proposal
    if opinion.given < SURELY_NOT_GIVEN or not _says(reading, quoted, spec, proposal, opinion):
        return Doubt.UNSUPPORTED
    return replace(proposal, inferred=opinion.is_implied)


def _says(
    reading: Reading, quoted: Span, spec: FieldSpec, proposal: Proposal, opinion: Opinion
) -> bool:
    """Whether the quote can give this value. The local models have not found that it does."""
    value, quote = proposal.value, proposal.quote
    if spec.options and spec.type == "list":
        return mentions(quote, str(value)) or _likeness(quote, str(value)) > SAME_SUBJECT
    if spec.options or spec.type == "yes_no":  # the reader has seen a value here, and no other
        return not opinion.proposals
    if isinstance(value, int | float):
        if value in (said := numbers.numbers_in(quote)):
            return units.in_the_fields_unit(value, quote, label_and_purpose(spec)) is not None
        # "My wife and I" is a count, and "me and two friends" one more than it says.
        return value in range(COUNTS) and opinion.given > 0.5 and (not said or value - 1 in said)
    if spec.type == "date":
        return _may_be_the_day(reading, quoted, date.fromisoformat(value))
    if mentions(quote, value):
        return True
    said_as = [quote, *(str(each.value) for each in opinion.proposals)]
    return any(_likeness(words, value) > SAME_THING for words in said_as)


def _may_be_the_day(reading: Reading, quoted: Span, day: date) -> bool:
    text, today = reading.utterance.text, reading.utterance.said_at.date()
    times = (words for each in reading.sentences for words in each.named_times())
    for words in filter(quoted.overlaps, times):
        time = dates.time_named(words.of(text), today, is_past=day < today)
        if time is None or time.unit != "day":  # such as "next weekend", which only it can read
            return True
        # People differ by a week on what "next Friday" is.
        if abs((time.first_day - day).days) in ((0, 7) if time.is_relative else (0,)):
            return True
    return False


def checked_note(reading: Reading, note: Note) -> tuple[Span, Note] | Doubt:
    """The note with its dates, and the part of the message that it rests on.

    Where its wording may say more than the person did, theirs is kept.
    """
    text, quoted = reading.utterance.text, place_of(note.quote, reading.utterance.text)
    if not (quoted and 0 < len(note.text) <= MOST_NOTE_CHARACTERS):
        return Doubt.UNSUPPORTED
    parts = _parts_at(reading, quoted)
    own = list(takewhile(_may_be_own, dropwhile(lambda part: not _may_be_own(part), parts)))
    if not own:
        is_anothers = any(part.chances[Label.OTHER] > SURE for part in parts)
        return Doubt.SOMEONE_ELSE if is_anothers else Doubt.UNSUPPORTED
    passage = Span(own[0].span.start, own[-1].span.end)
    if _likeness(note.text, passage.of(text)) < SAME_SUBJECT:
        return Doubt.UNSUPPORTED
    if _follows_from(passage.of(text), wording := note.text.rstrip(".")):
        reworded = read(replace(reading.utterance, text=wording))
        dated, day = notes.with_dates(reworded, Span(0, len(wording)))
    else:
        dated, day = notes.with_dates(reading, passage)
    quote = Span(max(quoted.start, passage.start), min(quoted.end, passage.end)).of(text)
    return passage, Note(dated, note.kind, quote, day)


def _may_be_own(part: Part) -> bool:
    return part.chances[Label.OTHER] + part.chances[Label.BORROWED] <= SURE


def _follows_from(said: str, note: str) -> bool:
    """Only English can be checked. The entailment model is careless about names and their order."""
    remaining = iter(stems_of(said))
    keeps_to_their_words = all(stem in remaining for stem in stems_of(note))
    return (
        keeps_to_their_words
        and is_english(said)
        and judge(f"{said}.", f"{note}.").entailment > FOLLOWS
    )


def _likeness(one: str, other: str) -> float:
    return float(encode(one).vector @ encode(other).vector)


def place_of(quote: str, text: str) -> Span | None:
    """Models straighten apostrophes and change a first capital."""
    found = re.search(re.escape(quote.replace("’", "'")), text.replace("’", "'"), re.IGNORECASE)
    return Span(*found.span()) if found and quote else None


def _parts_at(reading: Reading, span: Span) -> list[Part]:
    return [part for part in reading.parts if part.span.overlaps(span)]


def _are_surely(parts: list[Part], label: Label) -> bool:
    return all(part.chances[label] > SURE for part in parts)
