"""What became of each claim: as the API gives it, and as a turn keeps it, without content."""

from collections.abc import Iterable, Sequence
from typing import Any

from apps.privacy import registry
from apps.privacy.claims import Outcome, Status
from apps.privacy.consent_state import ConsentState
from apps.privacy.refusals import Reason

Result = dict[str, Any]


def results_of(outcomes: Iterable[Outcome]) -> list[Result]:
    return _with_lists_joined(outcome.to_json() for outcome in outcomes)


def outline_of(outcomes: Iterable[Outcome]) -> list[Result]:
    """Ids and statuses."""
    return [
        {
            **outcome.claim.result,
            "status": outcome.status,
            "reason": outcome.reason,
            "row": outcome.row_id and str(outcome.row_id),
        }
        for outcome in outcomes
    ]


def results_from(outline: Sequence[Result], consent_state: ConsentState | None) -> list[Result]:
    """Content is read again from where it is stored, so what was forgotten since stays gone."""
    content: dict[str, Result] = {}
    if consent_state and (ids := [entry["row"] for entry in outline if entry["row"]]):
        for store in registry.stores():
            content |= store.reread(consent_state, ids)
    results = []
    for entry in outline:
        result = {name: value for name, value in entry.items() if name not in ("row", "reason")}
        if entry["status"] != Status.ENDED:
            result |= content.get(entry["row"], {})
        elif entry["row"]:
            result["id"] = entry["row"]
        results.append(result | (Reason(entry["reason"]).explained() if entry["reason"] else {}))
    return _with_lists_joined(results)


def _with_lists_joined(results: Iterable[Result]) -> list[Result]:
    """The gate takes a list item by item. Items that fared alike are one result."""
    joined: list[Result] = []
    for result in results:
        last = joined[-1] if joined else {}
        is_alike = all(last.get(name) == result.get(name) for name in ("key", "status", "reason"))
        if is_alike and isinstance(result.get("value"), list) and "value" in last:
            last["value"] = [*last["value"], *result["value"]]
            last["quote"] = max(last["quote"], result["quote"], key=lambda quote: len(quote or ""))
        else:
            joined.append(result)
    return joined
