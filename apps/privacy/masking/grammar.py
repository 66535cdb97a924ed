"""The small words that tie a name to its value, in any language. All read simplified text."""

import re

from apps.privacy.masking.phrases import EAST_ASIAN, LETTER
from apps.privacy.masking.vocabulary import words_pattern
from apps.privacy.masking.words import CALENDAR_WORDS, FUNCTION_WORDS

WORD_START = rf"(?:(?<!{LETTER})|(?=[{EAST_ASIAN}]))"
IS = words_pattern("is")
MY = words_pattern("my")
OF = words_pattern("of")
CHANGES = words_pattern("changes")
LINK = words_pattern("is", "my", "links")

ONLY_LINKS = re.compile(rf"(?:{LINK}|(?!{LETTER})[\W_])*+")
HAS_IS = re.compile(rf"{WORD_START}{IS}|[:=]")
ENDS_IN_IS = re.compile(rf"(?:{HAS_IS.pattern}|[-—])[\s\"'、]*$")
HAS_MY = re.compile(rf"{WORD_START}{MY}")
SENTENCE_END = re.compile(r"(?<=[\w\ufffc]{4})[.!;] +(?!it'?s|it is|the number|here)|\n\s*\n|[。।]")
_EVERYDAY = re.compile(words_pattern("everyday", "is", "my", "of", "links", "replies"))


def is_everyday(word: str) -> bool:
    """Whether this is a common word or a remark about a password, as opposed to one."""
    return word in FUNCTION_WORDS or word in CALENDAR_WORDS or bool(_EVERYDAY.fullmatch(word))
