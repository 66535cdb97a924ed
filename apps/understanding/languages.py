"""Which language a text is in, as far as that can be told.

The script decides where it can. Otherwise py3langid gives each language a probability. Its guesses
on a few words are poor, so both answers here prefer "unsure" to a wrong language.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from apps.core.languages import COVERED, ENGLISH

CHARACTERS_READ = 500
_LEAST_FOR_COVERED = 0.2
_LEAD_OVER_ENGLISH = 20
_LEAD_OVER_THE_NEXT = 2
_SURE_OF_UNCOVERED = 0.4
_MOST_LEFT_FOR_COVERED = 0.05
_FEWEST_WORDS_TO_REFUSE = 4
_FEWEST_LETTERS_OF_A_SCRIPT = 6

# By the first word of a letter's name in Unicode. None of the covered languages uses these.
_LANGUAGE_OF_SCRIPT = {
    **{"ARMENIAN": "hy", "BENGALI": "bn", "ETHIOPIC": "am", "GEORGIAN": "ka", "GREEK": "el"},
    **{"GUJARATI": "gu", "GURMUKHI": "pa", "HEBREW": "he", "KANNADA": "kn", "KHMER": "km"},
    **{"LAO": "lo", "MALAYALAM": "ml", "MYANMAR": "my", "ORIYA": "or", "SINHALA": "si"},
    **{"TAMIL": "ta", "TELUGU": "te", "THAANA": "dv", "THAI": "th", "TIBETAN": "bo"},
}
_WRITTEN_WITHOUT_SPACES = ("KHMER", "LAO", "MYANMAR", "THAI", "TIBETAN")
# Dialects and close kin, which the detector also names for casual text in the covered language.
_COUNTED_AS = {
    **dict.fromkeys(("arz", "ary"), "ar"),
    **dict.fromkeys(("ms", "jv", "ace"), "id"),
    **dict.fromkeys(("wuu", "yue"), "zh"),
    **dict.fromkeys(("an", "ext"), "es"),
    **dict.fromkeys(("lij", "vec"), "it"),
    **dict.fromkeys(("wa", "gcf", "gcr"), "fr"),
    **{"nb": "no", "nn": "no", "fil": "tl", "hbo": "he", "grc": "el", "uzs": "uz"},
    **{"pcm": "en", "gl": "pt", "crh": "tr", "lb": "de", "fy": "nl", "af": "nl"},
}
_NO_LANGUAGE = "zxx"
# The detector knows Hindi only in its own script, and takes these for Indonesian, Somali and more.
_ROMANISED_HINDI = re.compile(
    r"\b(?:hai|hain|hu|hoon|nahi|nahin|nhi|mujhe|yaar|rahi|rha|chahiye|hamesha)\b"
)
_ASCII_RUN = re.compile(r"[!-~]+")
_CODE_SIGNS = re.compile(r"[\d@/_=\\]")


def written_in(text: str) -> str | None:
    """The covered language that the text is in, or None if that is unsure."""
    text = _prose(text)
    scripts = _scripts(text)
    if scripts["HIRAGANA"] or scripts["KATAKANA"] > 1:
        return "ja"
    if scripts["HANGUL"] > 1:
        return "ko"
    if len(text.split()) < 2 and scripts["CJK"] < 4:
        return None
    if _is_romanised_hindi(text):
        return None
    odds = _odds(text)
    covered = Counter({code: odds[code] for code in COVERED})
    if covered.total() < _LEAST_FOR_COVERED:
        return None
    (best, first), (_, second) = covered.most_common(2)
    # Chat in English is full of borrowed words, and looks like other languages more than they do.
    beats_english = best == ENGLISH or first >= _LEAD_OVER_ENGLISH * covered[ENGLISH]
    return best if beats_english and first >= _LEAD_OVER_THE_NEXT * second else None


def uncovered_language(text: str, accepted: Collection[str] = ()) -> str | None:
    """The language's code, only if the text is surely in one that is not covered or `accepted`.

    Pass `accepted` here, and do not compare afterwards: Croatian, say, is often named as Serbian.
    """
    text = _prose(text)
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    # A name says nothing of the language around it.
    words = [*words[:1], *(word for word in words[1:] if not word.istitle())]
    if not (scripts := _scripts("".join(words))):
        return None
    script, letters = scripts.most_common(1)[0]
    if script in _LANGUAGE_OF_SCRIPT:
        is_more_than_a_name = len(words) > 1 or script in _WRITTEN_WITHOUT_SPACES
        is_sure = letters >= _FEWEST_LETTERS_OF_A_SCRIPT and letters > scripts.total() * 2 / 3
        code = _LANGUAGE_OF_SCRIPT[script]
        return code if is_sure and is_more_than_a_name and code not in accepted else None
    if len(words) < _FEWEST_WORDS_TO_REFUSE or _is_romanised_hindi(text):
        return None
    odds = _odds(" ".join(words))
    ((best, probability),) = odds.most_common(1)
    if best == _NO_LANGUAGE or probability < _SURE_OF_UNCOVERED:
        return None
    return (
        best
        if sum(odds[code] for code in {*COVERED, *accepted}) <= _MOST_LEFT_FOR_COVERED
        else None
    )


def as_detected(code: str) -> str | None:
    """The code that is given here to text in this language, or None if it is never recognised."""
    code = _COUNTED_AS.get(code, code)
    known = {*_identifier().labels, *_LANGUAGE_OF_SCRIPT.values()} - {_NO_LANGUAGE}
    return code if code in known else None


def warm_up() -> None:
    _identifier()


def _prose(text: str) -> str:
    """Without links, addresses, placeholders and codes."""
    start = text[:CHARACTERS_READ]
    return _ASCII_RUN.sub(lambda run: "" if _CODE_SIGNS.search(run[0]) else run[0], start).strip()


def _is_romanised_hindi(text: str) -> bool:
    return _ROMANISED_HINDI.search(text.lower()) is not None


def _scripts(text: str) -> Counter[str]:
    return Counter(unicodedata.name(sign, "").partition(" ")[0] for sign in text if sign.isalpha())


def _odds(text: str) -> Counter[str]:
    odds: Counter[str] = Counter()
    for code, probability in _identifier().rank(text):
        odds[_COUNTED_AS.get(code, code)] += probability
    return odds


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
