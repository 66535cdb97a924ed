"""What a clause takes for granted: whoever says "my dog" has one."""

from apps.inference.extraction.others import RELATIONS
from apps.inference.extraction.stance import OVER_LATER
from apps.inference.extraction.words import FUNCTION_WORDS, Span, pattern, singular
from apps.inference.statements.claims import Claim

_PETS = "|".join([*RELATIONS["pet"].split(), "puppies", "pup", "turtle", "bird", "snake"])
# The word that follows must not make a compound, as in "my horse painting".
HOUSEHOLD = pattern(rf"""
    \b(?:my|our) (?P<thing>(?:(?:two|three|four|five|new|little) )?(?:(?:{_PETS})s?|kids|children))
    (?=[,.!?]|$| (?:{"|".join(sorted(FUNCTION_WORDS))}|\w+(?:s|ed)|love|like|(?-i:[A-Z])\w+)\b)
""")
GONE = pattern(r"\b(?:lost|late|dead|sold|gave away|put down|miss|future|was|were|had)\b")


def implied_by(text: str, clause: Span) -> Claim | None:
    words = clause.of(text)
    match = HOUSEHOLD.search(words)
    if not match or GONE.search(words) or OVER_LATER.search(words):
        return None
    thing = match["thing"]
    is_plural = thing.endswith("children") or singular(thing) != thing
    article = "" if is_plural else "an " if thing[0].lower() in "aeiou" else "a "
    span = Span(clause.start + match.start(), clause.start + match.end())
    return Claim(f"I have {article}{thing}", span)
