"""Reads the bundled cases. Each file's first line gives its format."""

from collections.abc import Iterator
from pathlib import Path

from apps.inference.wishes.reading import Action, Wish

HERE = Path(__file__).parent


def _rows(name: str) -> Iterator[list[str]]:
    for line in (HERE / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            yield [cell.strip().replace(r"\n", "\n") for cell in line.split("|")]


def wish_cases(name: str) -> Iterator[tuple[str, Wish | None]]:
    for row in _rows(f"wishes_{name}"):
        action, text, about, statement = [*row, "", ""][:4]
        if action == "none":
            yield text, None
        else:
            yield text, Wish(Action(action), about.strip("*"), about == "*", statement)


def target_cases(name: str) -> Iterator[tuple[str, list[str], set[int]]]:
    """The words, the person's entries, and the indexes of those that are meant."""
    entries: dict[str, str] = {}
    for head, *rest in _rows(f"targets_{name}"):
        if head == "=":
            entries = {}
        elif head.startswith("+"):
            entries[head[2:]] = rest[0]
        else:
            meant = {list(entries).index(key) for key in rest[0].split()}
            yield head[2:], list(entries.values()), meant


def conversations(name: str) -> Iterator[tuple[list[tuple[str, str]], list[str]]]:
    """The messages, and the words that a later turn would need."""
    messages: list[tuple[str, str]] = []
    for role, *cells in _rows(f"conversations_{name}"):
        if role == "needs":
            yield messages, cells
            messages = []
        else:
            messages.append((role, cells[0]))
