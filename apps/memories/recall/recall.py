"""The read path: scope in SQL, then ranking, then rules, then precedence."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, compress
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
from apps.memories import reach
from apps.memories.models import DIRECTIONS, Kind, Memory
from apps.memories.recall import precedence
from apps.memories.recall.ranking import PendingQuery, Ranking, Scan, rank, scan, vectors_of
from apps.memories.rules import rules
from apps.memories.scope import Scope, scope_of
from apps.privacy import perimeter
from apps.privacy.calls import Call
from apps.privacy.refusals import Withheld
from apps.understanding.relevance import bearing_on

RIVALS_CONSIDERED = 20  # what overrides a relevant memory is about as relevant itself
MANNERS_ALWAYS_TOLD = 4
COMMITMENTS_ALWAYS_TOLD = 4
Positions = NDArray[np.intp]
BYTES_IN_A_LONG_TOKEN, TOKENS_AROUND_A_MEMORY = 6, 4
_COLUMNS = (
    *("tier", "kind", "state", "text", "digest", "topic", "origin", "by_staff", "quote", "refs"),
    *("metadata", "occurred_at", "confirmed_at", "expires_at", "label", "is_special"),
    *("summary", "is_summary", "verified", "in_doubt_with", "commitment", "due_at"),
    *("utc_offset", "said_at", "began_at", "ended_at"),
)


@compiled_once
def _memories(ids: str) -> QuerySet[Memory]:
    named = RawSQL("id = ANY(%s::uuid[])", [ids], output_field=BooleanField())
    return Memory.objects.only(*_COLUMNS).filter(named)


class _Loaded:
    """A scan's rows, read as they are needed. One that a rule denies takes no other's place."""

    def __init__(self, scope: Scope, rule_filter: rules.RuleFilter) -> None:
        self._organization_id, self._rules = scope.organization.id, rule_filter
        self.memories: dict[UUID, Memory] = {}
        self.denied: set[UUID] = set()
        self._asked: set[UUID] = set()

    def add(self, ids: Iterable[UUID]) -> None:
        if not (new := set(ids) - self._asked):
            return
        self._asked |= new
        with tenant_for_one_read(self._organization_id):
            rows = _memories(id_array(new))
        self.denied |= {memory.id for memory in rows if self._rules.denies(memory)}
        self.memories |= {memory.id: memory for memory in rows if memory.id not in self.denied}

    def first(
        self, ranking: Ranking, wanted: Sequence[tuple[Positions, int]], also: Collection[UUID]
    ) -> list[int]:
        """Of each list of positions, as many as are wanted of those that no rule denies."""
        depth = 1.25 if self._rules else 1
        while True:
            tried = [best[: math.ceil(count * depth)].tolist() for best, count in wanted]
            self.add([*also, *(ranking.id_at(each) for own in tried for each in own)])
            passed = [[e for e in own if ranking.id_at(e) not in self.denied] for own in tried]
            lists = list(zip(wanted, tried, passed, strict=True))
            if all(len(p) >= count or len(t) == len(best) for (best, count), t, p in lists):
                return [each for (_, count), _, own in lists for each in own[:count]]
            depth *= 3


def _rivals(ranking: Ranking) -> list[UUID]:
    if not ranking.can_conflict:
        return []
    return [*ranking.standing_rivals, *map(ranking.id_at, ranking.best()[:RIVALS_CONSIDERED])]


def _overridden(
    call: Call,
    scanned: Scan,
    ranking: Ranking,
    memories: dict[UUID, Memory],
    as_of: datetime | None = None,
) -> dict[UUID, Memory]:
    """One that this call is not told hides no other, and nor does one that had ended."""
    if not ranking.can_conflict:
        return {}
    told = [memory for memory in memories.values() if _is_open(call, memory)]
    told = [memory for memory in told if as_of or not memory.ended_at]
    return precedence.overridden(told, vectors_of(scanned, memories))


def recall(
    call: Call,
    pending_query: PendingQuery,
    *,
    limit: int,
    filters: dict[str, Any],
    as_of: datetime | None = None,
    rerank: bool = False,
    is_own_control: bool = False,
    only_bearing: bool = False,
) -> list[tuple[Memory, float]]:
    """Nothing is found for a blocked person, except to carry out one of their own controls."""
    organization = call.agent.organization
    with tenant(organization.id):
        scope = scope_of(call)
        scanned = scan(scope)
        if scope.state.is_blocked and not is_own_control:
            return []
        # A memory that the filter leaves out can still override one that it lets in.
        filtered = scan(scope, filters) if filters else None
    scanned = scanned.asked_about(pending_query, as_of)
    ranking = everything = rank(organization, scanned, pending_query)
    if filtered:
        ranking = rank(organization, filtered.asked_about(pending_query, as_of), pending_query)
    wanted = max(limit + RIVALS_CONSIDERED * everything.can_conflict, reranking.CANDIDATES * rerank)
    loaded = _Loaded(scope, rules.RuleFilter(scope))
    best = loaded.first(ranking, [(ranking.best(ranking.scores > 0), wanted)], _rivals(everything))
    beside = [ranking.neighbour(each, step) for each in best for step in (-1, 1) if rerank]
    loaded.add(ranking.id_at(each) for each in beside if each is not None)
    memories = loaded.memories
    hidden = _overridden(call, scanned, everything, memories, as_of)

    present = {
        id: memory for id, memory in memories.items() if id not in hidden and _is_open(call, memory)
    }
    best = [each for each in best if ranking.id_at(each) in present]
    scores = ranking.scores[best]
    if rerank and best:
        top = best[: reranking.CANDIDATES]
        passages = [_passage(ranking, present, each) for each in top]
        anew = reranking.rerank(
            pending_query.query, passages, scores[: len(top)].astype(np.float32)
        )
        scores = np.concatenate([anew, scores[len(top) :] * anew.min()])
    order = np.argsort(-scores, kind="stable")[:limit]
    found = [(present[ranking.id_at(best[each])], float(scores[each])) for each in order]
    # "What happened last week?" is about anything.
    if only_bearing and not pending_query.query.period:
        texts = [memory.text for memory, _ in found]
        found = list(compress(found, bearing_on(pending_query.query.text, texts)))
    note_read(call, [memory for memory, _ in found])
    return found


def _is_open(call: Call, memory: Memory) -> bool:
    return memory.label == Label.PUBLIC or memory.label in perimeter.labels_told_to(call)


def note_read(call: Call, memories: Sequence[Memory]) -> None:
    reach.note(call, [memory.id for memory in memories if not memory.is_personal])
    perimeter.note_told(call, (memory.label for memory in memories))


def _passage(ranking: Ranking, present: dict[UUID, Memory], position: int) -> reranking.Passage:
    def text_beside(step: int) -> str:
        other = ranking.neighbour(position, step)
        id = None if other is None else ranking.id_at(other)
        return present[id].text if id and id in present else ""

    memory = present[ranking.id_at(position)]
    return reranking.Passage(
        memory.text, text_beside(-1), text_beside(1), memory.local(memory.occurred_at)
    )


@dataclass
class Selection:
    """Memories for a context: directions, commitments, leading preferences, then the rest."""

    memories: list[Memory] = field(default_factory=list)
    withheld: list[tuple[UUID, Withheld]] = field(default_factory=list)
    winners: dict[UUID, Memory] = field(default_factory=dict)  # by the id of what each overrides


def select(
    scope: Scope,
    rule_filter: rules.RuleFilter,
    scanned: Scan,
    pending_query: PendingQuery | None,
    *,
    budget_tokens: int,
    explain: bool,
    beside_values: Collection[UUID] = (),
) -> Selection:
    """`beside_values` may have ended a field's value, so they are told whenever it is."""
    scanned = scanned.asked_about(pending_query)
    ranking = rank(scope.organization, scanned, pending_query)
    in_force = (ranking.of_kind(kind) & ~ranking.has_ended for kind in DIRECTIONS)
    wanted = [(best, len(best)) for best in map(ranking.best, in_force)]
    owed = _leading_commitments(ranking)
    leading = (_leading(ranking) | ranking.among(beside_values)) & ~owed
    for chosen in (owed, leading, ~owed & ~leading & ~ranking.of_kind(*DIRECTIONS)):
        for side in (ranking.is_personal, ~ranking.is_personal):
            best = ranking.best(chosen & side)
            wanted.append((best, _could_fit(ranking, best, budget_tokens)))
    loaded = _Loaded(scope, rule_filter)
    ids = list(map(ranking.id_at, loaded.first(ranking, wanted, _rivals(ranking))))
    ids = _side_by_side(ids, ranking, loaded)
    memories, hidden = loaded.memories, _overridden(scope.call, scanned, ranking, loaded.memories)

    ids = [id for id in ids if id in memories and id not in hidden]
    selection = Selection([memories[id] for id in ids if _is_open(scope.call, memories[id])])
    if explain:
        with tenant(scope.organization.id):
            expired = list(scope.expired().values_list("id", flat=True))
        rest = set(map(ranking.id_at, range(len(ranking.memories)))) - {*ids, *hidden}
        reasons: dict[Withheld, Collection[UUID]] = {
            Withheld.DENIED_BY_RULE: loaded.denied,
            Withheld.OVERRIDDEN: hidden,
            Withheld.NEEDS_CONVERSATION: set(ids) - {memory.id for memory in selection.memories},
            Withheld.EXPIRED: expired,
            Withheld.OVER_BUDGET: rest - loaded.denied,
        }
        selection.withheld = [(id, why) for why, each in reasons.items() for id in sorted(each)]
        selection.winners = hidden
    return selection


def _side_by_side(ids: Sequence[UUID], ranking: Ranking, loaded: _Loaded) -> list[UUID]:
    """Each is followed by those that it may have ended, or that may have ended it."""
    doubts = {id: loaded.memories[id].in_doubt_with for id in ids if id in loaded.memories}
    others = np.flatnonzero(ranking.among(each for own in doubts.values() for each in own))
    readable = set(map(ranking.id_at, others.tolist()))
    loaded.add(readable)
    together = ((id, *filter(readable.__contains__, doubts.get(id, ()))) for id in ids)
    return list(dict.fromkeys(chain.from_iterable(together)))


def _leading_commitments(ranking: Ranking) -> NDArray[np.bool_]:
    """Any others must earn a place as facts do."""
    leading = np.zeros(len(ranking.memories), bool)
    is_open = ranking.of_kind(Kind.COMMITMENT) & ~ranking.has_ended
    leading[ranking.best(is_open)[:COMMITMENTS_ALWAYS_TOLD]] = True
    return leading


def _leading(ranking: Ranking) -> NDArray[np.bool_]:
    """The preferences that are told whatever the message is about.

    A person may have hundreds, so the rest of theirs must earn a place as facts do.
    """
    preferences = ranking.of_kind(Kind.PREFERENCE) & ~ranking.has_ended
    if ranking.is_about_manner is None:
        return preferences
    leading, own = preferences & ~ranking.is_personal, preferences & ranking.is_personal
    leading[ranking.best(own & ranking.is_about_manner)[:MANNERS_ALWAYS_TOLD]] = True
    leading[ranking.best(own)[:1]] = True
    return leading


def _could_fit(ranking: Ranking, best: NDArray[np.intp], budget_tokens: int) -> int:
    """How many of these are worth loading. It errs high, since the prompt counts exactly."""
    tokens = ranking.memories["text_bytes"][best] / BYTES_IN_A_LONG_TOKEN + TOKENS_AROUND_A_MEMORY
    # A long memory may be passed over, and any memory may be overridden.
    fitting = np.searchsorted(np.minimum(tokens, budget_tokens / 8).cumsum(), budget_tokens)
    return int(fitting) + 1 + RIVALS_CONSIDERED * ranking.can_conflict


def summarised(scope: Scope, rule_filter: rules.RuleFilter, told: Sequence[Memory]) -> list[Memory]:
    """A summary stands in only where all its parts would be told.

    So it gets no memory past a rule, a policy or an expiry, and crowds none out of the budget.
    """
    counts = Counter(memory.summary_id for memory in told if memory.summary_id)
    if max(counts.values(), default=0) < 2:
        return list(told)
    with tenant(scope.organization.id):
        held = scope.held().filter(id__in=counts).only(*_COLUMNS, "parents")
        allowed = filter(rule_filter.allows, held)
        whole: dict[UUID | None, Memory] = {
            each.id: each for each in allowed if len(each.parents) == counts[each.id]
        }
    return list(dict.fromkeys(whole.get(memory.summary_id, memory) for memory in told))
