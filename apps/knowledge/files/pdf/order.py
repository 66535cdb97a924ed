"""Puts a page's lines in reading order.

Nearly every program draws text in the order in which it is read, which is better evidence than
geometry. So that order stands, except where it plainly cannot be right.
"""

from itertools import pairwise

from apps.knowledge.files.pdf.direction import is_right_to_left
from apps.knowledge.files.pdf.lines import Line, rows_of

MIN_COLUMN_LINES = 4


def reading_order(lines: list[Line]) -> list[Line]:
    return _untangle_columns([line for band in _bands(_runs(lines)) for line in _arrange(band)])


def _runs(lines: list[Line]) -> list[list[Line]]:
    """Stretches that move down the page without a leap."""
    runs = [lines[:1]] if lines else []
    for above, line in pairwise(lines):
        if above.is_level_with(line) or 0 < line.y - above.y < 5 * line.size:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _bands(runs: list[list[Line]]) -> list[list[list[Line]]]:
    """Runs that lie beside each other, from the top: a footer may well be drawn first."""
    bands: list[list[int]] = []
    bottom = float("-inf")
    for index in sorted(range(len(runs)), key=lambda index: runs[index][0].y):
        run = runs[index]
        if run[0].y - run[0].size / 2 > bottom:
            bands.append([])
        bands[-1].append(index)
        bottom = max(bottom, run[-1].y)
    return [[runs[index] for index in sorted(band)] for band in bands]


def _arrange(band: list[list[Line]]) -> list[Line]:
    """Runs that are clear of each other go from the side on which their script starts."""
    lines = [line for run in band for line in run]
    if len(band) == 1:
        return lines
    across = sorted(band, key=lambda run: min(line.left for line in run))
    for left, right in pairwise(across):
        if max(line.right for line in left) > min(line.left for line in right):
            return _fill_in(band)
    if is_right_to_left("".join(line.text for line in lines)):
        across.reverse()
    if _is_table(across):
        return sorted((line for run in across for line in run), key=lambda line: round(line.y))
    return [line for run in across for line in run]


def _is_table(columns: list[list[Line]]) -> bool:
    """Drawn a column at a time: short entries, with the same baselines throughout."""
    baselines = {tuple(round(line.y) for line in column) for column in columns}
    return len(baselines) == 1 and not all(map(is_prose, columns))


def _fill_in(band: list[list[Line]]) -> list[Line]:
    """A form's answers are drawn after the form. Each goes behind the label on its left."""
    lines = [line for run in band for line in run]
    if len(lines) > 400:
        return lines
    placed: list[Line] = []
    for run in band:
        level = [index for index, line in enumerate(placed) if line.is_level_with(run[0])]
        labels = [index for index in level if placed[index].right <= run[0].left]
        if len(run) == 1 and labels and placed[labels[-1]].text.endswith(":"):
            placed.insert(labels[-1] + 1, run[0])
        else:
            placed += run
    return placed


def _untangle_columns(lines: list[Line]) -> list[Line]:
    """Some programs draw straight across the columns, a row at a time."""
    rows = rows_of(lines)
    ordered: list[Line] = []
    start = 0
    while start < len(rows):
        end, columns = _columns_from(rows, start)
        if len(columns) > 1 and all(map(is_prose, columns)):
            ordered += (line for column in columns for line in column)
        else:
            ordered += (line for row in rows[start:end] for line in row)
        start = end
    return ordered


def _columns_from(rows: list[list[Line]], start: int) -> tuple[int, list[list[Line]]]:
    """How far the gutters of this row run down, and the lines between them."""
    first = sorted(rows[start], key=lambda line: line.left)
    if not 1 < len(first) <= 4:
        return start + 1, []
    edges = [line.left - 2 * line.size for line in first[1:]]
    columns: list[list[Line]] = [[] for _ in first]
    end = start
    while end < len(rows) and rows[end][0].y >= rows[max(start, end - 1)][0].y:
        places = [sum(line.left >= edge for edge in edges) for line in rows[end]]
        placed = list(zip(places, rows[end], strict=True))
        if any(at < len(edges) and line.right > first[at + 1].left for at, line in placed):
            break
        for at, line in placed:
            columns[at].append(line)
        end += 1
    if is_right_to_left(first[0].text):
        columns.reverse()
    return max(end, start + 1), columns


def is_prose(column: list[Line]) -> bool:
    """Unlike a table's cells, most lines fill the column and carry on a sentence."""
    if len(column) < MIN_COLUMN_LINES:
        return False
    width = max(line.right for line in column) - min(line.left for line in column)
    full = sum(line.right - line.left > 0.7 * width for line in column)
    carried = sum(line.text[0].isalpha() and not line.text[0].isupper() for line in column)
    return width > 10 * column[0].size and min(full, carried * 1.2) > 0.6 * len(column)
