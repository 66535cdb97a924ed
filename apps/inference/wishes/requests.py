"""Cuts a person's words into clauses, and rewrites each way of asking as a plain command."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from apps.inference.english.sentences import SENTENCE_END
from apps.inference.english.words import word_set
from apps.inference.wishes.phrases import rule

MAX_CLAUSE_CHARACTERS = 250
# "I want to forget my ex" asks nothing of the agent.
IN_ONES_OWN_HEAD = rule(r"(?:\w+ )?(?:forget|remember|learn|making)")


class Manner(Enum):
    BARE = "bare"  # "forget my address", which may also be an idiom or lack its "I"
    ASKED = "asked"  # "please ...", "can you ...", "I want you to ..."
    WANTED = "wanted"  # "I want to ...": the person would be the one who acts
    WONDERED = "wondered"  # "can I ...", "will you ...": may only ask what is possible


@dataclass(frozen=True)
class Request:
    command: str
    manner: Manner
    is_question: bool
    preceding: str  # the message before and after the clause
    following: str

    @property
    def is_directive(self) -> bool:
        """Whether it tells the agent to act, which any wish that changes something must."""
        if self.manner is Manner.WANTED:
            return not IN_ONES_OWN_HEAD.match(self.command)
        return self.manner is Manner.ASKED or (self.manner is Manner.BARE and not self.is_question)


_ASKS = r"(?:please|(?:can|could|would) you|i(?:'d| would)? (?:want|like|need))\b"
BREAK = rule(rf"""
    [,;:](?:\s+|(?=[a-z]))|\s[-–]+\s|\s?[—…()]\s?
    |\s(?=(?:because|since|cause|but|so(?! far)|as (?:i|it))\b)
    |\s(?=and (?:then |also )?(?:{_ASKS}|i\b|i'|stop|don't|never|forget|delete|erase|wipe|remove
    |send|show|tell|give|close|cancel|confirm|start|let|just|book|find|help))
    |(?<!you)(?<!that)\s(?=(?:can|could) you\b|please (?:forget|delete|erase|stop|don't)\b)
    |\s(?=what (?:do|have) you\b)|(?<=wrong)\s(?=(?:i|it)\b)
""")
# After these, the rest of the sentence is supposed, reported, denied or habitual.
SUSPENDS = rule(r"""
    \b(?:if(?! (?:possible|you (?:can|could|would|don't mind)|(?:it's|that's) (?:ok|possible|not)))
    |when(?:ever)?|unless|once|after|before(?! (?:we|i) (?:go|start|begin|continue|leave|forget))
    |how(?! are)|why|where|in case|whether|should i|say|says|saying|type[sd]?
    |(?<!i )(?<!i just )(?:said|told|asked)|tells?(?! me)|telling|asks?|wrote|yelled|shouted
    |(?:was|were|he's|she's) like|goes|called|titled|named|command|phrase|words?|button
    |always|often|usually|sometimes|tend to|every (?:time|day|morning)
    |(?:(?<=\w )lets|allows?|enables?) \w+)\b
    |\b(?:don't|not|never|ever)$
""")
# Any other words before a colon introduce someone else's, or an example.
HEADING = rule(r"""
    \b(?:request|favou?r|question|thing|p\.?s|btw|fyi|also|please|note|important|urgent|again|ok
    |okay|actually|gdpr|update|edit|correction|quick \w+)$
""")
# One of several things that are being weighed or forbidden.
ALTERNATIVE = rule(r"[^.!?\n]*, n?or\b(?! at least)")
# "I go out and forget my keys": a bare verb after "and" shares the subject, and any "not".
HAS_SUBJECT = rule(r"\b(?:i|we|he|she|they|people|you|don't|not|never)\b")
LEAD_IN = rule(r"""
    (?:(?:and|but|so|also|then|now|well|oh|ok|okay|hi|hello|hey|yes|yeah|alright|no(?! need| more)
    |sure|um
    |thanks|thank you|sorry|actually|anyway|btw|by the way|wait|oops|hmm|fine|first|finally|ps|ugh
    |from now on|going forward|for now|honestly|seriously|just|there
    |out of (?:curiosity|interest)|right(?! to| of)
    |good (?:morning|afternoon|evening))\b\s*|[^\w\[\ue000]+)*
""")
_LAW = r"""(?:(?:the |my )?(?:uk |eu )?(?:gdpr|ccpa|data protection (?:law|act))(?: rights)?
    (?: art(?:icle|\.)? ?\d+)?|art(?:icle|\.)? ?\d+(?: (?:of )?(?:the )?gdpr)?)"""
LEGAL_BASIS = rule(rf"\s?\b(?:under|per|as per|pursuant to|in (?:line|accordance) with) {_LAW}\s?")
COURTESY = rule(r"""
    (?: (?:please|thanks|thank you|(?<!for )(?:right )?now|asap|immediately|right away|too
    |as well|ok|okay|permanently|completely|entirely|for good|forever|exactly|so far|anyway
    |already|at all|lol|if (?:you can|possible|you have it)|from now on|going forward
    |without (?:undue )?delay|(?<!have )(?<!file )(?<!ed )for me)|[^\w\]\ue001]){1,8}$
""")
_SOFTENER = r"(?:(?:please|kindly|just|also|now|maybe|possibly|permanently|completely|quickly) )*"
_I_WANT = r"""(?:i(?:'d| would)?(?: (?:really|just|also|hereby|formally|now))*
     (?:want|like|love|need|wish|prefer|demand|request|ask|insist)
    |i(?:'m| am)(?: hereby| formally)? (?:asking|requesting|writing to (?:request|ask)))"""
FRAMES = [
    (manner, rule(rf"{source} {_SOFTENER}"))
    for manner, source in [
        (
            Manner.ASKED,
            rf"""(?:{_SOFTENER}(?:(?:can|could) you|(?:would|will) you (?:please|kindly|be able to)
            |{_I_WANT}(?: for)? you to|{_I_WANT} (?:that|it if|if) you(?: could| would)?
            |i(?:'d| would) (?:rather|prefer) you
            |you (?:can|may|should|must|need to|have to)(?: go ahead and)?
            |(?:i was wondering|i wonder|any chance|is there any way|do you think)(?: if)?
             you (?:could|can)|go ahead and|feel free to|make sure (?:to|you)
            |(?:i'd|i would|it'd|it would) (?:appreciate it|be \w+) if you(?: could| would)?
            |(?:it's|it is|i'm|i am) (?:ok|okay|fine|happy|ready)(?: for you)? to(?<!happy to)
            (?<!ready to))|please|kindly)""",
        ),
        (
            Manner.WANTED,
            rf"(?:{_I_WANT}(?: to)?|let me|let'?s|can we|i(?:'m| am) (?:curious|wondering))",
        ),
        (
            Manner.WONDERED,
            r"""(?:(?:can|could|may) i|(?:would|will) you|is it possible to
            |am i able to)""",
        ),
    ]
]
SOFTENERS = rule(_SOFTENER)

_LOSES_ITS_E = word_set("delet eras remov wip purg paus resum stor sav giv updat chang")
_VERB_OF = {
    **{"forgotten": "forget", "forgetting": "forget", "forgot": "forget", "stopping": "stop"},
    **{"stopped": "stop", "deletion": "delete", "erasure": "erase", "removal": "remove"},
    **{"gone": "delete", "rectification": "correct", "didn't": "don't"},
}
_DONE = "deleted|erased|removed|wiped|purged|cleared|forgotten|gone|exported|paused|resumed"
PASSIVE = rule(rf"""
    (?:have |get |that )?(?!.*\bright to)(?P<object>.+?)(?: to be| be| is)?(?: permanently)?
     (?P<verb>{_DONE})(?P<rest> from .+)?
""")
NOMINAL = rule(r"""
    (?:request |for )?(?:the |an? )?(?:\w+ )?(?P<verb>deletion|erasure|removal|export|rectification)
     of (?P<object>.+)
""")
WOULD_YOU_MIND = rule(r"^(?:would|do) you mind (?P<denied>not )?(?P<verb>\w+ing)\b")
UNWANTED = rule(r"""
    ^(?:i (?:don't|no longer) (?:want|need|consent to) you(?: to)?
    |(?:there's )?no need (?:for you )?to
    |you (?:don't (?:need|have) to|shouldn't|must not)) (?P<verb>\w+)
""")
# "You can delete my data?" is surprise, where "can you" is a request.
ECHO = rule(r"(?:you|it's) ")
TAG = rule(r", (?:ok|okay|alright|please|will you|would you)$")
FRONTED = rule(r"(?:^|(?<=[.!?] ))((?:in|from) your (?:memory|records)),? ([^.!?,\n]+)")
BACKSHIFTED = rule(rf"^(?:{_DONE}|forgot|stopped|didn't)\b")


def requests_in(text: str) -> Iterator[Request]:
    text = FRONTED.sub(r"\2 \1", text)
    for start, end in _sentences(text):
        is_question = "?" in text[end : end + 2] and not TAG.search(text, start, end)
        opened_at = start
        for gap_start, gap_end in [*_breaks(text, start, end), (end, end)]:
            clause, before = text[start:gap_start], text[opened_at:start]
            if 0 < len(clause) <= MAX_CLAUSE_CHARACTERS:
                command, manner = _as_command(clause, is_question=is_question)
                is_joined = clause.lower().startswith("and ") and HAS_SUBJECT.search(before)
                is_dependent = is_joined or (before and ALTERNATIVE.match(text, gap_start))
                if command and not (is_dependent and manner is Manner.BARE):
                    yield Request(command, manner, is_question, text[:start], text[gap_start:])
            introduces = text.startswith(":", gap_start) and not HEADING.search(clause)
            if introduces or SUSPENDS.search(clause):
                break
            start = gap_end


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in SENTENCE_END.finditer(text):
        if not text.endswith(("art", "Art"), 0, end.start()):  # "Art. 17"
            yield start, end.start()
            start = end.end()
    yield start, len(text)


def _breaks(text: str, start: int, end: int) -> list[tuple[int, int]]:
    return [gap.span() for gap in BREAK.finditer(text, start, end)]


def _as_command(clause: str, *, is_question: bool) -> tuple[str, Manner]:
    words = _after(LEAD_IN, " ".join(LEGAL_BASIS.sub(" ", clause).split()))
    if is_question and ECHO.match(words):
        return words, Manner.BARE
    words = UNWANTED.sub(lambda match: f"please don't {_plain_verb(match['verb'])}", words)
    words = WOULD_YOU_MIND.sub(_minded, words)
    words, manner = _unframed(words)
    command = COURTESY.sub("", words)
    if manner is Manner.BARE and "please" in words[len(command) :].lower():
        return command, Manner.ASKED
    if manner is Manner.ASKED:  # "I'd rather you forgot ..."
        return BACKSHIFTED.sub(lambda verb: _plain_verb(verb[0]), command), manner
    if manner is not Manner.BARE and (
        turned := NOMINAL.fullmatch(command) or PASSIVE.fullmatch(command)
    ):
        verb, rest = _plain_verb(turned["verb"]), turned.groupdict().get("rest") or ""
        thing = "me" if turned["object"].lower() == "be" else turned["object"]
        return f"{verb} {thing}{rest}", Manner.ASKED if manner is Manner.WANTED else manner
    return command, manner


def _unframed(words: str) -> tuple[str, Manner]:
    for manner, frame in FRAMES:
        if match := frame.match(words):
            return words[match.end() :], manner
    return _after(SOFTENERS, words), Manner.BARE


def _after(opening: re.Pattern[str], words: str) -> str:
    match = opening.match(words)
    return words[match.end() :] if match else words


def _minded(match: re.Match[str]) -> str:
    return ("please don't " if match["denied"] else "please ") + _plain_verb(match["verb"])


def _plain_verb(word: str) -> str:
    word = word.lower()
    stem = re.sub("(?:ing|ed)$", "", word)
    return _VERB_OF.get(word) or (f"{stem}e" if stem in _LOSES_ITS_E else stem)
