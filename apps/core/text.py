"""Small rules about text that several apps share."""

import re
import unicodedata
from collections.abc import Sequence

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def is_storable(text: str) -> bool:
    """PostgreSQL holds neither NUL nor half of a surrogate pair."""
    return not _UNSTORABLE.search(text)


def folded(text: str) -> str:
    """The form in which two spellings of one thing compare equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def in_words(items: Sequence[str], last: str = "and") -> str:
    """`a, b and c`."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def csv_safe(cell: object) -> str:
    """Keeps a spreadsheet from running a cell as a formula."""
    text = "" if cell is None else str(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
