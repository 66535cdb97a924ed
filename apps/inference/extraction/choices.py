"""Candidates for choice fields, and for lists with options."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from apps.inference.extraction.cues import following_noun
from apps.inference.extraction.evidence import IMPLIED, Candidate, candidate_at
from apps.inference.extraction.meaning import phrase_vectors, ramp
from apps.inference.extraction.parts import Part
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Reading
from apps.inference.extraction.stance import Stance, stance_on, stands_behind
from apps.inference.extraction.words import Span, Word, find_words, plain, singular, stem
from apps.inference.lexicon import get_lexicon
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
    "phone, phone call, telephone",
)
MAX_COMPARED_OPTIONS = 64
MISSPELLING = 0.88
SAME_WORD = 0.85
MIN_LIKENESS = 0.35
MAX_GUESSES = 3
SIGN = re.compile(r"(?:[+#*-]{1,2}(?!\w))?")
LAST_SIGN = re.compile(r"[+#*-]{0,2}$")

Stems = tuple[str, ...]


@dataclass(frozen=True)
class Wording:
    option: str
    stems: Stems
    strength: float  # how far these words alone show that the option is meant
    sign: str = ""  # what tells O+ from O-, and C from C++


def choice_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    text = reading.text
    mentions = _find_options(text, part.words, profile) or _respelled_options(part, profile)
    for span, wording in mentions:
        if not stands_behind(text, part.clause, span, profile):
            continue
        candidate = candidate_at(reading, part, profile, span, wording.option, "choice")
        evidence = candidate.evidence
        evidence.exact = wording.strength
        if _offers_options(reading, profile):
            evidence.asked = evidence.asked_only = 1
            evidence.answered = part.is_bare
            evidence.unrivalled = 0
        if head := following_noun(text, span, part.clause):
            evidence.headed = head.keeps_to(profile)
            evidence.attached = evidence.headed - 1
        # "Oily" is a kind of skin wherever it is said, but "dry" could be anything.
        vector = _option_vectors(profile).get(wording.option)
        if vector is not None:
            evidence.fitting = (
                2 * ramp((profile.description_vectors @ vector).max(), 0.05, 0.55) - 1
            )
        if profile.spec.type == "list" and len(mentions) > 1:
            candidate.list_start = part.opening
        yield candidate
    if not mentions and profile.spec.may_infer:
        yield from _unnamed_options(reading, part, profile)


def _offers_options(reading: Reading, profile: Profile) -> bool:
    """As in "Window or aisle?"."""
    return any(
        len(_find_options(question.text, find_words(question.text), profile)) > 1
        for question in reading.questions
    )


def _find_options(text: str, words: list[Word], profile: Profile) -> list[tuple[Span, Wording]]:
    stems = [word.singular for word in words]
    by_initial = _wordings(profile)
    found: list[tuple[Span, Wording]] = []
    for index, word in enumerate(words):
        if found and word.start < found[-1][0].end:
            continue
        for wording in by_initial.get(stems[index][0], ()):
            said = stems[index : index + len(wording.stems)]
            if len(said) < len(wording.stems) or not all(map(_same_word, said, wording.stems)):
                continue
            end = words[index + len(said) - 1].end
            if _matched(SIGN.match(text, end)) == wording.sign and not _is_incidental(
                word, wording
            ):
                found.append((Span(word.start, end + len(wording.sign)), wording))
                break
    return found


def _respelled_options(part: Part, profile: Profile) -> list[tuple[Span, Wording]]:
    """ "Theatre" for "Theater"."""
    respellings = _respellings(profile)
    return [
        (word, Wording(respellings[word.lower], (), 0))
        for word in part.words
        if word.lower in respellings
    ]


@lru_cache(maxsize=1024)
def _respellings(profile: Profile) -> dict[str, str]:
    return {
        word: option
        for option, vector in _option_vectors(profile).items()
        if option.isalpha() and len(option) > 3
        for word in get_lexicon().neighbours(vector, SAME_WORD)
    }


def _same_word(said: str, listed: str) -> bool:
    if said == listed:
        return True
    if len(listed) < 7 or said[0] != listed[0] or abs(len(said) - len(listed)) > 2:
        return False
    return SequenceMatcher(None, said, listed).ratio() >= MISSPELLING


def _is_incidental(word: Word, wording: Wording) -> bool:
    """The article "a" is not grade A, and "us" is not the US."""
    is_code = len(wording.stems) == 1 and len(word.text) <= 2 and wording.option.isupper()
    return is_code and not word.is_content and not word.text.isupper()


def _matched(match: re.Match[str] | None) -> str:
    return match[0] if match else ""


def _stems(phrase: str) -> Stems:
    return tuple(singular(word.lower) for word in find_words(plain(phrase)))


@lru_cache(maxsize=1024)
def _wordings(profile: Profile) -> dict[str, list[Wording]]:
    """The ways of naming each option, by first letter. "Economy extra" comes before "economy"."""
    options = {option: stems for option in profile.spec.options if (stems := _stems(option))}
    uses = Counter(word for stems in options.values() for word in set(stems))
    signs = {option: _matched(LAST_SIGN.search(option)) for option in options}
    wordings = {
        (stems, signs[option]): Wording(option, stems, 1 if stems[1:] else 0.4, signs[option])
        for option, stems in options.items()
    }
    for option, stems in options.items():
        others: list[Stems] = [("".join(stems),)]
        # "Delta" for "Delta Airlines": what is left without the words that the field implies.
        implied = profile.vocabulary.stems
        others.append(tuple(word for word in stems if stem(word) not in implied and uses[word] < 3))
        for scale in SCALES:
            steps = [_stems(step) for step in re.split(r",\s+", scale)]
            if stems in steps and sum(listed in steps for listed in options.values()) == 1:
                others += steps
        for other in filter(None, others):
            wordings.setdefault((other, signs[option]), Wording(option, other, 0, signs[option]))
    by_initial: dict[str, list[Wording]] = {}
    for wording in sorted(wordings.values(), key=lambda wording: -len(wording.stems)):
        by_initial.setdefault(wording.stems[0][0], []).append(wording)
    return by_initial


@lru_cache(maxsize=1024)
def _option_vectors(profile: Profile) -> dict[str, Floats]:
    options = profile.spec.options[:MAX_COMPARED_OPTIONS]
    return dict(zip(options, phrase_vectors(options), strict=True))


def _unnamed_options(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    """Options that the clause may describe without naming them: only ever a guess."""
    words = get_lexicon().vectors(part.phrase.forms)
    likeness = {
        option: float((words @ vector).max(initial=0))
        for option, vector in _option_vectors(profile).items()
    }
    end = Span(part.clause.end, part.clause.end)
    if stance_on(reading.text, part.clause, end, profile) is Stance.NONE:
        return
    for option in sorted(likeness, key=lambda option: -likeness[option])[:MAX_GUESSES]:
        if likeness[option] >= MIN_LIKENESS:
            yield Candidate(
                profile,
                part,
                Span(part.opening, part.clause.end),
                option,
                "choice",
                claims=tuple(claim.format(option) for claim in profile.claims),
                is_guess=True,
                ruled=IMPLIED + likeness[option],
            )
