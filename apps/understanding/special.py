"""Whether a sentence reveals special-category data. It leans toward yes."""

import hashlib
import secrets

from django.core.cache.backends.locmem import LocMemCache

from apps.inference.encoder import encode
from apps.inference.tokenizing import encodable
from apps.understanding import heads
from apps.understanding.labels import SPECIAL_CATEGORIES

REVEALS = 0.4

# One write screens the same words several times. A verdict is kept for a minute, under a digest
# whose key dies with the process, and is tied to no person.
_verdicts = LocMemCache("special", {"TIMEOUT": 60, "OPTIONS": {"MAX_ENTRIES": 50_000}})
_KEY = secrets.token_bytes(32)


def category_of(sentence: str) -> str:
    """One of `SPECIAL_CATEGORIES`, or "" if it reveals none."""
    digest = hashlib.blake2b(encodable(sentence).encode(), key=_KEY, digest_size=16).hexdigest()
    return str(_verdicts.get_or_set(digest, lambda: _judged(sentence)))


def _judged(sentence: str) -> str:
    judged = heads.judge_sentence(encode(sentence), heads.context_of([], None))
    chances = heads.chances(judged["special"])
    return SPECIAL_CATEGORIES[1 + chances[1:].argmax()] if 1 - chances[0] > REVEALS else ""
