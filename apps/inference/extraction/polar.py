"""Candidates for yes/no fields."""

import re
from collections.abc import Iterator
from dataclasses import replace

from apps.inference.extraction.evidence import (
    BY_RULE,
    Candidate,
    Evidence,
    modifies_another_word,
    surroundings,
)
from apps.inference.extraction.meaning import word_vectors
from apps.inference.extraction.profile import Profile, in_first_person
from apps.inference.extraction.reading import CONVINCING, MAX_WORDS, Part, Reading
from apps.inference.extraction.stance import DOUBT, NEGATION, Stance, stance_on
from apps.inference.extraction.words import Span, find_words, pattern, stem

YES = pattern(r"""
    (?:yes|yeah|yep|yup|sure|of course|absolutely|definitely|certainly|please do|go ahead|why not
    |ok(?:ay)?(?=[.!]*$)|(?:i|we) (?:do|am|are|have|would)(?=[.!,]|$)|sign me up|count me in)\b
""")
NO = pattern(r"""
    (?:no(?! (?:idea|problem|preference|worries|clue))|nope|nah|never(?! mind)|not (?:really|at all|for me|interested)
    |(?:i|we)(?: don't| do not|'m not| am not| haven't|'d rather not)(?=[.!,]|$)|please don't
    |(?:absolutely|definitely|certainly|of course) not)\b
""")
HEDGE = pattern(r"\b(?:but|maybe|later|unless|if|depends|yet|not sure)\b")
YES_NO_QUESTION = pattern(r"""
    (?:^|, |and )(?:(?P<verb>do|are|would|have|will) you|(?P<offer>shall|should|can|may) (?:i|we)
    |(?P<short>want|need|any)) (?P<rest>[^,]*)\?$
""")
EITHER = pattern(r"\bor\b(?! not)")
SWITCHING = pattern(r"""
    \b(?:sign (?:me|us) up|(?:un)?subscribe|opt (?:me )?(?:in|out)|(?:add|put|take|remove) (?:me|us)
    |stop sending|(?:don't|do not|please) (?:send|include|add)|(?:turn|switch) (?:on|off)|no more)\b
""")
FIRST_PERSON_VERBS = {"do": "", "are": "am", "any": "have"}
MIN_NAMED = 0.5
MIN_RELATED = 0.25
OPENING = pattern(r"\W*(?:(?:oh|well|um|hmm)\W+)?")


def yes_no_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    if part is reading.parts[0]:
        yield from _answer(reading, part, profile)
    is_named = max(part.phrase.keyword_matches(profile)) >= MIN_NAMED
    may_guess = profile.spec.may_infer and part.phrase.relates_to(profile) > MIN_RELATED
    topic = _topic(reading.text, part, profile) if is_named or may_guess else None
    if topic is None:
        return
    stance = stance_on(reading.text, part.clause, topic, profile)
    if stance is Stance.NONE:
        return
    value = stance is Stance.AFFIRMED
    entailed = _support(reading, reading.premise(part), profile, value)
    if is_named:
        evidence = replace(
            surroundings(reading, part, profile, part.phrase),
            entailed=entailed,
            cued=bool(SWITCHING.search(part.phrase.text)),
            misfit=modifies_another_word(reading.text, topic, part.clause, profile),
        )
        yield Candidate(profile, part, topic, value, "yes_no", evidence)
    elif entailed > CONVINCING:
        yield Candidate(profile, part, topic, value, BY_RULE, Evidence(), is_guess=True)


def _support(reading: Reading, premise: str, profile: Profile, value: bool) -> float:
    return reading.entails(premise, profile.claims if value else map(_negated, profile.claims))


def _negated(claim: str) -> str:
    negated, count = re.subn(r"^(.*?\b(?:am|is|are|may|can|would|should))\b", r"\1 not", claim[:24])
    return negated + claim[24:] if count else re.sub(r"^I ", "I do not ", claim)


def _topic(text: str, part: Part, profile: Profile) -> Span | None:
    """The last word that names the field, so that any negation before it is seen."""
    words = find_words(text, part.clause)
    if named := [word for word in words if word.stem in profile.keyword_stems]:
        return named[-1]
    words = [word for word in words if word.is_content][:MAX_WORDS]
    likeness = word_vectors([word.lower for word in words]) @ profile.keyword_vectors.T
    return words[int(likeness.max(axis=1).argmax())] if words else None


def _answer(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    """A plain yes or no, which means whatever the assistant's last question meant."""
    opening = OPENING.match(reading.text)
    start = opening.end() if opening else 0
    no = NO.match(reading.text, start)
    reply = no or YES.match(reading.text, start)
    if not reply or not reading.questions:
        return
    sentence, question = part.clause.sentence.of(reading.text), reading.questions[-1]
    asked = YES_NO_QUESTION.search(question.text)
    if (
        not asked
        or EITHER.search(question.text)
        or HEDGE.search(sentence)
        or DOUBT.search(sentence)
    ):
        return
    if max(question.keyword_matches(profile)) < MIN_NAMED or not reading.asks_for(profile):
        return
    yes_means = not NEGATION.search(asked["rest"])
    if no and not yes_means:
        return  # declining to unsubscribe is not asking to subscribe
    is_plain = all(word in profile.vocabulary for word in map(stem, question.words))
    if is_plain or _support(reading, _as_statement(asked), profile, yes_means) > 0.5:
        evidence = Evidence(asked=1, named=1)
        yield Candidate(profile, part, Span(*reply.span()), yes_means and not no, BY_RULE, evidence)


def _as_statement(question: re.Match[str]) -> str:
    """What a yes to this question says."""
    rest = in_first_person(question["rest"])
    if question["offer"]:
        return "I want you to " + re.sub(r"\bI\b", "me", rest) + "."
    verb = (question["verb"] or question["short"]).lower()
    return " ".join(filter(None, ["I", FIRST_PERSON_VERBS.get(verb, verb), rest])) + "."
