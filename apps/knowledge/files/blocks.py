"""Every parser yields blocks. They are cleaned and joined here, so all formats read alike."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from apps.knowledge.files import failures
from apps.knowledge.files.text import Extracted, Limits

PARAGRAPH, LINE = "\n\n", "\n"
MAX_TITLE = 200
# Anything longer is a paragraph that was given a heading's looks.
MAX_HEADING = 300
# A cell of several paragraphs and more text than this lays out a page.
MAX_CELL = 1_500

_LINE_END = re.compile("\r\r?\n|[\r\x0b\x0c\x85\u2028\u2029]")
# Joiners stay: Persian, Indic scripts and emoji are spelled with them.
_UNSEEN = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|"  # a terminal's colours
    "[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffc\ufffe\uffff\U000e0000-\U000e007f]"
)
_SPACE = re.compile("[\x1c-\x1f\xa0\u2000-\u200a\u202f\u205f]")
# Ligatures and Arabic positional forms are shapes; people search for the letters.
_SHAPES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_BLANK_LINES = re.compile("\n{3,}")
_NO_TITLE = re.compile(
    r"(untitled|unknown|no title|title|none|\(?(anonymous|unspecified)\)?|(word )?document"
    r"|powerpoint presentation|slide|about:blank)( document)?[ -]?\d*"
    r"|microsoft \w+ - .*|.*\.(docx?|pdf|rtf|odt|txt|tex|dvi|indd|qxd|pptx?|xlsx?|html?)|\W*",
    re.IGNORECASE,
)


class Block(NamedTuple):
    text: str
    level: int = 0  # of a heading
    # What stands between this block and the one before.
    glue: str = PARAGRAPH
    page: int = 0  # from 1, in a format with pages


Cell = list[Block]


def unix_lines(text: str) -> str:
    return _LINE_END.sub("\n", text)


def clean(text: str) -> str:
    text = _SPACE.sub(" ", _UNSEEN.sub("", unix_lines(text)))
    text = _SHAPES.sub(lambda shapes: unicodedata.normalize("NFKC", shapes[0]), text)
    text = "\n".join(line.rstrip() for line in text.expandtabs(4).split("\n"))
    return unicodedata.normalize("NFC", _BLANK_LINES.sub(PARAGRAPH, text).strip("\n"))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def table(rows: Iterable[Sequence[Cell]]) -> list[Block]:
    """A line for each row, except where the table only places things on the page."""
    blocks: list[Block] = []
    glue = PARAGRAPH
    for row in rows:
        if _lays_out(row):
            blocks += (block for cell in row for block in cell)
            glue = PARAGRAPH
        elif line := table_row(_cell_text(cell) for cell in row):
            blocks.append(Block(line, glue=glue))
            glue = LINE
    return blocks


def table_row(cells: Iterable[str]) -> str:
    texts = [one_line(cell) for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    # Other empty cells stay, so that a value can be counted back to its column.
    return " ".join(" | ".join(texts).split())


def _lays_out(row: Sequence[Cell]) -> bool:
    if len(row) == 1:
        return len(row[0]) > 1 or any(block.level for block in row[0])
    return any(len(cell) > 1 and sum(len(each.text) for each in cell) > MAX_CELL for cell in row)


def _cell_text(cell: Cell) -> str:
    parts = (("; " if block.glue == LINE else " ") + block.text for block in cell)
    return "".join(parts).removeprefix("; ")


def assemble(
    blocks: Iterable[Block], limits: Limits, *, title: str = "", pages: int = 0, note: str = ""
) -> Extracted:
    parts: list[str] = []
    headings: list[tuple[int, int]] = []
    page_starts: list[int] = []
    length = 0
    after_heading = False
    for block in blocks:
        text = one_line(block.text) if block.level else clean(block.text)
        if not text:
            continue
        is_heading = bool(block.level) and len(text) <= MAX_HEADING
        if parts:
            glue = PARAGRAPH if is_heading or after_heading else block.glue
            # An accent would otherwise compose with the letter before it.
            parts.append(glue or (" " if unicodedata.category(text[0])[0] == "M" else ""))
            length += len(parts[-1])
        page_starts += [length] * (block.page - len(page_starts))
        if is_heading:
            headings.append((length, block.level))
        parts.append(text)
        length += len(text)
        after_heading = is_heading
        if length > limits.characters:
            raise failures.too_much_text(limits)
    page_starts += [length] * (pages - len(page_starts))
    return Extracted("".join(parts), _title(title), page_starts, headings, note)


def _title(title: str) -> str:
    title = one_line(title)[:MAX_TITLE].rstrip()
    return "" if _NO_TITLE.fullmatch(title) else title
