"""Reads from a question what ranking needs: its terms, the names in it and the time it is about."""

from dataclasses import dataclass, field
from datetime import datetime

from apps.inference.ranking.english import ASKS_FOR_NAME, ASKS_FOR_TIME
from apps.inference.ranking.periods import Period, find_period
from apps.inference.ranking.terms import SPEAKER_PREFIX, Marker, fold, stem, stems_of, words_of

MAX_TERMS = 60
MAX_SPEAKERS = 6
MAX_WORDS = MAX_TERMS - MAX_SPEAKERS - len(Marker)
MAX_CHARACTERS = 2000


@dataclass(frozen=True)
class Query:
    """`text` is what to embed. `terms` are the stored terms that scoring must be told about."""

    text: str
    terms: list[str]
    words: list[str] = field(default_factory=list)
    speakers: list[str] = field(default_factory=list)
    period: Period | None = None
    period_words: list[str] = field(default_factory=list)
    asks_for_time: bool = False
    asks_for_name: bool = False


def read_query(text: str, now: datetime) -> Query:
    text = text[:MAX_CHARACTERS]
    folded = fold(text)
    period = find_period(folded, now)
    # A query of nothing but grammar words may be a name: "Will", "the who".
    words = stems_of(text) or list(dict.fromkeys(map(stem, words_of(folded))))
    if len(words) > MAX_WORDS:
        # Longer words are rarer, and so say more.
        words = sorted(words, key=len, reverse=True)[:MAX_WORDS]
    dated = set(map(stem, words_of(period.words))) if period else set()
    speakers = [SPEAKER_PREFIX + name for name in _possible_names(text, words)[:MAX_SPEAKERS]]
    return Query(
        text=text,
        terms=[*words, *speakers, *(marker.value for marker in Marker)],
        words=words,
        speakers=speakers,
        period=period,
        period_words=[word for word in words if word in dated],
        asks_for_time=bool(ASKS_FOR_TIME.search(folded)),
        asks_for_name=bool(ASKS_FOR_NAME.search(folded)),
    )


def _possible_names(text: str, words: list[str]) -> list[str]:
    """The capitalized words, or any word if the writer or the script uses no capitals."""
    capitalized = set(stems_of(" ".join(word for word in text.split() if word != word.lower())))
    return [word for word in words if word in capitalized] or words
