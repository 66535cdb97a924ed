"""Counts tokens for prompt budgets.

The host's own tokenizer is unknown, so this uses the reader's byte-level BPE, which is close to
chat models' counts on English. On other scripts it is up to five times too high, and would leave
room for few memories. There the encoder's count is used, with a margin.
"""

import math
import re
from collections.abc import Sequence
from functools import cache

from apps.inference.store import prepare_model
from apps.inference.tokenizing import UNKNOWN, Tokenizer, encodable, load_tokenizer

MARGIN = 1.5
_LINE = re.compile(r"\n?[^\n]+|\n")


def count_tokens(texts: Sequence[str]) -> list[int]:
    """A text counts as much as its lines do together."""
    return [sum(map(_count, _LINE.findall(encodable(text)))) for text in texts]


def _count(line: str) -> int:
    by_bytes = len(_tokenizer("reader").encode(line, add_special_tokens=False))
    if line.isascii():
        return by_bytes
    pieces = _tokenizer("encoder").encode(line, add_special_tokens=False).ids
    # One unknown piece can stand for any length of text.
    return by_bytes if UNKNOWN in pieces else min(by_bytes, math.ceil(MARGIN * len(pieces)) + 1)


@cache
def _tokenizer(role: str) -> Tokenizer:
    return load_tokenizer(prepare_model(role))
