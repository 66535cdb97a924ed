"""Candidates for text fields, and for lists without options."""

import re
from collections.abc import Iterator
from dataclasses import replace

from apps.inference.extraction.evidence import Candidate, entailment, follows_cue, surroundings
from apps.inference.extraction.meaning import closest, phrase_vectors, word_vectors
from apps.inference.extraction.phrases import list_from, phrase_around, phrase_at
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Part, Reading
from apps.inference.extraction.stance import Stance, stance_on
from apps.inference.extraction.words import Span, find_words
from apps.inference.reader import Answers
from apps.inference.runtime import Floats

# The reader was trained on prose about other people, and reads a reported speech far better.
INTRODUCTION = 'The customer said: "'
FULL_MARGIN = 12
MIN_RELATED = 0.3
MIN_WORD_LIKENESS = 0.5
MIN_TYPICAL = -0.04
SAME_WORD = 0.75
NAME_AFTER_PREPOSITION = re.compile(r"\b(?:in|near|around|from|to)(?: the)?(?= [A-Z])")


def text_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    text, clause = reading.text, part.clause
    spans = [
        s
        for s in _expected_spans(reading, part, profile)
        if _typical(text, s, profile) > MIN_TYPICAL
    ]
    if not (spans or is_on_subject(reading, part, profile)) or not reading.spend_model_call():
        return
    passage = reading.passage(part)
    shift = len(INTRODUCTION) - passage.start
    answers = Answers(profile.question, f'{INTRODUCTION}{passage.of(text)}"')
    if best := answers.best(part.opening + shift, clause.end + shift):
        answer = Span(best[0] - shift, best[1] - shift)
        found = phrase_around(text, answer, clause, is_list=profile.spec.type == "list")
        if found and not any(map(found.overlaps, spans)):
            spans.append(found)
    seen: set[Span] = set()
    for first in spans:
        items = list(list_from(text, first, clause.end)) if profile.spec.type == "list" else [first]
        margin = answers.margin(first.start + shift, items[-1].end + shift)
        for item in items:
            span = _without_label_words(text, item, profile)
            if span and span not in seen:
                seen.add(span)
                cued = follows_cue(reading, part, profile, first)
                yield from _candidate(reading, part, profile, span, margin=margin, cued=cued)


def is_on_subject(reading: Reading, part: Part, profile: Profile) -> bool:
    phrase = part.phrase
    if not phrase.words and not re.search(r"[\d/]", phrase.text):
        return False
    if reading.asks_for(profile) >= 0.4 or phrase.names(profile) >= 0.75:
        return True
    if profile.familiar and not (profile.is_wish or profile.spec.may_infer):
        # Its wordings are known, and a city that is merely mentioned is not a home.
        return not phrase.stems.isdisjoint(profile.keyword_stems)
    return (
        phrase.relates_to(profile) >= MIN_RELATED
        or closest(phrase.word_vectors, profile.keyword_vectors) >= MIN_WORD_LIKENESS
    )


def _candidate(
    reading: Reading, part: Part, profile: Profile, span: Span, *, margin: float, cued: bool
) -> Iterator[Candidate]:
    text = reading.text
    stance = stance_on(text, part.clause, span, profile)
    if stance is Stance.NONE or (stance is Stance.DENIED and not profile.is_aversion):
        return
    typical = _typical(text, span, profile)
    if typical <= MIN_TYPICAL:
        return
    evidence = replace(
        surroundings(reading, part, profile, reading.around(part, span)),
        entailed=entailment(reading, reading.premise(part), profile, span.of(text)),
        cued=cued,
        fitting=closest(phrase_vectors([span.of(text)]), profile.description_vectors),
        typical=min(1, 4 * typical),
        read=max(-1, min(1, margin / FULL_MARGIN)),
        misfit=_is_oddly_written(text, span, profile),
    )
    yield Candidate(profile, part, span, span.of(reading.utterance.text), "text", evidence)


def _expected_spans(reading: Reading, part: Part, profile: Profile) -> list[Span]:
    """Phrases that stand where a value would: after a cue, or alone as an answer."""
    clause = reading.text[part.opening : part.clause.end]
    cues = (
        [*profile.cues, NAME_AFTER_PREPOSITION]
        if profile.is_place and profile.is_wish
        else profile.cues
    )
    starts = {match.end() for cue in cues for match in cue.finditer(clause)}
    if part.is_bare and clause and reading.asks_for(profile) >= 0.4:
        starts.add(0)
    spans = (phrase_at(reading.text, part.opening + start, part.clause.end) for start in starts)
    return sorted({span for span in spans if span}, key=lambda span: span.start)


def _typical(text: str, span: Span, profile: Profile) -> float:
    if not len(profile.example_vectors):
        return 0
    vector = phrase_vectors([span.of(text)])[0]
    return _nearness(vector, profile.example_vectors) - _nearness(vector, profile.lookalike_vectors)


def _nearness(vector: Floats, group: Floats) -> float:
    """Over the nearest few, since Lisbon is nearer to Portugal than to any one other city."""
    nearest = sorted((group @ vector).tolist(), reverse=True)
    return nearest[0] if nearest[0] > 0.95 else sum(nearest[:4]) / 4


def _is_oddly_written(text: str, span: Span, profile: Profile) -> bool:
    """A name in lower case, from someone who does use capitals."""
    is_name = profile.is_place or bool(profile.familiar and profile.familiar.is_proper_name)
    return is_name and span.of(text).islower() and not text[:1000].islower()


def _without_label_words(text: str, span: Span, profile: Profile) -> Span | None:
    """Only "Thai" of "Thai food", and "peanut" of "peanut allergy"."""
    words = find_words(text, span)
    while words and not (words[-1].text.istitle() and len(words) > 1):
        last = words[-1]
        is_synonym = closest(word_vectors([last.lower]), profile.keyword_vectors) > SAME_WORD
        if last.stem not in profile.vocabulary and not (is_synonym and not profile.familiar):
            break
        words.pop()
    return Span(span.start, words[-1].end) if words else None
