"""Candidates for choice fields, and for lists with options."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache

from apps.inference.extraction.evidence import (
    BY_RULE,
    Candidate,
    Evidence,
    entailment,
    follows_cue,
    modifies_another_word,
    surroundings,
)
from apps.inference.extraction.meaning import phrase_vectors
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Part, Reading
from apps.inference.extraction.stance import Stance, stance_on
from apps.inference.extraction.words import Span, Word, find_words, plain, singular, stem
from apps.inference.runtime import Floats

# Options often form a scale, and people name a step of it in their own words.
SCALES = (
    "small, little, compact, tiny, S",
    """medium, mid-size, mid-sized, midsize, mid-range, moderate, moderately, standard, average,
    intermediate, regular, normal, M""",
    "large, big, full-size, full-sized, L",
    "extra large, XL",
    "extra small, XS",
    "cheap, cheaper, inexpensive, low-cost, low-priced, on a budget, budget",
    "expensive, pricey, costly, high-end, upscale, above average",
    "very expensive, very pricey, luxury, ultra high-end",
    "beginner, novice, newbie",
    "advanced, expert",
    "brief, short, concise",
    "detailed, long, thorough",
    "SMS, text, text message",
    "phone, phone call, call, ring",
)
MAX_COMPARED_OPTIONS = 64
MISSPELLING = 0.88

Stems = tuple[str, ...]


@dataclass(frozen=True)
class Wording:
    option: str
    stems: Stems
    strength: float  # how far these words alone show that the option is meant


def choice_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    mentions = find_options(reading.text, part.clause, profile)
    for span, wording in mentions:
        stance = stance_on(reading.text, part.clause, span, profile)
        if stance is Stance.NONE or (stance is Stance.DENIED and not profile.is_aversion):
            continue
        evidence = surroundings(reading, part, profile, reading.around(part, span))
        if _offers_options(reading, profile):
            evidence = replace(evidence, asked=1, answered=part.is_bare)
        said = span.of(reading.text)
        evidence = replace(
            evidence,
            entailed=entailment(reading, reading.premise(part), profile, said),
            cued=follows_cue(reading, part, profile, span),
            fitting=wording.strength,
            misfit=modifies_another_word(reading.text, span, part.clause, profile),
        )
        yield Candidate(profile, part, span, wording.option, "choice", evidence)
    if not mentions:
        yield from _unnamed_option(reading, part, profile)


def _offers_options(reading: Reading, profile: Profile) -> bool:
    """As in "Window or aisle?"."""
    return any(
        len(find_options(question.text, Span(0, len(question.text)), profile)) > 1
        for question in reading.questions
    )


def find_options(text: str, within: Span, profile: Profile) -> list[tuple[Span, Wording]]:
    words = find_words(text, within)
    stems = [singular(word.lower) for word in words]
    found: list[tuple[Span, Wording]] = []
    for wording in _wordings(profile):
        size = len(wording.stems)
        for index in range(len(words) - size + 1):
            if not all(map(_same_word, stems[index : index + size], wording.stems)):
                continue
            span = Span(words[index].start, words[index + size - 1].end)
            if not _is_incidental(words[index], wording) and not any(
                span.overlaps(other) for other, _ in found
            ):
                found.append((span, wording))
    return found


def _same_word(said: str, listed: str) -> bool:
    if said == listed:
        return True
    if len(listed) < 7 or said[0] != listed[0] or abs(len(said) - len(listed)) > 2:
        return False
    return SequenceMatcher(None, said, listed).ratio() >= MISSPELLING


def _is_incidental(word: Word, wording: Wording) -> bool:
    """The article "a" is not grade A, and "us" is not the US."""
    is_code = len(wording.stems) == 1 and len(word.text) <= 2 and wording.option.isupper()
    return is_code and not word.is_content and word.text != wording.option


def _stems(phrase: str) -> Stems:
    return tuple(singular(word.lower) for word in find_words(plain(phrase)))


@lru_cache(maxsize=2048)
def _wordings(profile: Profile) -> list[Wording]:
    """The ways of naming each option, longest first so that "premium economy" beats "economy"."""
    options = {option: stems for option in profile.spec.options if (stems := _stems(option))}
    uses = Counter(word for stems in options.values() for word in set(stems))
    wordings = {
        stems: Wording(option, stems, 1 if len(stems) > 1 else 0.4)
        for option, stems in options.items()
    }
    for option, stems in options.items():
        others = [("".join(stems),)]
        # "Delta" for "Delta Airlines": what is left without the words that the field implies.
        others.append(tuple(w for w in stems if stem(w) not in profile.vocabulary and uses[w] < 3))
        for scale in SCALES:
            steps = [_stems(step) for step in re.split(r",\s+", scale)]
            if stems in steps and sum(listed in steps for listed in options.values()) == 1:
                others += steps
        for other in filter(None, others):
            wordings.setdefault(other, Wording(option, other, 0))
    return sorted(wordings.values(), key=lambda wording: -len(wording.stems))


@lru_cache(maxsize=2048)
def option_vectors(profile: Profile) -> Floats:
    return phrase_vectors(profile.spec.options[:MAX_COMPARED_OPTIONS])


def _unnamed_option(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    """An option that the clause describes without naming it: only ever a guess."""
    if not (profile.spec.may_infer and profile.spec.options and part.phrase.words):
        return
    likeness = (option_vectors(profile) @ part.phrase.vector.T)[:, 0]
    end = Span(part.clause.end, part.clause.end)
    if likeness.max() < 0.3 or stance_on(reading.text, part.clause, end, profile) is Stance.NONE:
        return
    nearest = [profile.spec.options[index] for index in likeness.argsort()[::-1][:3]]
    premise = reading.premise(part)
    entailed, option = max((entailment(reading, premise, profile, o), o) for o in nearest)
    if entailed > 0.6:
        span = Span(part.opening, part.clause.end)
        yield Candidate(profile, part, span, option, BY_RULE, Evidence(), is_guess=True)
