"""Candidates for number and date fields."""

import re
from collections.abc import Iterator

from apps.inference.extraction.dates import Clock, find_dates
from apps.inference.extraction.evidence import Candidate, entailment, follows_cue
from apps.inference.extraction.numbers import Number, find_numbers
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Part, Phrase, Reading
from apps.inference.extraction.stance import Stance, stance_on
from apps.inference.extraction.words import Span, content_words, find_words, pattern, stem

PAST_TENSE = pattern(r"""
    \b(?:was|were|had|did|went|got|began|bought|met|took|came|left|saw|became|since
    |(?:i|we) (?:just )?(?!need)\w{2,}ed)\b(?! (?:hoping|thinking|wondering|planning|to)\b)
""")
PAST_FIELD = pattern(r"\b(?:birth|born|dob|last|since|anniversary|purchased?|bought|joined|hired)")
MONEY_BEFORE = pattern(r"[$€£¥]\s?$")
MONEY_AFTER = pattern(r"\s?(?:[$€£¥]|(?:dollars?|euros?|pounds?|bucks|quid|usd|eur|gbp)\b)")
MONEY_FIELD = pattern(r"budget|price|cost|spend|salary|income|rent\b|pay|amount|fee|limit|weigh")
COUNT_FIELD = pattern(r"how many|number of|\bcount\b|(?:party|group|team|household|family) size")
HEADCOUNT_FIELD = pattern(r"people|persons|guests|party|group|passengers|travell?ers|attendees")
HEADCOUNT_BEFORE = pattern(r"\b(?:for|(?:party|group|family) of|we are|we're|be) $")
HEADCOUNT_AFTER = pattern(r" (?:of us|people|persons?|adults?|guests?|passengers?|pax)\b")
PARTIAL_COUNT = pattern(r" (?:more|others?|extra|additional|friends?)\b")


def date_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    looks_back = PAST_FIELD.search(profile.label) or PAST_TENSE.search(part.phrase.text)
    clock = Clock(reading.utterance.said_at.date(), bool(looks_back))
    days = find_dates(reading.text, part.clause, clock)
    for index, day in enumerate(days):
        if (
            day.value is None
            or stance_on(reading.text, part.clause, day, profile) != Stance.AFFIRMED
        ):
            continue
        # With two dates in a clause, each is described by the words that lead up to it.
        start = days[index - 1].end if index else part.clause.start
        end = day.end if index + 1 < len(days) else part.clause.end
        nearby = Phrase(reading.text[start : day.start] + reading.text[day.end : end])
        named = max(nearby.names(profile), follows_cue(reading, part, profile, day))
        asked = reading.asks_for(profile)
        background = reading.background.names(profile)
        entailed = entailment(reading, part, profile, day.of(reading.text))
        answers = not nearby.words or part.is_bare
        score = (
            0.7 * entailed + 0.6 * named + max(asked, background * 0.8) * (1.3 if answers else 0.5)
        )
        yield Candidate(
            profile,
            part,
            day,
            day.value.isoformat(),
            score,
            dict(
                e=entailed,
                n=named,
                a=asked,
                b=background,
                bare=answers,
                r=part.phrase.relates_to(profile),
                q=reading.question.relates_to(profile),
            ),
        )


def number_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    text, clause = reading.text, part.clause
    numbers = list(find_numbers(text, clause))
    if not numbers:
        return
    days = find_dates(text, clause, Clock(reading.utterance.said_at.date(), looks_back=False))
    for number in numbers:
        if any(number.overlaps(day) for day in days) or not _could_be(
            text, clause, number, profile
        ):
            continue
        if stance_on(text, clause, number, profile) != Stance.AFFIRMED:
            continue
        unit = _unit_after(text, Span(number.end, clause.end))
        before, after = text[clause.start : number.start], text[number.end : clause.end]
        counted = _unit_match(unit, profile)
        if HEADCOUNT_FIELD.search(profile.label) and (
            HEADCOUNT_AFTER.match(after) or (not unit and HEADCOUNT_BEFORE.search(before))
        ):
            counted = 1
        named = max(part.phrase.names(profile), follows_cue(reading, part, profile, number))
        asked = reading.asks_for(profile)
        if max(counted, named, asked) == 0 and part.phrase.relates_to(profile) < 0.25:
            continue
        entailed = entailment(reading, part, profile, number.of(text))
        if unit and _is_count(profile):
            score = 0.9 * counted + 0.4 * entailed + 0.3 * asked
        else:
            score = (
                0.7 * entailed
                + 0.6 * max(named, counted)
                + asked * (0.5 if unit else 1.1)
                + 0.5 * counted
            )
        end = number.end + len(unit) if counted else number.end
        yield Candidate(
            profile,
            part,
            Span(number.start, end),
            number.value,
            score,
            dict(e=entailed, n=named, a=asked, c=counted, u=unit),
        )


def _description(profile: Profile) -> str:
    return f"{profile.spec.label} {profile.spec.purpose}"


def _is_count(profile: Profile) -> bool:
    return bool(COUNT_FIELD.search(_description(profile)) or re.search(r"[^s]s$", profile.label))


def _could_be(text: str, clause: Span, number: Number, profile: Profile) -> bool:
    before, after = text[clause.start : number.start], text[number.end : clause.end]
    if MONEY_BEFORE.search(before) or MONEY_AFTER.match(after):
        return bool(MONEY_FIELD.search(_description(profile)))
    if _is_count(profile):
        is_time = before.endswith((" at ", "At "))
        return not (is_time or number.value < 0 or PARTIAL_COUNT.match(after))
    return True


def _unit_after(text: str, rest: Span) -> str:
    """The words that the number counts, with the space before them."""
    end = rest.start
    for word in find_words(text, rest)[:2]:
        if not word.is_content or text[end : word.start] not in ("", " ", "-"):
            break
        end = word.end
    return text[rest.start : end]


def _unit_match(unit: str, profile: Profile) -> float:
    words = content_words(unit)
    if not words:
        return 0
    if not profile.vocabulary.isdisjoint(map(stem, [*words, "".join(words)])):
        return 1
    return float(Phrase(unit).keyword_matches(profile).max())
