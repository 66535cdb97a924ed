"""Arabic and Hebrew are drawn in no dependable order, so theirs is worked out from positions."""

import re
import unicodedata
from itertools import groupby

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066a-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def spelled(word: str, centres: list[float]) -> str:
    """A word's characters from right to left, but for digits and Latin letters inside it."""
    # PDFium turns the letters of a ligature round, and they share one position.
    order = sorted(range(len(word)), key=centres.__getitem__)[::-1]
    runs = groupby((word[index] for index in order), key=_runs_forward)
    return "".join("".join(run)[:: -1 if forward else 1] for forward, run in runs)


def word_order(words: list[str]) -> list[int]:
    """The order in which to read words that are given from left to right."""
    backward = is_right_to_left("".join(words))

    def is_foreign(index: int) -> bool:
        return any(map(str.isalpha, words[index])) and is_right_to_left(words[index]) != backward

    runs = groupby(range(len(words))[:: -1 if backward else 1], key=is_foreign)
    return [index for foreign, run in runs for index in list(run)[:: -1 if foreign else 1]]


def _runs_forward(character: str) -> bool:
    return unicodedata.bidirectional(character) in {"L", "EN", "AN"}
