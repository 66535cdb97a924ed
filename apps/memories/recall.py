"""The read path: scope in SQL, then ranking, then precedence."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import BinaryField, Case, F, Func, Q, When

from apps.core.tenancy import tenant
from apps.inference.ranking import reranking
from apps.memories import precedence
from apps.memories.indexing import embedder_name
from apps.memories.models import DIRECTIONS, Kind, Memory, memories
from apps.memories.scanning import Ranking, Search, rank
from apps.memories.scope import Scope, narrowed
from apps.privacy.refusals import Withheld

RIVALS_CONSIDERED = 20  # what overrides a relevant line is about as relevant itself
CONTEXT_CANDIDATES = 40  # of each sort; no budget holds more


@dataclass
class _Pool:
    lines: dict[UUID, Memory]
    vectors: dict[UUID, bytes]


def _load(scope: Scope, ranking: Ranking, positions: Iterable[int], *, rivals: bool) -> _Pool:
    """The lines at these positions, and with `rivals` all that could override one."""
    ids = [ranking.id_at(position) for position in positions]
    if not rivals:
        return _Pool({line.id: line for line in memories().filter(id__in=ids)}, {})
    sent = Func(F("embedding"), function="halfvec_send", output_field=BinaryField())
    wanted = Q(id__in=ids) | Q(kind__in=DIRECTIONS) | ~Q(topic="")
    rows = (
        scope.in_use()
        .filter(wanted)
        .annotate(vector=Case(When(embedder=embedder_name(), then=sent)))
    )
    vectors = {line.id: bytes(line.vector) for line in rows if line.vector}
    return _Pool({line.id: line for line in rows}, vectors)


def recall(
    scope: Scope, search: Search, *, limit: int, wish: dict[str, Any], rerank: bool = False
) -> list[tuple[Memory, float]]:
    with tenant(scope.organization.id):
        rows = narrowed(scope.in_use(), wish, scope.call.agent.id)
        ranking = rank(scope.organization, rows, search)
        rivals = ranking.spans_tiers or bool(wish)
        wanted = max(limit + RIVALS_CONSIDERED * rivals, reranking.CANDIDATES * rerank)
        best = ranking.best(ranking.scores > 0)[:wanted].tolist()
        beside = [ranking.neighbour(each, step) for each in best for step in (-1, 1) if rerank]
        positions = {*best, *(each for each in beside if each is not None)}
        pool = _load(scope, ranking, positions, rivals=rivals)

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


def select(scope: Scope, search: Search | None, *, explain: bool) -> Selection:
    with tenant(scope.organization.id):
        ranking = rank(scope.organization, scope.in_use(), search)
        chosen = [each for kind in DIRECTIONS for each in ranking.best(ranking.of_kind(kind))]
        for kinds in ((Kind.PREFERENCE,), (Kind.FACT, Kind.EPISODE)):
            for side in (ranking.is_personal, ~ranking.is_personal):
                chosen += list(ranking.best(ranking.of_kind(*kinds) & side)[:CONTEXT_CANDIDATES])
        pool = _load(scope, ranking, chosen, rivals=ranking.spans_tiers)
        expired = list(scope.expired().values_list("id", flat=True)) if explain else []

    hidden = precedence.overridden(list(pool.lines.values()), pool.vectors)
    ids = [id for id in map(ranking.id_at, chosen) if id in pool.lines and id not in hidden]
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
