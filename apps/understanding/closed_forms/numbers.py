"""Reads numbers in digits or in words.

The language is not known, so each language reads the words and the one that reads most decides.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from apps.understanding.closed_forms.extra_words import extra_words
from apps.understanding.closed_forms.number_phrases import Found, in_digits, number_at
from apps.understanding.closed_forms.number_words import (
    AND,
    SCALES,
    UNFINISHED,
    joined,
    number_words,
    unit_words,
)
from apps.understanding.closed_forms.text import (
    LANGUAGES,
    LETTER,
    UNSPACED,
    is_unspaced,
    plain,
    word_for_or,
)

_DIGITS = r"\d{1,3}(?:[ '٬]\d{3}(?!\d))+(?:[.,٫]\d+)?|\d+(?:[.,٫]\d+)*|(?<![\w.])\.\d+"
_WORD = re.compile(rf"{_DIGITS}|{LETTER}+|[\uac00-\ud7af]+|[{UNSPACED}]|[^\s-]")
_CLOCK_OR_UNCLEAR_SCALE = re.compile(r"\d ?[ap]\.?m\b|[$£€][\d., ]+[mb]\b|\d ?[mb] ?[$£€]")
_MINUS_SIGN = re.compile(r"(?:^|[\s(:])[-−][^\w\s]?\d")
_ENGLISH_HEAD_START = 2  # in letters, so that "two" outweighs the Spanish "once"
_MAX_WORDS_CHARACTERS = 100
_MAX_TEXT_CHARACTERS = 2000
_SHORT_WORD = 4  # number words up to this long are often ordinary words in another language


def number_in(words: str) -> int | float | None:
    """The one number that these few words give."""
    if len(words) > _MAX_WORDS_CHARACTERS:
        return None
    text = _prepared(words)
    if _CLOCK_OR_UNCLEAR_SCALE.search(text) or _half_or_dozen().search(text):
        return None
    split = _WORD.findall(text)
    values_by_letters_read: dict[int, set[Decimal | None]] = defaultdict(set)
    for language in LANGUAGES:
        found = list(_numbers(split, language))
        if any(number.has_digits for number in found) and language != "en":
            found = [n for n in found if n.has_digits or _is_plainly_a_number(n, split, language)]
        if not found:
            continue
        letters = sum(number.letters for number in found)
        if letters and language == "en":
            letters += _ENGLISH_HEAD_START
        first = found[0]
        is_in_doubt = (
            len(found) > 1 or _is_an_hour(first, split) or _may_be_a_part(first, split, language)
        )
        values_by_letters_read[letters].add(None if is_in_doubt else first.value)
    values = values_by_letters_read[max(values_by_letters_read, default=0)]
    if len(values) != 1 or (value := values.pop()) is None:
        return None
    return _as_number(-value if _MINUS_SIGN.search(text) else value)


def numbers_in(text: str) -> set[int | float]:
    """Every number that a sentence may give, in any language and any way of writing digits."""
    text = _prepared(text[:_MAX_TEXT_CHARACTERS])
    split = _WORD.findall(text)
    values = {n.value for language in LANGUAGES for n in _numbers(split, language)}
    values |= {in_digits(digits) for digits in re.findall(r"\d+", text)}
    values |= {in_digits(digits) for digits in re.findall(r"\d+(?:[.,]\d+)+", text)}
    values |= {Decimal(d.replace(",", ".")) for d in re.findall(r"(?<!\d)\d{1,3}[.,]\d{3}", text)}
    values |= {in_digits(digits, sign=-1) for digits in re.findall(rf"[-−]({_DIGITS})", text)}
    for table in map(number_words, LANGUAGES):
        values |= {Decimal(table[word]) for word in split if table.get(word, UNFINISHED) >= 0}
    return {_as_number(value) for value in values if value is not None}


def warm_up() -> None:
    number_in("one")


def _prepared(text: str) -> str:
    text = re.sub(r"(?<=\d)к\b", "k", text)  # the same sign on a Cyrillic keyboard
    text = re.sub(r"(?<=m)[23]\b", "", plain(re.sub("[²³]", "", text)))  # m² holds no number
    return _units_named_like_numbers().sub(" ", text)


def _numbers(words: list[str], language: str) -> Iterator[Found]:
    start = 0
    while start < len(words):
        if found := number_at(words, start, language):
            yield found
        start = found.end if found else start + 1


def _is_plainly_a_number(number: Found, words: list[str], language: str) -> bool:
    """Whether number words beside digits give a second number."""
    return word_for_or(language) in words or (
        number.letters > _SHORT_WORD and words[number.start] not in unit_words()
    )


def _is_an_hour(number: Found, words: list[str]) -> bool:
    """True of "5 o'clock" and "3時", but not of "3時間", which is three hours."""
    following = [word for word in words[number.end :] if word[0].isalpha()][:2]
    if "".join(following) in _oclock_words():
        return True
    return (
        len(following) == 2
        and following[0] in _oclock_words()
        and "".join(following) not in unit_words()
    )


def _may_be_a_part(number: Found, words: list[str], language: str) -> bool:
    """Whether the words around it may belong to the number."""
    table = number_words(language)
    rest = [word for word in words[number.end :] if word[0].isalpha()]
    if any(table.get(word) == AND for word in rest[:-1][:2]):
        return True  # "7 years and a bit"
    if number.has_digits:
        return False
    before = words[: number.start][-2:]
    if table.get(words[number.start]) in SCALES and any(len(word) > 2 for word in before):
        return True  # "several thousand"
    if not rest or "".join(rest) in unit_words():
        return False
    if is_unspaced(rest[0]):  # a counter may come before the unit
        return len(rest) > 2 and "".join(rest[1:]) not in unit_words()
    if any(table.get(rest[0][:end], UNFINISHED) >= 0 for end in range(3, len(rest[0]))):
        return True  # "dos docenas", which starts like "doce"
    return len(rest) > 1 and max(map(len, rest)) > 2


def _as_number(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)


@cache
def _units_named_like_numbers() -> re.Pattern[str]:
    """Such as 千克, the kilogram: "thousand gram"."""
    names = [
        name for name in unit_words() if len(name) > 1 and number_words("zh").get(name[0]) == 1000
    ]
    return re.compile("|".join(map(re.escape, sorted(names))))


@cache
def _half_or_dozen() -> re.Pattern[str]:
    words = [re.escape(plain(word)) for extra in extra_words().values() for word in extra.parts]
    return re.compile(rf"(?<!{LETTER})(?:{'|'.join(words)})(?!{LETTER}|[\uac00-\ud7af])")


@cache
def _oclock_words() -> frozenset[str]:
    words = (word for extra in extra_words().values() for word in extra.oclock)
    return frozenset(joined(word).replace("'", "") for word in words)
