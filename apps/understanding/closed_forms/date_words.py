"""Each language's words for dates, gathered from dateparser, CLDR and extra_words.toml."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import product

from babel import Locale

from apps.understanding.closed_forms.date_terms import AWAY, UNITS, Kind, Meaning, Term, Unit
from apps.understanding.closed_forms.extra_words import extra_words
from apps.understanding.closed_forms.text import LETTER, UNSPACED, is_unspaced, plain, word_for_or
from apps.understanding.closed_forms.units import unit_names

WORD = re.compile(rf"\d+|{LETTER}+|[{UNSPACED}]")
_SHORTEST_STEM = 4
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# The words in which extra_words.toml says what a phrase means.
_NAMED_MEANINGS: dict[str, Meaning] = {
    **{name: (Term(Kind.WEEKDAY, place),) for place, name in enumerate(_WEEKDAYS)},
    **{name: (Term(Kind.MONTH_NAME, place),) for place, name in enumerate(_MONTHS, start=1)},
    **{name: (Term(Kind.UNIT, place),) for place, name in enumerate(UNITS)},
    "last": (Term(Kind.WHICH, -1),),
    "this": (Term(Kind.WHICH, 0),),
    "next": (Term(Kind.WHICH, 1),),
    "ago": (Term(Kind.DIRECTION, -1),),
    "in": (Term(Kind.DIRECTION, 1),),
    "within": (Term(Kind.DIRECTION, 1), Term(Kind.WITHIN)),
    "working": (Term(Kind.WORKING),),
    "hours": (Term(Kind.HOURS),),
    "end": (Term(Kind.END),),
    "weekend": (Term(Kind.WEEKEND),),
    "last_day": (Term(Kind.LAST_DAY),),
    "daypart": (Term(Kind.DAYPART),),
    "ignored": (Term(Kind.IGNORED),),
    "refused": (Term(Kind.REFUSED),),
}


class Vocabulary:
    """The meanings of phrases (without their spaces), and of stems that may take an ending."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._locale = Locale(language)
        self._cldr = self._locale._data["date_fields"]
        self._dateparser = import_module(f"dateparser.data.date_translation_data.{language}").info
        self.phrases: dict[str, list[Meaning]] = {}
        # Each step builds on the words that the steps before it found.
        self._add_calendar_names()
        self._add_other_names()
        self._nouns = set(self._of_kind(Kind.UNIT, Kind.WEEKDAY))
        self._add_relative_phrases()
        self._add_last_this_and_next()
        self._add_ago_and_in()
        self._add_weekdays_of_other_weeks()
        self._add_paraphrases()
        for word in self._dateparser.get("skip", []) + self._dateparser.get("pertain", []):
            self._add(word, Term(Kind.FILLER))
        self._add_extra_words()
        self.stems = self._stems()

    def _add(self, phrase: str, *meaning: Term) -> None:
        if (key := _joined(phrase)) and meaning not in self.phrases.setdefault(key, []):
            self.phrases[key].append(meaning)

    def _of_kind(self, *kinds: Kind) -> dict[str, list[Meaning]]:
        """The phrases whose first meaning is of one of these kinds."""
        return {name: known for name, known in self.phrases.items() if known[0][0].kind in kinds}

    def _add_calendar_names(self) -> None:
        english = Locale("en")
        for kind, ours, in_english in (
            (Kind.WEEKDAY, self._locale.days, english.days),
            (Kind.MONTH_NAME, self._locale.months, english.months),
        ):
            for value, key in in_english["format"]["wide"].items():
                full = ours["format"]["wide"][value]
                names = [*self._dateparser[key.lower()], full]
                if kind is Kind.WEEKDAY and is_unspaced(full) and full[0] in names:
                    names.append(full[:-1])  # 金曜 for 金曜日
                for name in names:  # "Do", "so" and 日 are more often ordinary words
                    if len(_joined(name)) > (2 if name.isascii() else 1):
                        self._add(name, Term(kind, value))

    def _add_other_names(self) -> None:
        measures = list(unit_names(self._language))
        for place, unit in enumerate(UNITS):
            in_cldr = [name for name, key in measures if key == f"duration-{unit}"]
            for name in self._dateparser[unit] + in_cldr:
                if "/" not in name and (len(name) > 1 or not name.isascii()):
                    self._add(name, Term(Kind.UNIT, place))
        for key, direction in (("ago", -1), ("in", 1)):
            for name in self._dateparser.get(key, []):
                self._add(name, Term(Kind.DIRECTION, direction))
        for context, width in product(("format", "stand-alone"), ("wide", "abbreviated")):
            for period, name in self._locale.day_periods[context][width].items():
                if period[-1].isdecimal():  # "morning1", and not "am" or "noon"
                    self._add(name, Term(Kind.DAYPART))
        hours = [name for name, key in measures if key == "duration-hour" and "/" not in name]
        for name in self._dateparser["hour"] + hours:
            self._add(name, Term(Kind.HOURS))
        self._add(word_for_or(self._language), Term(Kind.REFUSED))

    def _relative_phrases(self) -> Iterator[tuple[str, Unit, int]]:
        """Such as ("last week", "week", -1)."""
        for unit in UNITS:
            for key, phrases in self._dateparser["relative-type"].items():
                if parts := re.fullmatch(rf"(in )?(\d) {unit}(?(1)| ago)", key):
                    offset = int(parts[2]) if parts[1] else -int(parts[2])
                    if unit != "week" or abs(offset) < 2 or is_unspaced(phrases[0]):
                        yield from ((phrase, unit, offset) for phrase in phrases)
            for offset, phrase in self._cldr[unit].get("relative", {}).items():
                yield phrase, unit, int(offset)

    def _add_relative_phrases(self) -> None:
        for phrase, unit, offset in self._relative_phrases():
            self._add(phrase, Term(AWAY[unit], offset))
            first, *rest = phrase.split()
            if len(rest) == 2 and len(first) <= 2 and unit != "day":
                self._add(" ".join(rest), Term(AWAY[unit], offset))  # without its article

    def _add_last_this_and_next(self) -> None:
        """A word that is in "next week" and also in "last week" is only a filler."""
        phrases = [
            (text, offset) for text, unit, offset in self._relative_phrases() if unit != "day"
        ]
        for weekday in _WEEKDAYS:
            relative = self._cldr[weekday].get("relative", {})
            phrases += [(text, int(offset)) for offset, text in relative.items()]
        offsets = defaultdict(set)
        for phrase, offset in phrases:
            if abs(offset) <= 1:
                for word in self._beside_the_noun(phrase):
                    offsets[word].add(offset)
        directions = self._of_kind(Kind.DIRECTION)
        for word, found in offsets.items():
            if len(found) == 1 and (word not in self.phrases or word in directions):
                self._add(word, Term(Kind.WHICH, min(found)))
            elif word not in self.phrases:
                self._add(word, Term(Kind.FILLER))

    def _add_ago_and_in(self) -> None:
        """From CLDR's patterns, such as "{0} weeks ago", of which each plural form has one."""
        for (place, name), (tense, sign) in product(
            enumerate(UNITS), (("past", -1), ("future", 1))
        ):
            direction, unit = Term(Kind.DIRECTION, sign), Term(Kind.UNIT, place)
            patterns = self._cldr[name][tense]
            for plural, pattern in patterns.items():
                if "{0}" in pattern:
                    self._add(
                        " ".join(self._beside_the_noun(pattern.replace("{0}", ""))), direction
                    )
                elif count := {"one": 1, "two": 2}.get(plural):
                    self._add(pattern, direction, Term(Kind.NUMBER, count), unit)
            one = patterns.get("one", "")  # "через неделю" needs no number
            if "{0}" in one and one != patterns["other"] and len(patterns) > 2:
                self._add(one.replace("{0}", ""), direction, unit, Term(Kind.UNSAID_COUNT, 1))

    def _add_weekdays_of_other_weeks(self) -> None:
        """Where a weekday's name starts with the word for week, "next" picks the week: 下|周五."""
        monday = self._locale.days["format"]["abbreviated"][0]
        if not (is_unspaced(monday) and monday[0] in self._dateparser["week"]):
            return
        weekdays = self._of_kind(Kind.WEEKDAY)
        for phrase, unit, offset in self._relative_phrases():
            if unit in ("week", "month"):  # 下个月 gives the 下个 of 下个星期五
                for name, known in weekdays.items():
                    self._add(phrase[:-1] + name, Term(Kind.WEEKS_AWAY, offset), *known[0])

    def _add_paraphrases(self) -> None:
        """dateparser rewrites some words as others: "tonight" as "today night"."""
        for rule in self._dateparser.get("simplifications", []):
            for phrase, simpler in rule.items():
                words = WORD.findall(plain(simpler))
                is_literal = re.fullmatch(r"[\w ']+", phrase) and ":" not in simpler
                is_known = all(word.isdecimal() or word in self.phrases for word in words)
                if is_literal and is_known and _joined(phrase) not in self.phrases:
                    self._add(phrase, *map(self._first_term, words))

    def _first_term(self, word: str) -> Term:
        return Term(Kind.SPELLED, int(word)) if word.isdecimal() else self.phrases[word][0][0]

    def _add_extra_words(self) -> None:
        extra = extra_words()[self._language]
        for phrase in extra.dates.get("within", "").split(","):
            self.phrases.pop(_joined(phrase), None)  # the libraries take some of these for "in"
        for meaning, phrases in extra.dates.items():
            terms = [term for name in meaning.split() for term in _meaning_named(name)]
            for phrase in phrases.split(","):
                self._add(phrase, *terms)
        for phrase in extra.oclock + extra.parts + extra.dates.get("refused", "").split(","):
            self.phrases[_joined(phrase)] = [(Term(Kind.REFUSED),)]  # whatever else it may mean

    def _stems(self) -> dict[str, list[Meaning]]:
        stems: dict[str, list[Meaning]] = defaultdict(list)
        for name, known in self._of_kind(Kind.WEEKDAY, Kind.MONTH_NAME, Kind.WHICH).items():
            if len(name) >= _SHORTEST_STEM:
                for stem in {name, name[: max(_SHORTEST_STEM, len(name) - 2)]}:
                    stems[stem] += [meaning for meaning in known if meaning not in stems[stem]]
        return dict(stems)

    def _beside_the_noun(self, phrase: str) -> list[str]:
        """The "next" of "next week", and the "ago" of "weeks ago"."""
        text = plain(phrase)
        if is_unspaced(text):
            for noun in sorted(self._nouns, key=lambda noun: (-len(noun), noun)):
                text = text.replace(noun, " ")
            return text.split()
        starts = {noun[:_SHORTEST_STEM] for noun in self._nouns}
        return [word for word in WORD.findall(text) if word[:_SHORTEST_STEM] not in starts]


@cache
def vocabulary_of(language: str) -> Vocabulary:
    return Vocabulary(language)


def _meaning_named(name: str) -> Meaning:
    """Such as "next", "3", "2x" or "day+1"."""
    if name.isdecimal():
        return (Term(Kind.SPELLED, int(name)),)
    if name.endswith("x"):
        return (Term(Kind.UNSAID_COUNT, int(name[:-1])),)
    for unit in UNITS:
        if name.startswith((f"{unit}+", f"{unit}-")):
            return (Term(AWAY[unit], int(name.removeprefix(unit))),)
    return _NAMED_MEANINGS[name]


def _joined(phrase: str) -> str:
    return "".join(WORD.findall(plain(phrase)))
