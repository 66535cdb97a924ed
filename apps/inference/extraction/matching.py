"""Measures, word by word and without a model, how much a stretch of text has to do with a field."""

from functools import cached_property

from apps.inference.extraction.meaning import listed_form, ramp
from apps.inference.extraction.profile import GENERIC, NEAR, Profile, Terms
from apps.inference.extraction.words import content_words, stem, stems_in

SAME = 0.72  # the similarity above which two words are synonyms
SYNONYM = 0.85  # the most that another word can count for


class Phrase:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = list(dict.fromkeys(content_words(text)))
        self.forms = [listed_form(word) for word in self.words]

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_in(self.text)

    @cached_property
    def _specifics(self) -> list[tuple[str, str]]:
        pairs = zip(self.words, self.forms, strict=True)
        return [(stem(word), form) for word, form in pairs if word not in GENERIC]

    @property
    def is_specific(self) -> bool:
        return bool(self._specifics)

    def touches(self, profile: Profile) -> float:
        """From 0 to 1, whether any one word of the label, or a synonym, is here."""
        return self._holds_any(profile.keywords)

    def echoes(self, profile: Profile) -> float:
        """The same for all the words with which the field describes its value."""
        return self._holds_any(profile.subject)

    def names(self, profile: Profile) -> float:
        """How much of the label is here. Its rarer words count for more."""
        if not self.touches(profile):
            return 0
        terms, total = profile.keywords, 0.0
        for term, near, share in zip(
            terms.stems, terms.neighbours, profile.keyword_shares, strict=True
        ):
            similarity = max([near.get(form, 0) for form in self.forms], default=0)
            total += share * (1 if term in self.stems else SYNONYM * ramp(similarity, NEAR, SAME))
        return total

    def keeps_to(self, profile: Profile) -> float:
        """How little of it is about anything else: "shoe size" keeps to shoes, "file size" not."""
        terms = profile.vocabulary
        fits = [
            1.0 if root in terms.stems else ramp(terms.nearest.get(form, 0), NEAR, SAME)
            for root, form in self._specifics
        ]
        return (min(fits) + sum(fits) / len(fits)) / 2 if fits else 1.0

    def is_label(self, profile: Profile) -> float:
        """Whether this noun phrase is the field's label, or another way to say it."""
        if self.words and "".join(self.words) == profile.label.replace(" ", ""):
            return 1  # "timezone"
        if profile.familiar and profile.familiar.label.fullmatch(self.text):
            return 1
        return max(self.touches(profile), 0.8 * self.echoes(profile)) * self.keeps_to(profile)

    def _holds_any(self, terms: Terms) -> float:
        if not self.stems.isdisjoint(terms.stems):
            return 1
        if terms.nearest.keys().isdisjoint(self.forms):
            return 0
        return SYNONYM * ramp(terms.likeness(self.forms), NEAR, SAME)
