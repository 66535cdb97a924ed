"""Turns the phrases in `languages/` into regular expressions over simplified text."""

import re
from collections.abc import Iterable

from apps.privacy.masking.folding import simplified

# The scripts that set words apart, once simplified: Latin, Cyrillic, Arabic and Devanagari.
LETTER = r"[a-z\u0430-\u045f\u0621-\u064a\u0900-\u0963]"
# Chinese, Japanese and Korean, with their punctuation. No space need follow a word in these.
EAST_ASIAN = r"\u3001-\u9fff\uac00-\ud7a3"

_IS_LETTER = re.compile(LETTER)
_SPECIAL = {"*": rf"{LETTER}{{0,12}}+", " ": "[ _-]?", "'": "[' ]?"}
_GERMAN_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_Tree = dict[str, "_Tree"]


def spellings(phrase: str) -> set[str]:
    return {simplified(phrase), simplified(phrase.translate(_GERMAN_SPELLED_OUT))}


def may_start_inside_a_word(spelling: str) -> bool:
    return spelling.startswith("*") or re.match(f"[{EAST_ASIAN}]", spelling) is not None


def pattern_of(spelling: str) -> str:
    return "".join(_pieces(spelling))


def pattern_of_any(spellings: Iterable[str]) -> str:
    """Phrases that start alike share a branch, so thousands cost little more than ten."""
    tree: _Tree = {}
    for spelling in spellings:
        node = tree
        for piece in _pieces(spelling):
            node = node.setdefault(piece, {})
        node[""] = {}
    return _branches(tree)


def _pieces(spelling: str) -> list[str]:
    pieces = [_SPECIAL.get(character) or re.escape(character) for character in spelling]
    if spelling.startswith("*"):
        pieces[0] = f"{LETTER}{{0,24}}"
    if spelling.endswith("'"):  # The French "d'" runs into the next word.
        pieces[-1] = "'"
    return [*pieces, f"(?!{LETTER})"] if _IS_LETTER.match(spelling[-1]) else pieces


def _branches(tree: _Tree) -> str:
    # Going on comes before stopping, so that the longer phrase matches.
    order = sorted(tree, key=lambda piece: (piece == "" or piece.startswith("(?!"), len(piece)))
    branches = [piece + _branches(tree[piece]) for piece in order]
    return f"(?:{'|'.join(branches)})" if len(branches) > 1 else "".join(branches)
