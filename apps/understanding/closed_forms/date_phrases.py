"""Splits the words of a date into phrases, and lists what each can mean in one language."""

from dataclasses import dataclass, field
from itertools import product

from apps.understanding.closed_forms.date_terms import Kind, Meaning, Term
from apps.understanding.closed_forms.date_words import Vocabulary, vocabulary_of
from apps.understanding.closed_forms.number_phrases import number_at
from apps.understanding.closed_forms.text import is_unspaced

_MAX_WORDS_IN_A_PHRASE = 7
_NUMBERS = (Kind.NUMBER, Kind.SPELLED)


@dataclass
class Phrases:
    meanings: list[list[Meaning]] = field(default_factory=list)  # the choices for each phrase
    unknown_letters: int = 0

    @property
    def last_kind(self) -> Kind:
        return self.meanings[-1][-1][-1].kind if self.meanings else Kind.UNKNOWN


def phrases_in(words: list[str], language: str) -> Phrases:
    vocabulary, found, start = vocabulary_of(language), Phrases(), 0
    while start < len(words):
        word = words[start]
        end, meanings = _longest_phrase(words, start, vocabulary)
        # "6 bulan lalu" is six months ago, though "bulan lalu" is last month.
        may_be_counted = found.last_kind in _NUMBERS and end == start + 2
        if may_be_counted and (counted := _as_unit_and_direction(words[start:end], vocabulary)):
            meanings = counted + meanings if len(found.meanings) > 1 else counted
        if word.isdecimal():
            if not meanings:
                end, meanings = start + 1, [(Term(Kind.NUMBER, int(word)),)]
        elif meanings and is_unspaced(word) and words[max(0, start - 1)].isdecimal():
            pass  # the 일 of "5일 이내" is "day", though "일이" is also "one two"
        elif (number := number_at(words, start, language)) and number.end >= end:
            is_whole = number.value is not None and number.value == int(number.value)
            term = Term(Kind.SPELLED, int(number.value or 0)) if is_whole else Term(Kind.REFUSED)
            meanings = [*meanings, (term,)] if number.end == end else [(term,)]
            end = number.end
        if not meanings:
            stem = _stem_of(word, vocabulary)
            found.unknown_letters += max(1, len(word) - len(stem))
            guess = Term(_kind_of_unknown(word, found.last_kind, vocabulary))
            end, meanings = start + 1, vocabulary.stems.get(stem) or [(guess,)]
        found.meanings.append(meanings)
        start = end
    return found


def _longest_phrase(
    words: list[str], start: int, vocabulary: Vocabulary
) -> tuple[int, list[Meaning]]:
    """Where it ends, and its meanings."""
    for end in range(min(len(words), start + _MAX_WORDS_IN_A_PHRASE), start, -1):
        if meanings := vocabulary.phrases.get("".join(words[start:end])):
            return end, meanings
    return start, []


def _as_unit_and_direction(pair: list[str], vocabulary: Vocabulary) -> list[Meaning]:
    return [
        first + second
        for first, second in product(*(vocabulary.phrases.get(word, []) for word in pair))
        if first[0].kind is Kind.UNIT and second[0].kind is Kind.DIRECTION
    ]


def _stem_of(word: str, vocabulary: Vocabulary) -> str:
    shortened = (word, word[:-1], word[:-2], word[:-3])
    return next((stem for stem in shortened if stem in vocabulary.stems), "")


def _kind_of_unknown(word: str, before: Kind, vocabulary: Vocabulary) -> Kind:
    if "\u3400" <= word <= "\u9fff":  # a Han character is a whole word, or a number's counter
        is_particle = before in _NUMBERS
    elif is_unspaced(word):  # one syllable after a known word
        is_particle = before not in (Kind.UNKNOWN, Kind.PARTICLE)
    elif any(word[cut:-1] in vocabulary.stems for cut in range(2, 6)):
        return Kind.REFUSED  # "übernächsten" is not "nächsten"
    else:
        is_particle = len(word) <= (3 if word.isascii() else 2)
    return Kind.PARTICLE if is_particle else Kind.UNKNOWN
