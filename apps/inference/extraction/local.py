"""The extractor that needs no language model.

Rules decide which clauses the person means, and means about themselves. Each field type finds its
candidates there from words alone, which is all that `touched` does. `extract` goes on to weigh
them with small models. Last, rivals compete: one span fills one field, and a close call fills
neither.
"""

from collections.abc import Callable, Iterator, Sequence

from apps.inference.extraction.choices import choice_candidates
from apps.inference.extraction.contacts import contact_candidates, contact_kinds
from apps.inference.extraction.evidence import STATED, WORTH_WEIGHING, Candidate
from apps.inference.extraction.free_text import text_candidates
from apps.inference.extraction.parts import Part
from apps.inference.extraction.polar import yes_no_candidates
from apps.inference.extraction.profile import Profile, profile_of
from apps.inference.extraction.quantities import date_candidates, number_candidates
from apps.inference.extraction.quotes import quote_for
from apps.inference.extraction.reading import Reading
from apps.inference.extraction.stance import may_speak_for
from apps.inference.extraction.types import Extractor, FieldSpec, Proposal, Utterance
from apps.inference.extraction.weighing import LIST_ALLOWANCE, Scales

Finder = Callable[[Reading, Part, Profile], Iterator[Candidate]]

FINDERS: dict[str, Finder] = {
    "text": text_candidates,
    "list": text_candidates,
    "choice": choice_candidates,
    "number": number_candidates,
    "date": date_candidates,
    "yes_no": yes_no_candidates,
}
CLOSE_CALL = 0.25


class LocalExtractor:
    def touched(self, utterance: Utterance, fields: Sequence[FieldSpec]) -> list[FieldSpec]:
        reading = Reading(utterance, [profile_of(field) for field in fields])
        return [each.spec for each in reading.profiles if any(candidates_for(reading, each))]

    def extract(self, utterance: Utterance, fields: Sequence[FieldSpec]) -> list[Proposal]:
        reading = Reading(utterance, [profile_of(field) for field in fields])
        found = [each for profile in reading.profiles for each in candidates_for(reading, profile)]
        return proposals_from(reading, Scales(reading).weigh(found))


def get_extractor() -> Extractor:
    return LocalExtractor()


def candidates_for(reading: Reading, profile: Profile) -> Iterator[Candidate]:
    for part in reading.parts:
        if may_speak_for(reading, part, profile):
            found = _finder(profile)(reading, part, profile)
            yield from (candidate for candidate in found if is_worth_weighing(candidate))


def proposals_from(reading: Reading, weighed: list[Candidate]) -> list[Proposal]:
    scores = {candidate: _score_in_company(candidate, weighed) for candidate in weighed}
    strong = {candidate: score for candidate, score in scores.items() if score >= candidate.bar}
    winners = [candidate for candidate in strong if not _is_outdone(candidate, strong)]
    return [
        Proposal(
            key=profile.spec.key,
            value=candidate.value,
            quote=quote_for(reading.text, candidate).of(reading.utterance.text),
            inferred=candidate.is_guess or scores[candidate] < STATED,
        )
        for profile in reading.profiles
        for candidate in _settled([each for each in winners if each.profile is profile])
    ]


def _finder(profile: Profile) -> Finder:
    if contact_kinds(profile):
        return contact_candidates
    if profile.spec.type == "list" and profile.spec.options:
        return choice_candidates
    return FINDERS[profile.spec.type]


def is_worth_weighing(candidate: Candidate) -> bool:
    if candidate.is_guess and not candidate.profile.spec.may_infer:
        return False
    allowance = LIST_ALLOWANCE * (candidate.list_start is not None)
    return candidate.promise + allowance >= WORTH_WEIGHING


def _score_in_company(candidate: Candidate, weighed: list[Candidate]) -> float:
    """An item gains from the best item of its enumeration: "chess, baking and birdwatching"."""
    if candidate.list_start is None:
        return candidate.score
    best = max(
        other.score
        for other in weighed
        if other.profile is candidate.profile and other.list_start == candidate.list_start
    )
    return min(best, candidate.score + LIST_ALLOWANCE)


def _is_outdone(candidate: Candidate, scores: dict[Candidate, float]) -> bool:
    return candidate.kind != "yes_no" and any(
        other.profile is not candidate.profile
        and other.kind != "yes_no"
        and other.span.overlaps(candidate.span)
        and _standing(other, scores) > _standing(candidate, scores) - CLOSE_CALL
        for other in scores
    )


def _standing(candidate: Candidate, scores: dict[Candidate, float]) -> float:
    """Between two fields that both fit, the one that was asked for or named wins."""
    evidence = candidate.evidence
    return scores[candidate] + 3 * (evidence.answered + evidence.named) + 10 * evidence.unrivalled


def _settled(candidates: list[Candidate]) -> list[Candidate]:
    """What one field keeps of its candidates: each item of a list, or else a single value."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=_precedence):
        if candidate.profile.spec.type != "list":
            return [candidate]
        if not any(_repeats(candidate, other) for other in kept):
            kept.append(candidate)
    return sorted(kept, key=lambda each: each.span.start)


def _precedence(candidate: Candidate) -> tuple[bool, int, float]:
    """Of two outright statements the later one stands: "I'm Robert, but call me Bob"."""
    is_outright = candidate.evidence.cued > 0.9 and candidate.score >= STATED
    return candidate.is_guess, -(candidate.part.opening + 1) * is_outright, -candidate.score


def _repeats(one: Candidate, other: Candidate) -> bool:
    return one.span.overlaps(other.span) or str(one.value).casefold() == str(other.value).casefold()
