"""Tells the Latin code pages apart.

They differ in a few letters, too few for statistics: a general detector reads the French "très"
as "trčs". But under the wrong page, a line's accented letters belong to no one language.
"""

import re
from collections import Counter

_WESTERN = [
    *("äöüßé", "àâçéèêëîïôœùûü", "áéíñóúüºª", "áàâãçéêíóôõúüºª", "àèéìòù", "àçèéíïòóúü"),
    *("åäöé", "æøåé", "áðéíóúýþæö", "áéèëïóöü"),
]
_CENTRAL = ["ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "čćđšž", "ăâîşţ"]
# Commonest first, which settles ties.
_ALPHABETS = {
    "cp1252": _WESTERN,
    "cp1250": _CENTRAL,
    "cp1254": ["çğıİöşüâî"],
    "iso8859_2": _CENTRAL,
    "cp1257": ["ąčęėįšųūž", "āčēģīķļņšūž", "äöõüšž"],
    "mac_roman": _WESTERN,
    "cp850": _WESTERN,
}
_SIGN = "[€£¥¢§©®™°±×÷µ²³¼½¾«»‘‚“”„•·¡¿]"
# Punctuation is no evidence against a page, unless it stands inside a word.
_FITTING_SIGNS = re.compile(rf"[’–—…´\xa0\xad]|(?<![^\W\d]){_SIGN}|{_SIGN}(?![^\W\d])")
_CAPITAL_INSIDE = re.compile("(?<=[a-z])[À-ÖØ-Þ]")


def latin_code_page(sample: bytes) -> str | None:
    """The page under which this reads as Latin text, if there is one."""
    high = len(re.findall(rb"[\x80-\xff]", sample))
    # Other scripts are written in whole runs of such bytes.
    if sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample))) > high / 4:
        return None
    misfits = {page: _misfits(sample.decode(page, "replace"), page) for page in _ALPHABETS}
    best = min(misfits, key=misfits.__getitem__)
    # A foreign name or two should not tip a text out of the usual page.
    if misfits["cp1252"][0] <= min(misfits[best][0] + high // 12, high // 4) and misfits[best][0]:
        best = "cp1252"
    return best if misfits[best][0] <= high / 2 else None


def _misfits(text: str, page: str) -> tuple[int, int]:
    """How many characters are out of place: with a language for each line, and with one for all."""
    text = _CAPITAL_INSIDE.sub("\ufffd", _FITTING_SIGNS.sub("", text))
    alphabets = [set(each + each.upper()) for each in _ALPHABETS[page]]

    def count(part: str) -> int:
        letters = Counter(re.findall(r"[^\x00-\x7f]", part))
        return letters.total() - max(sum(letters[each] for each in known) for known in alphabets)

    return sum(count(line) for line in text.splitlines() if not line.isascii()), count(text)
