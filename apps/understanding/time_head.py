"""Finds a sentence's dates, and answers `TIME_QUESTIONS` about it."""

from weakref import WeakKeyDictionary

from apps.inference.encoder import Encoded
from apps.inference.model import Floats
from apps.understanding import heads
from apps.understanding.labels import TIME_QUESTIONS

_chances: WeakKeyDictionary[Encoded, dict[str, Floats]] = WeakKeyDictionary()


def chances_of(question: str, sentence: Encoded) -> dict[str, float]:
    return dict(zip(TIME_QUESTIONS[question], _judged(sentence)[question].tolist(), strict=True))


def times_in(sentence: Encoded) -> Floats:
    """For each token, the chances of each `Time`."""
    return _judged(sentence)["times"]


def _judged(sentence: Encoded) -> dict[str, Floats]:
    if (chances := _chances.get(sentence)) is None:
        logits = heads.run("time", layers=sentence.layers[None])
        chances = _chances[sentence] = {name: heads.chances(e[0]) for name, e in logits.items()}
    return chances
