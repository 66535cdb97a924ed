"""Completes each candidate's evidence with the models, cheapest first.

A model runs only while the candidate could still reach its bar, and only while the turn has
budget left. What they work out lives as long as one call.
"""

from apps.inference.entailment import judge
from apps.inference.extraction.evidence import Candidate
from apps.inference.extraction.meaning import closest, nearness, phrase_vectors, ramp
from apps.inference.extraction.reading import Reading
from apps.inference.reader import Answers
from apps.inference.runtime import Floats

MAX_CANDIDATES = 120
# In characters read by the two larger models, each call counting for a little more.
BUDGET = 12_000
CALL_OVERHEAD = 30
# An item of a list may fall this far short of the bar if another item clears it.
LIST_ALLOWANCE = 2.5
LOOKALIKE = -0.7
TYPICAL = 0.25
CONVINCING = 0.9
PLAUSIBLE = 0.7
FULL_MARGIN = 12
# The reader was trained on prose about other people, and reads a reported speech far better.
INTRODUCTION = 'The customer said: "'


class Scales:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._budget = BUDGET
        self._vectors: dict[str, Floats] = {}
        self._entailments: dict[tuple[str, str], float] = {}
        self._answers: dict[tuple[str, str], Answers] = {}

    def weigh(self, candidates: list[Candidate]) -> list[Candidate]:
        """Those that the models did not rule out."""
        likeliest = sorted(candidates, key=lambda each: -each.promise)[:MAX_CANDIDATES]
        return [candidate for candidate in likeliest if self._complete(candidate)]

    def _complete(self, candidate: Candidate) -> bool:
        if candidate.ruled is not None:
            needed = PLAUSIBLE if candidate.is_guess else CONVINCING
            return not candidate.claims or self._entailment(candidate) > needed
        evidence, profile = candidate.evidence, candidate.profile
        to_come = ["entailed", "confirmed"] * bool(candidate.claims)
        if candidate.kind == "text":
            # The reader adds nothing where a known wording already points at the value.
            is_placed = evidence.idiomatic or (evidence.hinted and profile.familiar)
            to_come += ["read", "picked"] * (not candidate.is_answer and not is_placed)
            self._compare_value(candidate)
            if _is_lookalike(candidate):
                return False
        if not _could_pass(candidate, "related", "asked_related", *to_come):
            return False
        evidence.related = self._relation(candidate.part.phrase.text, candidate)
        if question := self._reading.asks_for(profile).question:
            evidence.asked_related = self._relation(question.text, candidate)
        if not _could_pass(candidate, *to_come):
            return False
        if candidate.claims:
            evidence.entailed = self._entailment(candidate)
            evidence.unentailed = ramp(evidence.entailed, 0, 0.2) - 1
            evidence.confirmed = evidence.entailed * max(evidence.fitting, 0)
        if "read" in to_come:
            if not _could_pass(candidate, "read", "picked"):
                return False
            self._read(candidate)
        return True

    def _compare_value(self, candidate: Candidate) -> None:
        profile, vector = candidate.profile, self._vector(candidate.span.of(self._reading.text))
        likeness = closest(vector, profile.description_vectors)
        candidate.evidence.fitting = 2 * ramp(likeness, 0.05, 0.55) - 1
        if len(profile.example_vectors):
            lead = nearness(vector[0], profile.example_vectors)
            lead -= nearness(vector[0], profile.lookalike_vectors)
            candidate.evidence.typical = 2 * ramp(lead, -0.2, 0.2) - 1

    def _relation(self, text: str, candidate: Candidate) -> float:
        return ramp(closest(self._vector(text), candidate.profile.description_vectors), 0.1, 0.6)

    def _vector(self, text: str) -> Floats:
        if text not in self._vectors:
            self._vectors[text] = phrase_vectors([text])
        return self._vectors[text]

    def _entailment(self, candidate: Candidate) -> float:
        """The chance of the claim that follows best."""
        premise, best = candidate.premise or self._reading.premise(candidate.part), 0.0
        for claim in candidate.claims:
            if (premise, claim) not in self._entailments and self._affords(premise, claim):
                self._entailments[premise, claim] = judge(premise, claim).entailment
            best = max(best, self._entailments.get((premise, claim), 0.0))
            if best > CONVINCING:
                break
        return best

    def _read(self, candidate: Candidate) -> None:
        passage = self._reading.passage(candidate.part)
        asked = candidate.profile.question, f'{INTRODUCTION}{passage.of(self._reading.text)}"'
        if asked not in self._answers:
            if not self._affords(*asked):
                candidate.evidence.read = -1
                return
            self._answers[asked] = Answers(*asked)
        answers, shift = self._answers[asked], len(INTRODUCTION) - passage.start
        margin = answers.margin(candidate.span.start + shift, candidate.span.end + shift)
        best = answers.margin(passage.start + shift, passage.end + shift)
        candidate.evidence.read = max(-1, min(1, margin / FULL_MARGIN))
        candidate.evidence.picked = 1 - ramp(best - margin, 0, FULL_MARGIN / 2)

    def _affords(self, *texts: str) -> bool:
        self._budget -= CALL_OVERHEAD + sum(map(len, texts))
        return self._budget >= 0


def _is_lookalike(candidate: Candidate) -> bool:
    """The weaker the wording that points at a value, the more it must look like one."""
    evidence = candidate.evidence
    if not len(candidate.profile.example_vectors):
        return False
    is_name = candidate.profile.sort.is_proper_name
    is_announced = evidence.exact >= 0 if is_name else evidence.cued or evidence.answered
    return evidence.typical <= (LOOKALIKE if is_announced else TYPICAL)


def _could_pass(candidate: Candidate, *to_come: str) -> bool:
    allowance = LIST_ALLOWANCE * (candidate.list_start is not None)
    return candidate.score + candidate.weight_of(*to_come) + allowance >= candidate.bar
