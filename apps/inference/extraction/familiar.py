"""Everyday ways of stating the details that most agents ask for.

Nobody says "my home city is"; they say "I moved to". A field whose label is recognised here gets
those wordings on top of what its own label and purpose give. Any other field works without them.
"""

import re
from dataclasses import dataclass

from apps.inference.extraction.words import pattern

NEVER = "(?!)"


@dataclass(frozen=True)
class Attribute:
    label: re.Pattern[str]
    cue: re.Pattern[str]  # the value follows it
    asked_by: re.Pattern[str]
    claim: str
    examples: tuple[str, ...]
    lookalikes: tuple[str, ...]  # what else follows the cue
    is_proper_name: bool


def _attribute(
    label: str,
    *,
    cue: str,
    claim: str,
    asked_by: str = NEVER,
    examples: str = "",
    lookalikes: str = "",
    is_proper_name: bool = False,
) -> Attribute:
    return Attribute(
        pattern(rf"(?:(?:your|current|main|primary|preferred|usual|known|customer) )*(?:{label})"),
        pattern(rf"\b(?:{cue})(?!\w)"),
        pattern(rf"\b(?:{asked_by})\b"),
        claim,
        tuple(filter(None, examples.split(", "))),
        tuple(filter(None, lookalikes.split(", "))),
        is_proper_name,
    )


_I_AM = r"(?:i'?m|i am|we're|we are)(?: now| also| actually| still| currently| just)?"
_LIVES = r"""(?:live|lives|living|based|located|settled|reside|resident|home is)(?: \w+)?? (?:in|near)
    |(?:moved|relocated)(?: [\w ]{1,30}?)?? to|home is|'ve lived in|have lived in"""
_WHERE = (
    r"where (?:do|are) you (?:live|living|based|located)|where are you(?=\?)|where(?:'s| is) home"
)
_CITIES = "Paris, Chicago, Osaka, Leeds, Nairobi, Porto, Santa Fe, Hamburg, Pune, NYC, Springfield"
_COUNTRIES = (
    "France, Brazil, Japan, Kenya, Canada, Portugal, Germany, India, the UK, Australia, USA"
)
_NOT_PLACES = "apartment, house, suburbs, countryside, Android, Gmail, Monday, March, Premium"

ATTRIBUTES = (
    _attribute(
        r"(?:(?:first|full|given|display) )?name|nickname|what to call you",
        cue=rf"""my (?:first |full )?name(?:'s| is)|^(?:the )?name's|call(?:s)? me|i go by|be called
            |address me as|{_I_AM} called|(?:{_I_AM}|this is)(?= (?-i:[A-Z][a-zà-ÿ]))""",
        asked_by=r"call you|who am i (?:speaking|talking|chatting)|who is this|address you",
        claim="My name is {}.",
        examples="Sam, Maria, John Smith, Priya, Wei, Ahmed, Olga, Kenji, Liz, Tom, Dr. Okafor",
        lookalikes="Italian, American, Canadian, Muslim, vegan, back, later, Monday, tomorrow, crazy",
        is_proper_name=True,
    ),
    _attribute(
        r"(?:home ?)?(?:city|town|location)(?: of residence)?|where you live|lives in|home base",
        cue=_LIVES,
        asked_by=_WHERE,
        claim="I live in {}.",
        examples=_CITIES,
        lookalikes=f"{_COUNTRIES}, {_NOT_PLACES}",
        is_proper_name=True,
    ),
    _attribute(
        r"(?:home )?country(?: of residence)?",
        cue=rf"(?:{_LIVES})(?: [\w ]{{1,30}},)?",
        asked_by=_WHERE,
        claim="I live in {}.",
        examples=_COUNTRIES,
        lookalikes=f"{_CITIES}, {_NOT_PLACES}",
        is_proper_name=True,
    ),
    _attribute(
        r"job(?: title| role)?|occupation|profession|role|(?:line of )?work|position|career",
        cue=rf"""work(?:ing)?(?: [\w ]{{1,30}}?)?? as|{_I_AM} (?:an?|the)|(?:job|career) as|promoted to
            |(?:started|hired|employed|qualified) as|^as an?|been an?""",
        asked_by=r"what do you do|for a living|line of work",
        claim="I work as a {}.",
        examples="nurse, engineer, teacher, manager, driver, designer, lawyer, chef, plumber, student",
        lookalikes="fan, vegan, mother, beginner, smoker, member, customer, mess, morning person",
    ),
    _attribute(
        r"employer|company(?: name)?|workplace|organi[sz]ation",
        cue=r"""work(?:ing)?(?: as [\w ]{1,30}?)?? (?:at|for)|employed (?:by|at)|job at|joined
            |(?:i'm|i am) (?:an?|the) [\w ]{1,30}? at""",
        asked_by=r"(?:where|who) do you work",
        claim="I work at {}.",
        is_proper_name=True,
    ),
    _attribute(
        r"(?:(?:spoken|native|first|reply) )?languages?(?: spoken| preference| you speak)?",
        cue=r"""speak|fluent in|(?:native language|mother tongue) is
            |(?:write|reply|replies|answer|answers|respond|talk|speak|chat|continue)(?: \w+){0,3} in
            |switch to""",
        claim="I speak {}.",
        examples="English, Spanish, French, German, Mandarin, Arabic, Hindi, Polish, Swahili, Dutch",
        lookalikes="detail, bullet points, morning, Python, private, slowly, Paris, Spain, email",
    ),
    _attribute(
        r"diet(?:ary)?(?: (?:type|preferences?|needs?|requirements?|restrictions?))?",
        cue=rf"""{_I_AM}(?: on)?|i(?: only)? (?:eat|keep|follow)|(?:went|gone|became|been|turned)""",
        claim="I follow a {} diet.",
        examples="vegan, vegetarian, pescatarian, keto, halal, kosher, gluten-free, low-carb, paleo",
        lookalikes="hungry, tired, nurse, pizza, breakfast, allergic, meat, healthy, Italian, cook",
    ),
    _attribute(
        r"(?:food |drug )?(?:allerg(?:y|ies|ens?)|intolerances?)(?: and intolerances)?|allergic to",
        cue=r"(?:allergic|allergy|allergies|intolerant|intolerance|reactions?|react badly) to",
        asked_by=r"allergic",
        claim="I am allergic to {}.",
    ),
    _attribute(
        r"pets?(?: type| at home)?|animals?",
        cue=r"(?:i|we)(?:'ve)?(?: just| also| recently)? (?:have got|have|own|got|adopted|keep)|my|our",
        claim="I have a pet {}.",
        examples="dog, cat, rabbit, parrot, hamster, goldfish, labrador, kitten, tortoise, beagle",
        lookalikes="car, child, cold, question, house, bike, sister, meeting, allergy, chicken soup",
    ),
    _attribute(
        r"hobb(?:y|ies)(?: and interests)?|interests?|pastimes?",
        cue=rf"""i (?:really |also )?(?:enjoy|love|play)|{_I_AM}(?: really)? into|(?:took|taken) up
            |(?:free|spare) time,? i(?: like to| like| go)?""",
        asked_by=r"for fun|(?:free|spare) time",
        claim="I enjoy {}.",
        examples="hiking, chess, painting, guitar, tennis, knitting, reading, gardening, video games",
        lookalikes="pizza, coffee, app, answer, wife, Paris, summer, dog, blue, service",
    ),
    _attribute(
        r"birthday|birth ?date|date of birth|dob",
        cue=r"born(?: on)?|i turn(?:ed)? \d+(?: on)?",
        asked_by=r"born",
        claim="I was born on {}.",
    ),
    _attribute(
        r"age",
        cue=rf"(?:{_I_AM}|turned|aged)(?= [\w-]+(?:$|[,.!]| years? old| and| now| last| this| today))",
        asked_by=r"how old",
        claim="I am {} years old.",
    ),
    _attribute(
        r"pronouns?",
        cue=r"i (?:use|go by)(?= \w+/\w)|pronouns(?: are|:)",
        claim="My pronouns are {}.",
    ),
)


def attribute_for(label: str) -> Attribute | None:
    label = label.strip(" ?:.")
    return next((known for known in ATTRIBUTES if known.label.fullmatch(label)), None)
