"""Finds the values that a message gives for declared fields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from apps.core.text import PLACEHOLDER_FORM
from apps.inference.encoder import encode
from apps.inference.proposals import FieldSpec, Proposal
from apps.inference.runtime import Floats
from apps.understanding import field_reader, heads, options, shortlist
from apps.understanding.closed_forms import dates, numbers, units
from apps.understanding.labels import COUNTS, Given, Label, Tag
from apps.understanding.reading import Reading, Sentence, judged_alone
from apps.understanding.sentences import Span
from apps.understanding.shortlist import Described
from apps.understanding.words import words_of

SHORTLISTED = -4.5  # log-odds
# The two models make different mistakes, so both have a say in whether a value is given.
SHORTLIST_WEIGHT = 0.5
GIVEN = 0.75  # a wrong value costs more than a missed one
SURE = 0.9
NOT_THEIR_WORDS = 0.7
PASSAGE_CHARACTERS = 200  # sentences are read together up to this, so one can correct another
REMARK_CHARACTERS = 20
FIELDS_OF_A_PASSAGE = 6
MOST_READINGS = 48  # of one message, at about 8 ms each
SURE_SMALL_TALK = 0.7
_LEAD_IN = re.compile(r"(\w+(?: \w+){1,3}), (?=.{12})")

Scalar = str | int | float | bool


@dataclass(frozen=True)
class Value:
    proposal: Proposal
    words: Span
    quoted: Span


@dataclass(frozen=True)
class Values:
    found: list[Value]
    taken: list[Span]  # the words of these, and of any that a later one corrected
    touched: set[str]  # the keys of the fields that the message may bear on
    is_complete: bool = True  # or more fields seemed to be given than could be read


@dataclass(frozen=True)
class _Lead:
    """A field on the shortlist, and the sentences that may give its value."""

    odds: float
    field: Described
    passage: list[Sentence]


@dataclass(frozen=True)
class _Candidate:
    """Words that the reader takes for a field's value."""

    field: Described
    words: Span
    given: float  # the chance that the passage gives a value at all
    chance: float  # and that these words are it
    is_implied: bool
    answers: dict[str, Floats]  # what else it says of these words, as logits
    offered: dict[str | None, Floats]  # what it says of each option, and of "none of them"


@dataclass(frozen=True)
class Opinion:
    """What the reader makes of one field at one place in a message."""

    given: float  # the chance that a value is given there
    is_implied: bool
    proposals: list[Proposal]


def values_in(reading: Reading, specs: Sequence[FieldSpec]) -> Values:
    leads = sorted(
        _leads(reading, list(map(shortlist.describe, specs))), key=lambda each: -each.odds
    )
    candidates = [
        each
        for lead in leads[:MOST_READINGS]
        for each in _candidates(reading, lead)
        if each.given > GIVEN and (lead.field.spec.may_infer or not each.is_implied)
    ]
    found: list[Value] = []
    for candidate in sorted(candidates, key=lambda each: -each.chance):
        # The same words fill one field.
        if not any(candidate.words.overlaps(each.words) for each in found):
            found += filter(None, [_value(reading, candidate)])
    latest = _latest(found, lists={spec.key for spec in specs if spec.type == "list"})
    return Values(
        [_quoted_apart(value, found, reading.utterance.text) for value in latest],
        taken=[value.words for value in found],
        touched={lead.field.spec.key for lead in leads},
        is_complete=not any(lead.odds > 0 for lead in leads[MOST_READINGS:]),
    )


def opinion_of(reading: Reading, spec: FieldSpec, quoted: Span) -> Opinion:
    """For checking a language model's proposal, so the shortlist has no say."""
    passage = [each for each in reading.sentences if each.span.overlaps(quoted)]
    candidates = list(_candidates(reading, _Lead(0, shortlist.describe(spec), passage)))
    found = (_value(reading, each) for each in candidates if each.given > GIVEN)
    return Opinion(
        max((each.given for each in candidates), default=0),
        any(each.is_implied and each.given > GIVEN for each in candidates),
        [each.proposal for each in found if each and each.words.overlaps(quoted)],
    )


def wording_of(spec: FieldSpec) -> str:
    return f"{spec.label}: {spec.purpose}"


def _leads(reading: Reading, fields: list[Described]) -> Iterator[_Lead]:
    for passage in _passages(reading.sentences) if fields else ():
        odds = np.array([shortlist.odds_of(e.encoded, reading.question, fields) for e in passage])
        best = odds.max(axis=0)
        for rank, at in enumerate(np.argsort(-best).tolist()):
            if best[at] > (SHORTLISTED if rank < FIELDS_OF_A_PASSAGE else 0):
                yield _Lead(float(best[at]), fields[at], _bearing(passage, odds[:, at]))


def _bearing(passage: list[Sentence], odds: Floats) -> list[Sentence]:
    """The sentences that may give the value, since one on another subject misleads the reader.

    A short remark after them stays, as it may take them back: "Just kidding!"
    """
    shortlisted = np.flatnonzero(odds > SHORTLISTED)
    first, end = shortlisted[0], shortlisted[-1] + 1
    for after in passage[end : end + 1]:
        is_remark = all(part.likeliest() in (Label.CHAT, Label.BORROWED) for part in after.parts)
        end += is_remark and len(after.encoded.text) <= REMARK_CHARACTERS
    return passage[first:end]


def _passages(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    passages: list[list[Sentence]] = []
    for sentence in sentences:
        if passages and sentence.span.end - passages[-1][0].span.start <= PASSAGE_CHARACTERS:
            passages[-1].append(sentence)
        else:
            passages.append([sentence])
    return passages


def _candidates(reading: Reading, lead: _Lead) -> Iterator[_Candidate]:
    spec, text = lead.field.spec, reading.utterance.text
    start, end = lead.passage[0].span.start, lead.passage[-1].span.end
    if spec.type == "text" and reading.question is None:  # or the first words may be the answer
        start += _lead_in_of(lead.passage[0].encoded.text)
    offered = options.likeliest(
        lead.field, [each.encoded for each in lead.passage], reading.question
    )
    asked = reading.question.text if reading.question else ""
    prompt = field_reader.prompt_for(spec, offered, asked, said := text[start:end])
    read = field_reader.read(prompt)
    odds = read["given"][prompt.said].max(axis=0) + SHORTLIST_WEIGHT * lead.odds
    given = heads.chances(np.append(np.float32(0), odds))
    is_implied = bool(given[Given.IMPLIED] > given[Given.STATED])
    tags = heads.chances(read["tag"][prompt.said])
    in_value = 1 - tags[:, Tag.OUTSIDE]
    runs = _runs(said, prompt.offsets, tags, is_list=spec.type == "list")
    if spec.type in ("number", "date") and len(runs) == 2 and runs[1][0] - runs[0][-1] == 2:
        runs = [runs[0] + runs[1]]  # "Monday or Tuesday" is then read whole, and gives no day
    if spec.type != "list":
        runs = sorted(runs, key=lambda tokens: in_value[tokens].max())[-1:]
    of_options = [read["option"][tokens].mean(axis=0) for tokens in prompt.options]
    for tokens in runs:
        yield _Candidate(
            lead.field,
            words_of(said, prompt.offsets, tokens).shifted(start),
            float(1 - given[Given.NO]),
            float((1 - given[Given.NO]) * in_value[tokens].max()),
            is_implied,
            {name: rows[prompt.said][tokens].mean(axis=0) for name, rows in read.items()},
            dict(zip([*offered, None], of_options, strict=True)),
        )


def _lead_in_of(sentence: str) -> int:
    """The length of an opening such as "By the way, ", after which the reader doubts a value."""
    opening = _LEAD_IN.match(sentence)
    parts = judged_alone(opening[1]).parts if opening else []
    is_small_talk = parts and all(part.chances[Label.CHAT] > SURE_SMALL_TALK for part in parts)
    return opening.end() if opening and is_small_talk else 0


def _runs(
    text: str, offsets: Sequence[tuple[int, int]], tags: Floats, *, is_list: bool
) -> list[list[int]]:
    """The tokens of each value. Only in a list can one value follow another at once."""
    in_value = 1 - tags[:, Tag.OUTSIDE]
    runs: list[list[int]] = []
    for token in np.flatnonzero(in_value > in_value.max() / 2).tolist():
        follows = runs and runs[-1][-1] == token - 1
        opens_item = is_list and tags[token, Tag.FIRST] > tags[token, Tag.INSIDE]
        is_same_word = runs and words_of(text, offsets, runs[-1]).overlaps(
            words_of(text, offsets, [token])
        )
        if is_same_word or (follows and not opens_item):
            runs[-1].append(token)
        else:
            runs.append([token])
    return runs


def _value(reading: Reading, candidate: _Candidate) -> Value | None:
    parts = [part for part in reading.parts if part.span.overlaps(candidate.words)]
    if not parts or any(part.chances[Label.BORROWED] > NOT_THEIR_WORDS for part in parts):
        return None
    if candidate.given < SURE and all(
        part.chances[Label.OTHER] > NOT_THEIR_WORDS for part in parts
    ):
        return None  # but a field may be about someone else, and the reader is then sure
    if (value := _typed(reading, candidate)) is None:
        return None
    quoted = [candidate.words, *(part.span for part in parts)]
    place = Span(min(quoted).start, max(each.end for each in quoted))
    quote = place.of(reading.utterance.text)
    return Value(
        Proposal(candidate.field.spec.key, value, quote, candidate.is_implied),
        candidate.words,
        place,
    )


def _quoted_apart(value: Value, found: Sequence[Value], text: str) -> Value:
    """Its quote stops short of another field's value, which has a retention of its own."""
    others = [each.words for each in found if each.proposal.key != value.proposal.key]
    start = max([value.quoted.start, *(each.end for each in others if each < value.words)])
    end = min([value.quoted.end, *(each.start for each in others if each > value.words)])
    # A lead-in such as "Just so you know," supports nothing.
    lead_in = text.rfind(", ", start, max(value.words.start - 2, 0))
    quote = text[max(start, lead_in) : end].strip(" ,")
    return replace(value, proposal=replace(value.proposal, quote=quote))


def _typed(reading: Reading, candidate: _Candidate) -> Scalar | None:
    spec, words = candidate.field.spec, candidate.words.of(reading.utterance.text)
    if not words or (re.search(PLACEHOLDER_FORM, words) and not spec.contact_detail):
        return None
    if spec.options:
        if place := int(candidate.answers["place"].argmax()):
            return options.at_place(place, candidate.field, reading.question)
        return options.meant_by(
            words, candidate.field, candidate.answers["means"], candidate.offered
        )
    if spec.type == "yes_no":
        answer = heads.chances(candidate.answers["yes"])
        return bool(answer.argmax()) if answer.max() > GIVEN else None
    if spec.type == "number":
        return _number(words, candidate)
    if spec.type == "date":
        return _day(reading, candidate)
    return words


def _day(reading: Reading, candidate: _Candidate) -> str | None:
    """Whether "3 May" is past or ahead is judged with the field's label and the question."""
    field, text, words = candidate.field, reading.utterance.text, candidate.words
    said = next(each.span for each in reading.sentences if each.span.overlaps(words))
    asked = f"{field.spec.label}: {reading.question.text if reading.question else ''}".strip()
    place = words.shifted(len(asked) + 1 - said.start)
    is_past = judged_alone(f"{asked} {said.of(text)}").is_past(place)
    time = dates.time_named(words.of(text), reading.utterance.said_at.date(), is_past=is_past)
    if time is None or time.unit != "day":
        return None
    lacks_year = not (time.has_year or time.is_relative)
    return None if lacks_year and _is_date_of_birth(field) else time.first_day.isoformat()


def _is_date_of_birth(field: Described) -> bool:
    """Its year cannot be guessed, as a birthday's need not be."""
    born, birthday = (
        encode(each).vector @ field.vectors[0] for each in ("Date of birth", "Birthday")
    )
    return bool(born > max(birthday, 0.8))


def _number(words: str, candidate: _Candidate) -> int | float | None:
    spec, counts = candidate.field.spec, heads.chances(candidate.answers["count"])
    if (number := numbers.number_in(words)) is not None:
        return units.in_the_fields_unit(number, words, wording_of(spec))
    is_a_count = counts[:COUNTS].max() > SURE and len(numbers.numbers_in(words)) < 2
    return int(counts.argmax()) if is_a_count else None


def _latest(found: Sequence[Value], lists: set[str]) -> list[Value]:
    """In the order said. Of two values for one field, the later corrects the earlier."""
    latest = {}
    for value in sorted(found, key=lambda each: each.words):
        key = value.proposal.key
        latest[key, value.proposal.value if key in lists else None] = value
    return list(latest.values())
