"""Candidates for yes/no fields."""

import re
from collections.abc import Iterator

from apps.inference.extraction.clauses import split_sentences
from apps.inference.extraction.evidence import IMPLIED, STATED, Candidate
from apps.inference.extraction.meaning import word_vectors
from apps.inference.extraction.profile import Profile, in_first_person
from apps.inference.extraction.reading import Part, Phrase, Reading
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
OPENING = pattern(r"\W*(?:(?:oh|well|um|hmm)\W+)?")


def yes_no_candidates(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    if part is reading.parts[0]:
        yield from _answer(reading, part, profile)
    matches = part.phrase.keyword_matches(profile)
    is_named = matches.max() >= 0.5
    if not is_named and not (profile.spec.may_infer and part.phrase.relates_to(profile) > 0.25):
        return
    topic = _topic(reading.text, part, profile)
    stance = stance_on(reading.text, part.clause, topic, profile)
    if stance is Stance.NONE:
        return
    value = stance is Stance.AFFIRMED
    premise = reading.passage(part).of(reading.text)
    support = _support(reading, premise, profile, value)
    named = float(matches.mean())
    score = 0.75 * support + 0.6 * named + 0.3 * reading.asks_for(profile)
    if not is_named:
        score = IMPLIED if support > 0.8 else 0
    yield Candidate(
        profile, part, topic, value, score, dict(e=support, n=named, mx=float(matches.max()))
    )


def _support(reading: Reading, premise: str, profile: Profile, value: bool) -> float:
    claims = profile.claims if value else map(_negated, profile.claims)
    return max(reading.judge(premise, claim).entailment for claim in claims)


def _negated(claim: str) -> str:
    negated, count = re.subn(r"^(.*?\b(?:am|is|are|may|can|would|should))\b", r"\1 not", claim[:24])
    return negated + claim[24:] if count else re.sub(r"^I ", "I do not ", claim)


def _topic(text: str, part: Part, profile: Profile) -> Span:
    """The last word that names the field, so that any negation before it is seen."""
    words = [word for word in find_words(text, part.clause) if word.is_content]
    stems = set(map(stem, profile.keywords))
    if named := [word for word in words if word.stem in stems]:
        return named[-1]
    likeness = word_vectors([word.lower for word in words]) @ profile.keyword_vectors.T
    return words[int(likeness.max(axis=1).argmax())]


def _answer(reading: Reading, part: Part, profile: Profile) -> Iterator[Candidate]:
    """A plain yes or no, which means whatever the assistant's last question meant."""
    opening = OPENING.match(reading.text)
    start = opening.end() if opening else 0
    no = NO.match(reading.text, start)
    reply = no or YES.match(reading.text, start)
    sentence = part.clause.sentence.of(reading.text)
    if not reply or not reading.question.text or HEDGE.search(sentence) or DOUBT.search(sentence):
        return
    question = list(split_sentences(reading.question.text))[-1].of(reading.question.text)
    asked = YES_NO_QUESTION.search(question)
    if not asked or re.search(r"\bor\b(?! not)", question) or not reading.asks_for(profile):
        return
    named = Phrase(question).names(profile)
    if named < 0.3:
        return
    rest = in_first_person(asked["rest"])
    if asked["offer"]:
        statement = f"I want you to {re.sub(r'[I]', 'me', rest)}."
    else:
        verb = (asked["verb"] or asked["short"]).lower()
        statement = f"I { {'do': '', 'are': 'am ', 'any': 'have '}.get(verb, verb + ' ') }{rest}."
    yes_means = not NEGATION.search(rest)
    support = _support(reading, statement, profile, yes_means)
    if no and not yes_means:
        return  # declining to unsubscribe is not asking to subscribe
    if 0.75 * support + 0.7 * named >= STATED:
        yield Candidate(profile, part, Span(*reply.span()), yes_means and not no, 1 + named)
