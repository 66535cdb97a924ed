"""Reads from a question what ranking needs: its terms, the names in it and the time it is about."""

from dataclasses import dataclass
from datetime import datetime

from apps.inference.ranking.english import FUNCTION_WORDS
from apps.inference.ranking.terms import fold, stem, words_of

MAX_TERMS = 60


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[str]


def read_query(text: str, now: datetime) -> Query:
    stems = dict.fromkeys(stem(word) for word in words_of(fold(text)) if word not in FUNCTION_WORDS)
    return Query(text, list(stems)[:MAX_TERMS])
