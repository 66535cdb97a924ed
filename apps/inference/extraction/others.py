"""Tells the person's own details from those of their family, friends and pets."""

import re
from dataclasses import dataclass

from apps.inference.extraction.words import (
    FUNCTION_WORDS,
    SMALL_TALK,
    content_words,
    pattern,
    singular,
)

# A field such as "Partner's name" is about a whole group, whichever word the person uses.
RELATIONS = {
    "partner": "partner spouse wife husband girlfriend boyfriend fiance fiancee fiancé fiancée",
    "child": "child children kid son daughter baby toddler boy girl twin teenager eldest youngest",
    "parent": "parent mother father mum mom dad folks",
    "sibling": "sibling brother sister",
    "pet": "pet dog cat puppy kitten rabbit hamster parrot horse",
    "manager": "manager boss supervisor",
    "doctor": "doctor gp dentist therapist physician",
    "friend": "friend buddy pal mate bestie",
    "colleague": "colleague coworker teammate assistant client customer employee",
    "other": """grandma grandpa grandmother grandfather grandparent granny grandson granddaughter
        aunt uncle cousin niece nephew family relative law neighbour neighbor roommate flatmate
        housemate landlord teacher coach trainer tutor ex guy woman man lady
        someone somebody everyone character""",
}
GROUP_OF = {word: group for group, words in RELATIONS.items() for word in words.split()}
RELATION = rf"(?:{'|'.join(GROUP_OF)})s?"
UNKNOWN = "unknown"

MENTION = pattern(rf"""
    \b(?:my|our|his|her|their|your|a|the|this|that)\s
    (?:(?!(?:my|our|to|for|of|with
    |and)\b)[\w'-]+[\s-]){{0,3}}?
    ({RELATION})\b
    (?:'s)?(?!-| (?:id|number|account|code|card|plan|discount|size)\b)
""")
BARE_RELATION = pattern(rf"({RELATION})(?:'s| is| are| has| was| \w+s)\b")
JOINT = pattern(r"(?:me and\b|(?:\S+ ){1,3}and (?:i|me)\b)")
ABOUT_THE_SPEAKER = pattern(rf"""
    \bcalls? me\b|\b(?:works|is \w+) for (?:me|us)\b|\bis a (?:good|great|fine) (?:area|choice
    |option)
    |\bbeen (?:my|our) (?!(?:\w+ )?{RELATION})
""")
FIRST_PERSON = pattern(r"\b(?:i|im|we|me|my|mine|our|us|myself)\b")
SPEAKER = pattern(r"\b(?:i|im|we|me)\b")
BEING = pattern(r"(?:'m|'re| am| are| work as)? an? ")
OTHER_NOUN = pattern(r"\b(?:an?|the|some|our|my|this|that)(?: (?!and\b)[\w'-]+){1,4} $")
PREDICATE = pattern(r"(?:\w+(?:ing|ed)|lives?|works?|speaks?|born|allergic|fluent)\b")
THIRD_PERSON = pattern(r"(?:he|she|his|her|they|their|you|your|people)\b(?!/)")
NAMED_SUBJECT = re.compile(
    r"([A-Z][a-z]+)(?:(?: and)? [A-Z][a-z]+)?(?:'s [a-z]| (?:just |also |now |still |only )?"
    r"(?:lives|moved|works|has|likes|loves|prefers|wants|needs|speaks|wears|eats|drives|owns"
    r"|smokes|said|says|told|turned|was born|is (?:allergic|an?|from|\d+|vegan|vegetarian))\b)"
)


@dataclass(frozen=True)
class Subject:
    """Whom a clause is about: a group of relations, or the speaker when `group` is empty."""

    group: str = ""
    # The relation that "she" or "his" would stand for, and where its clause starts.
    last_group: str = UNKNOWN
    last_named_at: int | None = None
    is_pronoun: bool = False


def group_of(word: str) -> str:
    word = word.lower().removesuffix("'s")
    return GROUP_OF.get(word) or GROUP_OF.get(singular(word), "")


def is_of_the_speaker(clause: str, wording: re.Match[str]) -> bool:
    """Whether "based in" and the like is said of the speaker, and not of "the company"."""
    if FIRST_PERSON.search(wording[0]):
        return True
    lead = clause[: wording.start()]
    speakers = list(SPEAKER.finditer(lead))
    if not speakers:
        return all(word.endswith("ly") for word in content_words(lead))
    since = lead[speakers[-1].end() :]
    return not (OTHER_NOUN.search(since) and PREDICATE.match(wording[0])) or bool(
        BEING.match(since)
    )


def subject_of(clause: str, start: int, *, before: Subject, continues: bool) -> Subject:
    mention = MENTION.search(clause) or BARE_RELATION.match(clause)
    last = (group_of(mention[1]), start) if mention else (before.last_group, before.last_named_at)
    if JOINT.match(clause) or ABOUT_THE_SPEAKER.search(clause):
        return Subject("", *last)
    if mention and mention.start() == 0:
        return Subject(last[0], *last)
    if THIRD_PERSON.match(clause) and not re.match(r"(?i)you can|they\b.*\b(?:be|to)\b", clause):
        return Subject(before.last_group, *last, is_pronoun=True)
    named = NAMED_SUBJECT.match(clause)
    if named and named[1].lower() not in FUNCTION_WORDS | SMALL_TALK:
        return Subject(UNKNOWN, *last)
    inherits = continues and not FIRST_PERSON.search(clause)
    return Subject(before.group if inherits else "", *last)
