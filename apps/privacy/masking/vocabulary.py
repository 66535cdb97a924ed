"""The words in `languages/`, and where a text uses them. Its README describes the lists."""

import re
import tomllib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from apps.privacy.masking import phrases
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.phrases import LETTER

LANGUAGES = Path(__file__).with_name("languages")


class Harmless(StrEnum):
    """Names for values that stay."""

    REFERENCE = "reference"
    AMOUNT = "amount"
    VERSION = "version"


class Cue(StrEnum):
    """Words that name no kind, but show whether a secret is near."""

    PIN = "pin"
    PASSWORD_IS = "password_is"
    OWN_NUMBER = "own_number"
    CODE = "code"
    LOCK = "lock"
    ENTERING = "entering"
    USER_NAME = "user_name"
    UNRELATED = "unrelated"


Meaning = Kind | Harmless | Cue
_MEANINGS: dict[str, Meaning] = {each.value: each for each in (*Kind, *Harmless, *Cue)}
_WORD_LISTS = (
    *("is", "my", "of", "links", "asks", "replies"),
    *("everyday", "units", "digits", "products"),
    *("changes", "into", "word", "logging_in"),
)
_ARABIC_PREFIX = "(?=[وفبال])[وف]?(?:بال|لل|ال|ب|ل)?"


class Term(NamedTuple):
    """A phrase in a text. A meaning is vague if the phrase often means something else."""

    start: int
    end: int
    meanings: frozenset[Meaning]
    vague: frozenset[Meaning]
    is_capitals: bool
    languages: frozenset[str]

    def surely_means(self, meaning: Meaning) -> bool:
        return meaning in self.meanings and meaning not in self.vague


class Terms:
    """The phrases of one text, in order and without overlaps."""

    def __init__(self, text: str, simple: str) -> None:
        self.all = _lexicon().find(text, simple)
        self.meanings = {meaning for term in self.all for meaning in term.meanings}
        self._starts = [term.start for term in self.all]
        self._ends = [term.end for term in self.all]

    def meaning(self, *meanings: Meaning) -> list[Term]:
        if self.meanings.isdisjoint(meanings):
            return []
        return [term for term in self.all if not term.meanings.isdisjoint(meanings)]

    def between(self, start: int, end: int) -> list[Term]:
        return self.all[bisect_left(self._starts, start) : bisect_right(self._ends, end)]


def words_pattern(*lists: str) -> str:
    """A regular expression for any phrase of these lists, in simplified text."""
    return phrases.pattern_of_any(
        spelling
        for name in lists
        for _, phrase in _lists()[name]
        for spelling in sorted(phrases.spellings(phrase))
    )


def closed_up(name: str) -> set[str]:
    """A list's phrases that have one meaning, simplified and with their spaces closed up."""
    sure = (phrase for _, phrase in _lists()[name] if not phrase.isupper())
    return {re.sub("[* ']", "", each) for phrase in sure for each in phrases.spellings(phrase)}


@cache
def _lists() -> dict[str, list[tuple[str, str]]]:
    """Each list's phrases from every file, with their language."""
    lists: dict[str, list[tuple[str, str]]] = {name: [] for name in (*_MEANINGS, *_WORD_LISTS)}
    for file in sorted(LANGUAGES.glob("*.toml")):
        for name, listed in tomllib.loads(file.read_text(encoding="utf-8")).items():
            if name not in lists:
                raise ValueError(f"{file.name} has a list that masking does not know: {name}")
            lists[name] += [(file.stem, each.strip()) for each in listed.split(",") if each.strip()]
    return lists


@dataclass
class _Entry:
    spelling: str
    meanings: set[Meaning] = field(default_factory=set)
    sure: set[Meaning] = field(default_factory=set)
    languages: set[str] = field(default_factory=set)

    @cached_property
    def stem(self) -> str:
        return re.split(r"[* ']", self.spelling.lstrip("*"))[0]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(phrases.pattern_of(self.spelling.lstrip("*")))


class _Lexicon:
    """One expression finds where some phrase starts, and the few that could are then tried."""

    def __init__(self, entries: list[_Entry]) -> None:
        self._by_opening: dict[str, list[_Entry]] = defaultdict(list)
        for entry in entries:
            self._by_opening[entry.stem[:2]].append(entry)
        spellings = [entry.spelling for entry in entries]
        inside = {each for each in spellings if phrases.may_start_inside_a_word(each)}
        whole = phrases.pattern_of_any(each for each in spellings if each not in inside)
        self._at_word_start = re.compile(
            rf"(?=\w)(?<![0-9])(?<!{LETTER})(?:{_ARABIC_PREFIX})?(?={whole})"
        )
        # Apart, each of these can skip quickly over text in the other's script.
        self._anywhere = [
            re.compile(phrases.pattern_of_any(each.lstrip("*") for each in group))
            for group in (
                sorted(each for each in inside if each.startswith("*")),
                sorted(each for each in inside if not each.startswith("*")),
            )
        ]

    def find(self, text: str, simple: str) -> list[Term]:
        starts = {match.end() for match in self._at_word_start.finditer(simple)}
        starts.update(match.start() for each in self._anywhere for match in each.finditer(simple))
        terms: list[Term] = []
        for start in sorted(starts):
            end, entries = self._longest_at(simple, start)
            if terms and start < terms[-1].end:
                # In "mon numéro fiscal", the phrase that says what kind of number wins.
                if end <= terms[-1].end or Cue.OWN_NUMBER not in terms[-1].meanings:
                    continue
                terms.pop()
            meanings = frozenset(each for entry in entries for each in entry.meanings)
            vague = meanings.difference(*(entry.sure for entry in entries))
            languages = frozenset(each for entry in entries for each in entry.languages)
            terms.append(Term(start, end, meanings, vague, text[start:end].isupper(), languages))
        return terms

    def _longest_at(self, simple: str, start: int) -> tuple[int, list[_Entry]]:
        by_end: dict[int, list[_Entry]] = defaultdict(list)
        for opening in {simple[start], simple[start : start + 2]}:
            for entry in self._by_opening.get(opening, ()):
                if simple.startswith(entry.stem, start) and (
                    match := entry.pattern.match(simple, start)
                ):
                    by_end[match.end()].append(entry)
        end = max(by_end)
        return end, by_end[end]


@cache
def _lexicon() -> _Lexicon:
    entries: dict[str, _Entry] = {}
    for name, meaning in _MEANINGS.items():
        for language, phrase in _lists()[name]:
            for spelling in sorted(phrases.spellings(phrase)):
                entry = entries.setdefault(spelling, _Entry(spelling))
                entry.meanings.add(meaning)
                entry.languages.add(language)
                if not phrase.isupper():
                    entry.sure.add(meaning)
    return _Lexicon(list(entries.values()))
