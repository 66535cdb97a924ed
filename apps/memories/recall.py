"""The read path: scope in SQL, then ranking, then precedence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL
from numpy.typing import NDArray

from apps.core.models import Label
from apps.core.queries import compiled_once, id_array
from apps.core.tenancy import tenant, tenant_for_one_read
from apps.inference.ranking import reranking
from apps.memories import precedence
from apps.memories.models import DIRECTIONS, Kind, Memory
from apps.memories.scanning import Ranking, Scan, Search, rank, scan, vectors_of
from apps.memories.scope import Scope, scope_of
from apps.privacy import perimeter
from apps.privacy.calls import Call
from apps.privacy.refusals import Withheld

RIVALS_CONSIDERED = 20  # what overrides a relevant line is about as relevant itself
BYTES_IN_A_LONG_TOKEN, TOKENS_AROUND_A_LINE = 6, 4
_COLUMNS = (
    *("tier", "kind", "state", "text", "digest", "topic", "origin", "by_staff", "quote", "refs"),
    *("metadata", "occurred_at", "confirmed_at", "expires_at", "label"),
)


@compiled_once
def _lines(ids: str) -> QuerySet[Memory]:
    named = RawSQL("id = ANY(%s::uuid[])", [ids], output_field=BooleanField())
    return Memory.objects.only(*_COLUMNS).filter(named)


def _load(
    scope: Scope, scanned: Scan, ranking: Ranking, ids: Collection[UUID]
) -> tuple[dict[UUID, Memory], set[UUID]]:
    """These lines from the scan, and the ids of those that another line overrides."""
    can_conflict = ranking.can_conflict
    if can_conflict:
        relevant = map(ranking.id_at, ranking.best()[:RIVALS_CONSIDERED])
        ids = {*ids, *ranking.standing_rivals, *relevant}
    with tenant_for_one_read(scope.organization.id):
        lines = {line.id: line for line in _lines(id_array(ids))}
    if not can_conflict:
        return lines, set()
    return lines, precedence.overridden(list(lines.values()), vectors_of(scanned, lines))


def recall(
    call: Call, query: str, *, limit: int, wish: dict[str, Any], rerank: bool = False
) -> list[tuple[Memory, float]]:
    search, organization = Search.begin(query), call.agent.organization
    with tenant(organization.id):
        scope = scope_of(call)
        scanned = scan(scope)
        # A line that the filter leaves out can still override one that it lets in.
        filtered = scan(scope, wish) if wish else None
    everything = rank(organization, scanned, search)
    ranking = rank(organization, filtered, search) if filtered else everything
    wanted = max(limit + RIVALS_CONSIDERED * everything.can_conflict, reranking.CANDIDATES * rerank)
    best = ranking.best(ranking.scores > 0)[:wanted].tolist()
    beside = [ranking.neighbour(each, step) for each in best for step in (-1, 1) if rerank]
    ids = {ranking.id_at(each) for each in (*best, *beside) if each is not None}
    lines, hidden = _load(scope, scanned, everything, ids)

    present = {id: line for id, line in lines.items() if id not in hidden and _is_open(call, line)}
    best = [each for each in best if ranking.id_at(each) in present]
    scores = ranking.scores[best]
    if rerank and best:
        top = best[: reranking.CANDIDATES]
        passages = [_passage(ranking, present, each) for each in top]
        anew = reranking.rerank(search.query, passages, scores[: len(top)].astype(np.float32))
        scores = np.concatenate([anew, scores[len(top) :] * anew.min()])
    order = np.argsort(-scores, kind="stable")[:limit]
    found = [(present[ranking.id_at(best[each])], float(scores[each])) for each in order]
    note_read(call, [line for line, _ in found])
    return found


def labels_for(call: Call) -> list[str]:
    """Whoever may not be who they say gets no more than a guest would."""
    return Label.values if call.verified else Label(call.agent.guest_label).and_below


def _is_open(call: Call, line: Memory) -> bool:
    if line.label == Label.PUBLIC:
        return True
    return line.label in labels_for(call) and line.label in perimeter.labels_open_to(call)


def note_read(call: Call, lines: Sequence[Memory]) -> None:
    """A line carries the label of the conversation that wrote it into the one that reads it."""
    if (label := Label.highest(*{line.label for line in lines})) != Label.PUBLIC:
        with tenant(call.agent.organization_id):
            perimeter.note_reading(call, label=label, is_restricted=True)


def _passage(ranking: Ranking, present: dict[UUID, Memory], position: int) -> reranking.Passage:
    def text_beside(step: int) -> str:
        other = ranking.neighbour(position, step)
        id = None if other is None else ranking.id_at(other)
        return present[id].text if id and id in present else ""

    line = present[ranking.id_at(position)]
    return reranking.Passage(line.text, text_beside(-1), text_beside(1), line.occurred_at)


@dataclass
class Selection:
    """Lines for a context: directions, then preferences, then the rest, each best first."""

    lines: list[Memory] = field(default_factory=list)
    withheld: list[tuple[UUID, Withheld]] = field(default_factory=list)


def select(
    scope: Scope, scanned: Scan, search: Search | None, *, budget_tokens: int, explain: bool
) -> Selection:
    ranking = rank(scope.organization, scanned, search)
    chosen = [each for kind in DIRECTIONS for each in ranking.best(ranking.of_kind(kind))]
    for kinds in ((Kind.PREFERENCE,), (Kind.FACT, Kind.EPISODE)):
        for side in (ranking.is_personal, ~ranking.is_personal):
            best = ranking.best(ranking.of_kind(*kinds) & side)
            chosen += list(best[: _could_fit(ranking, best, budget_tokens)])
    ids = list(map(ranking.id_at, chosen))
    lines, hidden = _load(scope, scanned, ranking, ids)

    ids = [id for id in ids if id in lines and id not in hidden]
    selection = Selection([lines[id] for id in ids if _is_open(scope.call, lines[id])])
    if explain:
        with tenant(scope.organization.id):
            expired = list(scope.expired().values_list("id", flat=True))
        rest = set(map(ranking.id_at, range(len(ranking.lines)))) - set(ids) - hidden
        reasons = {
            Withheld.OVERRIDDEN: hidden,
            Withheld.NEEDS_CONVERSATION: set(ids) - {line.id for line in selection.lines},
            Withheld.EXPIRED: expired,
            Withheld.OVER_BUDGET: rest,
        }
        selection.withheld = [(id, why) for why, each in reasons.items() for id in sorted(each)]
    return selection


def _could_fit(ranking: Ranking, best: NDArray[np.intp], budget_tokens: int) -> int:
    """How many of these are worth loading. It errs high, since the prompt counts exactly."""
    tokens = ranking.lines["text_bytes"][best] / BYTES_IN_A_LONG_TOKEN + TOKENS_AROUND_A_LINE
    # A long line may be passed over, and any line may be overridden.
    fitting = np.searchsorted(np.minimum(tokens, budget_tokens / 8).cumsum(), budget_tokens)
    return int(fitting) + 1 + RIVALS_CONSIDERED * ranking.can_conflict
