"""The text that a browser would show. The parser streams, so no tree is built."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree

from apps.knowledge.files.blocks import LINE, PARAGRAPH, Block, Cell, assemble, table
from apps.knowledge.files.text import Extracted, Limits

_UNSHOWN = {
    *("script", "style", "template", "noscript", "title", "svg", "iframe", "canvas", "audio"),
    *("video", "select", "datalist", "rt", "rp", "annotation", "xml", "noembed"),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = {"ul", "ol", "menu"}
_BLOCKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "nav", "aside", "address"),
    *("blockquote", "pre", "hr", "li", "dl", "dt", "dd", "figure", "figcaption", "form", "body"),
    *("fieldset", "legend", "details", "summary", "center", "table", "caption", "tr", "td", "th"),
    *_HEADINGS,
    *_LISTS,
}
# The parser does not know that all of these are empty, and lets one swallow what follows it.
_VOID = {"wbr", "source", "track", "embed"}
_HIDING = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_BLANKS = re.compile(r"\s+")
MAX_INDENT = 8


def read_html(source: str, limits: Limits) -> Extracted:
    page = _read(source)
    return assemble(page.blocks, limits, title=page.title)


def html_blocks(source: str) -> list[Block]:
    return _read(source).blocks


def _read(source: str) -> "_Page":
    page = _Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", no_network=True, huge_tree=True)
    etree.fromstring(source.replace("\0", "").encode() or b" ", parser)
    return page


@dataclass
class _List:
    number: int | None  # of the next item; None for bullets
    started: bool = False


@dataclass
class _Table:
    outside: list[Block]
    rows: list[list[Cell]] = field(default_factory=list)


class _Page:
    """Takes the parser's events. Every start has its end, whatever the markup left open."""

    def __init__(self) -> None:
        self.title = ""
        self._titled = False
        self.blocks: list[Block] = []  # of the open cell, or else of the page
        self._words: list[str] = []
        self._unshown: list[str] = []
        self._lists: list[_List] = []
        self._tables: list[_Table] = []
        self._marker = ""
        self._level = 0
        self._preformatted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._unshown or _is_unshown(tag, attributes):
            self._unshown.append(tag)
            return
        if tag == "br":
            self._words.append("\n")
        if tag not in _BLOCKS:
            return
        self._flush()
        if tag in _HEADINGS:
            self._level = _HEADINGS[tag]
        elif tag == "pre":
            self._preformatted += 1
        elif tag in _LISTS:
            first = attributes.get("start", "")
            number = int(first) if re.fullmatch(r"\d{1,9}", first) else 1
            self._lists.append(_List(number if tag == "ol" else None))
        elif tag == "li":
            self._start_item()
        elif tag == "table":
            self._tables.append(_Table(self.blocks))
        elif tag in {"tr", "td", "th"} and self._tables:
            rows = self._tables[-1].rows
            if tag == "tr" or not rows:
                rows.append([])
            if tag != "tr":
                self.blocks = []
                rows[-1].append(self.blocks)

    def end(self, tag: str) -> None:
        if self._unshown:
            self._unshown.pop()
            self._titled = bool(self.title)
            return
        if tag not in _BLOCKS:
            return
        self._flush()
        if tag in _HEADINGS:
            self._level = 0
        elif tag == "pre":
            self._preformatted -= 1
        elif tag in _LISTS:
            self._lists.pop()
        elif tag == "li":
            self._marker = ""
        elif tag == "table":
            closed = self._tables.pop()
            self.blocks = closed.outside
            self.blocks += table(closed.rows)

    def data(self, text: str) -> None:
        if not self._unshown:
            self._words.append(text if self._preformatted else _BLANKS.sub(" ", text))
        elif self._unshown == ["title"] and not self._titled:
            self.title += text

    def close(self) -> None:
        self._flush()

    def _start_item(self) -> None:
        self._marker = "- "
        if self._lists and (number := self._lists[-1].number) is not None:
            self._marker = f"{number}. "
            self._lists[-1].number = number + 1
        self._marker = "  " * min(len(self._lists) - 1, MAX_INDENT) + self._marker

    def _flush(self) -> None:
        text = "".join(self._words)
        self._words.clear()
        if not text.strip():
            return
        if not self._preformatted:
            text = "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))
        glue = PARAGRAPH
        if self._lists:
            glue = LINE if self._lists[0].started else PARAGRAPH
            self._lists[0].started = True
        # Documentation generators end each heading with a pilcrow that links to it.
        text = text.removesuffix("¶") if self._level else self._marker + text
        self.blocks.append(Block(text, self._level, glue))
        self._marker = ""


def _is_unshown(tag: str, attributes: Mapping[str, str]) -> bool:
    # A page that hides all of itself does so only until its scripts have run.
    if tag in _VOID or tag in {"html", "body"}:
        return False
    return (
        tag in _UNSHOWN
        or attributes.get("hidden", "until-found") != "until-found"
        or bool(_HIDING.search(attributes.get("style", "")))
    )
