"""Finds the attributes that hold one value at a time, such as where someone lives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from apps.inference.english.meaning import closest, listed_form
from apps.inference.english.places import ALSO_CITIES, COUNTRIES, EXAMPLE_CITIES, LARGE_AREAS
from apps.inference.english.relatives import group_of
from apps.inference.english.words import FUNCTION_WORDS, pattern, singular, word_set
from apps.inference.lexicon import get_lexicon
from apps.inference.months import MONTHS
from apps.inference.statements.manner import LANGUAGES
from apps.inference.statements.statement import (
    CALENDAR_WORDS,
    CHANGE,
    Statement,
    content_of,
    is_number,
    root,
    tokens_of,
)
from apps.inference.statements.voice import ADVERB


@dataclass(frozen=True)
class Setting:
    subject: tuple[str, ...]
    attribute: str
    value: frozenset[str]
    sort: str = ""  # values of different sorts can both hold: a city and a country
    is_event: bool = False  # "I moved to Ghent"
    is_loose: bool = False  # one value is usual but not certain, so a change must be marked
    initials: str = ""


_WHO = rf"(?P<subject>(?:\S+ ){{0,3}}?\S+?)(?: (?:{ADVERB}|am|is|are|have|has|been))*"
_WHOSE = r"(?P<subject>my|our|(?:\S+ ){0,2}\S+(?='s))(?:'s)?(?: current| new)?"
_IS = rf"(?: {ADVERB})* (?:is|are|(?:has )?(?:changed|moved) to)(?: {ADVERB})*"
_REST = r"(?P<value>.+)"
_LIVES = r"(?:lives?|living|based|resides?|located|settled)(?: \w+| with [\w ]+?)??"
_DATE = r"(?: (?:on|in) [\w ]+ \d{4})?"
FORMS = [
    (attribute, pattern(source))
    for attribute, source in [
        ("home", rf"{_WHO} {_LIVES} in {_REST}"),
        ("home", rf"{_WHOSE} (?:home|home city|city){_IS}(?: in)? {_REST}"),
        ("move", rf"{_WHO} (?:moved|relocated)(?: back| house| from [\w ]+?)? to {_REST}"),
        ("employer", rf"{_WHO} (?:works?|working|employed)(?: as [\w ]+?)? (?:at|for|by) {_REST}"),
        ("employer", rf"{_WHO} (?:started|got|took) (?:an? (?:new )?job|working) at {_REST}"),
        ("employer", rf"{_WHOSE} employer{_IS} {_REST}"),
        ("job", rf"{_WHO} (?:works?|working|employed)(?: (?:at|for) [\w ]+?)? as {_REST}"),
        ("job", rf"{_WHOSE} (?:job|job title|occupation|profession|role){_IS} {_REST}"),
        ("job", rf"{_WHO} (?:was |got )?promoted to {_REST}"),
        ("trade", rf"{_WHO} an? {_REST}"),
        ("manager", rf"{_WHO} reports? to {_REST}"),
        ("manager", rf"{_WHOSE} (?:manager|boss|supervisor){_IS} {_REST}"),
        ("nickname", rf"{_WHO} (?:go(?:es)? by|(?:prefers?|likes?|wants?) to be called) {_REST}"),
        ("nickname", rf"(?:please )?call (?P<subject>me) {_REST}"),
        ("age", rf"{_WHO}(?: turned)? (?P<value>\d{{1,3}})(?: years old)?$"),
        ("birth", rf"{_WHO}(?: was)? born (?:in|on) {_REST}"),
        ("status", rf"{_WHO}(?: got)? (?P<value>single|married|divorced|widowed|engaged){_DATE}$"),
        ("diet", rf"{_WHO}(?: went| became)?(?: an?)? (?P<value>vegan|vegetarian|pescatarian)$"),
        ("hand", rf"{_WHO} (?P<value>left|right)[ -]handed$"),
    ]
]
NAMED_VALUES = word_set("home move employer manager nickname")
PROPERTY = pattern(rf"(?P<name>(?:\S+ ){{0,6}}?\S+?)(?:{_IS}|:)(?: called| named)? {_REST}")
FAVOURITE_LAST = pattern(r"(?P<value>.+?) (?:is|are) (?P<name>my favou?rite .+)")
# Nouns of which their owner has one at a time, whatever the value.
SINGLE_VALUED = word_set("""
    name surname nickname username pronoun age birthday anniversary height weight size type number
    address email phone postcode code id zone timezone salary budget rent rate price fee limit
    deadline date time status plan tier level currency language locker desk seat room office floor
    team department title major colour color version manager owner lead ceo president captain
    landlord wife husband spouse partner mother father dentist doctor gp bank provider carrier
    insurer car laptop school university gym hometown nationality religion diet extension
""")
# Their value has to be a name or a number: "my car is red" and "my car is old" both hold.
SINGLED_OUT = word_set("favourite favorite preferred default primary main current usual")
TAKES_PLAIN_VALUES = word_set("pronoun size colour color status currency major diet zone timezone")
VALUE_END = pattern(r"""
    \s(?:with|since|as|at|in|on|for|during|from|when|where|which|who|because|after|last|this)\b
""")
PART_OF_THE_TIME = pattern(r"""
    \b(?:summers?|winters?|week(?:end|day)s?|during|half|part|(?:mon|tues|wednes|thurs|fri|satur
    |sun)days|evenings|mornings|nights|when|until|ago|as a (?:child|kid|student)|temporarily)\b
""")
OPINION = pattern(r"""
    (?:very|so|too|quite|pretty|good|great|bad|hard|easy|nice|tasty|delicious|amazing|awesome|boring
    |expensive|cheap|broken|late|wrong|fun|important|\w+ful)\b
""")
NATIONALITIES = word_set(f"""
    {LANGUAGES} american british irish scottish canadian australian mexican brazilian indian swiss
    austrian belgian nigerian kenyan egyptian pakistani filipino african asian european
""")
BARE_YEAR = re.compile(r"\bin \d{4}\b")
RARE_WORD = 0.12
JOBS = word_set("""
    nurse engineer teacher manager driver designer lawyer chef plumber student accountant developer
    director scientist writer cashier consultant doctor analyst electrician waiter pilot
""")
JOB_LIKENESS = 0.62
OTHER_DESTINATIONS = word_set("android linux google microsoft verizon marketing finance premium")
OTHER_LIKENESS = 0.5


def settings_in(statement: Statement) -> list[Setting]:
    # "I moved last summer" holds from then on, while "I am in Ghent this summer" does not.
    lasting = statement.undated if statement.is_past else statement.text
    if statement.is_denial or PART_OF_THE_TIME.search(lasting):
        return []
    # A property keeps its date, which may be its value: "My deadline moved to Friday".
    return [*_familiar_settings(_unmarked(lasting)), *_properties(_unmarked(statement.text))]


def _unmarked(text: str) -> str:
    return " ".join(CHANGE.sub("", text).split()).strip(" ,")


def _familiar_settings(text: str) -> Iterator[Setting]:
    for attribute, form in FORMS:
        match = form.match(text)
        if not match or (attribute == "move" and BARE_YEAR.search(text)):
            continue
        subject = _subject(match["subject"])
        written = VALUE_END.split(match["value"])[0]
        value, sort = _value(written), _sort(written)
        if attribute in NAMED_VALUES and not (_is_a_name(written) and sort != "time"):
            continue
        if attribute == "move" and not _may_be_a_place(written):
            continue
        if attribute in ("trade", "age") and not re.search(r"\b(?:am|is|turned) ", text):
            continue
        if attribute == "trade" and not _is_a_job(written):
            continue
        yield Setting(
            subject,
            {"move": "home", "trade": "job"}.get(attribute, attribute),
            value,
            sort if attribute in ("home", "move", "birth") else "",
            is_event=attribute == "move",
            is_loose=attribute == "trade" or _may_be_one_of_several(subject),
            initials=_initials(written),
        )


def _properties(text: str) -> Iterator[Setting]:
    """ "My locker is B12", "The default currency is the euro"."""
    match = FAVOURITE_LAST.fullmatch(text) or PROPERTY.match(text)
    if not match or re.match(r"(?i)(?:an?|one|some|there|it|this|that)\b", match["name"]):
        return
    name = [word for word in tokens_of(match["name"]) if word not in ("new", "current", "my")]
    if not content_of(name):
        return
    head = singular(re.split(r" (?:of|for|at|in) ", " ".join(name))[0].split()[-1])
    written = match["value"]
    is_exact = _is_exact(written)
    if OPINION.match(written) and head != "status":
        return
    if SINGLED_OUT.intersection(name) or head in TAKES_PLAIN_VALUES:
        sort = ""
    elif head in SINGLE_VALUED and is_exact:
        sort = _sort(written) + _opening_preposition(written)
    else:
        return
    attribute = " ".join(root(word.replace("our", "or")) for word in name)
    yield Setting((), attribute, _value(written), sort)


def _may_be_one_of_several(subject: tuple[str, ...]) -> bool:
    """ "My friend" need not be the same friend twice, unlike "my wife" or "my friend Ilse"."""
    return bool(subject) and group_of(subject[-1]) in (
        "friend",
        "colleague",
        "sibling",
        "child",
        "pet",
    )


def _initials(written: str) -> str:
    return root("".join(word[0] for word in written.split() if word[0].isupper()).lower() or "-")


def _subject(words: str) -> tuple[str, ...]:
    tokens = tokens_of(words)
    return ("i",) if tokens in (["we"], ["my"], ["our"], ["me"]) else tuple(tokens)


def _value(written: str) -> frozenset[str]:
    tokens = tokens_of(written)
    words = content_of(tokens) or tokens
    return frozenset(root(word) for word in words if word not in ("st", "nd", "rd", "th"))


def _sort(written: str) -> str:
    tokens = tokens_of(written)
    if CALENDAR_WORDS.union(MONTHS).intersection(map(singular, tokens)):
        return "time"
    if any(character.isdigit() for character in "".join(tokens)):
        return "number"
    place = " ".join(tokens)
    if place in NATIONALITIES:
        return "nationality"
    if place in ALSO_CITIES:
        return "name"
    return "country" if place in COUNTRIES else "area" if place in LARGE_AREAS else "name"


def _opening_preposition(written: str) -> str:
    first = written.split()[0].lower()
    return f" {first}" if first in ("in", "at", "on", "from", "near", "with", "for") else ""


def _is_exact(written: str) -> bool:
    words = [word for word in written.split() if word not in FUNCTION_WORDS]
    is_numbered = any(map(is_number, tokens_of(" ".join(words[:2]))))
    return bool(words) and (not words[0].islower() or is_numbered)


def _is_a_name(written: str) -> bool:
    """Capitalised, or rare enough to be a name that was typed without its capital."""
    first, *rest = written.removeprefix("the ").split() or [""]
    if first[:1].isupper():
        return True
    is_rare = first not in FUNCTION_WORDS and get_lexicon().rarity(first) > RARE_WORD
    return is_rare and len(rest) < 2 and not written.startswith("the ")


def _may_be_a_place(written: str) -> bool:
    """One also moves to Android, or to Marketing."""
    lexicon, name = get_lexicon(), written.lower()
    if name not in lexicon or _sort(written) != "name":
        return True
    cities = lexicon.vectors(list(EXAMPLE_CITIES))
    others, vector = lexicon.vectors(list(OTHER_DESTINATIONS)), lexicon.vectors([name])
    return closest(vector, others) < max(OTHER_LIKENESS, closest(vector, cities))


def _is_a_job(written: str) -> bool:
    lexicon, words = get_lexicon(), tokens_of(written)
    vectors = lexicon.vectors([listed_form(word) for word in words[-1:]])
    return bool((vectors @ lexicon.vectors(list(JOBS)).T).max(initial=0) >= JOB_LIKENESS)
