"""Markdown stays as written, links and code included. Only its structure is read."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from ruamel.yaml import YAML, YAMLError

from apps.knowledge.files.blocks import Block, assemble, clean, table_row
from apps.knowledge.files.html import html_blocks
from apps.knowledge.files.text import Extracted, Limits

_FRONT_MATTER = re.compile(r"\s*---\n(.{0,20000}?)\n(?:---|\.\.\.)(?:\n|\Z)", re.DOTALL)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def read_markdown(source: str, limits: Limits) -> Extracted:
    title, body = _split_front_matter(clean(source))
    return assemble(_blocks(body), limits, title=title)


def _split_front_matter(source: str) -> tuple[str, str]:
    if not (found := _FRONT_MATTER.match(source)):
        return "", source
    try:
        # The base loader builds only strings, so "title: 1984" is one.
        matter = YAML(typ="base", pure=True).load(found[1])
    except (YAMLError, RecursionError):
        matter = dict(re.findall(r"^(\w+): +(.*)", found[1], re.MULTILINE)) or None
    if not isinstance(matter, dict):
        return "", source  # prose between two rules
    title = matter.get("title", matter.get("Title"))
    return title if isinstance(title, str) else "", source[found.end() :]


def _blocks(source: str) -> Iterator[Block]:
    parser = MarkdownIt("commonmark").enable("table")
    # Parsing inside paragraphs is most of the cost, and only headings need it.
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(source)
    lines = source.split("\n")
    done = 0
    for index, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        start, end = token.map
        yield Block("\n".join(lines[done:start]))  # link definitions, which make no token
        done = end
        if token.type == "heading_open":
            words = html_blocks(parser.renderInline(tokens[index + 1].content))
            yield Block(" ".join(block.text for block in words), level=int(token.tag[1]))
        elif token.type == "table_open":
            yield Block("\n".join(map(_row, [lines[start], *lines[start + 2 : end]])))
        elif token.type == "html_block":
            yield from html_blocks(token.content)
        elif token.type != "hr":
            yield Block("\n".join(lines[start:end]))
    yield Block("\n".join(lines[done:]))


def _row(line: str) -> str:
    return table_row(_CELL_BORDER.split(line.strip().removeprefix("|")))
