"""Reads a wish to correct something remembered. It must give the right fact to count."""

import re

from apps.inference.english.sentences import SENTENCE_END
from apps.inference.english.words import singular
from apps.inference.wishes.phrases import (
    DATA,
    IN_STORE,
    KEPT,
    ON,
    QUALIFIED,
    STORE,
    WHATEVER,
    YOU_HOLD,
    is_errand,
    rule,
)
from apps.inference.wishes.requests import COURTESY, Manner, Request
from apps.inference.wishes.topics import topic_named
from apps.inference.wishes.wish import Action, Wish

MAX_STATEMENT_CHARACTERS = 300

_CHANGE = r"(?:correct|rectify|fix|update|change|amend|edit|set)"
_FIELD = r"(?P<about>my(?: [\w'-]+){1,4}?)"
_WRONG = r"""(?:(?:all |completely )?(?:wrong(?:ly)?|incorrect(?:ly)?|outdated|out of date|mistaken
    |inaccurate|mixed up|not (?:right|correct|true|accurate)|no longer (?:right|correct|true)))"""
_IS_WRONG = rf"(?:(?:'s| is| are) {_WRONG}| (?:isn't|aren't) (?:right|correct|true|accurate))"
_TOPIC = rf"(?: {ON} (?:me|(?P<about>.+?)))?"
_YOU_HAVE = r"you(?:'ve| have)?(?: still| seem to| must)?(?: have)?(?: got)?"

SET_TO = rule(rf"""
    (?P<verb>{_CHANGE}) (?:(?:{STORE}|{WHATEVER} {YOU_HOLD}) (?:{ON}|as) )?{_FIELD}
    (?: {YOU_HOLD})?{IN_STORE}?(?: from .+?)? (?:to|as) (?P<value>.+?){IN_STORE}?
""")
NAMES_MEMORY = rule(rf"{IN_STORE}| {STORE}| {YOU_HOLD}")
SET_TO_SAY = rule(rf"""
    {_CHANGE} (?:{STORE}|{WHATEVER} {YOU_HOLD}){_TOPIC}
     (?:to (?:say|show|reflect|read)(?: that)?|so(?: that)? it says|that|with) (?P<fact>.+)
""")
# Each says that something held is wrong, and leaves the right fact to the next clause.
COMMANDS = [
    rule(rf"{_CHANGE} (?:{STORE}|{WHATEVER} {YOU_HOLD}|(?:that|this) memory){_TOPIC}"),
    rule(rf"{_CHANGE} (?:that|this|it|something|{_FIELD}){IN_STORE}"),
]
# "Correct my accent" asks for coaching and "you got my drink wrong" is about an order. Neither
# names memory, so each must be about a lasting fact.
HAS_IT_WRONG = rule(rf"(?:(?P<got>you got)|{_YOU_HAVE}) {_FIELD} {_WRONG}")
LASTING = rule(r"i (?:prefer|like|love|live|work|use|wear|speak|own)\b")
CORRECT_FIELD = rule(rf"(?:correct|rectify) {_FIELD}")
COMPLAINTS = [
    rule(source)
    for source in [
        rf"{_YOU_HAVE} (?:{KEPT}|remember) {_FIELD} {_WRONG}{IN_STORE}?",
        rf"{_YOU_HAVE} {_FIELD} (?:(?:down|{KEPT}) {_WRONG}|{_WRONG}{IN_STORE})",
        rf"""{_YOU_HAVE}(?: {KEPT})? the wrong (?P<field>.+?)
        (?: for me|{IN_STORE}| {KEPT})+""",
        rf"(?:that|this|it|something|{_FIELD}){_IS_WRONG}{IN_STORE}",
        rf"(?:{_FIELD}|the (?P<field>.+?))(?:{IN_STORE}| {YOU_HOLD}(?: (?:for|on) me)?){_IS_WRONG}",
        rf"""(?:your (?:memor(?:y|ies)|{DATA}(?= {ON} m))|that memory
        |what {YOU_HOLD}){_TOPIC}{_IS_WRONG}""",
        rf"""you(?:'re|'ve| are| have)? (?:remember(?:ed|ing)?|stored|saved)
        (?: that| it| this)? {_WRONG}""",
        rf"you(?:'re| are)? misremember(?:ed|ing)?(?: that| it| {_FIELD})?",
        r"(?:memory (?:correction|update)|correction (?:for|to) your (?:memory|records|notes))",
    ]
]
# These only quote the memory, so a "but" must follow to make them a complaint.
QUOTES_MEMORY = rule(rf"""
    {_YOU_HAVE} (?:me (?:down |{KEPT} |listed )?as (?P<value>.+)
    |{_FIELD} (?:down |{KEPT} |listed )?as .+)
    |(?:you(?:'ve| have)?(?: still)? (?:remember|{KEPT})|your (?:memory|notes?|records?) says?)
    (?: that)? (?P<fact>(?:i|my)\b.+)
""")
OBJECTS = rule(r"\W*(?:but|actually|that's (?:wrong|not)|which is wrong)\b")

FILLER = rule(rf"""
    (?:\W|(?:but|actually|really|in fact|no|because|since|as|so|now|please|sorry)\b
    |(?:that|which)(?:{_IS_WRONG})|{_CHANGE} (?:it|that|this)\b(?! to))*
""")
CLAUSE_END = rule(r"""
    ;| [-–] |—|,? (?:so|but|because)\b|,? (?:and )?(?=please|(?:can|could) you|thanks)
    |, (?=i\b|it's|it is|my\b)
""")
FIRST_PERSON_FACT = rule(r"""
    (?:i|we)(?:'m|'ve)? (?!(?:think|guess|told|said|asked|want|need|will|would|was wondering
    |never said
    |(?:don't|can't) (?:know|believe|understand)|(?:so |very )?(?:annoyed|disappointed|sure))\b)\S.*
    |my (?:[\w'-]+ ){1,4}?(?:is|are|was|has|\w+s)\b.+|my \w+'s .+
""")
NEW_VALUE = rule(rf"""
    (?:(?:it|that)(?:'s|s| is| should (?:be|say|read))|they(?:'re| are)|should be
    |{_CHANGE} (?:it|that) to|the (?:right|correct) one is)(?: (?:actually|now|spel(?:led|t)))*
     (?!not\b|{_WRONG}|so\b|really\b|annoying|been\b)(?P<value>.+)
""")
OLD_VALUE = rule(r",? (?:and )?(?:not|rather than|instead of) (?:in |at |an? )?(?P<old>.+)$")
DENIAL = rule(r"\b(?:don't|no longer) |(?<='m )not |(?<= am )not |(?<= is )not | any ?more$")
ACTUALLY = rule(r" actually\b")


def correction_in(request: Request) -> Wish | None:
    command = request.command
    if request.is_directive:
        if match := SET_TO.fullmatch(command):
            is_meant = match["verb"].lower() in ("correct", "rectify") or NAMES_MEMORY.search(
                command
            )
            if is_meant and not QUALIFIED.search(match["value"]) and not is_errand(match["value"]):
                return _wish(match["about"], _with_value(match["about"], match["value"]))
        if match := SET_TO_SAY.fullmatch(command):
            return _completed(_about(match), match["fact"] + request.following)
        if match := _first_match(COMMANDS, command):
            return _completed(_about(match), request.following)
        if match := CORRECT_FIELD.fullmatch(command):
            wish = _completed(match["about"], request.following)
            return wish if wish and _is_lasting(wish) else None
    if request.manner is not Manner.BARE:
        return None
    if match := _first_match(COMPLAINTS, command):
        return _completed(_about(match), request.following)
    if match := HAS_IT_WRONG.fullmatch(command):
        wish = _completed(match["about"], request.following)
        is_held = not match["got"] or _is_a_topic(match["about"])
        return wish if wish and is_held and _is_lasting(wish) else None
    if (match := QUOTES_MEMORY.fullmatch(command)) and OBJECTS.match(request.following):
        return _completed(_about(match) or match["value"] or match["fact"], request.following)
    return None


def _is_a_topic(field: str) -> bool:
    return topic_named(field.partition(" ")[2]) is not None


def _is_lasting(wish: Wish) -> bool:
    restates_it = wish.statement.lower().startswith(wish.about.lower())
    return restates_it or _is_a_topic(wish.about) or bool(LASTING.match(wish.statement))


def _first_match(forms: list[re.Pattern[str]], command: str) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(command) for form in forms)), None)


def _about(match: re.Match[str]) -> str:
    groups = match.groupdict()
    return f"my {groups['field']}" if groups.get("field") else groups.get("about") or ""


def _completed(about: str, following: str) -> Wish | None:
    """The correction, with the right fact taken from the words that follow the complaint."""
    clause, rest = _next_clause(following)
    if DENIAL.search(clause) and FIRST_PERSON_FACT.fullmatch(clause):
        # "I don't live in Porto, I live in Ghent" names the old fact and then the new one.
        about = about or DENIAL.sub("", clause)
        return _stated(about, _next_clause(rest)[0]) or _wish(about, clause)
    return _stated(about, clause)


def _next_clause(words: str) -> tuple[str, str]:
    filler = FILLER.match(words)
    words = words[filler.end() :] if filler else words
    marks = (SENTENCE_END.search(words), CLAUSE_END.search(words))
    end = min((mark.start() for mark in marks if mark), default=len(words))
    is_question = words.startswith("?", end) and not NEW_VALUE.match(words)
    return "" if is_question else COURTESY.sub("", ACTUALLY.sub("", words[:end])), words[end:]


def _stated(about: str, clause: str) -> Wish | None:
    if not DENIAL.search(clause) and (old := OLD_VALUE.search(clause)):
        about, clause = about or old["old"], clause[: old.start()]
    if FIRST_PERSON_FACT.fullmatch(clause):
        return _wish(about, clause)
    if about.lower().startswith("my ") and (new := NEW_VALUE.fullmatch(clause)):
        return _wish(about, _with_value(about, new["value"]))
    return None


def _with_value(field: str, value: str) -> str:
    noun = field.split()[-1].lower()
    return f"{field} {'is' if singular(noun) == noun else 'are'} {OLD_VALUE.sub('', value)}"


def _wish(about: str, statement: str) -> Wish | None:
    if is_errand(about) or len(statement) > MAX_STATEMENT_CHARACTERS:
        return None
    statement = re.sub(r"\bi\b", "I", statement)
    return Wish(Action.CORRECT, about, statement=statement[0].upper() + statement[1:])
