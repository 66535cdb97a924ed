"""The read path: scope in SQL, then ranking, then precedence."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import BinaryField, BooleanField, Case, F, Func, QuerySet, When
from django.db.models.expressions import RawSQL

from apps.core.queries import compiled_once, id_array
from apps.core.tenancy import tenant
from apps.inference.ranking import reranking
from apps.memories import precedence
from apps.memories.indexing import embedder_name
from apps.memories.models import DIRECTIONS, Kind, Memory
from apps.memories.scanning import Ranking, Search, rank
from apps.memories.scope import Scope
from apps.privacy.refusals import Withheld

RIVALS_CONSIDERED = 20  # what overrides a relevant line is about as relevant itself
TOKENS_IN_A_SHORT_LINE = 10
_COLUMNS = (
    *("tier", "kind", "state", "text", "digest", "topic", "origin", "by_staff", "quote", "refs"),
    *("metadata", "occurred_at", "confirmed_at", "expires_at"),
)


@dataclass
class _Pool:
    lines: dict[UUID, Memory]
    vectors: dict[UUID, bytes]


@compiled_once
def _lines(ids: str, embedder: str) -> QuerySet[Memory]:
    sent = Func(F("embedding"), function="halfvec_send", output_field=BinaryField())
    rows = Memory.objects.only(*_COLUMNS).filter(
        RawSQL("id = ANY(%s::uuid[])", [ids], output_field=BooleanField())
    )
    return rows.annotate(vector=Case(When(embedder=embedder, then=sent)))


def _load(ids: Iterable[UUID], *, with_vectors: bool) -> _Pool:
    """The ids must come from a scan of the call's scope."""
    embedder = embedder_name() if with_vectors else "none"
    rows: list[Any] = _lines(id_array(ids), embedder)
    vectors = {line.id: bytes(line.vector) for line in rows if line.vector}
    return _Pool({line.id: line for line in rows}, vectors)


def recall(
    scope: Scope, search: Search, *, limit: int, wish: dict[str, Any], rerank: bool = False
) -> list[tuple[Memory, float]]:
    with tenant(scope.organization.id):
        everything = ranking = rank(scope, search)
        if wish:  # a line that the filter leaves out can still override one that it lets in
            ranking = rank(scope, search, wish)
        rivals = everything.can_conflict
        wanted = max(limit + RIVALS_CONSIDERED * rivals, reranking.CANDIDATES * rerank)
        best = ranking.best(ranking.scores > 0)[:wanted].tolist()
        beside = [ranking.neighbour(each, step) for each in best for step in (-1, 1) if rerank]
        ids = {ranking.id_at(each) for each in (*best, *beside) if each is not None}
        if rivals:
            relevant = map(everything.id_at, everything.best()[:RIVALS_CONSIDERED])
            ids.update(everything.standing_rivals, relevant)
        pool = _load(ids, with_vectors=rivals)

    hidden = precedence.overridden(list(pool.lines.values()), pool.vectors) if rivals else set()
    present = pool.lines.keys() - hidden
    best = [each for each in best if ranking.id_at(each) in present]
    scores = ranking.scores[best]
    if rerank and best:
        top = best[: reranking.CANDIDATES]
        passages = [_passage(ranking, pool, present, each) for each in top]
        anew = reranking.rerank(search.query, passages, scores[: len(top)].astype(np.float32))
        scores = np.concatenate([anew, scores[len(top) :] * anew.min()])
    order = np.argsort(-scores, kind="stable")[:limit]
    return [(pool.lines[ranking.id_at(best[each])], float(scores[each])) for each in order]


def _passage(ranking: Ranking, pool: _Pool, present: set[UUID], position: int) -> reranking.Passage:
    def text_beside(step: int) -> str:
        other = ranking.neighbour(position, step)
        id = None if other is None else ranking.id_at(other)
        return pool.lines[id].text if id and id in present else ""

    line = pool.lines[ranking.id_at(position)]
    return reranking.Passage(line.text, text_beside(-1), text_beside(1), line.occurred_at)


@dataclass
class Selection:
    """Lines for a context: directions, then preferences, then the rest, each best first."""

    lines: list[Memory] = field(default_factory=list)
    withheld: list[tuple[UUID, Withheld]] = field(default_factory=list)


def select(scope: Scope, search: Search | None, *, budget_tokens: int, explain: bool) -> Selection:
    could_fit = budget_tokens // TOKENS_IN_A_SHORT_LINE + 1
    with tenant(scope.organization.id):
        ranking = rank(scope, search)
        chosen = [each for kind in DIRECTIONS for each in ranking.best(ranking.of_kind(kind))]
        for kinds in ((Kind.PREFERENCE,), (Kind.FACT, Kind.EPISODE)):
            for side in (ranking.is_personal, ~ranking.is_personal):
                chosen += list(ranking.best(ranking.of_kind(*kinds) & side)[:could_fit])
        ids, rivals = list(map(ranking.id_at, chosen)), ranking.can_conflict
        pool = _load({*ids, *ranking.standing_rivals} if rivals else ids, with_vectors=rivals)
        expired = list(scope.expired().values_list("id", flat=True)) if explain else []

    hidden = precedence.overridden(list(pool.lines.values()), pool.vectors)
    ids = [id for id in ids if id in pool.lines and id not in hidden]
    selection = Selection([pool.lines[id] for id in ids])
    if explain:
        rest = set(map(ranking.id_at, range(len(ranking.lines)))) - set(ids) - hidden
        reasons = {
            Withheld.OVERRIDDEN: hidden,
            Withheld.EXPIRED: expired,
            Withheld.OVER_BUDGET: rest,
        }
        selection.withheld = [(id, why) for why, each in reasons.items() for id in sorted(each)]
    return selection
