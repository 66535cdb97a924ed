"""Everyday ways of stating the details that most agents ask for.

Nobody says "my home city is"; they say "I moved to". A field whose label is recognised here gets
those wordings on top of what its own label and purpose give. Any other field works without them.
"""

import re
from dataclasses import dataclass

from apps.inference.extraction import sorts
from apps.inference.extraction.sorts import Sort, listed
from apps.inference.extraction.words import pattern

NEVER = "(?!)"


@dataclass(frozen=True, eq=False)
class Attribute:
    label: re.Pattern[str]
    cue: re.Pattern[str]  # the value follows it
    hint: re.Pattern[str]  # the value may follow it, but so may much else: "I have ..."
    asked_by: re.Pattern[str]
    claim: str
    sort: Sort


def _attribute(
    label: str,
    *,
    claim: str,
    cue: str = NEVER,
    hint: str = NEVER,
    asked_by: str = NEVER,
    sort: Sort = sorts.ANYTHING,
) -> Attribute:
    return Attribute(
        pattern(rf"(?:(?:your|current|main|primary|preferred|usual|known|customer) )*(?:{label})"),
        pattern(rf"\b(?:{cue})(?!\w)"),
        pattern(rf"\b(?:{hint})(?!\w)"),
        pattern(rf"\b(?:{asked_by})\b"),
        claim,
        sort,
    )


def _like(examples: str, *, unlike: str, is_proper_name: bool = False) -> Sort:
    return Sort(pattern(NEVER), listed(examples), listed(unlike), is_proper_name)


_ADVERB = r"(?: now| also| actually| still| currently| just| really| usually| only| recently)?"
_I = rf"(?:i|we)(?:'ve| have)?{_ADVERB}"
_I_AM = rf"(?:i'?m|i am|we're|we are){_ADVERB}"
_I_HAVE = rf"{_I} (?:have got|have|got)"
_LIVES = r"""(?:live|lives|living|based|located|settled|reside|residing|resident|home is|'ve lived
    |have lived|bought an? (?:house|flat|home))(?: [\w ]{1,30}?)?? (?:in|near|outside(?: of)?)
    |(?:moved|relocated)(?: [\w ]{1,30}?)?? to|home is|resident of|live at(?= \[ADDRESS)"""
_WHERE = r"""(?:where|city|town|country) (?:do|are) you(?: currently)? (?:live|living|based|located)
    |where are you(?=\?)|where(?:'s| is) home"""
_COMPANY = _like(
    "Siemens, Google, Acme Corp, Tesco, Deloitte, the NHS, Airbus, Initech Ltd, HSBC, Adobe, Lidl",
    unlike="night, home, weekends, free, hours, myself, gym, club, Monday, London, meeting, fun",
    is_proper_name=True,
)

HOME_CITY = _attribute(
    r"(?:(?:home )?(?:city|location)|town)(?: of residence)?|where you live|lives in|home base",
    cue=_LIVES,
    asked_by=_WHERE,
    claim="I live in {}.",
    sort=sorts.CITY,
)
HOME_COUNTRY = _attribute(
    r"(?:home )?country(?: of residence)?",
    cue=rf"(?:{_LIVES})(?: [\w ]{{1,30}},)?",
    asked_by=_WHERE,
    claim="I live in {}.",
    sort=sorts.COUNTRY,
)
ATTRIBUTES = (
    HOME_CITY,
    HOME_COUNTRY,
    _attribute(
        r"home ?town|birthplace|place of birth",
        cue=rf"(?:{_I_AM}|come|originally) from|born (?:and raised )?in",
        hint=_LIVES,
        asked_by=r"where (?:are you from|were you born)",
        claim="I am from {}.",
        sort=sorts.CITY,
    ),
    _attribute(
        r"(?:(?:first|full|given|display) )?name|nickname|what to call you",
        cue=rf"""my (?:first |full )?name(?:'s| is)|^(?:the )?name's|calls? me(?! an?\b)|i go by
            |be called|address me as|{_I_AM} called|known as""",
        hint=rf"""(?:{_I_AM}|(?:hi|hello|hey)\W+(?:this is|it's))(?= (?-i:[A-ZÀ-Þ][a-zà-ÿ]))
            |this is(?= \w+(?: \w+)? (?:from|speaking|here|calling))""",
        asked_by=r"call you|who am i (?:speaking|talking|chatting)|who is this|address you",
        claim="My name is {}.",
        sort=_like(sorts.NAMES, unlike=sorts.NOT_NAMES, is_proper_name=True),
    ),
    _attribute(
        r"job(?: title| role)?|occupation|profession|role|(?:line of )?work|position|career",
        cue=r"""work(?:ing)?(?: [\w ]{1,30}?)?? as|(?:job|career) as|promoted to
            |(?:started|hired|employed|qualified) as""",
        hint=rf"{_I_AM} (?:an?|the)|(?<![\w] )as an?|been an?",
        asked_by=r"what do you do|for a living|line of work",
        claim="I work as a {}.",
        sort=_like(
            """nurse, engineer, teacher, manager, driver, designer, lawyer, chef, plumber, student,
            accountant, developer, director, CEO, scientist, writer, cashier, consultant""",
            unlike="""fan, vegan, mother, beginner, smoker, member, customer, mess, morning person,
            citizen, dad, hiker, woman, lover, believer, kid, friend""",
        ),
    ),
    _attribute(
        r"employer|company(?: name)?|workplace|organi[sz]ation",
        cue=r"""work(?:ing)?(?: as [\w ]{1,30}?)?? (?:at|for)|employed (?:by|at)|job at
            |(?:i'm|i am) (?:an?|the) (?!student)[\w ]{1,30}? at""",
        hint=rf"joined|{_I_AM} (?:the \w+ of|with)",
        asked_by=r"(?:where|who) do you work",
        claim="I work at {}.",
        sort=_COMPANY,
    ),
    _attribute(
        r"(?:line )?manager(?:'s name)?|supervisor|boss",
        cue=r"report(?:ing)? (?:directly )?to",
        asked_by=r"report to",
        claim="My manager is {}.",
        sort=sorts.NAME,
    ),
    _attribute(
        r"(?:(?:spoken|native|first|reply) )?languages?(?: spoken| preference| you speak)?",
        cue=r"""speak|fluent in|(?:native language|mother tongue) is
            |(?:write|reply|replies|answer|answers|respond|talk|speak|chat
            |continue)(?: \w+){0,3} in""",
        hint=r"switch to|know(?: a little| some)?",
        claim="I speak {}.",
        sort=_like(
            "English, Spanish, French, German, Mandarin, Arabic, Hindi, Polish, Swahili, Dutch",
            unlike="detail, bullet points, morning, Python, private, slowly, Paris, Spain, email",
        ),
    ),
    _attribute(
        r"nationality|citizenship",
        cue=r"(?:citizen|national) of",
        hint=rf"{_I_AM}|i (?:hold|have)(?= an? \w+ passport)",
        claim="I am {}.",
        sort=_like(
            "French, Brazilian, Japanese, Kenyan, Canadian, British, Indian, Polish, American",
            unlike="Sam, Maria, vegan, tired, nurse, Muslim, married, Paris, fluent",
            is_proper_name=True,
        ),
    ),
    _attribute(
        r"diet(?:ary)?(?: (?:type|preferences?|needs?|requirements?|restrictions?))?",
        hint=rf"{_I_AM}(?: on)?|{_I} (?:eat|keep|follow)|went|gone|became|been|turned",
        claim="I follow a {} diet.",
        sort=_like(
            "vegan, vegetarian, pescatarian, keto, halal, kosher, gluten-free, low-carb, paleo",
            unlike="hungry, tired, nurse, pizza, breakfast, allergic, meat, healthy, Italian, cook",
        ),
    ),
    _attribute(
        r"(?:food |drug )?(?:allerg(?:y|ies|ens?)|intolerances?)(?: and intolerances)?|allergic to",
        cue=r"(?:allergic|allergy|allergies|intolerant|intolerance|reactions?|react badly) to",
        asked_by=r"allergic",
        claim="I am allergic to {}.",
    ),
    _attribute(
        r"(?:disliked|avoided) (?:foods?|ingredients)|food dislikes|(?:foods|ingredients) to avoid",
        hint=r"""hate|dislike|detest|avoid|can't stand|(?:don't|do not|never) (?:like|eat)
            |not a fan of""",
        claim="I do not like {}.",
        sort=_like(
            "onions, fish, cheese, celery, liver, spicy food, tomatoes, eggs, cilantro, pork",
            unlike="queues, Mondays, noise, flying, job, people, winter, this app, running, jazz",
        ),
    ),
    _attribute(
        r"(?:medical|health|chronic|existing) (?:conditions?|issues|history)|diagnos[ie]s",
        cue=r"diagnosed with|suffer(?:ing)? from",
        hint=rf"{_I_HAVE}|live with|{_I_AM}",
        claim="I have {}.",
        sort=_like(
            """diabetes, arthritis, hypertension, depression, COPD, anaemia, ADHD, cancer,
            psoriasis, asthma, epilepsy, migraines, anxiety, eczema, heart disease, insomnia""",
            unlike="allergic, question, dog, doctor, insurance, tired, car, pills, problem",
        ),
    ),
    _attribute(
        r"medications?|medicines?|prescriptions?",
        cue=r"prescribed(?: me)?",
        hint=rf"{_I} take|{_I_AM} (?:on|taking)|started(?: taking| on)?",
        claim="I take {}.",
        sort=_like(
            "aspirin, atorvastatin, insulin, omeprazole, Prozac, amoxicillin, statins, Ventolin",
            unlike="bus, holiday, break, photos, diet, classes, sugar, Linux, way, diabetes, notes",
        ),
    ),
    _attribute(
        r"pets?(?: type| at home)?|animals?",
        hint=rf"""{_I} (?:have got|have|own|got|adopted|keep)
            |(?:my|our)(?= (?:dog|cat|puppy|kitten|rabbit|hamster|parrot|horse)s?(?![\w']))""",
        claim="I have a pet {}.",
        sort=_like(
            "dog, cat, rabbit, parrot, hamster, goldfish, labrador, kitten, tortoise, beagle",
            unlike="car, child, cold, question, house, bike, sister, meeting, allergy, chicken",
        ),
    ),
    _attribute(
        r"hobb(?:y|ies)(?: and interests)?|interests?|pastimes?",
        cue=r"(?:took|taken) up|(?:free|spare) time,? i(?: like to| like| go| play| do)?",
        hint=rf"{_I} (?:enjoy|love|like|play)|{_I_AM} into|fan of|passionate about",
        asked_by=r"for fun|(?:free|spare) time",
        claim="I enjoy {}.",
        sort=_like(
            """hiking, chess, painting, guitar, tennis, knitting, reading, gardening, video games,
            cooking, yoga, music, travelling, dancing""",
            unlike="""pizza, coffee, app, answer, wife, Paris, summer, dog, blue, service, idea,
            feeling, time, family, talking, view, support""",
        ),
    ),
    _attribute(
        r"birthday|birth ?date|date of birth|dob",
        cue=r"born(?: on)?|i turn(?:ed)? \d+(?: on)?",
        asked_by=r"born",
        claim="I was born on {}.",
    ),
    _attribute(
        r"(?:wedding )?anniversary(?: date)?|wedding date",
        cue=r"(?:got|were|was|getting) married(?: on)?",
        asked_by=r"married",
        claim="We got married on {}.",
    ),
    _attribute(
        r"age",
        cue=rf"""(?:{_I_AM}|turned|aged)(?= [\w-]+(?:$|[,.!]| years? old| and| now| last| this
            | today))""",
        asked_by=r"how old",
        claim="I am {} years old.",
    ),
    _attribute(
        r"(?:(?:number of|how many) )?(?:children|kids)",
        cue=r"""(?:mother|father|mum|mom|dad|parent) (?:of|to)
            |(?:i|we)(?:'ve| have)?(?: got)?(?= \w+ (?:\w+ )?(?:sons?|daughters?|boys?
            |girls?)\b(?!.* and))""",
        claim="I have {} children.",
    ),
    _attribute(
        r"height(?: in \w+)?",
        cue=rf"""{_I_AM}(?= (?:about )?[\d.]+ ?(?:cm|m|centimet\w+|met(?:re|er)s?)(?:$|[,.!]| tall
            | and))""",
        asked_by=r"how tall",
        claim="I am {} tall.",
    ),
    _attribute(
        r"(?:body )?weight(?: in \w+)?",
        cue=rf"""{_I} weigh|{_I_AM}(?= (?:about )?[\d.]+ ?(?:kg|kilos|lbs|pounds)(?:$|[,.!]| and
            | now))""",
        asked_by=r"you weigh",
        claim="I weigh {}.",
    ),
    _attribute(
        r"(?:(?:annual|yearly|monthly) )?(?:income|salary|earnings)",
        cue=rf"{_I} earn",
        hint=rf"{_I} make",
        asked_by=r"you (?:earn|make)",
        claim="I earn {}.",
    ),
    _attribute(
        r"(?:(?:shoe|clothing|clothes|dress|(?:t-)?shirt) )?size",
        cue=rf"(?:{_I} (?:wear|take)|{_I_AM})(?: an?)?(?: (?:eu|uk|us))? size",
        hint=rf"{_I} wear",
        claim="I wear size {}.",
    ),
    _attribute(
        r"pronouns?",
        cue=r"i (?:use|go by)(?= \w+/\w)|pronouns(?: are|:)",
        claim="My pronouns are {}.",
    ),
)


def attribute_for(label: str, *, is_wish: bool) -> Attribute | None:
    known = next((each for each in ATTRIBUTES if each.label.fullmatch(label)), None)
    # A "City" where the person wants to eat is not their home.
    if is_wish and known in (HOME_CITY, HOME_COUNTRY) and not re.search("home|resid|live", label):
        return None
    return known
