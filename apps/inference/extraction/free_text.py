"""Candidates for text fields, and for lists without options."""

import re
from collections.abc import Iterator

from apps.inference.extraction.evidence import Candidate, entailment, follows_cue
from apps.inference.extraction.meaning import closest, phrase_vectors, word_vectors
from apps.inference.extraction.phrases import list_from, phrase_at, trimmed
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Part, Phrase, Reading
from apps.inference.extraction.stance import Stance, stance_on
from apps.inference.extraction.words import PLACEHOLDER, Span, find_words
from apps.inference.reader import find_answer

NAMED_PLACE = re.compile(r"\b(?:in|near|around|from)(?= [A-Z])")


def is_worth_reading(reading: Reading, part: Part, profile: Profile) -> bool:
    phrase = part.phrase
    if not phrase.words and "/" not in phrase.text and not re.search(r"\d", phrase.text):
        return False
    return (
        phrase.names(profile) >= 0.5
        or reading.asks_for(profile) >= 0.5
        or phrase.relates_to(profile) >= 0.35
        or (profile.is_wish and closest(phrase.word_vectors, profile.keyword_vectors) >= 0.5)
    )


def text_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    text, clause = reading.text, part.clause
    margins: dict[Span, float] = {}
    cued = list(_cued_spans(reading, part, profile))
    asked = reading.asks_for(profile)
    needs_cue = (
        profile.familiar
        and not profile.is_wish
        and not profile.spec.may_infer
        and asked < 0.5
        and part.phrase.keyword_matches(profile).max() < 1
    )
    if not needs_cue and is_worth_reading(reading, part, profile) and reading.spend_model_call():
        passage = reading.passage(part)
        intro = 'The customer said: "'
        question = (
            f"What {profile.label} does the customer want?"
            if profile.is_wish
            else f"What is the customer's {profile.label}?"
        )
        shift = passage.start - len(intro)
        answer = find_answer(
            question,
            f'{intro}{passage.of(text)}"',
            from_offset=clause.start - shift if clause.start > passage.start else len(intro),
        )
        if answer and (
            span := trimmed(text, Span(answer.start + shift, answer.end + shift), clause)
        ):
            if profile.spec.type == "list":
                span = phrase_at(text, span.start, clause.end) or span
            margins[span] = answer.margin
    spans = [*cued, *(s for s in margins if not any(s.overlaps(c) for c in cued))]
    if (
        asked >= 0.5
        and part.is_bare
        and not spans
        and (span := phrase_at(text, part.opening, clause.end))
    ):
        spans.append(span)
    for first in spans:
        margin = max((m for s, m in margins.items() if s.overlaps(first)), default=-8)
        items = list_from(text, first, clause.end) if profile.spec.type == "list" else [first]
        for item in items:
            span = _without_label_words(text, item, profile)
            if span is None or PLACEHOLDER.search(span.of(text)):
                continue
            stance = stance_on(text, clause, span, profile)
            if stance is Stance.NONE or (stance is Stance.DENIED and not profile.is_aversion):
                continue
            value = span.of(text)
            vector = phrase_vectors([value])
            likeness = closest(vector, profile.description_vectors)
            typical = closest(vector, profile.example_vectors) - closest(
                vector, profile.lookalike_vectors
            )
            cue = follows_cue(reading, part, profile, first)
            if typical < -0.05:
                continue
            rest = Phrase(text[clause.start : span.start] + " " + text[span.end : clause.end])
            named = rest.names(profile)
            entailed = entailment(reading, part, profile, value)
            score = (
                0.6 * entailed
                + 0.4 * cue
                + 0.3 * named
                + asked * (0.7 if part.is_bare else 0.3)
                + 0.03 * max(-8, min(margin, 8))
                + 0.5 * likeness
                + typical
            )
            yield Candidate(
                profile,
                part,
                span,
                span.of(reading.utterance.text),
                score,
                dict(
                    e=entailed,
                    cue=cue,
                    n=named,
                    a=asked,
                    bare=part.is_bare,
                    m=margin,
                    l=likeness,
                    t=typical,
                ),
            )


def _cued_spans(reading: Reading, part: Part, profile: Profile) -> Iterator[Span]:
    if not profile.familiar:
        return
    clause = reading.text[part.opening : part.clause.end]
    cues = list(profile.familiar.cue.finditer(clause))
    if profile.is_wish and profile.familiar.claim == "I live in {}.":
        cues += NAMED_PLACE.finditer(clause)
    for end in sorted({cue.end() for cue in cues}):
        if span := phrase_at(reading.text, part.opening + end, part.clause.end):
            yield span


def _without_label_words(text: str, span: Span, profile: Profile) -> Span | None:
    """ "Thai" from "Thai food", "peanut" from "peanut allergy"."""
    words = find_words(text, span)
    while (
        words
        and not (words[-1].text.istitle() and len(words) > 1)
        and (
            words[-1].stem in profile.vocabulary
            or not words[-1].is_content
            and words[-1].text.isalpha()
            and "/" not in span.of(text)
            or (
                not profile.familiar
                and closest(word_vectors([words[-1].lower]), profile.keyword_vectors) > 0.75
            )
        )
    ):
        words.pop()
    return Span(span.start, words[-1].end) if words else None
