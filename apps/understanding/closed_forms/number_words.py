"""Each language's number words, found by running CLDR's spell-out rules."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from babel import Locale
from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError

from apps.understanding.closed_forms.extra_words import extra_words
from apps.understanding.closed_forms.text import LANGUAGES, plain
from apps.understanding.closed_forms.units import unit_names

# What a table holds beside numbers: the "and" of "a hundred and five", the decimal point, and
# the start of a longer word.
AND, POINT, UNFINISHED = -1, -2, -3
SCALES = tuple(10**power for power in range(2, 10))  # hundred, thousand and so on
_UNWANTED_RULESET = re.compile("digits|year|days|financial|verbose|ordinal.*plural")
_RULESETS_SPELLED_IN_FULL = 8


@cache
def number_words(language: str) -> dict[str, int]:
    """The values of number words, which are `joined`."""
    engine, locale = RbnfEngine.for_language(language), Locale(language)
    # A ruleset is one way to spell numbers: as ordinals, in the feminine, in the genitive.
    rulesets = [
        name
        for name, rules in engine.rulesets.items()
        if not rules.is_private and not _UNWANTED_RULESET.search(name)
    ]
    table: dict[str, int] = {}
    for place, ruleset in enumerate(rulesets):
        # Languages with dozens of cases build the numbers above 31 from separate words.
        is_in_full = place < _RULESETS_SPELLED_IN_FULL
        small = range(100) if is_in_full else (*range(32), *range(40, 100, 10))
        for number in (*small, *range(100, 1001, 100)):
            table.setdefault(_spell(engine, number, ruleset), number)
    for ruleset in rulesets:
        if "ordinal" not in ruleset:
            _add_scale_words(table, engine, ruleset)
    for word, scale in _short_scale_words(locale):
        table.setdefault(word, scale)
    table.setdefault(joined(locale.list_patterns["standard"]["2"].format("", "")), AND)
    for ruleset in rulesets[:3]:
        two, five, both = (_spell(engine, number, ruleset) for number in (2, 5, "2.5"))
        if both.startswith(two) and both.endswith(five):
            table.setdefault(both.removeprefix(two).removesuffix(five), POINT)
    table |= {joined(word): value for word, value in extra_words()[language].numbers.items()}
    table |= dict.fromkeys(slang_for_thousand(language), 1000)
    table.pop("", None)
    return {word[:end]: UNFINISHED for word in table for end in range(1, len(word))} | table


@cache
def slang_for_thousand(language: str) -> frozenset[str]:
    return frozenset(map(joined, extra_words()[language].thousand))


@cache
def unit_words() -> frozenset[str]:
    return frozenset(joined(name) for language in LANGUAGES for name, _ in unit_names(language))


def joined(words: str) -> str:
    """Plain, and without spaces or hyphens."""
    return re.sub(r"[\s-]", "", plain(words))


def _spell(engine: RbnfEngine, number: int | str, ruleset: str) -> str:
    with suppress(RbnfError):
        return joined("".join(engine.iter_format_number(number, ruleset)))
    return ""


def _add_scale_words(table: dict[str, int], engine: RbnfEngine, ruleset: str) -> None:
    """A scale word is what is left of "two thousand" without "two"."""
    for scale in SCALES:
        for times in (1, 2, 5):  # each may take another plural
            words = _spell(engine, times * scale, ruleset)
            cuts = [cut for cut in range(1, len(words)) if table.get(words[:cut]) == times]
            if cuts and _is_new(words[cuts[-1] :], table):
                table[words[cuts[-1] :]] = scale
            elif not cuts and scale == 1000:
                table.setdefault(words, times * scale)


def _is_new(word: str, table: dict[str, int]) -> bool:
    """False of "hundred thousand", which is two scale words."""
    return not any(table.get(word[:end], 0) >= 10 for end in range(1, len(word) + 1))


def _short_scale_words(locale: Locale) -> Iterator[tuple[str, int]]:
    """Such as "k" and "Mio", but not "mi", which is also a mile."""
    for length in ("long", "short"):
        for patterns in locale.compact_decimal_formats[length].values():
            for size, pattern in patterns.items():
                word = joined(re.sub("[0'.]", "", pattern.pattern))
                is_clear = word == "k" or (len(word) > 1 and word not in unit_words())
                if is_clear and pattern.pattern.count("0") == 1 and int(size) in SCALES:
                    yield word, int(size)
