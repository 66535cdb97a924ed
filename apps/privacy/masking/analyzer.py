"""Our recognizers and Presidio's, in one Presidio registry.

The registry is run directly. `AnalyzerEngine` would add two steps that we cannot use: its removal
of duplicates is quadratic in the number of results, and its spaCy pipeline keeps every word it has
seen, secrets included, in a vocabulary that only grows. `Labels` does the work of context words.
"""

from collections.abc import Callable, Iterable

from presidio_analyzer import LocalRecognizer, RecognizerRegistry, RecognizerResult
from presidio_analyzer.nlp_engine import NlpArtifacts

from apps.privacy.masking.added_recognizers import find_added
from apps.privacy.masking.hits import Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.recognizers import (
    addresses,
    cards,
    described_passwords,
    identifiers,
    internet,
    keys,
    local_addresses,
    national_numbers,
    passwords,
    phones,
    spoken_numbers,
    unnamed_passwords,
)
from apps.privacy.masking.scan import Scan

Finder = Callable[[Scan], Iterable[Hit]]


class ScanArtifacts(NlpArtifacts):
    """Carries the shared scan to each recognizer, in the place of spaCy's tokens."""

    def __init__(self, text: str) -> None:
        self.scan = Scan(text)


class Recognizer(LocalRecognizer):
    def __init__(self, find: Finder, *kinds: Kind) -> None:
        super().__init__(supported_entities=list(kinds), name=find.__name__)
        self._find = find

    def load(self) -> None:
        """Patterns are compiled on import."""

    def analyze(
        self, text: str, entities: list[str], nlp_artifacts: NlpArtifacts | None = None
    ) -> list[RecognizerResult]:
        scan = nlp_artifacts.scan if isinstance(nlp_artifacts, ScanArtifacts) else Scan(text)
        return [
            RecognizerResult(hit.kind, hit.start, hit.end, hit.score)
            for hit in self._find(scan)
            if hit.kind in entities
        ]


REGISTRY = RecognizerRegistry(
    recognizers=[
        Recognizer(internet.find_emails, Kind.EMAIL),
        Recognizer(internet.find_ip_addresses, Kind.IP),
        Recognizer(phones.find_phones, Kind.PHONE),
        Recognizer(spoken_numbers.find_spoken_numbers, *spoken_numbers.KINDS),
        Recognizer(addresses.find_addresses, Kind.ADDRESS),
        Recognizer(local_addresses.find_local_addresses, Kind.ADDRESS),
        Recognizer(cards.find_card_details, Kind.CARD, Kind.CARD_CODE, Kind.CARD_EXPIRY),
        Recognizer(identifiers.find_social_security_numbers, Kind.SSN),
        Recognizer(identifiers.find_ibans, Kind.IBAN),
        Recognizer(identifiers.find_labelled_numbers, *identifiers.LABELLED_KINDS),
        Recognizer(national_numbers.find_national_numbers, *national_numbers.KINDS),
        Recognizer(passwords.find_passwords, Kind.PASSWORD),
        Recognizer(unnamed_passwords.find_unnamed_passwords, Kind.PASSWORD),
        Recognizer(described_passwords.find_described_passwords, Kind.PASSWORD),
        Recognizer(keys.find_keys, Kind.ACCESS_KEY, Kind.SECRET_KEY, Kind.API_TOKEN),
        Recognizer(find_added, *Kind),
    ]
)


def find_hits(text: str) -> list[Hit]:
    artifacts = ScanArtifacts(text)
    return [
        Hit(result.start, result.end, Kind(result.entity_type), result.score)
        for recognizer in REGISTRY.recognizers
        for result in recognizer.analyze(text, recognizer.supported_entities, artifacts)
    ]
