"""Candidates for text fields, and for lists without options."""

import re
from collections.abc import Iterator
from functools import cache

from apps.inference.extraction import sorts
from apps.inference.extraction.cues import cue_starts, following_noun, hint_starts
from apps.inference.extraction.evidence import MIN_ASKED, Candidate, candidate_at
from apps.inference.extraction.matching import Phrase
from apps.inference.extraction.meaning import closest, listed_form, ramp
from apps.inference.extraction.others import RELATION
from apps.inference.extraction.parts import Part
from apps.inference.extraction.phrases import list_from, phrase_at, with_second_name
from apps.inference.extraction.profile import GENERIC, Profile
from apps.inference.extraction.reading import Reading
from apps.inference.extraction.stance import stands_behind
from apps.inference.extraction.words import PLACEHOLDER, Span, find_words, pattern
from apps.inference.lexicon import get_lexicon
from apps.inference.runtime import Floats

# Passing states, and what people say when they answer a question with something else.
STATES = """slow broken terrible wonderful expensive dirty late busy sick closed missing wrong
    important ready tired old stuck annoying private different unknown better happy hard later
    wait moment nothing whatever same depends hello human operator cancel help menu
    password question problem forecast"""
SAME_WORD = 0.72
SAME_ALONE = 0.78  # higher, since "red" is close to "colour"
CUED = 0.5
PROSE_EDGE = pattern(r"^(?:[\s:]|to\b|that\b)+|[\s.!]+$")
NO_VALUE = pattern(rf"""
    ^(?:sorry|fine|good|ok|sure|pass|skip|stop|cancel|refund|secret|n/a)$|\bfavou?rite\b|\b{RELATION}'s\s
""")
ROUTINE = pattern(
    r"\b(?:(?:my|our)(?! trip| flight| holiday| vacation| visit)|every|always|here)\b"
)
EVASION = pattern(r"""
    \b(?:not sure|no idea|don't know|rather not|let me|hold on|hang on|never mind|no thanks)\b
    |^\W*(?:no|none|nothing|nope|yes|thanks|ok|okay)\b
""")


def text_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    if profile.sort is sorts.PROSE:
        yield from _prose(reading, part, profile)
        return
    text, is_list = reading.text, profile.spec.type == "list"
    taken: list[Span] = []
    for first in _likely_spans(reading, part, profile):
        if any(map(first.overlaps, taken)):
            continue
        end = part.clause.end
        items = list_from(text, first, end) if is_list else [with_second_name(text, first, end)]
        taken += items
        for item in items:
            span = _without_label_words(text, item, profile)
            if not span or profile.sort.rules_out(span.of(text)) or NO_VALUE.search(span.of(text)):
                continue
            if not stands_behind(text, part.clause, span, profile):
                continue
            value = span.of(reading.utterance.text)
            candidate = candidate_at(reading, part, profile, span, value, "text", position=first)
            candidate.list_start = first.start if len(items) > 1 else None
            _judge_wording(text, candidate, last=items[-1])
            evidence = candidate.evidence
            is_placed = evidence.cued or evidence.hinted or evidence.headed or evidence.asked
            candidate.is_guess = bool(profile.familiar and not is_placed)
            # A place that is only mentioned is neither end of a journey.
            if not profile.side or part.is_wish or evidence.directed or evidence.recalled > 0.7:
                yield candidate


def _likely_spans(reading: Reading, part: Part, profile: Profile) -> Iterator[Span]:
    """Phrases that follow a cue, and then any others that are worth a model's look."""
    text, sort = reading.text, profile.sort
    # "Python developer" is one job, but only "Thai" of "Thai restaurants" is a cuisine.
    whole = profile.familiar is not None and not sort.is_proper_name
    cued = cue_starts(part, profile)
    for start in sorted(cued | hint_starts(part, profile)):
        span = phrase_at(text, start, part.clause.end, past_capitals=whole)
        if span and (start in cued or _may_resemble(Phrase(span.of(text)), profile, True)):
            yield span
    if reading.asks_for(profile).strength >= MIN_ASKED and part in reading.parts[:2]:
        yield from part.noun_phrases
    elif profile.familiar and not (profile.spec.may_infer and ROUTINE.search(part.body)):
        # Its wordings are known, and a city that is merely mentioned is not a home.
        if part.phrase.names(profile) > 0.9:
            yield from (span for span in part.noun_phrases if _ends_in_label(text, span, profile))
    elif part.phrase.echoes(profile) >= 0.5:
        yield from part.noun_phrases
    elif part.is_wish or part.is_personal:
        for span, phrase in part.objects.items():
            if _may_resemble(phrase, profile, part.is_wish):
                yield span


def _ends_in_label(text: str, span: Span, profile: Profile) -> bool:
    last = find_words(text, span)[-1]
    return last.text.islower() and last.stem in profile.keywords.stems


def _may_resemble(phrase: Phrase, profile: Profile, is_expected: bool) -> bool:
    """Whether a model should compare it with the field. The lexicon cannot judge a rare word."""
    is_name = not phrase.text.islower()
    if (is_name and profile.sort.is_proper_name) or not phrase.forms:
        return is_expected or is_name
    if not profile.kindred.keys().isdisjoint(phrase.forms):
        return True
    return (is_name or is_expected) and any(form not in get_lexicon() for form in phrase.forms)


def _judge_wording(text: str, candidate: Candidate, *, last: Span) -> None:
    profile, span, evidence = candidate.profile, candidate.span, candidate.evidence
    said = span.of(text)
    has_digit = any(map(str.isdigit, said))
    if profile.sort is sorts.CODE:
        evidence.exact = 1 if has_digit else -1
    elif profile.sort.is_proper_name:
        # Lower case says nothing about someone who never uses capitals.
        evidence.exact = -1 if said[0].isdigit() else 0
        if not text[:1000].islower():
            evidence.exact = evidence.exact or (-1 if said.islower() else 1)
    elif not profile.familiar and not said.islower() and span.start > candidate.part.opening:
        evidence.exact = 0.5
    evidence.idiomatic *= evidence.exact >= 0
    forms = Phrase(said).forms
    evidence.kindred = ramp(max([profile.kindred.get(f, 0) for f in forms], default=0), 0.25, 0.6)
    evidence.rare = any(form not in get_lexicon() for form in forms)
    if said.islower() or span.start == candidate.part.opening:
        likeness = closest(get_lexicon().vectors(forms), _states())
        evidence.substantial = -ramp(likeness, 0.55, 0.85)
    head_end = span if span.end < last.end and last.start <= span.start else last
    head = following_noun(text, head_end, candidate.part.clause)
    if head:
        evidence.headed = max(head.echoes(profile), 0.7 * head.keeps_to(profile) * head.is_specific)
        evidence.attached = min(0, 2 * evidence.headed - 1)


def _without_label_words(text: str, span: Span, profile: Profile) -> Span | None:
    """Only "Thai" of "Thai food", "peanut" of "peanut allergy" and "42" of "size 42"."""
    words = find_words(text, span)
    terms = profile.keywords if profile.familiar else profile.vocabulary
    while words and not (words[-1].text.istitle() and len(words) > 1):
        last = words[-1]
        if text[last.start - 1 : last.start] == "-":
            break
        likeness = profile.keywords.likeness([listed_form(last.lower)])
        is_synonym = last.text.islower() and likeness > (SAME_WORD if words[1:] else SAME_ALONE)
        if not (last.stem in terms.stems or last.lower in GENERIC or is_synonym):
            break
        words.pop()
    while words[1:] and words[0].stem in profile.keywords.stems and not words[1].text.islower():
        if words[0].text.istitle() and words[1].text.isalpha():
            break  # "Bank Leumi"
        words.pop(0)
    if not words:
        return None
    return Span(words[0].start, span.end if words[-1].end >= span.end - 2 else words[-1].end)


def _prose(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    """The rest of the clause after "my goal is", or a whole answer to a clear question."""
    starts = [
        naming.value_start
        for naming in part.namings
        if naming.comes_first
        and not part.body.lower().startswith("the ")
        and naming.thing.is_label(profile) >= CUED
    ]
    asking = reading.asks_for(profile)
    if not starts and part is reading.parts[0] and asking.named > 0.6 and asking.kept_to > 0.4:
        starts = [] if EVASION.search(part.body) else [part.answer_start]
    for start in starts:
        rest = reading.text[start : part.clause.end]
        said = PROSE_EDGE.sub("", rest)
        if not Phrase(said).words or PLACEHOLDER.search(said) or re.match(r"(?i)not\b", said):
            continue
        span = Span(start + rest.index(said), start + rest.index(said) + len(said))
        if stands_behind(reading.text, part.clause, Span(span.start, span.start), profile):
            value = span.of(reading.utterance.text)
            yield Candidate(profile, part, span, value, "text", ruled=1 + asking.strength)


@cache
def _states() -> Floats:
    return get_lexicon().vectors(STATES.split())
