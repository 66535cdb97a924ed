"""Tells whether a number was said in another unit than its field asks for, by CLDR's names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from babel import Locale
from babel.core import get_global
from babel.languages import get_official_languages
from babel.numbers import get_territory_currencies

from apps.understanding.closed_forms.text import LANGUAGES, LETTER, is_unspaced, plain

_TOKEN = re.compile(rf"{LETTER}+|\d+|\S")
_MEASURES = (
    "length", "area", "volume", "mass", "duration", "digital", "speed", "temperature", "energy",
    "power",
)  # fmt: skip
_MAX_CHARACTERS = 400
_MAX_TOKENS_IN_A_NAME = 6


def in_the_fields_unit(number: int | float, words: str, field_wording: str) -> int | float | None:
    """The number, or None if `words` name another unit or currency than the field does."""
    said = _units_in(words[:_MAX_CHARACTERS], trusts_short_names=True)
    if not said:
        return number
    unit = said[0]  # a later one is a rate, as in "20 hours a week"
    wording = field_wording[:_MAX_CHARACTERS]
    bracketed = " ".join(re.findall(r"\(([^()]*)\)", wording))
    for text, trusts_short_names in ((bracketed, True), (wording, False)):
        wanted = set().union(*_units_in(text, trusts_short_names=trusts_short_names))
        # Only like is compared with like: "$500" does not contradict "Budget per month".
        if _measures(unit) & _measures(wanted):
            return number if unit & wanted else None
    return number


def warm_up() -> None:
    _units_by_name()


def unit_names(language: str) -> Iterator[tuple[str, str]]:
    """Pairs such as ("lbs", "mass-pound"). Babel has no public way to list these."""
    data = Locale(language)._data
    for unit, lengths in data["unit_patterns"].items():
        if unit.startswith(_MEASURES) and not unit.endswith("-person"):
            names = set(data["unit_display_names"].get(unit, {}).values())
            for patterns in lengths.values():
                names.update(name for name in patterns.values() if isinstance(name, str))
            for name in names:
                yield plain(name.replace("{0}", "")).strip(" ."), unit


def _measures(units: set[str]) -> set[str]:
    return {unit.partition("-")[0] for unit in units}


def _units_in(text: str, *, trusts_short_names: bool) -> list[set[str]]:
    """For each name in the text, the units that it can stand for."""
    tokens, found, start = _TOKEN.findall(plain(text)), [], 0
    while start < len(tokens):
        for end in range(min(len(tokens), start + _MAX_TOKENS_IN_A_NAME), start, -1):
            name = "".join(tokens[start:end])
            may_be_a_plural = end == start + 1 and len(name) > 2 and _follows_digits(tokens, start)
            if may_be_a_plural and name not in _units_by_name():
                name = name[:-1]  # "lbs" is "lb"
            if units := _units_by_name().get(name):
                is_code = len(name) == 3 and name.upper() in text  # "USD", but not "top"
                if (
                    is_code
                    or not _may_be_a_word(name)
                    or (trusts_short_names and _stands_as_a_unit(tokens, start, end))
                ):
                    found.append(units)
                break
        start = end
    return found


def _may_be_a_word(name: str) -> bool:
    """True of "in", "a" and "m", but not of "kg" or "€"."""
    if len(name) == 1:
        return unicodedata.category(name) != "Sc"
    if name.isascii():
        return len(name) <= 3 and re.search("[aeiouy]", name) is not None
    return len(name) == 2 and name.isalpha() and not is_unspaced(name)


def _stands_as_a_unit(tokens: list[str], start: int, end: int) -> bool:
    """A short name counts if it ends the words, or follows digits and starts no phrase."""
    if end == len(tokens):
        return True
    return _follows_digits(tokens, start) and not re.match(LETTER, tokens[end])


def _follows_digits(tokens: list[str], place: int) -> bool:
    return place > 0 and tokens[place - 1].isdecimal()


def _currency_names(language: str, codes: set[str]) -> Iterator[tuple[str, str]]:
    locale = Locale(language)
    # People say "dollars" for "US dollars". Two dollars' names show where that word stands.
    one, other = (locale.currencies[code].split() for code in ("CAD", "AUD"))
    noun = 0 if one[0] == other[0] else -1
    for code in codes:
        plurals = locale._data["currency_names_plural"].get(code, {}).values()
        symbol = locale.currency_symbols.get(code, code)
        names = {code, symbol, locale.currencies.get(code, code), *plurals}
        names |= {name.split()[noun] for name in names}
        names |= {sign for sign in symbol if unicodedata.category(sign) == "Sc"}
        yield from ((plain(name), f"currency-{code.lower()}") for name in names)


@cache
def _units_by_name() -> dict[str, set[str]]:
    # Rare currencies are left out: too many of their names are ordinary words ("all", "sum").
    codes = {
        code
        for land in get_global("territory_languages")
        if any(name[:2] in LANGUAGES for name in get_official_languages(land, de_facto=True))
        for code in get_territory_currencies(land)
    }
    table = defaultdict(set)
    for language in LANGUAGES:
        for name, unit in (*unit_names(language), *_currency_names(language, codes)):
            if not (unit == "duration-decade" and is_unspaced(name)):  # 十年 is "ten years"
                table[name.replace(" ", "")].add(unit)
    del table["k"]  # after a number it means thousand
    return dict(table)
