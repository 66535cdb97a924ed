"""What a clause takes for granted: whoever says "my dog" has one."""

from apps.inference.extraction.others import RELATIONS
from apps.inference.extraction.stance import OVER_LATER
from apps.inference.extraction.words import FUNCTION_WORDS, Span, pattern, singular
from apps.inference.statements.claims import Claim

_MORE_PETS = "puppies pup doggo doggy doggie pooch kitty kitties turtle tortoise bird snake bunny"
_PETS = "|".join([*RELATIONS["pet"].split(), *_MORE_PETS.split()])
_SMALL = "|".join(sorted(FUNCTION_WORDS))
# The word that follows must not make a compound, as in "my horse painting".
HOUSEHOLD = pattern(rf"""
    \b(?:my|our) (?:(?:cute|adorable|lovely|sweet|beloved|precious|other) )?(?P<thing>(?:(?:two
    |three|four|five|new|little|young|old|rescue|pet) ){{0,2}}
    (?:(?:{_PETS})s?|fur ?bab(?:y|ies)|furry (?:friend|companion)s?|kids|children))
    (?=[,.!?']|$| (?:{_SMALL}|\w+(?:s|ed)|love|like|(?-i:[A-Z])\w+)\b)
""")
# Things that are kept for years, and that say something of whoever keeps them.
BELONGING = pattern(rf"""
    \b(?:my|our) (?:own )?(?P<thing>(?:(?!(?:{_SMALL}|old|first|last|next|dream
    |favou?rite)\b)[a-z]+ )?
    (?:guitar|piano|violin|cello|drum kit|garden|allotment|blog|podcast|youtube channel|collection
    |business|studio|workshop|band|bike|motorbike|boat))(?=[,.!?]|$| (?:{_SMALL})\b)
""")
# Never as the subject: that sentence is about them, and is left alone.
RELATIVE = pattern(r"""
    \b(?:with|for|to|from|of|and) my (?P<thing>(?:(?:two|three|little|older|younger) )?
    (?:son|daughter|brother|sister|sibling)s?)\b(?![-'])(?! (?:is|has|was|had|in law|\w+(?:s|ed))\b)
""")
TRIP = pattern(r"""
    \bfrom (?:my|our) (?:(?:last|recent) )?(?P<trip>(?:trip|vacation|holiday|visit) (?:to|in)
    (?: the)?(?: (?-i:[A-Z])\w+)+)
""")
GONE = pattern(r"\b(?:lost|late|dead|sold|gave away|put down|miss|future|was|were|had)\b")


def implied_by(text: str, clause: Span, *, on_an_errand: bool) -> Claim | None:
    words = clause.of(text)
    if trip := TRIP.search(text, clause.start, clause.end):
        return Claim(f"I went on a {trip['trip']}", Span(*trip.span()))
    match = HOUSEHOLD.search(words)
    if not match and not on_an_errand:
        match = BELONGING.search(words) or RELATIVE.search(words)
    if not match or GONE.search(words) or OVER_LATER.search(words):
        return None
    thing = match["thing"]
    is_plural = thing.endswith("children") or singular(thing) != thing
    article = "" if is_plural else "an " if thing[0].lower() in "aeiou" else "a "
    span = Span(clause.start + match.start(), clause.start + match.end())
    return Claim(f"I have {article}{thing}", span)
