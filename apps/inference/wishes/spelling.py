"""Mends chat spellings and slips, so that the grammar needs only one form of each word."""

import re
from collections.abc import Iterator

SHORTHAND = {
    **{"u": "you", "ya": "you", "ur": "your", "yr": "your", "abt": "about", "bout": "about"},
    **{
        "pls": "please",
        "plz": "please",
        "wat": "what",
        "wht": "what",
        "teh": "the",
        "thx": "thanks",
    },
    **{"dont": "don't", "cant": "can't", "im": "I'm", "ive": "I've", "youve": "you've"},
    **{"youre": "you're", "thats": "that's", "whats": "what's", "isnt": "isn't"},
    **{"wanna": "want to", "gimme": "give me", "lemme": "let me", "kno": "know", "knwo": "know"},
    **{"shouldnt": "shouldn't", "rember": "remember", "whatcha": "what do you", "d'you": "do you"},
}
KEY_WORDS = (
    "forget delete erase remember remembering everything memory memories information export "
    "resume pause correct please forgotten personal"
)
# One slip away from a key word, but words themselves.
REAL_WORDS = {"ease", "erse", "pease"}
WORD = re.compile(r"[A-Za-z]+(?:'[A-Za-z]+)?")


def _slips(word: str) -> Iterator[str]:
    """A letter doubled, dropped or swapped with the next. A changed one would give "forgot"."""
    for at in range(1, len(word)):
        yield word[: at + 1] + word[at:]
        if at < len(word) - 1:
            yield word[:at] + word[at + 1 :]
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


MENDED = SHORTHAND | {
    slip: word
    for word in KEY_WORDS.split()
    for slip in _slips(word)
    if slip != word and slip not in REAL_WORDS
}


def has_a_slip(lowered: str) -> bool:
    return not MENDED.keys().isdisjoint(WORD.findall(lowered))


def respelled(text: str) -> str:
    return WORD.sub(lambda word: MENDED.get(word[0].lower(), word[0]), text)
