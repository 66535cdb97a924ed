"""The extractor that needs no language model.

Rules decide which clauses the person means and means about themselves. Each field type then finds
its own candidates there and scores them with small models. Last, rivals compete: one span fills
one field, and a close call between two fields fills neither.
"""

from collections.abc import Callable, Iterator, Sequence

from apps.inference.extraction.choices import choice_candidates
from apps.inference.extraction.contacts import contact_candidates, contact_kinds
from apps.inference.extraction.evidence import Candidate
from apps.inference.extraction.free_text import text_candidates
from apps.inference.extraction.polar import yes_no_candidates
from apps.inference.extraction.profile import Profile, profile_of
from apps.inference.extraction.quantities import date_candidates, number_candidates
from apps.inference.extraction.quotes import quote_for
from apps.inference.extraction.reading import Part, Reading
from apps.inference.extraction.stance import may_speak_for
from apps.inference.extraction.types import Extractor, FieldSpec, Proposal, Utterance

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
        keys = {candidate.profile.spec.key for candidate in _candidates(reading)}
        return [field for field in fields if field.key in keys]

    def extract(self, utterance: Utterance, fields: Sequence[FieldSpec]) -> list[Proposal]:
        reading = Reading(utterance, [profile_of(field) for field in fields])
        strong = [each for each in _candidates(reading) if each.is_worth_proposing]
        winners = [candidate for candidate in strong if not _is_outdone(candidate, strong)]
        return [
            Proposal(
                key=candidate.profile.spec.key,
                value=candidate.value,
                quote=quote_for(reading.text, candidate).of(utterance.text),
                inferred=not candidate.is_stated,
            )
            for profile in reading.profiles
            for candidate in _settled([each for each in winners if each.profile is profile])
        ]


def get_extractor() -> Extractor:
    return LocalExtractor()


def _candidates(reading: Reading) -> Iterator[Candidate]:
    for part in reading.parts:
        for profile in reading.profiles:
            if may_speak_for(part.clause, profile):
                yield from _finder(profile)(reading, part, profile)


def _finder(profile: Profile) -> Finder:
    if contact_kinds(profile):
        return contact_candidates
    if profile.spec.type == "list" and profile.spec.options:
        return choice_candidates
    return FINDERS[profile.spec.type]


def _is_outdone(candidate: Candidate, others: list[Candidate]) -> bool:
    return candidate.profile.spec.type != "yes_no" and any(
        other.profile is not candidate.profile
        and other.profile.spec.type != "yes_no"
        and other.span.overlaps(candidate.span)
        and other.score > candidate.score - CLOSE_CALL
        for other in others
    )


def _settled(candidates: list[Candidate]) -> list[Candidate]:
    """What one field keeps of its candidates: each item of a list, or else a single value."""
    if not candidates:
        return []
    if candidates[0].profile.spec.type == "list":
        return list({str(each.value).casefold(): each for each in candidates}.values())
    return [max(candidates, key=lambda each: each.score)]
