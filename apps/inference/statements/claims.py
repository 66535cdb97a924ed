"""Cuts a clause down to claims that stand alone and say nothing private of anyone else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from apps.inference.extraction.others import FIRST_PERSON, MENTION, RELATION, Subject, subject_of
from apps.inference.extraction.words import (
    FUNCTION_WORDS,
    SMALL_TALK,
    Span,
    content_words,
    pattern,
    singular,
)
from apps.inference.statements.statement import DENIAL, IRREGULAR_PAST, PAST_VERB
from apps.inference.statements.voice import ADVERB, HABIT_VERBS, in_first_person


@dataclass(frozen=True)
class Claim:
    text: str
    span: Span  # the words that it was made from


WHEN = r"""(?:(?:just |only )?(?:yesterday|today|recently|lately|nowadays|these days|now|currently
    |the other day|(?:last|this|next|on|every|in|over the|this past) (?:\w+day|\d{4}|night|morning
    |evening|weekend|week|month|year|spring|summer|autumn|fall|winter)s?(?: morning| night)?
    |(?:\w+ ){1,3}(?:day|week|month|year)s? ago|growing up|as a (?:kid|child|teenager)
    |(?:back )?when i was (?:an? \w+|little|young(?:er)?|\d+|in (?:high )?\w+)))"""
ONLY_WHEN = pattern(rf"(?:.*, )?(?P<when>{WHEN}),?")
# What may come before the subject and be left out without changing the claim.
_PREAMBLE = r"""(?!hopefully|ideally|supposedly|apparently|usually|normally|rarely|occasionally)
    \w+ly\s|(?:wow|haha|yep|yup|man|nah|no|ha|for me|oh)\s
    |(?:in|at|after|during|since) (?:\w+ ){1,4}?(?=i\b)"""
SPEAKER = pattern(rf"""
    (?:(?:^|(?<=, )|(?<=: ))(?:{_PREAMBLE})?
    |\b(?:guess what|cause|news|why|except|though|glad|believe|tell (?:you|ya)|to say) )
    (?:(?P<when>{WHEN}),? )?(?P<subject>(?:i|im|we|my|our|me and|(?-i:[A-Z])\w+ and i)\b)
""")
UNSPOKEN_SUBJECT = pattern(rf"""
    (?:(?P<when>{WHEN}),? )?(?P<subject>(?:(?:just|finally|recently|also) )?
    (?:(?P<been>(?:always )?been (?:\w+ing|interested|into|an? (?:\w+ )?fan)|never been)
    |(?P<doing>gonna|still \w+ing|(?:work|plann|focus|hop|try)ing(?= on| to)|thinking(?= of
    | about \w+ing))
    |(?:love|enjoy|prefer|hate|miss|can't stand)(?= (?!it|th|your|how))|\w{{3,}}ed(?= (?:an?|my|some
    |up
    |to the) )
    |went|got|took|bought|won|started|joined|finished|adopted|moved|signed up
    |visited|met|made|found|wrote|spent|tried|played|watched|attended|landed|had(?= an? | to )
    |was(?= (?:so|super|really) )|haven't (?:been|had)|can't wait(?= to (?:go|take|visit|start))
    |didn't (?:make|win|get to))\b)
""")
MISLEADING_LEAD = pattern(r"\b(?:wonder|know why|not true|said|says|according to|example)\b")
SUBJECT = pattern(r"(?:i|we)\b")
_PRESENT = "|".join(sorted(HABIT_VERBS))
NEXT_PREDICATE = pattern(rf"""
    (?:,? and|,)(?: then)? (?=(?:{ADVERB} )?(?:(?:am|have|live|work|speak|own|prefer|hate|don't)\s
    |(?:{_PRESENT}|{IRREGULAR_PAST}|\w{{3,}}ed) (?:(?:an?|the|my|to|at|in|as|for|two|three) |")))
""")
# What follows an "it" that stands for nothing: "love it when", "it has been hard finding".
_EMPTY_IT = r"""(?:(?<=find it)|(?<=made it))(?: \w+){1,2} to\b|(?<=ma[kd]e it) to (?:the|an?)\b
    |(?:(?<=love it)|(?<=like it)|(?<=hate it)) when\b| (?:rain|snow)s
    |(?:'s| is| was| feels| felt)(?: \w+){0,2} (?:rewarding|fulfilling|satisfying|relaxing|good|fun
    |awesome|amazing|great) (?:to )?\w+(?: \w+){0,3} my\b
    |(?:'s been| has been| was)(?: \w+){1,3} (?:to \w+|\w+ing) \w+
    |(?:'s| is| has)(?: \w+){0,3} (?:dream|goal|important (?:to|for) me) (?:to|that)\b"""
LOOSE_WORD = pattern(rf"""
    \b(?:it(?!{_EMPTY_IT})
    |its|them|they|their|he|she|him|her|his|those(?! in need| who)|here|let me know|you|your|yours
    |ya|u
    |these(?! days)|this(?! (?:past |coming )?(?:morning|afternoon|evening|week|weekend|month|year
    |spring|summer|autumn|fall|winter|\w+day)\b)|there(?!'s an?\b| (?:is|are|was|were)\b)
    |(?<!learned )(?<!realized )(?<!realised )(?<!believe )that(?! (?:i|we|my|is|are|was|has|have
    |can|\w+s|\w+ed)\b)
    |(?:(?<=the )|(?<=new )|(?<=another ))(?:one|same)|(?<!day )(?:one|some)(?=$| (?:with|for|in|at
    |too)\b))\b
""")
NEW_THING = pattern(r"""
    (?:(?<=\w )(?<!s of )th(?:is|ese)|(?:(?<=ed )|(?<=took )|(?<=made )|(?<=got )|(?<=bought )
    |(?<=wrote )
    |(?<=found )|(?<=still have ))th(?:at|ose)(?= \w+(?: \w+){0,2}(?:$| (?:on|in|at|for|from|last
    |you)\b)))
    (?= (?!(?:my|our|you|your|they|she|are|were|world|past|coming|days|morning|afternoon|evening
    |week|weekend|month|year
    |spring|summer|autumn|fall|winter|\w+day|ones?|time|way|is|was|with|for|to|in|on|at|and|from|as
    |when|because|last|before|after|so|too|stuff|\w+ly|myself|out|up|while
    |during|about|by|the|a|an|of|one's)\b)[a-z]{3})
""")
POINTS_AT_SOMETHING = pattern(r"""
    \b(?:like|love|hate|prefer|enjoy|use|fan of|(?:live|work) (?:in|at|for)) th(?:is|ese)\b
""")
# What follows these did happen, whatever the rest of the clause says.
TAKEN_FOR_GRANTED = pattern(rf"""
    \b(?:when|after|since|'?cause) (?=(?:i|we)(?: {ADVERB})? {PAST_VERB}\b)
    |\b(?:tell (?:you|ya)|let (?:you|ya) know|to (?:say|mention|share that)
    |gotta say|turns out|news is
    |can't believe|(?:glad|happy|proud|lucky|grateful|thankful))(?: that)? (?=(?:i|we|my)\b)
    |\b(?:cool|great|amazing|crazy|love) how (?=\w+ )|\b(?:glad|happy|proud|excited) that\s
""")
SPLICE = pattern(r"(?:,| and) the \w+ (?:is|was|are|were|should|will)\b|, sounds\b")
OTHERS_AFFAIRS = pattern(rf"""
    (?<!people )(?<!those )(?<!anyone )(?<!others )\b(?:who|whose)\b
    |(?<=\w )(?:my|our|a) (?:\w+ )?{RELATION}(?:'s(?! (?:name|birthday|wedding))
    |(?: (?-i:[A-Z])\w+)? (?:is|has|was|had|lives|works|thinks|got|with(?! my| me| a \w+ of))\b)
""")
BOUNDARY = pattern(rf"""
    ,| (?:and|which|who|whose|when|where|that|so|since|after|as|if|'?cause|to|you {PAST_VERB}
    |t?here$)\b
""")
PHRASE = pattern(r" (?:on|in|at|with|for|from|about|like|during|through|by)\b")
STRANDED = pattern(r"\b(?:an?|the|my|and|or|but)$(?<!(?-i:A))")
TRAILING = pattern(r"""
    (?:,? (?:too|though|tho|as well|lol|haha|btw|by the way|anyway|fyi|to be honest|speaking of)
    |, \w+)$
""")
LAST_WORD = re.compile(r".*[\w\]%\"')+#]", re.DOTALL)
UNFINISHED = pattern(rf"""
    \b(?:an?|the|my|to|of|for|with|and|is|am|have|like|love|want|how|what|so|me|are|was|been|be|not
    |\w+ly|good|proud|on|in|at|just|{PAST_VERB})$
""")

# "The kayak I bought in May", wherever it stands, says that I bought a kayak in May.
THING_I_DID = pattern(rf"""
    \b(?P<determiner>an?|another|the|this|these|some|my) (?P<thing>(?:(?!(?:of|an?|the|my|to|in|on
    |and|when|since|that|which|time|day|way|reason|moment|place|ones?|things?|lot|bit|few|year|week
    |month|while|after|before|as|so|is|was|like|how|what|where)\b)[a-z-]+ ){{1,3}})(?:that |which )?
    (?P<act>(?:i|we)(?:(?:'ve|'m| have| am)(?: {ADVERB})?(?: been)? \w+ing(?: on)?
    |(?:'ve)?(?: {ADVERB})? (?!(?:was|were|had|said|thought|felt|went|wanted|needed|used|told
    |knew)\b)
    (?:{PAST_VERB}|read|keep|own|use)(?: on(?! \w)| to(?= (?:is|was)\b))?))
    (?P<rest> {WHEN}| (?:in|at|for|with|on|from) (?:(?:an?|the|my) )?\w+(?: \w+)?(?=\W*$| is ))?
    (?=\W*$|,| (?:is|are|was|were|has|have|remind\w*|helps?|and)\b)
""")

_NAME = r"(?P<name>(?-i:[A-ZÀ-Þ][^\W\d_]+(?:[ -][A-ZÀ-Þ][^\W\d_]+)?))"
_RELATIVE = rf"(?P<relation>(?:(?:best|older|younger|little|big|eldest|youngest|new) )?{RELATION})"
INTRODUCTION = pattern(rf"""
    my {_RELATIVE}(?:'s name is| is called| is named| is(?= \w+$)) {_NAME}(?!')\b
""")
NAMED_RELATIVE = pattern(rf"\bmy {_RELATIVE},? (?!I\b){_NAME}\b")
APPOINTMENT = pattern(rf"(?:my|our|the) (?:next )?{RELATION}(?:'s)? (?:appointment|visit|meeting)")
THING_PRONOUN = pattern(r"\b(?:it|them|they)\b")
NAMES_A_THING = pattern(rf"""
    (?:the |my |our |an? |(?!(?:{"|".join(sorted(FUNCTION_WORDS | SMALL_TALK))})\b))
    (?:[\w-]+,? ){{0,6}}?[\w-]+(?:'s| (?:is|are|was|were|has|have|can|\w+s))\s
""")
# These open as a sentence about a person would, and tell only of the speaker.
OWN_FEELING = pattern(r"""
    my favou?rite \w+ is\b|(?:work|school|college|uni) has been\b|\w+ has an? (?:way of
    |special place)
    |\w{4,}ing (?:has|is)\b|\w+(?: is|'s| has)(?: \w+){0,4}? (?:part of my
    |way (?:for me|to)
    |my thing|(?:helped|allowed|taught|given) me)\b
""")
DUMMY_IT = pattern(r"\bit(?:'s| is| was| felt)(?: \w+){1,3} (?:to|that|how|when|\w+ing)\b")
NICKNAME = pattern(rf"(?:(?:please|just|you can) )?call me (?!back|\w+day\b|asap){_NAME}\W*$")
NAME_FIRST = pattern(rf"(?!(?:he|she|this|that|it|here|there)\b){_NAME} is my {_RELATIVE}\b(?!')")


def claims_in(text: str, clause: Span, when: Span | None = None) -> Iterator[Claim]:
    """One for each thing that the clause says. `when` is a time that was set apart before it."""
    if nickname := NICKNAME.match(text, clause.start, clause.end):
        yield Claim(f"I go by {nickname['name']}", Span(clause.start, nickname.end("name")))
        return
    words = clause.of(text)
    opening = SPEAKER.search(words) or UNSPOKEN_SUBJECT.match(words)
    start = opening.start("subject") if opening else 0
    if opening and start and MISLEADING_LEAD.search(words, 0, start):
        return
    if opening and opening["when"]:
        when = Span(clause.start + opening.start("when"), clause.start + opening.end("when"))
    subject = ""
    if opening and opening.re is UNSPOKEN_SUBJECT:
        subject = "I've " if opening["been"] else "I'm " if opening["doing"] else "I "
    speaker = SUBJECT.match(words, start)
    for part in _predicates(text, Span(clause.start + start, clause.end), bool(speaker or subject)):
        if span := _standing_alone(text, part):
            said = _introduced(span.of(text))
            said = f"{subject}{said[0].lower()}{said[1:]}" if subject else said
            if when:
                time = when.of(text)
                said = f"{said} {time[0].lower()}{time[1:]}"
            yield Claim(said, Span(when.start if when else span.start, span.end))
        subject, when = f"{speaker[0]} " if speaker else "I ", None


def is_about_someone_else(claim: str) -> bool:
    """Pets are not people, and a dentist appointment is the speaker's own."""
    subject = subject_of(claim, 0, before=Subject(), continues=False)
    return subject.group not in ("", "pet") and not (
        APPOINTMENT.match(claim) or OWN_FEELING.match(claim)
    )


def can_be_referred_to(clause: str) -> bool:
    """Whether the clause names a thing, and stands alone itself."""
    return bool(
        NAMES_A_THING.match(clause)
        and not LOOSE_WORD.search(clause)
        and not MENTION.search(clause)
        and len(content_words(clause)) > 1
    )


def without_its_pronoun(clause: str) -> str | None:
    """The clause with a noun for its "it" or "they", if nothing else in it is loose."""
    if DUMMY_IT.search(clause):
        return None
    stand_in, count = THING_PRONOUN.subn(
        "music", clause.replace("'s ", " is ").replace("'re ", " are ")
    )
    is_alone = not LOOSE_WORD.search(stand_in) and not OTHERS_AFFAIRS.search(stand_in)
    return stand_in if count and is_alone and FIRST_PERSON.search(clause) else None


def background_of(text: str, clause: Span) -> Iterator[Claim]:
    """ "I went to Rome", from "I bought it when I went to Rome"."""
    if MISLEADING_LEAD.search(text, clause.start, clause.end):
        return
    if lead := TAKEN_FOR_GRANTED.search(text, clause.start, clause.end):
        yield from claims_in(text, Span(lead.end(), clause.end))
    elif match := THING_I_DID.search(text, clause.start, clause.end):
        thing = match["thing"].strip()
        article = "some" if singular(thing) != thing else "an" if thing[0] in "aeiou" else "a"
        said = f"{match['act']} {article} {thing}{match['rest'] or ''}"
        if not LOOSE_WORD.search(said) and not DENIAL.search(in_first_person(clause.of(text))):
            yield Claim(said, Span(*match.span()))


def relationship_in(text: str, clause: Span) -> Claim | None:
    """Who someone is to the speaker, which is all that may be kept about them."""
    if match := (
        INTRODUCTION.match(text, clause.start, clause.end)
        or NAME_FIRST.match(text, clause.start, clause.end)
    ):
        return Claim(match[0], Span(*match.span()))
    if match := NAMED_RELATIVE.search(text, clause.start, clause.end):
        return Claim(f"{match['name']} is my {singular(match['relation'])}", Span(*match.span()))
    return None


def trimmed(text: str, span: Span) -> Span:
    """Without the punctuation and emoji at its end."""
    words = LAST_WORD.match(text, span.start, span.end)
    return Span(span.start, words.end() if words else span.start)


def _predicates(text: str, clause: Span, has_a_speaker: bool) -> Iterator[Span]:
    start = clause.start
    for gap in NEXT_PREDICATE.finditer(text, clause.start, clause.end) if has_a_speaker else ():
        # In "I like to cook and go to the gym" the second verb is not the speaker's own.
        before = text[start : gap.start()]
        if len(before.split()) > 2 and not re.search(
            r"(?i)\b(?:like|love|want|hope|ready) to\b", before
        ):
            yield Span(start, gap.start())
            start = gap.end()
    yield Span(start, clause.end)


def _introduced(words: str) -> str:
    """ "I joined this choir" introduces the choir, as "I joined a choir" does."""

    def article(match: re.Match[str]) -> str:
        if match[0].lower() == "these":
            return "some"
        return "an" if words[match.end() + 1].lower() in "aeiou" else "a"

    return NEW_THING.sub(article, words)


def _standing_alone(text: str, span: Span) -> Span | None:
    """The claim up to the phrase in which it first leans on something outside itself."""
    words = trimmed(text, span).of(text)
    masked = words
    if not POINTS_AT_SOMETHING.search(words):
        masked = NEW_THING.sub(lambda match: "a".ljust(len(match[0])), words)
    found = (LOOSE_WORD.search(masked), OTHERS_AFFAIRS.search(words), SPLICE.search(words))
    faults = [match.end() if match.re is SPLICE else match.start() for match in found if match]
    if faults:
        cuts = [gap.start() for gap in BOUNDARY.finditer(words) if gap.start() < min(faults)]
        # Without its "with it", a denial would deny more than was said.
        phrases = []
        if not DENIAL.search(in_first_person(words)):
            phrases = [gap.start() for gap in PHRASE.finditer(words, 0, min(faults))]
        last = max(cuts, default=0)
        # After "to" comes the point of the sentence, so as much of that is kept as can be.
        is_purpose = words.startswith(" to ", last) and len(words[last : min(faults)].split()) > 3
        ends = [max(phrases, default=0), last] if is_purpose else [last or max(phrases, default=0)]
        pieces = (words[:end].rstrip(", ") for end in ends if end >= last)
        words = next((piece for piece in pieces if not UNFINISHED.search(piece)), "")
    if STRANDED.search(words):
        return None
    if (trailing := TRAILING.search(words)) and words.count(",") < 2 and " in " not in words[-30:]:
        words = words[: trailing.start()]
    return Span(span.start, span.start + len(words)) if words else None
