"""Counts tokens for prompt budgets.

The host's own tokenizer is unknown, so this uses the reader's byte-level BPE. It has no unknown
token, is close to chat models' counts on English, and errs high on other scripts.
"""

from collections.abc import Sequence
from functools import cache

from apps.inference.store import prepare_model
from apps.inference.tokenizing import Tokenizer, encodable, load_tokenizer


def count_tokens(texts: Sequence[str]) -> list[int]:
    tokenizer = _tokenizer()
    return [len(tokenizer.encode(encodable(text), add_special_tokens=False)) for text in texts]


@cache
def _tokenizer() -> Tokenizer:
    return load_tokenizer(prepare_model("reader"))
