"""Measures, word by word and without a model, how much a stretch of text has to do with a field."""

from functools import cached_property

from apps.inference.extraction.meaning import ramp, word_vectors
from apps.inference.extraction.profile import GENERIC, Profile, Terms
from apps.inference.extraction.words import content_words, stem, stems_in
from apps.inference.runtime import Floats

MAX_WORDS = 24
# The similarities between which two words go from unrelated to synonyms.
WORD_RANGE = (0.42, 0.72)
SYNONYM = 0.85  # the most that another word can count for


class Phrase:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = list(dict.fromkeys(content_words(text)))[:MAX_WORDS]
        self._matches: dict[Terms, list[float]] = {}

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_in(self.text)

    @cached_property
    def word_vectors(self) -> Floats:
        return word_vectors(self.words)

    @cached_property
    def is_specific(self) -> bool:
        return any(word not in GENERIC for word in self.words)

    def matches(self, terms: Terms) -> list[float]:
        """For each term, from 0 to 1, whether it or a synonym is here."""
        if terms not in self._matches:
            nearest = (terms.vectors @ self.word_vectors.T).max(axis=1, initial=0).tolist()
            self._matches[terms] = [
                1.0 if term in self.stems else SYNONYM * ramp(similarity, *WORD_RANGE)
                for term, similarity in zip(terms.stems, nearest, strict=True)
            ]
        return self._matches[terms]

    def touches(self, profile: Profile) -> float:
        """Whether any one word of the label is here."""
        return max(self.matches(profile.keywords))

    def names(self, profile: Profile) -> float:
        """How much of the label is here. Its rarer words count for more."""
        pairs = zip(self.matches(profile.keywords), profile.keyword_shares, strict=True)
        return sum(match * share for match, share in pairs)

    def echoes(self, profile: Profile) -> float:
        """Whether it uses a word with which the field describes its value."""
        return max(self.matches(profile.subject))

    def keeps_to(self, profile: Profile) -> float:
        """How little of it is about anything else: "shoe size" keeps to shoes, "file size" not."""
        terms = profile.vocabulary
        nearest = (self.word_vectors @ terms.vectors.T).max(axis=1, initial=0).tolist()
        fits = [
            1.0 if stem(word) in terms.stems else ramp(similarity, *WORD_RANGE)
            for word, similarity in zip(self.words, nearest, strict=True)
            if word not in GENERIC
        ]
        return (min(fits) + sum(fits) / len(fits)) / 2 if fits else 1.0

    def is_label(self, profile: Profile) -> float:
        """Whether this noun phrase is the field's label, or another way to say it."""
        if profile.familiar and profile.familiar.label.fullmatch(self.text):
            return 1
        return max(self.touches(profile), 0.8 * self.echoes(profile)) * self.keeps_to(profile)
