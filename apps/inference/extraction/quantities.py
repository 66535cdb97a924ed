"""Candidates for number and date fields."""

from collections.abc import Iterator
from dataclasses import replace

from apps.inference.extraction.dates import Clock, Day, find_dates
from apps.inference.extraction.evidence import Candidate, entailment, follows_cue, surroundings
from apps.inference.extraction.numbers import Number, find_numbers
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Part, Phrase, Reading
from apps.inference.extraction.stance import Stance, stance_on
from apps.inference.extraction.words import Span, content_words, find_words, pattern, stem

PAST_TENSE = pattern(r"""
    \b(?:was|were|had|did|went|got|began|bought|met|took|came|left|saw|became|since
    |(?:i|we) (?:just )?(?!need|want)\w{2,}ed)\b(?! (?:hoping|thinking|wondering|planning|to|an?)\b)
""")
PAST_FIELD = pattern(r"\b(?:birth|born|dob|last|since|anniversary|purchased?|bought|joined|hired)")
START_FIELD = pattern(r"start|begin|check.?in|arriv|depart|pick.?up|outbound|\bfrom\b")
END_FIELD = pattern(r"\bend\b|check.?out|return|drop.?off|until")
RANGE_GAP = pattern(r" ?(?:to|until|till|through|-|–) ?")

MONEY_BEFORE = pattern(r"[$€£¥]\s?$")
MONEY_AFTER = pattern(r"\s?(?:[$€£¥]|(?:dollars?|euros?|pounds?|bucks|quid|usd|eur|gbp)\b)")
MONEY_FIELD = pattern(r"\b(?:budget|price|cost|spend|salary|income|rent|pay|amount|fee|limit)")
COUNT_FIELD = pattern(r"how many|number of|\bcount\b|(?:party|group|team|household|family) size")
HEADCOUNT_FIELD = pattern(r"people|persons|guests|party|group|passengers|travell?ers|attendees")
HEADCOUNT_BEFORE = pattern(r"\b(?:for|(?:party|group|family) of|we are|we're|will be) $")
HEADCOUNT_AFTER = pattern(r" (?:of us|people|persons?|adults?|guests?|passengers?|pax)\b")
PARTIAL_COUNT = pattern(r" (?:more|others?|extra|additional|friends?)\b")
TIME_BEFORE = pattern(r"\b(?:at|by|until) $")
# Below this, a clause that shares no word with a field is not worth a model call.
MIN_RELATED = 0.22


def date_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    text = reading.text
    looks_back = PAST_FIELD.search(profile.label) or PAST_TENSE.search(part.phrase.text)
    days = find_dates(text, part.clause, Clock(reading.utterance.said_at.date(), bool(looks_back)))
    for index, day in enumerate(days):
        if day.value is None or stance_on(text, part.clause, day, profile) is not Stance.AFFIRMED:
            continue
        # With two dates in a clause, each is described by the words that lead up to it.
        start = days[index - 1].end if index else part.clause.start
        end = day.end if index + 1 < len(days) else part.clause.end
        around = Phrase(f"{text[start : day.start]} {text[day.end : end]}")
        evidence = surroundings(reading, part, profile, around)
        # "Make it Saturday" changes whichever date the conversation is about.
        topic = max(
            reading.assistant.names(profile),
            Phrase(text[max(0, start - 200) : start]).names(profile),
        )
        evidence = replace(
            evidence,
            entailed=entailment(reading, reading.premise(part), profile, day.of(text)),
            cued=follows_cue(reading, part, profile, day)
            or _bounds_range(text, days, day, profile),
            fitting=topic * (part.is_bare or not around.words),
        )
        yield Candidate(profile, part, day, day.value.isoformat(), "date", evidence)


def number_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    text, clause = reading.text, part.clause
    numbers = list(find_numbers(text, clause))
    if not numbers:
        return
    days = find_dates(text, clause, Clock(reading.utterance.said_at.date(), looks_back=False))
    for number in numbers:
        if any(map(number.overlaps, days)) or not _could_be(text, clause, number, profile):
            continue
        if stance_on(text, clause, number, profile) is not Stance.AFFIRMED:
            continue
        unit = _unit_after(text, Span(number.end, clause.end))
        fitting = _unit_fit(text, clause, number, unit, profile)
        evidence = replace(
            surroundings(reading, part, profile, reading.around(part, number)),
            cued=follows_cue(reading, part, profile, number),
            fitting=fitting,
            misfit=bool(unit) * (1 - fitting),
        )
        if (
            max(fitting, evidence.named, evidence.asked, evidence.cued)
            or evidence.related > MIN_RELATED
        ):
            entailed = entailment(reading, reading.premise(part), profile, number.of(text))
            span = Span(number.start, number.end + len(unit) * bool(fitting))
            evidence = replace(evidence, entailed=entailed)
            yield Candidate(profile, part, span, number.value, "number", evidence)


def _bounds_range(text: str, days: list[Day], day: Day, profile: Profile) -> bool:
    """Whether the date is the field's own end of "from 3 May to 7 May"."""
    if len(days) != 2 or not RANGE_GAP.fullmatch(text, days[0].end, days[1].start):
        return False
    return bool((START_FIELD if day is days[0] else END_FIELD).search(profile.label))


def _description(profile: Profile) -> str:
    return f"{profile.spec.label} {profile.spec.purpose}"


def _could_be(text: str, clause: Span, number: Number, profile: Profile) -> bool:
    before, after = text[clause.start : number.start], text[number.end : clause.end]
    if MONEY_BEFORE.search(before) or MONEY_AFTER.match(after):
        return bool(MONEY_FIELD.search(_description(profile))) or after.startswith(" pound")
    if COUNT_FIELD.search(_description(profile)):
        return not (number.value < 0 or TIME_BEFORE.search(before) or PARTIAL_COUNT.match(after))
    return True


def _unit_after(text: str, rest: Span) -> str:
    """The words that the number counts, with the space before them."""
    end = rest.start
    for word in find_words(text, rest)[:2]:
        if not word.is_content or text[end : word.start] not in ("", " ", "-"):
            break
        end = word.end
    return text[rest.start : end]


def _unit_fit(text: str, clause: Span, number: Number, unit: str, profile: Profile) -> float:
    before, after = text[clause.start : number.start], text[number.end : clause.end]
    if MONEY_BEFORE.search(before) or MONEY_AFTER.match(after):
        return 0.5
    if HEADCOUNT_FIELD.search(profile.label) and (
        HEADCOUNT_AFTER.match(after) or (not unit and HEADCOUNT_BEFORE.search(before))
    ):
        return 1
    words = content_words(unit)
    if not words:
        return 0
    stems = {*map(stem, words), stem("".join(words))}
    if stems & set(profile.keyword_stems):
        return 1
    return max(*Phrase(unit).keyword_matches(profile), 0.6 * bool(stems & profile.vocabulary))
