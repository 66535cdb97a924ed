"""One utterance, taken apart once and then measured against each field. No model runs here."""

from functools import cached_property

from apps.inference.extraction.asking import NOT_ASKED, Asking, asking, questions_in
from apps.inference.extraction.clauses import MAX_CLAUSE_CHARACTERS, Clause, Mood, split_clauses
from apps.inference.extraction.dates import Clock
from apps.inference.extraction.matching import Phrase
from apps.inference.extraction.others import FIRST_PERSON
from apps.inference.extraction.parts import Part
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.types import Utterance
from apps.inference.extraction.words import Span, content_words, pattern, plain, stem, stems_in

# Of a longer message, only the most promising clauses are read.
MAX_CLAUSES = 24

ASKING_FOR = pattern(r"""
    ^(?:(?:can|could|would|will) you (?:please )?(?:help me )?|please )?
    (?:find|search|look|show|get|suggest|recommend|book|reserve|check)(?: me| us)?(?: for)?\b
    |^(?:(?:what|how) about|do you have|(?:is|are) there|can (?:i|we) (?:get|have))\b
""")


class Reading:
    def __init__(self, utterance: Utterance, profiles: list[Profile]) -> None:
        self.utterance = utterance
        self.text = plain(utterance.text)
        self.profiles = profiles
        clock = Clock(utterance.said_at.date(), looks_back=False)
        self.parts = [
            Part(self.text, clause, clock, is_reply=bool(utterance.question))
            for clause in self._promising_clauses()
        ]
        self.assistant = Phrase(plain(utterance.question[-MAX_CLAUSE_CHARACTERS:]))
        self.questions = questions_in(self.assistant.text)
        self._askings: dict[Profile, list[Asking]] = {}
        self._surroundings: dict[Span, Phrase] = {}

    def asks_for(self, profile: Profile) -> Asking:
        """The assistant's question that comes closest to asking for this field."""
        if not self.questions:
            return NOT_ASKED
        return max(self._askings_of(profile), key=lambda each: each.strength)

    def asks_for_rival(self, profile: Profile) -> float:
        """By how much that question fits some other field better."""
        own = self.asks_for(profile)
        return self._best_fits.get((own.question, profile.spec.type == "date"), 0) - own.strength

    def recalls(self, profile: Profile) -> float:
        """Whether the exchange as a whole is on the field's subject."""
        return self._exchange.echoes(profile)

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
        """The clause without this span."""
        if span not in self._surroundings:
            before, after = Span(part.clause.start, span.start), Span(span.end, part.clause.end)
            self._surroundings[span] = Phrase(f"{before.of(self.text)} {after.of(self.text)}")
        return self._surroundings[span]

    def _askings_of(self, profile: Profile) -> list[Asking]:
        if profile not in self._askings:
            self._askings[profile] = [asking(question, profile) for question in self.questions]
        return self._askings[profile]

    @cached_property
    def _best_fits(self) -> dict[tuple[Phrase | None, bool], float]:
        """Dates compete apart, since "where and when?" asks for one of each."""
        best: dict[tuple[Phrase | None, bool], float] = {}
        for profile in self.profiles:
            for each in self._askings_of(profile):
                contest = each.question, profile.spec.type == "date"
                best[contest] = max(best.get(contest, 0), each.strength)
        return best

    @cached_property
    def _exchange(self) -> Phrase:
        return Phrase(f"{self.text[:MAX_CLAUSE_CHARACTERS]} {self.assistant.text}")

    def _promising_clauses(self) -> list[Clause]:
        clauses = [
            clause
            for clause in split_clauses(self.text)
            if clause.mood in (Mood.STATEMENT, Mood.REQUEST)
        ]
        if len(clauses) <= MAX_CLAUSES:
            return clauses
        telling = {word for profile in self.profiles for word in profile.keywords.stems}
        for profile in self.profiles:
            telling.update(map(stem, content_words(" ".join(profile.spec.options))))
        cues = {profile.familiar.cue for profile in self.profiles if profile.familiar}
        distinct = {clause.of(self.text): clause for clause in clauses}

        def promise(words: str) -> int:
            named = not telling.isdisjoint(stems_in(words))
            if not FIRST_PERSON.search(words):
                return named
            return 1 + named + 3 * any(cue.search(words) for cue in cues)

        best = sorted(distinct, key=promise, reverse=True)[:MAX_CLAUSES]
        return sorted((distinct[words] for words in best), key=lambda clause: clause.start)
