"""Candidates for number and date fields."""

from collections.abc import Iterator
from itertools import pairwise

from apps.inference.extraction.dates import ORDINALS, Clock, find_dates
from apps.inference.extraction.evidence import Candidate, candidate_at
from apps.inference.extraction.matching import Phrase
from apps.inference.extraction.numbers import Number
from apps.inference.extraction.parts import Part
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Reading
from apps.inference.extraction.stance import Stance, stance_on
from apps.inference.extraction.words import Span, find_words, pattern, stem

PAST_TENSE = pattern(r"""
    \b(?:was|were|had|did|went|got|began|bought|met|took|came|left|saw|became|since
    |(?:i|we) (?:just )?(?!need|want)\w{2,}ed)\b(?! (?:hoping|thinking|wondering|planning|to|an?)\b)
""")
TIME_OF_DAY = pattern(r"\b(?:morning|afternoon|evening|noon|[ap]\.?m|o.clock|half past|quarter)\b")
BIRTH_DATE_FIELD = pattern(r"birth ?date|date of birth|\bdob\b")
ORDINAL = pattern(r"(\d{1,3})(?:st|nd|rd|th)")
YEAR = pattern(r"\d{4}")
PAST_FIELD = pattern(r"\b(?:birth|born|dob|last|since|anniversary|purchased?|bought|joined|hired)")

MONEY_BEFORE = pattern(r"[$€£¥]\s?$")
MONEY_AFTER = pattern(r"\s?(?:[$€£¥]|(?:dollars?|euros?|pounds?|bucks|quid|usd|eur|gbp)\b)")
MONEY_FIELD = pattern(r"""
    \b(?:budget|price|cost|spend|salary|income|rent|pay|amount|fee|limit|revenue|deposit|saving
    |rate\b)
""")
COUNT_FIELD = pattern(r"how many|number of|\bcount\b|(?:party|group|team|household|family) size")
HEADCOUNT_FIELD = pattern(r"""
    people|persons|guests|party|group|passengers|travell?ers|attendees|riders|tickets|seats
    |(?:team|household|family|company) size
""")
HEADCOUNT_BEFORE = pattern(r"\b(?:for|(?:party|group|family|team) of|we are|we're|will be) $")
HEADCOUNT_AFTER = pattern(r" (?:of us|people|persons?|adults?|guests?|passengers?|pax)\b")
ONE_EACH = pattern(r"\b(?:ticket|seat)s?$")
PARTIAL_COUNT = pattern(r" (?:more|others?|extra|additional|friends?)\b")
TIME_BEFORE = pattern(r"\b(?:at|by|until) $")
AGES_BEFORE = pattern(r"\b(?:my|our) \w+ are (?:\w+,? (?:and )?)*$")
NOTHING = pattern(r"""
    ^none\b|\b(?:i|we)(?: have no|'ve got no| (?:don't|do not) have(?: any)?) (?P<things>\w+)(?=$
    |[,.!])
""")


def date_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    text, days = reading.text, part.days
    if days and (PAST_FIELD.search(profile.label) or PAST_TENSE.search(part.phrase.text)):
        days = find_dates(text, part.clause, Clock(reading.utterance.said_at.date(), True))
    for index, day in enumerate(days):
        if day.value is None or stance_on(text, part.clause, day, profile) is not Stance.AFFIRMED:
            continue
        if BIRTH_DATE_FIELD.search(profile.label) and not YEAR.search(day.of(text)):
            continue  # the latest 3 May is a birthday, but it is no one's date of birth
        # With two dates in a clause, each is described by the words that lead up to it.
        start = days[index - 1].end if index else part.clause.start
        end = day.end if index + 1 < len(days) else part.clause.end
        around = Phrase(TIME_OF_DAY.sub("", f"{text[start : day.start]} {text[day.end : end]}"))
        value = day.value.isoformat()
        candidate = candidate_at(reading, part, profile, day, value, "date", around=around)
        # "Make it Saturday" changes whichever date the conversation is about.
        if not around.is_specific:
            candidate.evidence.headed = candidate.evidence.recalled
            if part.is_bare and not reading.questions and reading.assistant.echoes(profile):
                candidate.evidence.answered = candidate.evidence.asked_only = (
                    reading.assistant.echoes(profile)
                )
                candidate.is_answer, candidate.claims = True, ()
        candidate.evidence.attached = around.keeps_to(profile) - 1
        yield candidate


def number_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    text, clause = reading.text, part.clause
    yield from _none(reading, part, profile)
    for number in [*part.numbers, *_ordinals(part, profile)]:
        if not _could_be(text, clause, number, profile):
            continue
        if stance_on(text, clause, number, profile) is not Stance.AFFIRMED:
            continue
        unit = _unit_after(text, Span(number.end, clause.end))
        candidate = candidate_at(reading, part, profile, number, number.value, "number")
        evidence = candidate.evidence
        evidence.headed = _unit_fit(text, clause, number, unit, profile)
        evidence.attached = bool(unit) * (evidence.headed - 1) * (1 - evidence.cued)
        evidence.unrivalled *= 1 - evidence.headed
        if evidence.headed:
            candidate.span = Span(number.start, number.end + len(unit))
        if max(evidence.headed, evidence.cued, evidence.hinted, evidence.recalled, evidence.asked):
            yield candidate


def _ordinals(part: Part, profile: Profile) -> Iterator[Number]:
    """ "The 4th floor" gives a floor, though "the 4th" alone gives no number."""
    if COUNT_FIELD.search(_description(profile)) or not part.phrase.touches(profile):
        return
    for word, noun in pairwise(part.words):
        digits = ORDINAL.fullmatch(word.text)
        value = int(digits[1]) if digits else ORDINALS.get(word.lower)
        if value and noun.stem == profile.keywords.stems[-1]:
            yield Number(word.start, word.end, value)


def _none(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    """ "I have no children", or "none" as an answer."""
    match = NOTHING.search(part.body)
    if not match:
        return
    asking = reading.asks_for(profile)
    if match["things"]:
        is_meant = Phrase(match["things"]).names(profile) > 0.8 and not profile.is_wish
    else:
        is_meant = asking.form > 0 and asking.named > 0.5 and not reading.asks_for_rival(profile)
    span = Span(part.opening + match.start(), part.opening + match.end())
    start = Span(span.start, span.start)
    if is_meant and stance_on(reading.text, part.clause, start, profile) is Stance.AFFIRMED:
        yield Candidate(profile, part, span, 0, "number", ruled=1)


def _description(profile: Profile) -> str:
    return f"{profile.spec.label} {profile.spec.purpose}"


def _is_money(text: str, clause: Span, number: Number) -> bool:
    before, after = text[clause.start : number.start], text[number.end : clause.end]
    return bool(MONEY_BEFORE.search(before) or MONEY_AFTER.match(after))


def _could_be(text: str, clause: Span, number: Number, profile: Profile) -> bool:
    before, after = text[clause.start : number.start], text[number.end : clause.end]
    if _is_money(text, clause, number):
        return bool(MONEY_FIELD.search(_description(profile))) or after.startswith(" pound")
    if COUNT_FIELD.search(_description(profile)):
        if AGES_BEFORE.search(before):
            return False
        return not (number.value < 0 or TIME_BEFORE.search(before) or PARTIAL_COUNT.match(after))
    return True


def _unit_after(text: str, rest: Span) -> str:
    """The words that the number counts, with the space before them."""
    end = rest.start
    for word in find_words(text, rest)[:2]:
        is_noun = word.is_content and not word.lower.endswith("ly")
        if not is_noun or text[end : word.start] not in ("", " ", "-"):
            break
        end = word.end
    return text[rest.start : end]


def _unit_fit(text: str, clause: Span, number: Number, unit: str, profile: Profile) -> float:
    before, after = text[clause.start : number.start], text[number.end : clause.end]
    if _is_money(text, clause, number):
        return 0.6
    if HEADCOUNT_FIELD.search(profile.label) and (
        HEADCOUNT_AFTER.match(after) or (not unit and HEADCOUNT_BEFORE.search(before))
    ):
        return 1
    if HEADCOUNT_FIELD.search(profile.label) and profile.is_wish and ONE_EACH.search(unit):
        return 1
    counted = Phrase(unit)
    if stem("".join(counted.words)) in profile.keywords.stems:
        return 1  # "bed rooms"
    is_exact = not counted.stems.isdisjoint(profile.keywords.stems)
    if is_exact:
        return 1
    return 0.7 * counted.echoes(profile) + 0.2 * bool(counted.stems & set(profile.subject.stems))
