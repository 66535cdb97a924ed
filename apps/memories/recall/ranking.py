"""Ranks every memory that a call may read.

One person's memories are few, so they are scanned exactly: no index can lose one, and other
people's cost nothing. PostgreSQL packs the vectors, the terms and a few numbers for each into three
values, which NumPy reads without making an object for any row. The query is embedded meanwhile.
"""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from apps.core.models import Organization
from apps.core.queries import Compiled, fetch_binary
from apps.core.shares import meanwhile
from apps.inference.embedding import embedder_name
from apps.inference.model import Floats
from apps.inference.packing import holders, unpacked
from apps.inference.ranking import scoring
from apps.inference.ranking.query import Query, read_query
from apps.inference.ranking.terms import Marker
from apps.memories import decay
from apps.memories.models import DIRECTIONS, PERSONAL_TIERS, Kind, Tier
from apps.memories.scope import Scope, narrowed, recallable_from
from apps.privacy.masking.placeholders import masked_text
from apps.understanding.relevance import Sought, Tense

QUERY_CHARACTERS = 2_000
_PACKED = np.dtype(
    [
        ("id", "V16"),
        ("has_vector", "?"),
        ("length", ">i4"),
        ("text_bytes", ">i4"),
        ("conversation", ">i8"),
        ("tier", ">i4"),
        ("kind", ">i4"),
        ("by_staff", "?"),
        ("has_topic", "?"),
        *((name, ">i8") for name in ("occurred", "confirmed", "written", "began", "ended")),
    ]
)
_COLUMNS = (
    *("id", "embedding", "embedder", "terms", "conversation_id", "tier", "kind", "by_staff"),
    *("topic", "occurred_at", "said_at", "confirmed_at", "created_at", "text"),
    *("utc_offset", "began_at", "ended_at"),
)
_SCAN = """
    SELECT string_agg(
        uuid_send(id)
        || boolsend(embedder = %s AND embedding IS NOT NULL)
        || int4send(octet_length(terms) / 4) || int4send(octet_length(text))
        || int8send(coalesce(uuid_hash(conversation_id)::int8 & 4294967295, -1))
        || int4send(array_position(%s::varchar[], tier) - 1)
        || int4send(array_position(%s::varchar[], kind) - 1)
        || boolsend(by_staff) || boolsend(topic <> '')
        || timestamptz_send(coalesce(occurred_at, said_at) + utc_offset)
        || timestamptz_send(confirmed_at) || timestamptz_send(created_at)
        || timestamptz_send(began_at) || timestamptz_send(coalesce(ended_at, 'infinity')), ''
    ), string_agg(terms, ''), string_agg(halfvec_send(embedding), '') FILTER (WHERE embedder = %s)
    FROM ({rows}) AS memory({columns})
"""
_recallable = Compiled(lambda *arguments: recallable_from(*arguments).values_list(*_COLUMNS))
_POSTGRES_EPOCH = 946_684_800
_NEVER = np.iinfo(np.int64).max
_ENDED_PULL = 1.15  # when what used to be is asked for
_VECTOR_HEADER = 2  # in half floats; the first holds the number of dimensions
# Looking a half float up by its bits is twice as fast as converting it.
_FLOATS = np.arange(2**16, dtype=np.uint16).view(">f2").astype(np.float32)


@dataclass(frozen=True)
class PendingQuery:
    """A query. Its vector is made on another thread: wait for it outside any transaction."""

    query: Query
    sought: "Future[Sought]"

    @classmethod
    def begin(cls, text: str) -> "PendingQuery":
        query = read_query(masked_text(text)[-QUERY_CHARACTERS:], timezone.now())
        return cls(query, meanwhile(Sought.by, query.text))

    @property
    def is_about_the_past(self) -> bool:
        return self.sought.result().tense != Tense.NOW


@dataclass(frozen=True)
class Scan:
    memories: NDArray[Any]
    terms: NDArray[np.uint32]  # of all memories, end to end
    vectors: Floats  # one for each memory that has one of the current model

    def asked_about(self, query: PendingQuery | None, as_of: datetime | None = None) -> "Scan":
        """What held at that time. With none, what holds now, unless the query looks back."""
        if as_of:
            began, ended = (_seconds(self.memories[name]) for name in ("began", "ended"))
            return self._only((began <= as_of.timestamp()) & (as_of.timestamp() < ended))
        holds = self.memories["ended"] == _NEVER
        return self if holds.all() or (query and query.is_about_the_past) else self._only(holds)

    def _only(self, kept: NDArray[np.bool_]) -> "Scan":
        terms = self.terms[np.repeat(kept, self.memories["length"])]
        return Scan(self.memories[kept], terms, self.vectors[kept[self.memories["has_vector"]]])


@dataclass(frozen=True)
class Ranking:
    """Memories in the order written. With no query, the score is recency."""

    memories: NDArray[Any]
    scores: NDArray[np.floating]
    is_about_manner: NDArray[np.bool_] | None = None  # None if there was no query

    def id_at(self, position: int) -> UUID:
        return UUID(bytes=self.memories["id"][position].tobytes())

    def best(self, among: NDArray[np.bool_] | None = None) -> NDArray[np.intp]:
        order = np.argsort(-self.scores, kind="stable")
        return order if among is None else order[among[order]]

    def of_kind(self, *kinds: str) -> NDArray[np.bool_]:
        return np.isin(self.memories["kind"], [Kind.values.index(kind) for kind in kinds])

    def among(self, ids: Iterable[UUID]) -> NDArray[np.bool_]:
        if not (wanted := {id.bytes for id in ids}):
            return np.zeros(len(self.memories), bool)
        return np.array([id in wanted for id in self.memories["id"].tolist()], bool)

    @property
    def has_ended(self) -> NDArray[np.bool_]:
        return self.memories["ended"] != _NEVER

    @property
    def is_personal(self) -> NDArray[np.bool_]:
        return self.memories["tier"] >= Tier.values.index(PERSONAL_TIERS[0])

    @property
    def can_conflict(self) -> bool:
        claims = self.memories["has_topic"] | ~self.of_kind(Kind.EPISODE, Kind.COMMITMENT)
        is_policy = self.of_kind(Kind.POLICY)
        ranks = 2 * self.memories["tier"] + is_policy  # a policy outranks its own tier too
        return len(np.unique(ranks[claims])) > 1

    @property
    def standing_rivals(self) -> list[UUID]:
        """The memories that can override another however little they match the query."""
        chosen = self.memories["has_topic"] | self.of_kind(*DIRECTIONS)
        return [self.id_at(position) for position in np.flatnonzero(chosen).tolist()]

    def neighbour(self, position: int, step: int) -> int | None:
        """The memory this far on in the same conversation, whatever was written in between."""
        conversations = self.memories["conversation"]
        own = np.flatnonzero(conversations == conversations[position])
        other = int(np.searchsorted(own, position)) + step
        return int(own[other]) if conversations[position] >= 0 and 0 <= other < len(own) else None


def scan(scope: Scope, filters: dict[str, Any] | None = None) -> Scan:
    select: str
    conditions: Sequence[Any]
    if filters:
        rows = narrowed(recallable_from(*scope.arguments), filters, scope.call.agent.id)
        select, conditions = rows.values_list(*_COLUMNS).query.sql_with_params()
    else:
        select, conditions = _recallable.sql(*scope.arguments)
    sql = _SCAN.format(rows=select, columns=", ".join(_COLUMNS))
    embedder = embedder_name()
    parameters = [embedder, Tier.values, Kind.values, embedder, *conditions]
    packed, terms, vectors = fetch_binary(sql, parameters)
    memories, floats = np.frombuffer(packed or b"", _PACKED), np.empty((0, 0), np.float32)
    if vectors:
        halves = np.frombuffer(vectors, np.uint16).reshape(memories["has_vector"].sum(), -1)
        floats = _FLOATS.take(halves)[:, _VECTOR_HEADER:]
    return Scan(memories, unpacked(terms or b""), floats)


def vectors_of(scanned: Scan, ids: Iterable[UUID]) -> dict[UUID, Floats]:
    embedded = scanned.memories["id"][scanned.memories["has_vector"]].tolist()
    by_id = dict(zip(embedded, scanned.vectors, strict=True))
    return {id: by_id[id.bytes] for id in ids if id.bytes in by_id}


def rank(organization: Organization, scanned: Scan, pending_query: PendingQuery | None) -> Ranking:
    order = np.argsort(scanned.memories["written"], kind="stable")
    memories = scanned.memories[order]
    age_days = (timezone.now().timestamp() - _seconds(memories["confirmed"])) / 86_400
    if pending_query is None or not len(memories):
        return Ranking(memories, 1 / (1 + np.maximum(age_days, 0)))
    matches = holders(scanned.terms, scanned.memories["length"], pending_query.query.terms)[order]
    similarity = np.full(len(memories), np.nan, np.float32)
    if len(scanned.vectors):
        similarity[scanned.memories["has_vector"]] = (
            scanned.vectors @ pending_query.sought.result().vector
        )
    relevance = scoring.score(
        pending_query.query,
        scoring.Memories(
            similarity=similarity[order],
            matches=matches,
            lengths=memories["length"].astype(np.int64),
            conversations=memories["conversation"].astype(np.int64),
            occurred=_seconds(memories["occurred"]),
            terms=scanned.terms,
            term_owners=np.repeat(order.argsort(), scanned.memories["length"]),
        ),
    )
    is_kept_by_staff = memories["by_staff"] & ~Ranking(memories, relevance).is_personal
    age_days[is_kept_by_staff] = 0
    scores = relevance * decay.pull(organization, memories["tier"], age_days)
    if pending_query.sought.result().tense == Tense.BEFORE:
        scores = np.minimum(scores * np.where(memories["ended"] != _NEVER, _ENDED_PULL, 1), 1)
    return Ranking(memories, scores, matches[:, pending_query.query.terms.index(Marker.MANNER)])


def _seconds(microseconds: NDArray[np.integer]) -> NDArray[np.floating]:
    return microseconds / 1e6 + _POSTGRES_EPOCH
