"""Reads a stored entry: a declared detail ("Diet: vegetarian") or a memory sentence."""

from dataclasses import dataclass

from apps.inference.ranking.terms import stems_of
from apps.inference.statements.voice import in_first_person
from apps.inference.wishes.phrases import rule
from apps.inference.wishes.topics import ANIMAL, CHILD_WORDS, PARTNER_WORDS, RELATIVE, Topic

MAX_CHARACTERS = 1000

LABELLED = rule(r"(?P<label>[^:.!?]{1,60}): (?P<value>.+)")
SPEAKS = rule(r"(?:i|my|we|our)\b")
OTHER = rf"""(?:{PARTNER_WORDS}|{CHILD_WORDS}|{RELATIVE}|{ANIMAL}
    |friend|boss|manager|colleague|coworker|neighbou?r|roommate|flatmate|ex|doctor|dentist)"""
OWNED_BY_OTHER = rule(rf"""
    (?:(?:my|our) (?:[\w-]+ )?)?(?P<who>{OTHER})(?:'s?)?(?! and i\b)(?= |$)
    |(?!(?:my|our|i|we|the|an?|it)\b)(?P<name>(?-i:[A-Z])\w+)(?:'s| (?:is|has|was|\w+s)\b(?! (?:is
    |are)\b))
""")
# One thing under several words, which a stemmer does not bring together.
SAME_THING = [
    (rule(rf"\b(?:{variants})\b"), word)
    for word, variants in [
        ("mother", "mum|mom|mommy|mummy"),
        ("father", "dad|daddy"),
        ("grandmother", "grandma|granny|gran"),
        ("grandfather", "grandpa|grandad"),
        ("manager", "boss|supervisor"),
        ("colleague", "co-?worker"),
        ("favourite", "favorite|fave?"),
        ("colour", "color"),
        ("children", "kids"),
        ("fear", "afraid|scared|phobia"),
        ("smoke", "smoker"),
        *zip("23456", ("two", "three", "four", "five", "six"), strict=True),
        ("allergy", "allergic|allergies"),
    ]
]


@dataclass(frozen=True)
class Entry:
    written: str
    sentence: str  # in the first person
    label: str  # empty unless it is a declared detail
    value: str
    stems: frozenset[str]
    owner: str  # whom it is about, if not the person

    def is_on(self, topic: Topic) -> bool:
        return (
            topic.covers_label(self.label) if self.label else topic.covers_sentence(self.sentence)
        )


def read_entry(written: str) -> Entry:
    text = " ".join(written[:MAX_CHARACTERS].replace("’", "'").split())
    label = value = ""
    if parts := LABELLED.fullmatch(text):
        if SPEAKS.match(parts["value"]):  # "Sam: I adopted a cat"
            text = parts["value"]
        else:
            label, value = parts["label"].lower(), parts["value"]
    sentence = f"My {label} is {value}" if label else in_first_person(text)
    return Entry(written, sentence, label, value, key_stems(sentence), owner_of(sentence))


def key_stems(text: str) -> frozenset[str]:
    for variant, word in SAME_THING:
        text = variant.sub(word, text)
    return frozenset(stems_of(text))


def owner_of(sentence: str) -> str:
    match = OWNED_BY_OTHER.match(sentence)
    return (match["who"] or match["name"]) if match else ""
