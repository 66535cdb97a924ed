"""The Presidio recognizers that an operator names in `KEEPWELL_MASKING_RECOGNIZERS`."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string
from presidio_analyzer import EntityRecognizer, PatternRecognizer, RecognizerResult
from ruamel.yaml import YAML

from apps.privacy.masking.folding import simplified
from apps.privacy.masking.hits import Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import Scan

_LOWEST_SCORE = 0.5
_CONTEXT_CHARACTERS = 60


def find_added(scan: Scan) -> Iterator[Hit]:
    sources = settings.KEEPWELL_MASKING_RECOGNIZERS if settings.configured else ()
    for recognizer in _load(tuple(sources)):
        context = [simplified(word) for word in recognizer.context or ()]
        for result in _analyze(recognizer, scan.text):
            start = max(result.start - _CONTEXT_CHARACTERS, 0)
            around = scan.simple[start : result.end + _CONTEXT_CHARACTERS]
            if result.score >= _LOWEST_SCORE or any(word in around for word in context):
                kind = Kind.__members__.get(result.entity_type, Kind.OTHER_SECRET)
                yield Hit(result.start, result.end, kind, result.score)


def _analyze(recognizer: EntityRecognizer, text: str) -> list[RecognizerResult]:
    return recognizer.analyze(text, recognizer.supported_entities, None) or []  # type: ignore[arg-type]


@cache
def _load(sources: tuple[str, ...]) -> list[EntityRecognizer]:
    recognizers = []
    for source in sources:
        try:
            loaded = _from_file(source) if source.endswith((".yaml", ".yml")) else [_built(source)]
            for recognizer in loaded:
                _analyze(recognizer, "A trial, so that a broken one fails now.")
        except Exception as error:  # The operator's own code may raise anything.
            raise ImproperlyConfigured(
                f"KEEPWELL_MASKING_RECOGNIZERS names {source}, which cannot be used: {error}"
            ) from error
        recognizers += loaded
    return recognizers


def _from_file(path: str) -> list[EntityRecognizer]:
    document = YAML(typ="safe").load(Path(path).read_text(encoding="utf-8"))
    if not isinstance(document, dict) or not isinstance(document.get("recognizers"), list):
        raise ValueError("it has no list called `recognizers`")
    return [PatternRecognizer.from_dict(each) for each in document["recognizers"]]


def _built(class_path: str) -> EntityRecognizer:
    found = import_string(class_path)
    if not (isinstance(found, type) and issubclass(found, EntityRecognizer)):
        raise TypeError("it is not a subclass of Presidio's EntityRecognizer")
    return found()  # type: ignore[call-arg]
