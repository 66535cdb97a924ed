"""Finds the stored entries that a person's words refer to."""

from collections.abc import Sequence

from apps.inference.ranking.terms import stems_of


def meant_by(about: str, entries: Sequence[str]) -> list[int]:
    wanted = set(stems_of(about))
    return [at for at, entry in enumerate(entries) if wanted and wanted <= set(stems_of(entry))]
