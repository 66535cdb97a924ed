"""Reads the bundled cases: one to a line, as a label and its texts with " | " between."""

from pathlib import Path

HERE = Path(__file__).parent


def labelled(name: str) -> list[list[str]]:
    lines = (HERE / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def share(count: int, total: int) -> str:
    return f"{count / (total or 1):.3f} ({count}/{total})"
