"""Drops running headers, footers and page numbers, which would interrupt the text on each page."""

import re
from collections import Counter, defaultdict

from apps.knowledge.files.pdf.lines import Line

MAX_ROWS = 3
MIN_REPEATS = 3
_PAGE_NUMBER = re.compile(r"[-–— ]*(?:page )?(\d{1,5})(?: ?(?:of|/) ?\d{1,5})?[-–— ]*", re.I)
_FOLIO = re.compile(
    r"(?:^|\b(?:page|seite|página|pagina) |\b(?=\d+(?: ?/ ?\d+)?\W*$))(\d{1,5})\b", re.I
)

Key = tuple[object, ...]


def without_running_text(pages: list[list[Line]]) -> list[list[Line]]:
    """A repeated line stays on its first page, in case it is said nowhere else."""
    margins = [_margins(lines) for lines in pages]
    repeats: Counter[Key] = Counter()
    for number, lines in enumerate(margins, 1):
        repeats.update({key for line in lines for key in _keys(line, number)})
    seen: set[Key] = set()
    dropped: dict[int, set[int]] = defaultdict(set)
    for number, lines in enumerate(margins, 1):
        for line in lines:
            needed = max(2, min(MIN_REPEATS, len(pages)))
            keys = {key for key in _keys(line, number) if repeats[key] >= needed}
            folio = _PAGE_NUMBER.fullmatch(line.text)
            if keys & seen or (folio and (keys or int(folio[1]) == number)):
                dropped[number].add(id(line))
            seen |= keys
    return [
        [line for line in lines if id(line) not in dropped[number]]
        for number, lines in enumerate(pages, 1)
    ]


def _keys(line: Line, page: int) -> list[Key]:
    """The line as it stands, and with each number read as counting pages.

    Numbers are not simply ignored, because "Total 310" and "Total 475" are both content.
    """
    place, text = round(line.y / 4), line.text
    keys: list[Key] = [(place, text)]
    for found in _FOLIO.finditer(text):
        offset = int(found[1]) - page
        # Neither "Invoice 1001" nor a bold "Question 1" is a page number, though each may count up.
        if _PAGE_NUMBER.fullmatch(text) or (offset <= 0 and not line.bold):
            keys.append((place, text[: found.start(1)], offset, text[found.end(1) :]))
    return keys


def _margins(lines: list[Line]) -> list[Line]:
    """The few rows at the top and at the bottom that stand clear of the rest."""
    downward = sorted(lines, key=lambda line: line.y)
    top, bottom = _outer_rows(downward), _outer_rows(downward[::-1])
    if len(top) + len(bottom) >= len(lines):
        # Nothing would be left between them: a title page, or a slide.
        return [line for line in top[:1] + bottom[:1] if _PAGE_NUMBER.fullmatch(line.text)]
    return top + bottom


def _outer_rows(inward: list[Line]) -> list[Line]:
    rows = 0
    for index in range(1, len(inward)):
        outer, inner = inward[index - 1], inward[index]
        if not outer.is_level_with(inner):
            rows += 1
            if abs(inner.y - outer.y) > 1.9 * min(outer.size, inner.size):
                # A heading that opens each page is larger than what follows it.
                is_heading = outer.size > 1.15 * inner.size and not outer.text.isdecimal()
                return [] if is_heading else inward[:index]
            if rows == MAX_ROWS:
                break
    return []
