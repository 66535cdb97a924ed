"""English words: their stems, and which ones carry meaning."""

import re

WORD = re.compile(r"\[[A-Z_]+_\d+\]|[^\W_]+(?:'[^\W_]+)*")
PLURAL = re.compile(r"(?<=ch|sh|ss)es$|(?<=[xo])es$|s$")
SUFFIX = re.compile(r"(?:able|ance|ation|ing|ure|ed|er|ic|ly|al|y|e)$")
# One character for one, so that offsets into the result are offsets into the original.
# The four letters match ASCII ones in a case-blind pattern, but would not lower to them.
PLAIN_PUNCTUATION = str.maketrans("’‘`´“”„\u00a0\tİıſ\u212a", "''''\"\"\"  IisK")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def pattern(source: str) -> re.Pattern[str]:
    """A case-blind pattern. Line breaks in the source, and the indents after them, are ignored."""
    return re.compile(re.sub(r"\n\s*", "", source), re.IGNORECASE)


FUNCTION_WORDS = word_set("""
    a an the this that these those some any each every all both either neither no not nor another
    other others such i i'm i've i'd i'll im ive me my mine myself we we're we've we'd we'll us our
    ours you you're you've you'd you'll your yours he he's him his she she's her hers it it's its
    it'll they they're them their that's that'll there there's here here's what what's which who
    whom whose when where why how whether am is are was were be been being do does did done have
    has had having will would shall should can could may might must don't doesn't didn't isn't
    aren't wasn't can't cannot won't wouldn't haven't hasn't hadn't weren't couldn't shouldn't
    dont cant let let's and or but so if as than then
    because since while though although of in on at to for from with without by about into onto
    over under up down out off near around through via per during before after between within
    very too also just only really quite rather still now ever never always usually often mostly
    actually maybe perhaps probably definitely even again already yet else more most much many
    something anything nothing everything someone anyone somewhere anywhere someplace one ones
    none several few besides except outside inside together across against along behind beyond
""")
# Words of asking and politeness. They fill most turns and say nothing about any field.
SMALL_TALK = word_set("""
    yes yeah yep yup nope nah ok okay sure please thanks thank hi hello hey bye goodbye sorry oh
    well hmm um uh great good fine nice perfect awesome cool right correct alright excellent lot
    sounds sound help need needs want wants wanna like likes love prefer prefers preferably find
    get got make look looking search searching try trying see show tell give know think go going
    take use keep thing things way kind type sort appreciate assistance suggest suggestions
    recommend possible instead anyway idea mind dunno idk unsure cheers lol haha wow huh pardon
    nevermind interesting later
""")


def plain(text: str) -> str:
    return text.translate(PLAIN_PUNCTUATION)


def content_words(text: str) -> list[str]:
    return [
        word.removesuffix("'s") for word in map(str.lower, WORD.findall(text)) if _is_content(word)
    ]


def _is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS and word not in SMALL_TALK and word[0].isalpha()


def singular(word: str) -> str:
    if len(word) <= 3 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    return word[:-3] + "y" if word.endswith("ies") else PLURAL.sub("", word)


def stem(word: str) -> str:
    """A crude stem, so that "smokes", "smoking" and "smoker" meet."""
    if " " in word:
        verb, _, particle = word.partition(" ")
        return f"{stem(verb)} {particle}"
    word = singular(word.lower().removesuffix("'s"))
    root = SUFFIX.sub("", word)
    root = root if len(root) >= 3 else word
    return root[:-1] if root[-2:-1] == root[-1:] else root
