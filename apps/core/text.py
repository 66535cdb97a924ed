"""Small rules about text that several apps share."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence

GAP = "[…]"  # stands where words were taken out
PLACEHOLDER_FORM = r"\[[A-Z_]+_\d+\]"  # of masking's, for the code below it
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, kana and Han.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD_CHARACTER = rf"[^\W{_UNSPACED}]"


def is_storable(text: str) -> bool:
    """PostgreSQL holds neither NUL nor half of a surrogate pair."""
    return not _UNSTORABLE.search(text)


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def folded(text: str) -> str:
    """The form in which two spellings of one thing compare equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def one_line(text: str) -> str:
    """Typed text with plain single spaces, and each accented letter in one spelling."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def clipped(text: str) -> str:
    """A name or title from another service, as a column of 255 characters can hold it."""
    return one_line(storable(text))[:255]


def tidy_lines(text: str) -> str:
    """Text of many lines, without what editors add unseen."""
    lines = re.split(r"\r\n|\r|\n", unicodedata.normalize("NFC", text))
    return "\n".join(line.rstrip() for line in lines).strip()


def sentences(text: str) -> list[str]:
    return [each for part in _SENTENCE_END.split(text) if (each := part.strip())]


def mentions(text: str, words: str) -> bool:
    """Whether the words stand in the text whole, in any case: "Ana" is not in "banana"."""
    return mentions_folded(folded(text), folded(words))


def mentions_folded(text: str, words: str) -> bool:
    if not words or words not in text:
        return False
    before = f"(?<!{_WORD_CHARACTER})" if re.match(_WORD_CHARACTER, words[0]) else ""
    after = f"(?!{_WORD_CHARACTER})" if re.match(_WORD_CHARACTER, words[-1]) else ""
    return re.search(before + re.escape(words) + after, text) is not None


def names_in(text: str) -> list[str]:
    """The words with a capital, apart from a sentence's first."""
    return re.findall(r"(?<=[\w,] )[A-ZÀ-Þ][^\W\d]+", text)


def distinct(texts: Iterable[str]) -> list[str]:
    """Each text once, tidied and in its first spelling, with blanks left out."""
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(folded(text), one_line(text))
    return [text for text in first.values() if text]


def split_commas(text: str) -> list[str]:
    """The items of a typed list. Double quotes keep a comma inside an item."""
    lines = (line[: csv.field_size_limit()] for line in text.splitlines())
    return distinct(item for row in csv.reader(lines, skipinitialspace=True) for item in row)


def join_commas(items: Iterable[str]) -> str:
    """The text that `split_commas` reads as these items."""
    return ", ".join(
        '"{}"'.format(item.replace('"', '""')) if "," in item or item.startswith('"') else item
        for item in items
    )


def in_words(items: Sequence[str], last: str = "and") -> str:
    """`a, b and c`."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def csv_safe(cell: object) -> str:
    """Keeps a spreadsheet from running a cell as a formula."""
    text = "" if cell is None else str(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
