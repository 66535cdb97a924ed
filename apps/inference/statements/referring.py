"""Puts a noun in place of "it" or "they", where the message leaves one thing that it can mean."""

import re
from dataclasses import dataclass

from apps.inference.extraction.others import FIRST_PERSON, group_of
from apps.inference.extraction.words import (
    FUNCTION_WORDS,
    SMALL_TALK,
    Span,
    content_words,
    pattern,
    singular,
)
from apps.inference.statements.circumstances import ENJOYABLE
from apps.inference.statements.claims import DUMMY_IT, Claim, claims_in, trimmed
from apps.inference.statements.lasting import ERRANDS, VAGUE
from apps.inference.statements.statement import PAST_VERB
from apps.inference.statements.voice import ADVERB, HABIT_VERBS

_WORD = rf"""(?!(?:{"|".join(sorted(FUNCTION_WORDS | SMALL_TALK))}|{ADVERB})\b)[\w-]+"""
_PRESENT = rf"(?:{'|'.join(sorted(HABIT_VERBS))}|bring|help|give|remind)s?"
# "That" and "your" are left out: they point at what the other party has shown.
SUBJECT = pattern(rf"""
    (?P<thing>"[^"]{{2,60}}"|(?:(?:the|my|our|this|these) )?{_WORD}
    (?: (?:in |of |the )?{_WORD}){{0,3}}?)
    (?: {ADVERB}| sure)?(?:'s(?= (?:an?|so|been|{ADVERB})\b)| (?:is|are|was|were|has|have|can be)\b
    | {_PRESENT} (?=(?:me|us|so|an?|the|joy)\b))
""")
SHOWN = pattern(rf"""
    (?:(?:here's|here is|here are|this is|these are|check out|look at|meet)
    (?: (?:an?|this) (?:\w+ )?(?:pic|picture|photo) of)? (?=my|our)
    |(?:i|we)(?:'ve|'m| have| am)?(?: {ADVERB})* (?:been \w+ing|\w+ing|{PAST_VERB}|{_PRESENT})
    (?: to)? (?=(?:an?|my|our|the|this|these|some) |(?-i:[A-Z])))
    (?P<thing>(?:(?:an?|my|our|the|this|these|some) )?{_WORD}(?: {_WORD}){{0,2}})\W*$
""")
ACTIVITY = pattern(rf"(?P<thing>(?=\w{{3,}}ing\b){_WORD}(?: (?:and )?{_WORD}){{0,2}})\W*$")
NAMED = pattern(r"""
    (?:this is|meet|(?:his|her) name(?:'s| is)|(?:i|we) (?:named|called) (?:him|her))\s
    (?P<name>(?-i:[A-Z][a-z]+))\W*$
""")
PRONOUN = pattern(
    r"\b(?:(?P<one>it)(?:'s)?|they(?:'re|'ve)?|them|(?P<who>s?he(?:'s)?|him|her$))\b(?!')"
)
# Of someone with a name, who may be a person, only what they are to the speaker is kept.
BOND = pattern(rf"""
    s?he(?: {ADVERB})* (?:brings|gives|makes|keeps|helps|cheers|inspires) (?:me|us)\b
    |.*\b(?:i|we)(?: {ADVERB})* (?:adopted|got|rescued|walk|love) (?:him|her)$
""")
MAX_WORDS_BEFORE = 5
# These mean nothing by their "it".
SET_PHRASE = pattern(r"""
    \b(?:(?:ma[kd]e|making|keep|keeping|get|got|at|worth|appreciated?|take|taking|believe|did|do) it
    |it(?:'s| is| was| has)?(?: \w+)? (?:like|time|been an?|means?|seems?|sounds?|looks?))\b
""")
NOUN_PHRASE = pattern(r"\b(?:an?|the|my|our|your|this|that) ")
DETERMINER = pattern(r"(?:th(?:is|ese)|an?|some) ")


@dataclass(frozen=True)
class Topic:
    """What the message is talking about."""

    words: str
    start: int
    is_plural: bool = False
    is_a_name: bool = False


def topic_after(text: str, clause: Span, before: Topic | None) -> Topic | None:
    """A clause names a topic, or goes on about the last one, or ends it."""
    words = clause.of(text)
    if pronoun := PRONOUN.match(words):
        return before if before and _agrees(pronoun, before) else None
    if named := NAMED.match(words):
        return Topic(named["name"], clause.start, is_a_name=True)
    match = SUBJECT.match(words) or SHOWN.match(words) or ACTIVITY.match(words)
    if not match:
        return None
    thing = match["thing"]
    nouns = thing.lower().split()
    if nouns[0] in ENJOYABLE.split("|"):
        return None
    if any(group_of(noun) not in ("", "pet") for noun in nouns):
        return None
    if singular(nouns[-1]) in VAGUE | ERRANDS:
        return None
    is_one = thing.startswith('"') or nouns[0].endswith("ing")
    is_plural = not is_one and singular(nouns[-1]) != nouns[-1]
    if determiner := DETERMINER.match(thing):
        thing = f"the {thing[determiner.end() :]}"
    elif thing[1:].islower() and (is_plural or is_one or nouns[0] in ("my", "our", "the")):
        thing = thing.lower()
    return Topic(thing, clause.start, is_plural, is_a_name=thing.istitle() and len(nouns) == 1)


def resolved_claims(text: str, clause: Span, topic: Topic | None) -> list[Claim]:
    """The clause's claims with the topic for its pronoun. Each quotes from the topic onward."""
    clause = trimmed(text, clause)
    words = clause.of(text)
    pronoun = PRONOUN.search(words)
    if not topic or not pronoun or not _agrees(pronoun, topic):
        return []
    if DUMMY_IT.search(words) or SET_PHRASE.search(words) or "\n" in text[topic.start : clause.end]:
        return []
    if pronoun["who"] and not BOND.match(words):
        return []
    # "It is lovely" adds nothing to the topic.
    if not FIRST_PERSON.search(words) and len(content_words(words)) < 3:
        return []
    # "I like it", of "the hotel", is a choice and not a taste.
    if topic.words.startswith("the ") and not content_words(words):
        return []
    # A noun earlier in the clause is a nearer thing for the pronoun to mean.
    before = words[: pronoun.start()]
    if len(before.split()) > MAX_WORDS_BEFORE or NOUN_PHRASE.search(before):
        return []
    after = words[pronoun.end() :]
    spelled = f"{before}{topic.words}{_verb_of(pronoun[0], after)}{after}"
    return [
        Claim(claim.text, Span(topic.start, clause.end))
        for claim in claims_in(spelled, Span(0, len(spelled)))
        if topic.words.lower() in claim.text.lower()
    ]


def _agrees(pronoun: re.Match[str], topic: Topic) -> bool:
    if pronoun["who"]:
        return topic.is_a_name
    return bool(pronoun["one"]) != topic.is_plural


def _verb_of(pronoun: str, after: str) -> str:
    """The verb that a contraction hid."""
    ending = pronoun.lower().partition("'")[2]
    if ending == "s" and re.match(
        r"(?: \w+ly| always)? (?:been|given|got|taught|\w+ed m[ey])\b", after
    ):
        return " has"
    return {"s": " is", "re": " are", "ve": " have"}.get(ending, "")
