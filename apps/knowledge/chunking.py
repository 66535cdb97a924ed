"""Cuts a document's text into chunks, and each chunk into the windows that are embedded.

The text is read as a stream of sentences, each knowing how strong a break comes before it.
Where several breaks would do, the choice goes by a hash of the words after them and not by
position. So after an edit the cuts soon fall where they fell before, and a sync finds the same
text in the chunks and windows that follow.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from apps.inference.store import prepare_model
from apps.inference.tokenizing import Tokenizer, load_tokenizer
from apps.knowledge.files.text import Extracted

CHUNK_TOKENS = 800
# A chunk or window stretches this far rather than leave a scrap behind.
MAX_CHUNK_TOKENS = 950
MAX_WINDOW_TOKENS = 165
OVERLAP_TOKENS = 100
# A section at least this long has a chunk to itself. Shorter ones share.
SECTION_TOKENS = 200
WINDOW_TOKENS = 135
WINDOW_OVERLAP_TOKENS = 40
SCRAP_TOKENS = 25
# A tokenizer makes one token of a word it cannot spell, however long, so length counts too.
CHARACTERS_PER_TOKEN = 8
MAX_TRAIL = 500

_GAP = re.compile(
    r"\n\s*|(?:(?<=[.!?…।॥۔؟።။។։])|(?<=[.!?][\"'”’»)\]]))[^\S\n]+(?![a-z\s])"
    r"|(?<=[。！？])(?![。！？」』”）\n])[^\S\n]*"
)
_ABBREVIATION = re.compile(r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|No|Fig|vs|e\.g|i\.e)|^\W*\d+)\.$")
_VISIBLE = re.compile(r"\S")


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    page: int | None  # on which it starts, from 1
    heading: str
    windows: list[tuple[int, int]]


class Break(IntEnum):
    NEVER = 0  # after a heading
    WORD = 1
    SENTENCE = 2
    PARAGRAPH = 3
    HEADING = 4


class Sentence(NamedTuple):
    start: int
    end: int
    tokens: int
    before: Break
    trail: tuple[tuple[int, str], ...]  # the headings in force, with their levels


def cut(extracted: Extracted) -> Iterator[Piece]:
    stream = _sentences(extracted)
    overlap: list[Sentence] = []
    ahead: list[Sentence] = []
    while True:
        tokens = _tokens(ahead)
        while tokens <= MAX_CHUNK_TOKENS + SECTION_TOKENS and (sentence := next(stream, None)):
            ahead.append(sentence)
            tokens += sentence.tokens
        if not ahead:
            return
        count = _chunk_length(extracted.text, ahead, _tokens(overlap))
        own, ahead = ahead[:count], ahead[count:]
        start = (overlap or own)[0].start
        yield Piece(
            start=start,
            end=own[-1].end,
            page=bisect_right(extracted.page_starts, start) or None,
            heading=_heading(own),
            windows=list(_windows(own)),
        )
        overlap = _overlap(own) if ahead and ahead[0].before != Break.HEADING else []


def _chunk_length(text: str, ahead: list[Sentence], carried: int) -> int:
    """How many of these sentences the next chunk takes."""
    sizes = list(accumulate((each.tokens for each in ahead), initial=carried))
    ends = [
        end
        for end in range(1, len(ahead))
        if sizes[end] <= MAX_CHUNK_TOKENS and sizes[-1] - sizes[end] >= OVERLAP_TOKENS
    ]
    headings = [end for end in ends if ahead[end].before == Break.HEADING]
    for opened, end in zip([0, *headings], headings, strict=False):
        if sizes[end] - (sizes[opened] if opened else 0) >= SECTION_TOKENS:
            return end
    if sizes[-1] <= MAX_CHUNK_TOKENS:
        return len(ahead)

    def merit(end: int) -> tuple[int, ...]:
        following = ahead[end]
        luck = crc32(text[following.start : following.end].encode())
        if following.before == Break.HEADING and sizes[end] >= SECTION_TOKENS:
            return 2, sizes[end] >= CHUNK_TOKENS / 2, -following.trail[-1][0], luck
        if abs(sizes[end] - CHUNK_TOKENS) <= OVERLAP_TOKENS:
            return 1, following.before, luck
        return 0, following.before != Break.NEVER, -abs(sizes[end] - CHUNK_TOKENS)

    return max(ends, key=merit)


def _heading(sentences: list[Sentence]) -> str:
    # Under stacked headings, the last one is what the text is about.
    opening = [sentences[0], *takewhile(lambda each: each.before == Break.NEVER, sentences[1:])]
    return " > ".join(words for _, words in opening[-1].trail)[-MAX_TRAIL:]


def _overlap(sentences: list[Sentence]) -> list[Sentence]:
    """The last sentences, as near to the wanted overlap as whole ones come."""
    sizes = list(accumulate(each.tokens for each in reversed(sentences)))
    count = 1 + min(range(len(sizes)), key=lambda index: abs(sizes[index] - OVERLAP_TOKENS))
    return sentences[-count:]


def _windows(sentences: list[Sentence]) -> Iterator[tuple[int, int]]:
    sizes = list(accumulate((each.tokens for each in sentences), initial=0))
    start = done = 0
    while done < len(sentences):
        end = _window_end(sentences, sizes, start, done)
        yield sentences[start].start, sentences[end - 1].end
        # An answer seldom runs across paragraphs, and every repeated token costs time.
        repeats = (
            end < len(sentences)
            and sentences[end].before < Break.PARAGRAPH
            and end - 1 > start
            and sentences[end - 1].tokens <= WINDOW_OVERLAP_TOKENS
            and sizes[end + 1] - sizes[end - 1] <= MAX_WINDOW_TOKENS
        )
        start, done = end - repeats, end


def _window_end(sentences: list[Sentence], sizes: list[int], start: int, done: int) -> int:
    def size(end: int) -> int:
        return sizes[end] - sizes[start]

    ends: list[int] = []
    for end in range(done + 1, len(sentences) + 1):
        if ends and size(end) > MAX_WINDOW_TOKENS:
            break
        if end == len(sentences):
            return end
        if sentences[end].before == Break.HEADING and size(end) >= SCRAP_TOKENS:
            return end
        ends.append(end)

    def merit(end: int) -> tuple[int, ...]:
        before = sentences[end].before
        closes_paragraph = before >= Break.PARAGRAPH and size(end) >= WINDOW_TOKENS * 0.6
        return before != Break.NEVER, closes_paragraph, -abs(size(end) - WINDOW_TOKENS)

    return max(ends, key=merit)


def _tokens(sentences: list[Sentence]) -> int:
    return sum(each.tokens for each in sentences)


def _sentences(extracted: Extracted) -> Iterator[Sentence]:
    text, levels = extracted.text, dict(extracted.headings)
    tokenizer = _tokenizer(prepare_model("embedder"))
    trail: tuple[tuple[int, str], ...] = ()
    after_heading = False
    for start, end, before in _spans(text, levels):
        if level := levels.get(start):
            trail = (*(each for each in trail if each[0] < level), (level, text[start:end]))
            before = Break.HEADING
        if after_heading:
            before = Break.NEVER
        after_heading = bool(level)
        for left, right, tokens in _fitted(text, start, end, tokenizer):
            yield Sentence(left, right, tokens, before, trail)
            before = Break.WORD


def _spans(text: str, headings: dict[int, int]) -> Iterator[tuple[int, int, Break]]:
    """Sentences and lines, with the break before each. A heading is one, whatever it holds."""
    start, before = 0, Break.PARAGRAPH
    for gap in _GAP.finditer(text):
        ending = text[max(start, gap.start() - 8) : gap.start()]
        if "\n" not in gap[0] and (start in headings or _ABBREVIATION.search(ending)):
            continue
        # Text that was wrapped by hand goes on in the next line.
        wrapped = gap[0] == "\n" and text[gap.end() : gap.end() + 1].islower()
        in_prose = start not in headings and gap.end() not in headings
        if wrapped and in_prose and ending[-1:] not in ".!?" and gap.start() - start < 300:
            continue
        yield start, gap.start(), before
        start, before = gap.end(), Break.PARAGRAPH if gap[0].count("\n") > 1 else Break.SENTENCE
    yield start, len(text), before


def _fitted(
    text: str, start: int, end: int, tokenizer: Tokenizer
) -> Iterator[tuple[int, int, int]]:
    """The span and its token count, in parts if it would not fit a window."""
    if not (visible := _VISIBLE.search(text, start, end)):
        return
    start = visible.start()
    tokens = -((start - end) // CHARACTERS_PER_TOKEN)
    if tokens <= WINDOW_TOKENS:
        tokens = max(tokens, _count(text, start, end, tokenizer))
        if tokens <= WINDOW_TOKENS or end - start == 1:
            yield start, start + len(text[start:end].rstrip()), tokens
            return
    # Parts small enough for windows to overlap by one.
    step = max(1, (end - start) * SCRAP_TOKENS // tokens)
    while start < end:
        stop = end if end - start <= step else _word_end(text, start, start + step)
        yield from _fitted(text, start, stop, tokenizer)
        start = stop


def _count(text: str, start: int, end: int, tokenizer: Tokenizer) -> int:
    """A tokenizer may put a space first, which counts only where the running text has one."""
    offsets = tokenizer.encode(text[start:end], add_special_tokens=False).offsets
    is_joined = bool(text[start - 1 : start].strip())
    return len(offsets) - (is_joined and offsets[:1] == [(0, 0)])


def _word_end(text: str, start: int, stop: int) -> int:
    if (space := text.rfind(" ", start + 1, stop + 1)) > 0:
        return space
    # With no spaces, at least keep a letter with its marks.
    bases = (at for at in range(stop, start, -1) if unicodedata.category(text[at])[0] != "M")
    return next(bases, stop)


@cache
def _tokenizer(folder: Path) -> Tokenizer:
    return load_tokenizer(folder)
