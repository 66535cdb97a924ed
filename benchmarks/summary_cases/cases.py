"""Reads the bundled cases. Each file's first line gives its format."""

from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).parent


def _rows(name: str) -> Iterator[list[str]]:
    for line in (HERE / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            yield [cell.strip().replace(r"\n", "\n") for cell in line.split("|")]


def conversations(name: str) -> Iterator[tuple[list[tuple[str, str]], list[str]]]:
    """The messages, and the words that a later turn would need."""
    messages: list[tuple[str, str]] = []
    for role, *cells in _rows(f"conversations_{name}"):
        if role == "needs":
            yield messages, cells
            messages = []
        else:
            messages.append((role, cells[0]))
