"""One utterance, taken apart once and then measured against each field."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from apps.inference.entailment import judge
from apps.inference.extraction.clauses import (
    MAX_CLAUSE_CHARACTERS,
    Clause,
    Mood,
    opening_of,
    split_clauses,
    split_sentences,
)
from apps.inference.extraction.meaning import closest, phrase_vectors, ramp, word_vectors
from apps.inference.extraction.others import FIRST_PERSON, MENTION, group_of
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.types import Utterance
from apps.inference.extraction.words import (
    Span,
    content_words,
    find_words,
    pattern,
    plain,
    stem,
    stems_in,
)
from apps.inference.runtime import Floats

# Together these bound the work on a long message.
MAX_CLAUSES = 24
MAX_WORDS = 24
MAX_QUESTIONS = 3
MAX_MODEL_CALLS = 150

# Similarities between which words, and then sentences, go from unrelated to the same subject.
WORD_RANGE = (0.45, 0.75)
QUESTION_RANGE = (0.3, 0.6)
CONVINCING = 0.9
MAX_BARE_WORDS = 7

INVITATION = pattern(r"""
    (?:\w+, )?(?:tell me|let me know|please (?!confirm)|what|which|when|where|how|(?:do|are|is) )
""")
SUBJECT_OR_VERB = pattern(r"""
    \b(?:i|im|we|he|she|they|you|my|our|was|were|has|have|had|do|does|did|\w+ed(?= (?:the|an?|on)\b)
    |(?:is|are|'s)(?! (?:fine|good|great|best|ok|okay|perfect|ideal)\b))\b
""")
PRONOUN_ANSWER = pattern(r"(?:it|that)(?:'s|'ll| is| will| would| should)(?: be)? |make it ")
DESIRE = pattern(r"""
    \b(?:want|wanna|needs?|like|love|enjoy|prefer\w*|rather|wish|looking|look|search\w*|find|book
    |reserve|please|interested|should|must|has to|have to|make (?:it|sure)|i'll|we'll|ideally
    |(?:would|will) be|planning|plan to|in the mood)\b
""")
ASKING_FOR = pattern(r"""
    ^(?:(?:can|could|would|will) you (?:please )?(?:help me )?|please )?
    (?:find|search|look|show|get|suggest|recommend|book|reserve|check)(?: me| us)?(?: for)?\b
    |^(?:(?:what|how) about|do you have|(?:is|are) there|can (?:i|we) (?:get|have))\b
""")


class Phrase:
    """A stretch of text and its vectors, which are computed only if something asks for them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = list(dict.fromkeys(content_words(text)))[:MAX_WORDS]
        self.stems = stems_in(text)

    @cached_property
    def vector(self) -> Floats:
        return phrase_vectors([self.text] if self.words else [])

    @cached_property
    def word_vectors(self) -> Floats:
        return word_vectors(self.words)

    def keyword_matches(self, profile: Profile) -> list[float]:
        """For each word of the field's label, from 0 to 1, whether it or a synonym is here."""
        nearest = (profile.keyword_vectors @ self.word_vectors.T).max(axis=1, initial=0)
        return [
            1.0 if keyword in self.stems else ramp(similarity, *WORD_RANGE)
            for keyword, similarity in zip(profile.keyword_stems, nearest.tolist(), strict=True)
        ]

    def names(self, profile: Profile) -> float:
        matches = self.keyword_matches(profile)
        return sum(matches) / len(matches)

    def relates_to(self, profile: Profile) -> float:
        return closest(self.vector, profile.description_vectors)


@dataclass(frozen=True, eq=False)
class Part:
    """A clause that may hold a value."""

    clause: Clause
    phrase: Phrase
    opening: int  # where it starts after any "well," or "and"
    is_bare: bool  # a few words with no verb, which mean something only as an answer
    is_wish: bool


class Reading:
    def __init__(self, utterance: Utterance, profiles: list[Profile]) -> None:
        self.utterance = utterance
        self.text = plain(utterance.text)
        self.profiles = profiles
        self.parts = [self._part(clause) for clause in self._promising_clauses()]
        self.assistant = Phrase(plain(utterance.question[-MAX_CLAUSE_CHARACTERS:]))
        self.questions = _questions_in(self.assistant.text)
        self._calls_left = MAX_MODEL_CALLS
        self._entailments: dict[tuple[str, str], float] = {}

    def asks_for(self, profile: Profile) -> float:
        """From 0 to 1, how clearly the assistant has just asked for this field."""
        return self._asked.get(profile, 0.0)

    def echoes(self, phrase: Phrase, profile: Profile) -> float:
        """Whether the phrase uses the field's own words. One that rivals share counts less."""
        shared = phrase.stems & profile.vocabulary
        return min(1.0, sum(1 / self._fields_using[word] for word in shared))

    def spend_model_call(self) -> bool:
        self._calls_left -= 1
        return self._calls_left >= 0

    def entails(self, premise: str, claims: Iterable[str]) -> float:
        """The chance of the claim that follows best."""
        best = 0.0
        for claim in claims:
            if (premise, claim) not in self._entailments and self.spend_model_call():
                self._entailments[premise, claim] = judge(premise, claim).entailment
            best = max(best, self._entailments.get((premise, claim), 0.0))
            if best > CONVINCING:
                break
        return best

    def passage(self, part: Part) -> Span:
        """The clause, with the one before it if it leans on that: "I have a dog. He is Rex"."""
        clause, start = part.clause, part.opening
        if clause.subject.is_pronoun and clause.subject.last_named_at is not None:
            start = clause.subject.last_named_at
        elif not FIRST_PERSON.search(part.phrase.text) and clause.start > clause.sentence.start:
            start = clause.sentence.start
        is_near = clause.end - start <= MAX_CLAUSE_CHARACTERS
        return Span(start if is_near else part.opening, clause.end)

    def premise(self, part: Part) -> str:
        """The passage as a statement, since entailment is not defined for "Can you find ...?"."""
        passage = self.passage(part).of(self.text)
        return ASKING_FOR.sub("I want", passage).rstrip("?!., ") + "."

    def around(self, part: Part, span: Span) -> Phrase:
        clause = part.clause
        return Phrase(f"{self.text[clause.start : span.start]} {self.text[span.end : clause.end]}")

    @cached_property
    def _fields_using(self) -> Counter[str]:
        return Counter(word for profile in self.profiles for word in profile.vocabulary)

    @cached_property
    def _asked(self) -> dict[Profile, float]:
        asked: dict[Profile, float] = {}
        for question in self.questions:
            scores = {profile: _asking(question, profile) for profile in self.profiles}
            best = max(scores.values(), default=0) or 1
            for profile, score in scores.items():
                # A question that fits another field better says little about this one.
                asked[profile] = max(asked.get(profile, 0), score * (score / best) ** 2)
        return asked

    def _part(self, clause: Clause) -> Part:
        opening = opening_of(self.text, clause)
        words = self.text[opening : clause.end]
        answer = words[lead.end() :] if (lead := PRONOUN_ANSWER.match(words)) else words
        is_bare = len(find_words(answer)) <= MAX_BARE_WORDS and not SUBJECT_OR_VERB.search(answer)
        said_so_far = self.text[
            max(clause.sentence.start, opening - MAX_CLAUSE_CHARACTERS) : clause.end
        ]
        is_wish = clause.mood is Mood.REQUEST or is_bare or bool(DESIRE.search(said_so_far))
        return Part(clause, Phrase(clause.of(self.text)), opening, is_bare, is_wish)

    def _promising_clauses(self) -> list[Clause]:
        clauses = [
            clause
            for clause in split_clauses(self.text)
            if clause.mood in (Mood.STATEMENT, Mood.REQUEST)
        ]
        if len(clauses) <= MAX_CLAUSES:
            return clauses
        telling = {word for profile in self.profiles for word in profile.keyword_stems}
        for profile in self.profiles:
            telling.update(map(stem, content_words(" ".join(profile.spec.options))))
        cues = {profile.familiar.cue for profile in self.profiles if profile.familiar}
        distinct = {clause.of(self.text): clause for clause in clauses}

        def promise(words: str) -> int:
            named = not telling.isdisjoint(stems_in(words))
            if not FIRST_PERSON.search(words):
                return named
            return 1 + 2 * named + 2 * any(cue.search(words) for cue in cues)

        best = sorted(distinct, key=promise, reverse=True)[:MAX_CLAUSES]
        return sorted((distinct[words] for words in best), key=lambda clause: clause.start)


def _questions_in(assistant: str) -> list[Phrase]:
    sentences = [span.of(assistant) for span in split_sentences(assistant)]
    questions = [each for each in sentences if each.endswith("?") or INVITATION.match(each)]
    halves = [
        half
        for question in questions
        for half in re.split(r",? and (?=(?:\w+ )?(?:wh|how))", question)
    ]
    return [Phrase(half) for half in halves[-MAX_QUESTIONS:]]


def _asking(question: Phrase, profile: Profile) -> float:
    other = MENTION.search(question.text)
    about = group_of(other[1]) if other and other[0].lower().startswith("your") else ""
    if about and not profile.concerns(about):
        return 0
    if profile.asked_by and profile.asked_by.search(question.text):
        return 1
    named, related = question.names(profile), ramp(question.relates_to(profile), *QUESTION_RANGE)
    return (2 * max(named, related) + min(named, related)) / 3
