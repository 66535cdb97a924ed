"""Summarises a conversation by choosing sentences from it."""

from collections.abc import Sequence


def summarise(
    messages: Sequence[tuple[str, str]],
    *,
    earlier: Sequence[tuple[str, str]] = (),
    most_characters: int = 1200,
) -> list[tuple[str, str]]:
    kept = []
    for role, text in (*earlier, *messages):
        if 0 < len(text) <= most_characters:
            kept.append((role, text))
            most_characters -= len(text)
    return kept
