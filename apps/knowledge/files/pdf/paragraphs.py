"""Joins lines into paragraphs, headings and table rows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from apps.knowledge.files.blocks import LINE, PARAGRAPH, Block, table_row
from apps.knowledge.files.pdf.direction import is_right_to_left
from apps.knowledge.files.pdf.lines import MARKER, Line
from apps.knowledge.files.pdf.order import is_prose, reading_order

MAX_CELL_LINES = 8
MAX_COLUMNS = 40
MAX_LEVEL = 6
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-\u2010]$")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
# The dots of a table of contents, each of which would be a token.
_LEADER = re.compile(r" ?(?:\. ?){5,}")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]?$")

Passage = list[Line]  # a paragraph, or a cell


@dataclass(frozen=True)
class Habits:
    """What is ordinary in this document."""

    size: float
    bold: bool
    leading: float  # from one baseline to the next, in ems
    heading_sizes: list[int]  # largest first
    words: set[str]

    @classmethod
    def of(cls, pages: list[list[Line]]) -> "Habits":
        fonts: Counter[tuple[float, bool]] = Counter()
        leadings: Counter[float] = Counter()
        words: set[str] = set()
        for lines in pages:
            for line in lines:
                fonts[round(line.size, 1), line.bold] += len(line.text)
                words.update(_WORD.findall(line.text.lower()))
            for above, line in pairwise(lines):
                leading = round((line.y - above.y) / line.size, 1)
                if 0.8 < leading < 2.6 and line.text[0].islower():
                    leadings[leading] += 1
        size, bold = max(fonts, key=fonts.__getitem__, default=(10, False))
        larger = sorted({round(each) for each, _ in fonts if each > 1.14 * size}, reverse=True)
        return cls(size, bold, max(leadings, key=leadings.__getitem__, default=1.2), larger, words)

    def glue(self, before: str, after: str) -> tuple[str, str]:
        """What is left of a line that the next one continues, and what goes between them."""
        if before.endswith("\xad"):
            return before[:-1], ""
        if (broken := _BROKEN_WORD.search(before[-60:])) and (rest := _WORD.match(after)):
            head, tail = broken[1].lower(), rest[0].lower().partition("-")[0]
            # The hyphen belongs if the document spells the word so elsewhere, or in "day-to-day".
            compound = (
                f"{head}-{tail}" in self.words or "-" in before[-len(head) - 2 : -1] + rest[0]
            )
            split = head + tail in self.words or (after[0].islower() and not compound)
            return before[:-1] if split else before, ""
        joined = _UNSPACED.match(before[-1]) and _UNSPACED.match(after[0])
        return before, "" if joined or re.search(r"\w[-–—]$", before[-2:]) else " "

    def join(self, passage: Passage) -> str:
        parts = (self.glue(above.text, line.text) for above, line in pairwise(passage))
        return _LEADER.sub(" … ", "".join(text + glue for text, glue in parts) + passage[-1].text)

    def level(self, passage: Passage) -> int:
        text = " ".join(line.text for line in passage)
        if (
            len(passage) > 3
            or len(text) > 150
            or sum(map(str.isalpha, text)) < 2
            or _LEADER.search(text)
        ):
            return 0
        if passage[0].size > 1.14 * self.size:
            larger = sum(size > round(passage[0].size) for size in self.heading_sizes)
            return min(larger + 1, MAX_LEVEL - 1)
        stands_out = not self.bold and all(line.bold for line in passage)
        if stands_out and passage[0].size > 0.95 * self.size and text[-1] not in ".,;":
            return min(len(self.heading_sizes) + 1, MAX_LEVEL)
        return 0


def paragraphs(pages: list[list[Line]], asides: list[list[list[Line]]]) -> Iterator[Block]:
    """`asides` are each page's lines that run in other directions, such as stamps."""
    habits = Habits.of(pages)
    held: Block | None = None
    runs_on = False
    for number, (lines, others) in enumerate(zip(pages, asides, strict=True), 1):
        for block, flows in (each for part in [lines, *others] for each in _page(part, habits)):
            # A paragraph goes on in the next column or on the next page.
            apart = runs_on and flows and block.glue == PARAGRAPH
            if held and apart and _carries_on(held.text, block.text):
                text, glue = habits.glue(held.text, block.text)
                held, block = held._replace(text=text), block._replace(glue=glue)
            if held:
                yield held
            held, runs_on = block._replace(page=number), flows
    if held:
        yield held


def _carries_on(before: str, after: str) -> bool:
    return (
        len(before) > 25
        and (after[0].islower() or bool(_UNSPACED.match(after[0]) and _UNSPACED.match(before[-1])))
        and not _SENTENCE_END.search(before[-2:])
        and not _is_item(after)
    )


def _page(lines: list[Line], habits: Habits) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether it is prose."""
    rows = _rows(_passages(reading_order(lines), habits))
    for is_table, group in groupby(rows, key=lambda row: len(row) > 1):
        if is_table:
            yield Block("\n".join(_table(list(group), habits))), False
            continue
        above: Passage = []
        for (passage,) in group:
            level = habits.level(passage)
            glue = LINE if above and _belong_together(above, passage, habits) else PARAGRAPH
            yield Block(habits.join(passage), level, glue), not level
            above = passage


def _belong_together(above: Passage, passage: Passage, habits: Habits) -> bool:
    """Items of a list, or short lines set close together as in an address."""
    if _is_item(above[0].text) and _is_item(passage[0].text):
        return True
    drop = (passage[0].y - above[-1].y) / passage[0].size
    ends_paragraph = len(above) > 1 and _SENTENCE_END.search(above[-1].text)
    return 0 < drop < 1.2 * habits.leading and not ends_paragraph


def _table(rows: list[list[Passage]], habits: Habits) -> Iterator[str]:
    """Each row's line, with a blank for every column of the fullest row that it skips."""
    backward = is_right_to_left("".join(cell[0].text for row in rows for cell in row))
    for row in rows:
        row.sort(key=lambda cell: cell[0].left, reverse=backward)
    columns = [cell[0] for cell in max(rows, key=len)]
    for row in rows:
        texts = [habits.join(cell) for cell in row]
        if len(row) < len(columns) <= MAX_COLUMNS:
            gaps = ([column.gap_to(cell[0]) for column in columns] for cell in row)
            places = [each.index(min(each)) for each in gaps]
            if places == sorted(set(places)):
                placed = dict(zip(places, texts, strict=True))
                texts = [placed.get(place, "") for place in range(len(columns))]
        yield table_row(texts)


def _passages(lines: list[Line], habits: Habits) -> list[Passage]:
    passages: list[Passage] = []
    for index, line in enumerate(lines):
        nearby = lines[max(0, index - 8) : index + 8]
        if passages and _wraps(passages[-1], line, nearby, habits):
            passages[-1].append(line)
        else:
            passages.append([line])
    return passages


def _wraps(passage: Passage, line: Line, nearby: list[Line], habits: Habits) -> bool:
    """Whether this line is only the overflow of the one above."""
    above = passage[-1]
    if (
        not 0.6 < (line.y - above.y) / line.size < 1.2 * habits.leading
        or above.gap_to(line) >= 0
        or abs(line.size - above.size) > 0.1 * above.size
        or (above.bold and not line.bold and not line.text[0].islower())
    ):
        return False
    if _is_item(line.text) and (_is_item(passage[0].text) or _SENTENCE_END.search(above.text)):
        return False
    # A table's row joins neither another row, nor the text over or under the table.
    upper, lower = _neighbours(above, nearby), _neighbours(line, nearby)
    gaps = [*map(above.gap_to, lower), *map(line.gap_to, upper)]
    if (upper and lower) or any(gap < 0 for gap in gaps):
        return False
    backward = is_right_to_left(above.text)
    indent = above.right - line.right if backward else line.left - above.left
    ends_sentence = _SENTENCE_END.search(above.text)
    if ends_sentence and indent > 0.7 * line.size and len(passage) > 1:
        return False
    # How much further than the line above the other lines of its column reach.
    column = [each for each in nearby if each.gap_to(above) < 0 and each.gap_to(line) < 0]
    reaches = [above.left - each.left if backward else each.right - above.right for each in column]
    reaches.sort(reverse=True)
    room = reaches[len(reaches) // 5]  # not the longest: a title may span several columns
    if (line.text[0].islower() and not ends_sentence) or _BROKEN_WORD.search(above.text[-2:]):
        return room < line.opening + 8 * line.size
    if room > line.size + (line.size if _UNSPACED.match(line.text) else line.opening):
        return False
    # The longest of some short lines is not a full one.
    width = (above.right - above.left) / line.size
    has_edge = sum(abs(reach) < 2 * line.size for reach in reaches) > 2
    in_cell = any(each is not passage[0] and each.is_level_with(passage[0]) for each in nearby)
    return width > 32 or (width > 12 and has_edge) or in_cell


def _neighbours(line: Line, nearby: list[Line]) -> list[Line]:
    """The lines drawn just before and after this one, if they stand beside it."""
    return [
        right if left is line else left
        for left, right in pairwise(nearby)
        if (left is line or right is line) and left.is_level_with(right)
    ]


def _is_item(text: str) -> bool:
    return bool(MARKER.fullmatch(text.partition(" ")[0]))


def _rows(passages: list[Passage]) -> list[list[Passage]]:
    """Short passages that follow each other side by side are the cells of a row."""
    rows: list[list[Passage]] = []
    for passage in passages:
        if rows and _is_beside(rows[-1], passage):
            rows[-1].append(passage)
        else:
            rows.append([passage])
    return rows


def _is_beside(row: list[Passage], passage: Passage) -> bool:
    last, first = row[-1], passage[0]
    if max(len(last), len(passage)) > MAX_CELL_LINES or last[0].gap_to(first) <= 0:
        return False
    # Two short columns of one text.
    if len(row) == 1 and is_prose(last) and is_prose(passage):
        return False
    if min(len(last), len(passage)) > 2 and _carries_on(last[-1].text, first.text):
        return False
    reach = first.size / 2
    return first.y - reach < last[-1].y and last[0].y - reach < passage[-1].y
