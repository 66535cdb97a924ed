"""Puts each entry that was replaced under the one that replaced it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from apps.privacy.registry import Item


def with_timelines(items: Sequence[Item]) -> list[Item]:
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
        timelines.append(replace(item, earlier=line[1:]))
    return sorted(timelines, key=lambda each: each.is_replaced)
