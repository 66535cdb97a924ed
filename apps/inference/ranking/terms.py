"""The terms by which a memory is found: stems of its words, and markers of what sort it is.

Terms are stored, so a change here reaches only the memories that are written afterwards.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from enum import StrEnum

from Stemmer import Stemmer  # type: ignore[import-not-found]

from apps.inference.ranking.english import BASE_FORMS, FUNCTION_WORDS, OWN_PAST, TIME_WORDS

MAX_TERM_LENGTH = 40
SPEAKER_PREFIX = "@"

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces do not set a word apart.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U0003134f"
)
HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]")
# Indic vowel signs are not letters to `\w`, and would cut a word apart.
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])"
TOKEN = re.compile(rf"([{UNSPACED}]+)|({LETTER}+(?:'{LETTER}+)*)")
# Accents, and the vowel points of Hebrew and Arabic, which people often leave out.
OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]")
CLITIC = re.compile(r"^(?:[cdjlmnst]|qu)'(?=..)|'(?:s|m|re|ve|d|ll)$")
SPEAKER = re.compile(r"\s*([^\W\d_][\w.'-]{0,30}(?: [\w.'-]{1,30}){0,2}): ")
ENDS_IN_QUESTION = re.compile(r"\?\s*(?:\[[^\[\]]*\]\s*)?$")
# Capitals after a comma or a greeting are mostly the name of whoever is addressed.
NAME = re.compile(r"""\b[a-z]+ ["“']?[A-Z][A-Za-z]|["“]\w""")
WRITTEN_AS_NAME = re.compile(r"(?<=[a-z0-9] )[A-Z][A-Za-z]+")


class Marker(StrEnum):
    """No word holds a "#", so these cannot be typed."""

    SPOKEN = "#spoken"
    TIME = "#time"
    NAME = "#name"
    EVENT = "#event"
    MANNER = "#manner"  # added by whoever stores the memory, since a model judges it
    QUESTION = "#question"
    ENDS_IN_QUESTION = "#asks"


def terms_of(text: str) -> list[str]:
    """The distinct terms to store with a memory."""
    folded = fold(text)
    speaker = SPEAKER.match(folded)
    names = words_of(speaker[1]) if speaker else []
    terms = [
        *stems_of(text),
        *(SPEAKER_PREFIX + stem(name) for name in names),
        *(marker.value for marker in _markers(text, folded)),
    ]
    return list(dict.fromkeys(terms))


def stems_of(text: str) -> list[str]:
    """Distinct, and without grammar words unless they are written as names: Will, May, the US."""
    ignored = FUNCTION_WORDS.difference(map(str.lower, WRITTEN_AS_NAME.findall(text)))
    return list(dict.fromkeys(stem(word) for word in words_of(fold(text)) if word not in ignored))


def fold(text: str) -> str:
    """Without case, accents or typographic variants."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text.replace("’", "'")).casefold()
    return unicodedata.normalize("NFC", OPTIONAL_MARKS.sub("", apart))


def words_of(folded: str) -> list[str]:
    """Where a script has no spaces, each pair of characters stands in for a word."""
    words = []
    for run, word in TOKEN.findall(folded):
        if word:
            words.append(CLITIC.sub("", word)[:MAX_TERM_LENGTH])
        else:
            words += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
            words += HAN.findall(run)
    return words


class _PerThread(threading.local):
    def __init__(self) -> None:
        # A stemmer is not thread-safe, and its cache would hold people's words.
        self.stemmer = Stemmer("english", maxCacheSize=0)


_per_thread = _PerThread()


def stem(word: str) -> str:
    return str(_per_thread.stemmer.stemWord(BASE_FORMS.get(word, word)))


def _markers(text: str, folded: str) -> Iterator[Marker]:
    if SPEAKER.match(folded):
        yield Marker.SPOKEN
    if TIME_WORDS.search(folded):
        yield Marker.TIME
    if NAME.search(text):
        yield Marker.NAME
    if OWN_PAST.search(folded):
        yield Marker.EVENT
    if "?" in folded:
        yield Marker.QUESTION
    if ENDS_IN_QUESTION.search(folded):
        yield Marker.ENDS_IN_QUESTION
