"""Praise for a kind of thing, which tells what the speaker likes: "Owls are amazing"."""

from apps.inference.extraction.others import group_of
from apps.inference.extraction.words import FUNCTION_WORDS, SMALL_TALK, Span, pattern, singular
from apps.inference.statements.claims import LOOSE_WORD, OTHERS_AFFAIRS, Claim, trimmed
from apps.inference.statements.lasting import ERRANDS, VAGUE
from apps.inference.statements.statement import CALENDAR_WORDS
from apps.inference.statements.voice import DEGREE

_NOT_A_NOUN = "|".join(sorted(FUNCTION_WORDS | SMALL_TALK))
# "Great", "fine" and "perfect" are left out, since they also accept an offer.
PRAISE = pattern(rf"""
    (?P<thing>"[^"]{{2,60}}"|(?!(?:{_NOT_A_NOUN})\b)[a-z]+(?: (?!(?:your|you|that|this
    |it)\b)[a-z]+){{0,5}}?)
    (?: (?:really|sure|always|truly|definitely|do|does|can))*
    (?:(?:'s| is| are| be){DEGREE}(?<! not) (?:(?P<grand>amazing|awesome|incredible|wonderful
    |the best)
    |relaxing|calming|therapeutic|soothing|fascinating|refreshing|rewarding|fulfilling)
    (?= and \w+$|$| (?:way|companion|friend)s?\b)
    |(?:'s| is| are){DEGREE}(?<! not) (?:such )?(?:an? (?:great|fun|awesome)|the best) way to\b
    | (?:has|have) a way of\b| (?:brings?|gives?)(?: us)?(?: so much| such| a lot of)? (?:joy
    |happiness|peace|comfort)\b
    | makes? (?:us|life)(?: so)?(?: much)? (?:happy|happier|better)\b)
""")
SINGULAR = pattern(r"'s\b|\b(?:is|has|brings|gives|makes|does)\b")
UNBEATEN = pattern(
    r"(?:there(?:'s| is) )?nothing (?:beats|(?:quite )?like|better than) (?!th[ai][ts])\w+ \w+"
)


def praise_in(text: str, clause: Span) -> Claim | None:
    span = trimmed(text, clause)
    words = span.of(text)
    if LOOSE_WORD.search(
        words.removeprefix("There").removeprefix("there")
    ) or OTHERS_AFFAIRS.search(words):
        return None
    if UNBEATEN.match(words):
        return Claim(f"I think {words[0].lower()}{words[1:]}", span)
    match = PRAISE.match(words)
    if not match:
        return None
    thing = match["thing"]
    nouns = thing.lower().split()
    if any(group_of(noun) not in ("", "pet") or singular(noun) in CALENDAR_WORDS for noun in nouns):
        return None
    if singular(nouns[-1]) in ERRANDS or all(singular(noun) in VAGUE for noun in nouns):
        return None
    is_a_kind = nouns[0].endswith("ing") or (
        singular(nouns[-1]) != nouns[-1] and not SINGULAR.search(match[0], match.end("thing"))
    )
    # A lone name that is "amazing" may be a person's, or the agent's own.
    if match["grand"] and not (is_a_kind or thing.startswith('"')):
        return None
    if is_a_kind and thing[1:].islower():
        words = words[0].lower() + words[1:]
    return Claim(f"I think {words}", span)
