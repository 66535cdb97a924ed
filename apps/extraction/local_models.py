"""The local models' part of extraction: the values and notes that one message gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from apps.agents.models import Agent
from apps.extraction import language_model, screening
from apps.extraction.findings import ExtractionSetup, PlacedClaim, Statement
from apps.extraction.messages import MaskedMessage, Speaker
from apps.extraction.screening import Screened
from apps.fields import capture
from apps.fields.models import Field
from apps.inference.proposals import Note
from apps.memories.write import personal
from apps.privacy.claims import Claim, Outcome
from apps.privacy.questions import question_text
from apps.privacy.refusals import Reason
from apps.understanding import changes, commitments, notes, values
from apps.understanding.corrections import with_corrections_made
from apps.understanding.labels import Label
from apps.understanding.reading import Part, Reading, read
from apps.understanding.sentences import Span

Notes = Sequence[tuple[Span, Note]]  # each with its place in the message
MAY_BE_LASTING = 0.1  # enough to be worth a language model's time
HELD_CHARACTERS = 500
_WHY_LEFT = {
    Label.ASK: Reason.QUESTION,
    Label.OTHER: Reason.OTHER_PERSON,
    Label.BORROWED: Reason.NOT_THEIR_WORDS,
    Label.REMEMBER: Reason.ABOUT_MEMORY,
}


@dataclass(frozen=True)
class LocalReading:
    """What the local models found in one message."""

    message: MaskedMessage
    values: Sequence[PlacedClaim] = ()  # claims on fields
    notes: Notes = ()  # would-be memories, embedded only if no provider replaces them
    screened_out: Sequence[PlacedClaim] = ()  # refusals of words that no memory may hold
    refused: Sequence[PlacedClaim] = ()
    parts: Sequence[tuple[Span, Reason]] = ()  # each with why it is left, should nothing claim it
    statements: Sequence[tuple[Span, Statement]] = ()
    screened: Screened = field(default_factory=Screened)
    filled: Sequence[Field] = ()  # the fields of those claims
    touches_a_field: bool = False  # with or without giving it a value
    goes_to_provider: bool = False
    wants_provider_notes: bool = False  # the provider is asked for memories as well as values
    is_statement: bool = False  # the caller keeps all of it as a memory, unless a field takes it
    # While this is held the encoder need not read the sentences again. A long one is too large.
    held: Reading | None = None


def read_message(
    message: MaskedMessage, setup: ExtractionSetup, *, only_requested: bool
) -> LocalReading | None:
    """None if only requests are read, and this is none."""
    utterance, fields, agent = message.utterance, setup.fields, setup.agent
    reading = read(utterance) if message.role == Speaker.USER else None
    requested = notes.requested_parts(reading) if reading else []
    if only_requested and not requested:
        return None
    if reading is None:
        return _read_reply(message, agent)

    accepted = agent.organization.accepted_languages if agent else ()
    screened = screening.screen(reading, accepted)
    given = values.values_in(reading, capture.specs_of(fields))
    touched = [each for each in fields if each.key in given.touched]
    takes_notes = bool(agent and agent.remembers_people)
    noted = _notes_in(reading, given.taken) if takes_notes else {}
    may_note = takes_notes and any(part.lasting > MAY_BE_LASTING for part in reading.parts)
    goes_to_provider = bool(
        setup.provider
        and (touched or noted or may_note)
        and language_model.may_be_sent(utterance, touched, accepted)
    )
    unasked = Reason.CAPTURE_ON_REQUEST if only_requested else Reason.NOT_LASTING
    parts = [
        (part.span, _why_left(part, unasked if takes_notes else Reason.TIER_CLOSED))
        for part in reading.parts
    ]
    screened_out = _screened_out(agent, screened) if agent else []
    return LocalReading(
        message,
        values=[
            PlacedClaim(each.words, _claim_of(each, message, fields, screened))
            for each in given.found
            if not agent or screened.is_readable(each.words)
        ],
        notes=[
            (place, note)
            for place, note in noted.items()
            if (note.requested or not only_requested) and screened.is_readable(place)
        ],
        screened_out=screened_out,
        refused=_refusals(agent, reading, requested, screened_out, is_complete=given.is_complete)
        if agent
        else (),
        parts=sorted([*parts, *([(reading.unread, Reason.TOO_LONG)] if reading.unread else [])]),
        statements=[
            (place, statement)
            for place, statement in _statements_in(reading, screened)
            if not only_requested or any(place.overlaps(part.span) for part in requested)
        ],
        screened=screened,
        filled=[f for f in fields if any(each.proposal.key == f.key for each in given.found)],
        touches_a_field=bool(touched),
        goes_to_provider=goes_to_provider,
        wants_provider_notes=goes_to_provider and takes_notes and not only_requested,
        held=reading if len(utterance.text) <= HELD_CHARACTERS else None,
    )


def _read_reply(message: MaskedMessage, agent: Agent | None) -> LocalReading:
    """Of the assistant's words, only its commitments are kept."""
    utterance = message.utterance
    # Screened now, so that no model has to run under the lock.
    special = [Span(0, len(utterance.text))] if screening.tells_special(message) else []
    if not (agent and agent.remembers_people) or question_text.is_ours(utterance.text):
        return LocalReading(message, screened=Screened(special))
    reading = read(utterance)
    return LocalReading(
        message,
        notes=list(commitments.promises_in(reading).items()),
        statements=[(each.span, Statement(each.encoded.text)) for each in reading.sentences],
        screened=Screened(special),
    )


def _notes_in(reading: Reading, taken: Sequence[Span]) -> dict[Span, Note]:
    """A complaint is no fact about the person, and holds no field's value."""
    noted = with_corrections_made(reading, notes.notes_in(reading, taken))
    kept_apart = [*taken, *(place for place, note in noted.items() if note.requested)]
    complaints = {
        place: note
        for place, note in commitments.complaints_in(reading).items()
        if not any(map(place.overlaps, kept_apart))
    }
    facts = {
        place: note for place, note in noted.items() if not any(map(place.overlaps, complaints))
    }
    return dict(sorted((facts | complaints).items()))


def _statements_in(reading: Reading, screened: Screened) -> list[tuple[Span, Statement]]:
    own = [
        sentence
        for sentence in reading.sentences
        if screened.is_readable(sentence.span)
        and not any(
            part.chances[Label.BORROWED] > values.NOT_THEIR_WORDS for part in sentence.parts
        )
    ]
    return [
        (each.span, Statement(each.encoded.text, *changes.signs_in(each.encoded))) for each in own
    ]


def _claim_of(
    value: values.Value, message: MaskedMessage, fields: Sequence[Field], screened: Screened
) -> Claim | Outcome:
    """Words cut from a clause that tells something special may be what tells it: "I'm bi"."""
    claim = capture.vetted(fields, message.utterance, message.originals, value.proposal)
    if isinstance(claim, Outcome) or claim.purpose.special or not claim.is_free_text:
        return claim
    if screened.is_special(value.words):
        return Outcome.refused(claim, Reason.SPECIAL_CATEGORY)
    return claim


def _why_left(part: Part, if_lasting: Reason) -> Reason:
    if notes.is_worth_keeping(part):
        return if_lasting
    return _WHY_LEFT.get(part.likeliest(), Reason.NOT_LASTING)


def _screened_out(agent: Agent, screened: Screened) -> list[PlacedClaim]:
    refusals = screened.refusals(allows_special=agent.organization.special_category)
    return [PlacedClaim(place, personal.refusal(agent, reason)) for place, reason in refusals]


def _refusals(
    agent: Agent,
    reading: Reading,
    requested: Sequence[Part],
    screened_out: Sequence[PlacedClaim],
    *,
    is_complete: bool,
) -> list[PlacedClaim]:
    """What must not be left in silence: a request that is turned down, and what was not read."""
    reported = [each.place for each in screened_out if each.place]
    reasons: list[tuple[Span | None, Reason]] = [
        (part.span, _WHY_LEFT[part.likeliest()])
        for part in requested
        if not (notes.is_own(part) or any(map(part.span.overlaps, reported)))
    ]
    if reading.unread or not is_complete:
        reasons.append((reading.unread, Reason.TOO_LONG))
    return [PlacedClaim(place, personal.refusal(agent, reason)) for place, reason in reasons]
