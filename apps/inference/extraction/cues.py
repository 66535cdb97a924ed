"""Whether a span stands where a value of the field would stand."""

import re
from functools import lru_cache

from apps.inference.extraction.matching import Phrase
from apps.inference.extraction.others import GROUP_OF, is_of_the_speaker
from apps.inference.extraction.parts import Part
from apps.inference.extraction.phrases import ENDING
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.sorts import NAME
from apps.inference.extraction.words import Span, find_words, pattern

# What may come between a cue and its value.
FILLER = pattern(r"""
    (?:[\s$€£"]|(?:an?|the|my|our|on|about|around|roughly|just|also|both|now|only|very|quite|really
    |mostly|mainly|usually|some|two|three|four|severe|mild|strict|complete|fluent|new|playing)\b
    |\[ADDRESS_\d+\],?(?: in\b)?)*
""")
GOVERNOR = pattern(r"""
    \b(?P<subject>(?:i|we)(?:'m|'re|'ve| am| are| have)? (?:\w+ly |just |also )?
    |to )?(?P<word>[\w-]+)
    (?: (?:it|them|me|us))?(?: (?:at|in|on|to|with|from|for|by|of|out|back)){0,2}
    (?: (?:an?|the|my|our|some))? [$€£]?$
""")
IN_A_PLACE = pattern(r"\b(?:in|near|around)(?= (?:the )?(?-i:[A-Z]))")
SIDE = pattern(r"\b(?:(?P<from>from|out of|between)|(?P<to>to|until|till|through)) (?:the )?$")


def cue_starts(part: Part, profile: Profile) -> dict[int, float]:
    """The offsets at which the clause announces a value, each with how clearly, up to 1."""
    starts = {naming.value_start: naming.thing.is_label(profile) for naming in part.namings}
    for cue in _cues(profile):
        for match in cue.finditer(part.body):
            if profile.is_about_relation or is_of_the_speaker(part.body, match):
                starts[part.opening + match.end()] = 1
    return {start: strength for start, strength in starts.items() if strength > 0}


def has_idiom(part: Part, profile: Profile) -> bool:
    return any(cue.search(part.body) for cue in _cues(profile))


def hint_starts(part: Part, profile: Profile) -> dict[int, float]:
    hint = profile.familiar.hint if profile.familiar else IN_A_PLACE if profile.is_place else None
    hints = hint.finditer(part.phrase.text) if hint else ()
    return {part.clause.start + match.end(): 1.0 for match in hints}


def strength_at(text: str, starts: dict[int, float], span: Span) -> float:
    strengths = [
        strength
        for start, strength in starts.items()
        if start <= span.start and FILLER.fullmatch(text, start, span.start)
    ]
    return max(strengths, default=0)


def governed(text: str, part: Part, profile: Profile, span: Span) -> float:
    """Whether the word it hangs on is the field's: "I drive a ..." for "The car you drive".

    It is -1 when that word is an unrelated verb.
    """
    governor = GOVERNOR.search(text, max(part.clause.start, span.start - 60), span.start)
    if not governor:
        return 0
    word = Phrase(governor["word"])
    return word.echoes(profile) or -bool(governor["subject"] and word.words)


def diverted(text: str, part: Part, profile: Profile, span: Span) -> float:
    """Whether the label's word only describes another noun here: "a birthday party"."""
    named = [word for word in part.words if word.stem in profile.keywords.stems]
    if not named or named[-1].overlaps(span) or 0 < span.start - named[-1].end < 3:
        return 0
    head = following_noun(text, named[-1], part.clause)
    return 1 - head.keeps_to(profile) if head else 0


def following_noun(text: str, span: Span, clause: Span) -> Phrase | None:
    """The word that the span describes or counts, if there is one."""
    following = find_words(text, Span(span.end, min(clause.end, span.end + 40)))[:1]
    if not following or text[span.end : following[0].start] not in (" ", "-"):
        return None
    is_noun = following[0].is_content and following[0].lower not in ENDING
    return Phrase(following[0].text) if is_noun else None


def direction(text: str, part: Part, profile: Profile, span: Span) -> float:
    """1 for the field's own end of "from Oslo to Athens", and -1 for the other."""
    side = SIDE.search(text, max(part.clause.start, span.start - 16), span.start)
    if not side or not profile.side:
        return 0
    return 1 if side.lastgroup == profile.side else -1


@lru_cache(maxsize=1024)
def _cues(profile: Profile) -> list[re.Pattern[str]]:
    cues = [profile.familiar.cue] if profile.familiar else []
    if profile.sort is NAME and profile.is_about_relation:
        words = "|".join(word for word, group in GROUP_OF.items() if profile.concerns(group))
        cues.append(
            pattern(rf"""
                \b(?:(?:{words})s?(?:'s name is|'s called|(?: is| are)?(?: called| named)|,| is)?
                |(?:his|her) name(?: is|'s)|s?he(?:'s| is) called)(?= (?-i:[A-Z]))
            """)
        )
    return cues
