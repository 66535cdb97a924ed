"""One utterance, taken apart once and then measured against each field."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apps.inference.entailment import Judgement, judge
from apps.inference.extraction.clauses import (
    MAX_CLAUSE_CHARACTERS,
    Clause,
    Mood,
    opening_of,
    split_clauses,
    split_sentences,
)
from apps.inference.extraction.meaning import closest, phrase_vectors, word_vectors
from apps.inference.extraction.others import FIRST_PERSON, MENTION, group_of
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.types import Utterance
from apps.inference.extraction.words import Span, content_words, find_words, pattern, plain, stem
from apps.inference.runtime import Floats

# Together these bound the work on a long message.
MAX_CLAUSES = 24
MAX_WORDS = 24
MAX_MODEL_CALLS = 120

# Similarities between which two words go from unrelated to interchangeable.
UNRELATED, SYNONYMOUS = 0.45, 0.75
INVITATION = pattern(r"\b(?:tell me|let me know|please (?!confirm)|what|which|when|where|how)\b")
SUBJECT_OR_VERB = pattern(r"""
    \b(?:i|im|we|he|she|they|you|is|are|was|were|has|have|can|could|will|would|do|does|did)\b
""")
MAX_BARE_WORDS = 7


class Phrase:
    """A stretch of text and its vectors, which are computed only if something asks for them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = list(dict.fromkeys(content_words(text)))[:MAX_WORDS]
        self.stems = frozenset(map(stem, self.words))

    @cached_property
    def vector(self) -> Floats:
        return phrase_vectors([self.text] if self.words else [])

    @cached_property
    def word_vectors(self) -> Floats:
        return word_vectors(self.words)

    def keyword_matches(self, profile: Profile) -> Floats:
        """For each word of the field's label, from 0 to 1, whether it or a synonym is here."""
        nearest = (profile.keyword_vectors @ self.word_vectors.T).max(axis=1, initial=0)
        matches = np.clip((nearest - UNRELATED) / (SYNONYMOUS - UNRELATED), 0, 1)
        matches[[stem(keyword) in self.stems for keyword in profile.keywords]] = 1
        return matches

    def names(self, profile: Profile) -> float:
        return float(self.keyword_matches(profile).mean())

    def relates_to(self, profile: Profile) -> float:
        return closest(self.vector, profile.description_vectors)


@dataclass(frozen=True)
class Part:
    """A clause that may hold a value."""

    clause: Clause
    phrase: Phrase
    opening: int  # where it starts after any "well," or "and"
    is_bare: bool  # a few words with no verb, which mean something only as an answer


class Reading:
    def __init__(self, utterance: Utterance, profiles: list[Profile]) -> None:
        self.utterance = utterance
        self.text = plain(utterance.text)
        self.profiles = profiles
        self.parts = [self._part(clause) for clause in self._promising_clauses()]
        assistant = plain(utterance.question[-MAX_CLAUSE_CHARACTERS:])
        self.background = Phrase(assistant)
        self.question = Phrase(_questions_in(assistant))
        self._calls_left = MAX_MODEL_CALLS
        self._judgements: dict[tuple[str, str], Judgement] = {}

    def asks_for(self, profile: Profile) -> float:
        """From 0 to 1, how clearly the assistant has just asked for this field."""
        question = self.question
        other = MENTION.search(question.text)
        if (
            other
            and other[0].lower().startswith("your")
            and not profile.concerns(group_of(other[1]))
        ):
            return 0
        if profile.familiar and profile.familiar.asked_by.search(question.text):
            return 1
        return question.names(profile)

    def spend_model_call(self) -> bool:
        self._calls_left -= 1
        return self._calls_left >= 0

    def judge(self, premise: str, claim: str) -> Judgement:
        if (premise, claim) not in self._judgements:
            affordable = self.spend_model_call()
            self._judgements[premise, claim] = (
                judge(premise, claim) if affordable else Judgement(0, 0)
            )
        return self._judgements[premise, claim]

    def passage(self, part: Part) -> Span:
        """The clause, with the one before it if it leans on that: "I have a dog. He is Rex"."""
        clause, start = part.clause, part.opening
        if clause.subject.is_pronoun and clause.subject.last_named_at is not None:
            start = clause.subject.last_named_at
        elif not FIRST_PERSON.search(part.phrase.text) and clause.start > clause.sentence.start:
            start = clause.sentence.start
        return Span(
            start if clause.end - start <= MAX_CLAUSE_CHARACTERS else part.opening, clause.end
        )

    def _part(self, clause: Clause) -> Part:
        words = clause.of(self.text)
        opening = opening_of(self.text, clause)
        is_short = len(find_words(self.text, Span(opening, clause.end))) <= MAX_BARE_WORDS
        return Part(clause, Phrase(words), opening, is_short and not SUBJECT_OR_VERB.search(words))

    def _promising_clauses(self) -> list[Clause]:
        clauses = [
            clause
            for clause in split_clauses(self.text)
            if clause.mood in (Mood.STATEMENT, Mood.REQUEST)
        ]
        if len(clauses) <= MAX_CLAUSES:
            return clauses
        telling = {stem(word) for p in self.profiles for word in p.keywords}
        telling |= {
            stem(w) for p in self.profiles for o in p.spec.options for w in content_words(o)
        }
        cues = {profile.familiar.cue for profile in self.profiles if profile.familiar}
        # Only the last of several identical clauses is kept, since the last word wins anyway.
        distinct = {clause.of(self.text): clause for clause in clauses}

        def promise(words: str) -> int:
            named = not telling.isdisjoint(map(stem, content_words(words)))
            personal = bool(FIRST_PERSON.search(words))
            return named + personal + (personal and sum(bool(cue.search(words)) for cue in cues))

        best = sorted(distinct, key=promise, reverse=True)[:MAX_CLAUSES]
        return sorted((distinct[words] for words in best), key=lambda clause: clause.start)


def _questions_in(assistant: str) -> str:
    sentences = [span.of(assistant) for span in split_sentences(assistant)]
    return " ".join(
        sentence
        for sentence in sentences
        if sentence.endswith("?") or INVITATION.match(re.sub(r"^\w+, ", "", sentence))
    )
