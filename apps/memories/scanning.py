"""Ranks every line that a call may read.

One person's lines are few, so they are scanned exactly: no index can lose one, and other people's
lines cost nothing. PostgreSQL packs a few numbers for each line into one value, which NumPy reads
without making an object for any of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
from django.db import connection
from django.utils import timezone
from numpy.typing import NDArray

from apps.core.queries import Compiled
from apps.inference.embedding import get_embedder
from apps.inference.ranking import scoring
from apps.inference.ranking.query import Query, read_query
from apps.memories import decay
from apps.memories.indexing import as_sql, embedder_name, hashed
from apps.memories.models import DIRECTIONS, PERSONAL_TIERS, Kind, Tier
from apps.memories.scope import Scope, in_use_from, narrowed
from apps.privacy.placeholders import masked_text

QUERY_CHARACTERS = 2_000
_PACKED = np.dtype(
    [
        ("id", "V16"),
        ("similarity", ">f4"),
        ("matches", ">i8"),
        ("length", ">i4"),
        ("conversation", ">i8"),
        ("tier", ">i4"),
        ("kind", ">i4"),
        ("by_staff", "?"),
        ("has_topic", "?"),
        *((name, ">i8") for name in ("occurred", "confirmed", "written")),
    ]
)
_COLUMNS = (
    *("id", "embedding", "embedder", "terms", "conversation_id", "tier", "kind", "by_staff"),
    *("topic", "occurred_at", "confirmed_at", "created_at"),
)
_SCAN = """
    SELECT string_agg(
        uuid_send(id)
        || float4send(coalesce(
            CASE WHEN embedder = %s THEN -(embedding <#> %s::halfvec) END, 'NaN'
        )::real)
        || int8send({matches}) || int4send(cardinality(terms))
        || int8send(coalesce(uuid_hash(conversation_id)::int8 & 4294967295, -1))
        || int4send(array_position(%s::varchar[], tier) - 1)
        || int4send(array_position(%s::varchar[], kind) - 1)
        || boolsend(by_staff) || boolsend(topic <> '')
        || timestamptz_send(coalesce(occurred_at, '-infinity'))
        || timestamptz_send(confirmed_at) || timestamptz_send(created_at), ''
    ) FROM ({rows}) AS line({columns})
"""
_in_use = Compiled(lambda *arguments: in_use_from(*arguments).values_list(*_COLUMNS))
_POSTGRES_EPOCH = 946_684_800
_NO_TIME = np.iinfo(np.int64).min


@dataclass(frozen=True)
class Search:
    """A query, read and embedded. Making one calls a model, so do it before the transaction."""

    query: Query
    embedder: str
    vector: str

    @classmethod
    def of(cls, text: str) -> "Search":
        query = read_query(masked_text(text)[-QUERY_CHARACTERS:], timezone.now())
        (vector,) = get_embedder().embed_queries([query.text])
        return cls(query, embedder_name(), as_sql(vector))


@dataclass(frozen=True)
class Ranking:
    """Lines in the order written. With no query, the score is recency."""

    lines: NDArray[Any]
    scores: NDArray[np.floating]

    def id_at(self, position: int) -> UUID:
        return UUID(bytes=self.lines["id"][position].tobytes())

    def best(self, among: NDArray[np.bool_] | None = None) -> NDArray[np.intp]:
        order = np.argsort(-self.scores, kind="stable")
        return order if among is None else order[among[order]]

    def of_kind(self, *kinds: str) -> NDArray[np.bool_]:
        return np.isin(self.lines["kind"], [Kind.values.index(kind) for kind in kinds])

    @property
    def is_personal(self) -> NDArray[np.bool_]:
        return self.lines["tier"] >= Tier.values.index(PERSONAL_TIERS[0])

    @property
    def can_conflict(self) -> bool:
        claims = self.lines["has_topic"] | ~self.of_kind(Kind.EPISODE)
        return len(np.unique(self.lines["tier"][claims])) > 1

    @property
    def standing_rivals(self) -> list[UUID]:
        """The lines that can override another however little they match the query."""
        chosen = self.lines["has_topic"] | self.of_kind(*DIRECTIONS)
        return [self.id_at(position) for position in np.flatnonzero(chosen).tolist()]

    def neighbour(self, position: int, step: int) -> int | None:
        conversations, other = self.lines["conversation"], position + step
        is_near = 0 <= other < len(conversations) and conversations[position] >= 0
        return other if is_near and conversations[other] == conversations[position] else None


def rank(scope: Scope, search: Search | None, wish: dict[str, Any] | None = None) -> Ranking:
    if wish:
        rows = narrowed(scope.in_use(), wish, scope.call.agent.id).values_list(*_COLUMNS)
        lines = _scan(*rows.query.sql_with_params(), search)
    else:
        lines = _scan(*_in_use.sql(*scope.arguments), search)
    lines = lines[np.argsort(lines["written"], kind="stable")]
    age_days = (timezone.now().timestamp() - _seconds(lines["confirmed"])) / 86_400
    if search is None or not len(lines):
        return Ranking(lines, 1 / (1 + np.maximum(age_days, 0)))
    bits = np.arange(len(search.query.terms))
    relevance = scoring.score(
        search.query,
        scoring.Lines(
            similarity=lines["similarity"].astype(np.float32),
            matches=(lines["matches"][:, None] >> bits & 1).astype(bool),
            lengths=lines["length"].astype(np.int64),
            conversations=lines["conversation"].astype(np.int64),
            occurred=_seconds(lines["occurred"]),
        ),
    )
    is_kept_by_staff = lines["by_staff"] & ~Ranking(lines, relevance).is_personal
    age_days[is_kept_by_staff] = 0
    return Ranking(lines, relevance * decay.pull(scope.organization, lines["tier"], age_days))


def _scan(select: str, conditions: Sequence[Any], search: Search | None) -> NDArray[Any]:
    terms = hashed(search.query.terms) if search else []
    bits = (f"(({term} = ANY(terms))::int::int8 << {bit})" for bit, term in enumerate(terms))
    sql = _SCAN.format(
        matches=" | ".join(["0::int8", *bits]), rows=select, columns=", ".join(_COLUMNS)
    )
    vector = (search.embedder, search.vector) if search else (None, None)
    with connection.cursor() as cursor:
        cursor.execute(sql, [*vector, Tier.values, Kind.values, *conditions])
        return np.frombuffer(cursor.fetchone()[0] or b"", _PACKED)


def _seconds(microseconds: NDArray[np.integer]) -> NDArray[np.floating]:
    return np.where(microseconds == _NO_TIME, np.nan, microseconds / 1e6 + _POSTGRES_EPOCH)
