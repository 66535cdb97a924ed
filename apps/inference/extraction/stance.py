"""Decides whether the person stands behind one particular span of a clause."""

from enum import Enum

from apps.inference.extraction.clauses import CONDITION, Clause
from apps.inference.extraction.others import MENTION, RELATION, group_of
from apps.inference.extraction.parts import Part
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.reading import Reading
from apps.inference.extraction.words import Span, pattern


class Stance(Enum):
    AFFIRMED = "affirmed"
    DENIED = "denied"
    NONE = "none"  # doubted, over, hoped for, or about someone else


NEGATION = pattern(r"""
    \b(?:not(?! only| just)|no(?![,.!]| (?:i|we|thanks|problem|worries|wait|actually|make|please|it
    |that|the|on|let's|just)\b)|never|none
    |neither|nor|without|cannot|\w+n't|dont|cant|doesnt|isnt|wont|non|except|anything but|zero
    |instead of|rather than|other than|hates?|dislikes?|detest|avoid|(?:sick|tired) of|stop(?:ped)?
    |quit|gave up|given up|unsubscribe|opt(?:ed|ing)? (?:me )?out|cancel|skip|take me off
    |remove me|turn off|switch off|disable)\b
""")
HARMLESS_NEGATION = pattern(r"""
    \b(?:(?:don't|do not|never) forget|can't (?:wait|live without|get enough)|non-?stop|why not
    |wouldn't mind|(?:one|\d)[ -]stop)\b|(?:n't|not|no) (?:\w+ ){0,4}(?:more than|over|above) \W?$
""")
LATER_NEGATION = pattern(r"""
    (?: [\w-]+){0,2}? (?:(?:is|are|does|do|will|would)(?: not|n't| no)|won't|is (?:out|wrong))\b
    |[ -]free\b|\? (?:no|never|not)\b
""")
REJECTED_SIDE = pattern(
    r"\bprefer\b.*\b(?:over|to (?:an? |the )?$)|\b(?:more|better) than\b|\btoo $"
)
DOUBT = pattern(r"""
    \b(?:might|i may|we may|(?:maybe|perhaps) (?:i|we)|thinking (?:of|about)|considering|whether
    |wonder(?:ing)?|not sure|unsure|don't (?:know|think|care|mind)|no (?:idea|preference)|doubt
    |(?:i|we) (?:almost|nearly)|tempted|dream(?:ing|t|ed)? (?:of|about|that|i)|in case
    |(?:when|once) (?:i|we) (?:live|move|become|turn|retire)
    |(?:you|they|he|she|people|everyone|someone|it) (?:said|says?|told|thinks?|thought|wrote
    |claims?)
    |(?:i|we) (?:would|could|should)(?: have|'ve)|i should(?= (?:go|try|become|move|get)))\b
""")
DOUBT_ANYWHERE = pattern(r"""
    \b(?:some ?day|one day|(?:doesn't|does not|don't) matter|either way|makes no difference)\b
""")
OVER = pattern(r"""
    \b(?:(?<!'m )(?<!am )(?<!get )used to|formerly|previously|former|ex|old(?= (?:\w+ )?(?:was|is))
    |my old|previous|grew up|back (?:in|when)|as a (?:child|kid|teen\w*)|when i was|last time
    |(?:i|we) (?:once|lived|worked|studied|had(?! to| better)|owned|left|sold|wore|drove|ate|flew
    |tried)
    |(?:was|were)(?! (?:born|hoping|looking|thinking|wanting|planning|just|recently|diagnosed
    |promoted|hired))
    |(?:moved|relocated|switched|changed)(?: \w+){0,5} from(?!.* to\b)|moved (?:out of|away))\b
""")
OVER_LATER = pattern(r"\b(?:died|passed away|until (?:last|recently|\d)|in the past|back then)\b")
STILL_TRUE = pattern(r"\b(?:now|these days|nowadays|currently|still)\b")
HOPE = pattern(r"""
    \b(?:(?:want|wanted|like|love|hope|hoping|plan|planning|going|trying|studying|training|about) to
    |wanna|gonna|(?<!there )will|\w+'ll)\s(?:be(?! (?!living|moving|working)\w+ing| called
    | addressed| contacted| known| reached)|become|live|move
    |learn|adopt|own|work|turn|go|start|get an?|buy)\b
    |\b(?:applying|applied|interviewing|interview) (?:for|to|at|with)\b|\blearning\b
""")
SOMEONE_ELSE = pattern(rf"""
    \b(?:he|she|his|her(?= \w)|(?:for|is) (?:him|her))\b(?!/)
    |\b{RELATION}(?:'s| \w+ who| who| that (?:is|has|lives))\b
""")
ON_BEHALF = pattern(
    rf"\b(?:for|on behalf of) (?:my|our|a) (?:\w+ )?({RELATION})\b(?!'s| and (?:me|i)\b)"
)
OR_BEFORE = pattern(r"\bor (?:(?:maybe|an?|the|on|in) )*$")
OR_AFTER = pattern(r",? or (?!so|something|more|less|similar|thereabouts|near)")
THERE_IS = pattern(r"there(?:'s| is) an? ")
SPEAKER = pattern(r"\b(?:i|we)\b")
DENIED_AVERSION = pattern(r"""
    (?:\bnot|\bno|n't|never)\b.*(?:allerg|intoleran|dislik|hate|avoid|mind|problem|issue|reaction)
""")


def may_speak_for(reading: Reading, part: Part, profile: Profile) -> bool:
    """Whether the clause is about whoever the field is about."""
    if group := part.clause.subject.group:
        return profile.concerns(group)
    if profile.is_wish and part.is_episode and not part.is_wish:
        return part.phrase.names(profile) > 0.5 or reading.asks_for(profile).clarity > 0.5
    if not profile.is_about_relation:
        return profile.is_wish or not _is_about_something_else(part, profile)
    groups = {group_of(word.lower) for word in part.words} - {""}
    return (
        any(map(profile.concerns, groups))
        or part.phrase.names(profile) > 0.6
        or reading.asks_for(profile).strength > 0.5
        or bool(profile.familiar and profile.familiar.cue.search(part.body))
    )


def _is_about_something_else(part: Part, profile: Profile) -> bool:
    """ "The shelf is 90 cm high", "there's a high risk of rain"."""
    if part.is_personal or part.is_wish:
        return False
    is_other_thing = part.thing is not None and not part.thing.echoes(profile)
    return is_other_thing or bool(THERE_IS.match(part.body))


def stands_behind(text: str, clause: Clause, span: Span, profile: Profile) -> bool:
    """Whether the span is meant as a value. "I can't have nuts" does give an allergy."""
    stance = stance_on(text, clause, span, profile)
    if stance is Stance.DENIED and profile.is_aversion:
        return not DENIED_AVERSION.search(clause.of(text))
    return stance is Stance.AFFIRMED


def stance_on(text: str, clause: Clause, span: Span, profile: Profile) -> Stance:
    before, after = text[clause.start : span.start], text[span.end : clause.end]
    if _is_unsure(before, after, profile) or _is_someone_elses(before, after, profile):
        return Stance.NONE
    # A date is often of something that happened, and "I had it done in May" gives one.
    if profile.spec.type != "date" and _is_over(before, after):
        return Stance.NONE
    before = HARMLESS_NEGATION.sub("", before)
    if NEGATION.search(before) or REJECTED_SIDE.search(before) or LATER_NEGATION.match(after):
        return Stance.DENIED
    holds_one = profile.spec.type != "list" and not profile.spec.contact_detail
    if holds_one and (OR_BEFORE.search(before) or OR_AFTER.match(after)):
        return Stance.NONE
    return Stance.AFFIRMED


def _is_unsure(before: str, after: str, profile: Profile) -> bool:
    return bool(
        DOUBT.search(before)
        or CONDITION.search(before)
        or DOUBT_ANYWHERE.search(f"{before} {after}")
        or (not profile.is_wish and profile.spec.type != "date" and HOPE.search(before))
    )


def _is_over(before: str, after: str) -> bool:
    ends = [match.end() for match in OVER.finditer(before)]
    return bool(ends and not STILL_TRUE.search(before, ends[-1])) or bool(OVER_LATER.search(after))


def _is_someone_elses(before: str, after: str, profile: Profile) -> bool:
    if profile.relations:
        return False
    # "I told my sister that I moved": the last "I" takes the sentence back.
    speakers = [match.end() for match in SPEAKER.finditer(before)]
    recent = before[speakers[-1] if speakers else 0 :]
    if SOMEONE_ELSE.search(recent):
        return True
    if profile.is_wish:
        return False
    if ON_BEHALF.search(f"{recent} {after}"):
        return True
    return any(
        group_of(mention[1])
        and mention[0].lower().startswith(("my", "our"))
        and not recent[: mention.start()].endswith(("with ", "and ", "like "))
        for mention in MENTION.finditer(recent)
    )
