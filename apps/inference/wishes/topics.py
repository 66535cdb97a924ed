"""The everyday topics of a life, with the words that name each and the words that state it.

"My job" shares no word with "I work as a nurse", and embeddings put it as near to "I work out".
"""

import re
from dataclasses import dataclass

from apps.inference.wishes.phrases import rule


@dataclass(frozen=True)
class Topic:
    names: re.Pattern[str]  # a whole label, or what follows "my"
    stated: re.Pattern[str]  # found in a first-person sentence
    includes: tuple["Topic", ...] = ()

    def is_named(self, words: str) -> bool:
        return bool(self.names.fullmatch(words))

    def covers_label(self, label: str) -> bool:
        return self.is_named(label) or any(part.covers_label(label) for part in self.includes)

    def covers_sentence(self, sentence: str) -> bool:
        subject = SUBJECT.match(sentence)
        return (
            bool(self.stated.search(sentence))
            or bool(subject and self.is_named(subject[1]))
            or any(part.covers_sentence(sentence) for part in self.includes)
        )


SUBJECT = rule(r"(?:my|our) (?:current |new |old |previous )?(.{1,40}?) (?:is|are|was|were)\b")
NEVER = "(?!)"
_I = r"\b(?:i|we)(?: (?:am|are|was|have|had|been|now|still|currently|just|recently|also|used to))*"
_PROPER = r"(?-i:[A-Z\[])"
_TRADE = r"""(?:\w{3,}(?:ist|ian|eer)(?<!arian)(?<!dhist)(?<!theist)(?<!christian)|nurse|doctor
    |teacher
    |pilot|chef|lawyer|developer|designer|manager|accountant|architect|consultant|driver|analyst
    |plumber|carpenter|professor|programmer|officer|assistant|surgeon|mechanic|librarian|midwife
    |freelancer|farmer|baker|director|researcher|vet|paramedic)"""
ANIMAL = r"(?:pet|dog|cat|puppy|puppies|kitten|rabbit|hamster|parrot|horse|tortoise|turtle)s?"
PARTNER_WORDS = "wife|husband|partner|spouse|girlfriend|boyfriend|fianc[eé]e?"
CHILD_WORDS = "(?:kid|son|daughter|toddler|twin)s?|child|children|baby"
RELATIVE = r"""(?:sister|brother|sibling|mother|father|mum|mom|dad|parent|aunt|uncle|cousin|niece
    |nephew|grand(?:ma|pa|mother|father|parent|son|daughter))s?"""


def _topic(names: str, stated: str = NEVER, *includes: Topic) -> Topic:
    return Topic(rule(f"(?:{names})s?"), rule(stated), includes)


_LIVES = rf"""{_I} (?:(?:live[ds]?|living|reside|based|located|settled)(?: with [\w ]{{1,30}}?)?
     (?:in|at|on|near)\b|(?:moved|relocated)(?: back| from [\w ]{{1,30}}?)? to {_PROPER})"""
CITY = _topic(r"(?:home |current )?(?:city|town)(?: of residence)?|location", _LIVES)
POSTCODE = _topic(r"post(?:al)? ?code|zip(?: code)?")
HOME = _topic(
    r"""(?:(?:home|street|postal|mailing|delivery|shipping) )?address(?:es)?|home|residence
    |(?:home )?location|whereabouts|neighbou?rhood""",
    NEVER,
    CITY,
    POSTCODE,
)
ORIGIN = _topic(
    r"home ?town|birthplace|place of birth|origin|nationality|citizenship",
    rf"{_I} (?:(?:originally |come )?from|grew up in|born in) {_PROPER}",
)
EMPLOYER = _topic(
    r"employer|company|workplace|place of work",
    rf"{_I} (?:work(?:ed|ing)?|employed)(?: as [\w ]{{1,30}}?)? (?:at|for|by)\b(?! night| home)",
)
JOB = _topic(
    r"job(?: title)?|occupation|profession|career|role",
    rf"""{_I} (?:work(?:ed|ing)?(?: (?:at|for) [\w ]{{1,30}}?)? (?:as|in)\b|promoted
    |an? (?:[\w-]+ ){{0,2}}{_TRADE}(?:$|[,.]| (?:at|in|for|by|and|with)\b))|\b(?:my|new) job\b""",
    EMPLOYER,
)
WORK = _topic("work|employment", NEVER, JOB)
BIRTHDAY = _topic(
    r"birthday|date of birth|birth ?date|dob|birth year",
    rf"{_I} born (?:on|in (?:\w+ )?\d)|\bmy birthday (?:is|falls)",
)
AGE = _topic("age", rf"{_I}(?: turned)? \d{{1,3}}(?: years old|$)")
NICKNAME = _topic(r"nickname|preferred name", r"\b(?:call me|i go by|to be called)\b")
NAME = _topic(r"(?:first |last |full |given |family |sur)?name", r"\bi am called\b", NICKNAME)
PHONE = _topic(
    r"(?:(?:mobile|cell|contact) )?(?:(?:tele)?phone|mobile|cell)(?: number)?|(?:contact )?number",
    r"\[PHONE_\d+\]",
)
EMAIL = _topic(r"(?:contact )?e-?mail(?: address)?", r"\[EMAIL\w*_\d+\]")
CONTACT = _topic("contact", NEVER, PHONE, EMAIL)
ALLERGY = _topic(r"(?:\w+ )?(?:allerg(?:y|ie|en)|intolerance)", r"\ballerg|\bintoleran")
DIET = _topic(
    r"diet|(?:dietary|eating)(?: \w+)?|(?:food|meal) (?:restriction|preference)",
    r"""\b(?:vegan|vegetarian|pescatarian|halal|kosher|keto|(?:gluten|dairy)[- ]free|diet)\b
    |\b(?:not|never) eat\b""",
)
MEDICATION = _topic(
    r"medication|medicine|med|prescription|pill",
    r"""\b(?:medication|prescri\w+|insulin|inhaler|antidepressants?|\d+ ?mg|takes? \w+(?:in|ol|ine
    |pril|pam))\b""",
)
WEIGHT = _topic("weight", rf"{_I} weigh\b")
HEIGHT = _topic("height", rf"{_I} [\w'. ]{{1,20}} tall\b")
PREGNANCY = _topic("pregnancy", r"\bpregnan|\bexpecting (?:a baby|twins|(?:my|our) \w+ child)")
HEALTH = _topic(
    r"(?:health|medical)(?: (?:condition|history|issue|problem))?|condition|illness|diagnosis",
    r"""\b(?:diagnos\w+|diabet\w+|asthma\w*|cancer|epilep\w+|migraines?|depression|anxiety|adhd
    |\w{3,}itis|disease|disorder|syndrome|surgery|chronic|blood pressure|injur\w+)\b""",
    ALLERGY,
    MEDICATION,
    PREGNANCY,
)
PARTNER = _topic("partner|spouse|significant other", rf"\b(?:my|an?) (?:{PARTNER_WORDS})\b")
MARRIAGE = _topic(
    r"(?:marital|relationship) status|marriage",
    rf"{_I}(?: got)? (?:single$|married|divorced|widowed|engaged(?! in))",
)
CHILDREN = _topic(
    r"(?:number of )?(?:kid|child|children)",
    rf"\b(?:my|our|have) (?:[\w-]+ ){{0,2}}(?:{CHILD_WORDS})\b",
)
FAMILY = _topic(
    "family|relative", rf"\b(?:my|our|have \w+) (?:\w+ )?(?:family|{RELATIVE})\b", PARTNER, CHILDREN
)
PETS = _topic(
    r"pet|animal", rf"\b(?:my|our|have|own|adopted|got|rescued) (?:[\w-]+ ){{0,3}}{ANIMAL}\b"
)
LANGUAGE = _topic(r"(?:\w+ )?language|mother tongue", rf"\b(?:speak|fluent in) (?:\w+ )?{_PROPER}")
EDUCATION = _topic(
    r"education|school|university|college|degree|studie",
    rf"{_I} (?:stud(?:y|ied|ying)|graduated)\b|\b(?:degree|phd) in\b",
)
PAY = _topic(r"salary|(?:annual )?income|pay|wage|earning", rf"{_I} (?:earn\b|make [$€£\d])")
RELIGION = _topic(
    r"religion|faith|(?:religious )?belief",
    rf"""{_I} (?:an? )?(?:practi[sc]ing )?(?:christian|catholic|muslim|jewish|hindu|buddhist|sikh
    |atheist)""",
)
MONEY = _topic(
    r"finance|financial|money",
    r"\b(?:my (?:rent|budget|savings|mortgage|loan|debts?)|in debt|saving (?:up )?for|i owe)\b",
    PAY,
)
HOBBY = _topic(r"hobby|hobbie|pastime", rf"{_I} (?:play|collect)\b|\b(?:spare|free) time\b")
CAR = _topic(r"car|vehicle", rf"{_I} drive an?\b|\b(?:my|our) car\b")

TOPICS = (
    *(CITY, HOME, ORIGIN, EMPLOYER, JOB, WORK, BIRTHDAY, AGE, NICKNAME, NAME, PHONE, EMAIL),
    *(
        POSTCODE,
        CONTACT,
        ALLERGY,
        DIET,
        MEDICATION,
        HEALTH,
        PARTNER,
        MARRIAGE,
        CHILDREN,
        FAMILY,
        PETS,
    ),
    *(LANGUAGE, EDUCATION, PAY, MONEY, RELIGION, HOBBY, CAR, WEIGHT, HEIGHT, PREGNANCY),
)
# These are about other people by nature, so a fact about one of them is not someone else's.
COMPANY = (PARTNER, CHILDREN, FAMILY, PETS)

QUESTIONS = [
    (rule(source), noun)
    for source, noun in [
        (r"(?:where|(?:what|which) \w+) i (?:live|am (?:based|living|located))(?: in)?", "address"),
        (r"where i (?:am from|come from|grew up|was born)", "hometown"),
        (r"(?:where|who) i work(?: for)?", "employer"),
        (r"what i do(?: for (?:a living|work))?", "job"),
        (r"how old i am", "age"),
        (r"when i was born", "birthday"),
        (r"(?:how much|what) i (?:earn|make)", "salary"),
        (r"where i (?:studied|study|went to \w+)", "education"),
        (r"what i (?:can not |do not )?eat", "diet"),
        (r"what (?:car )?i drive", "car"),
    ]
]


def topic_named(words: str) -> Topic | None:
    return next((topic for topic in TOPICS if topic.is_named(words)), None)


def as_noun(question: str) -> str | None:
    """ "Where I live" is "address"."""
    return next((noun for form, noun in QUESTIONS if form.fullmatch(question)), None)
