"""Puts each entry that was replaced under the one that replaced it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from apps.privacy.registry import Item


@dataclass(frozen=True)
class Timeline:
    item: Item
    earlier: list[Item] = field(default_factory=list)  # the latest first


def timelines_of(items: Sequence[Item]) -> list[Timeline]:
    """What has ended with nothing in its place comes last."""
    shown = {id for item in items for id in item.row_ids}
    replaced = defaultdict(list)
    for item in items:
        if item.ended_at and item.replaced_by in shown:
            replaced[item.replaced_by].append(item)

    timelines = []
    for item in (each for each in items if not (each.ended_at and each.replaced_by in shown)):
        line = [item]
        for each in line:  # it grows, until it holds the whole history
            line += (earlier for id in each.row_ids for earlier in replaced.pop(id, []))
        timelines.append(Timeline(item, line[1:]))
    return sorted(timelines, key=lambda each: each.item.is_replaced)
