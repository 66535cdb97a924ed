"""Finds where a free-text value begins and ends."""

from collections.abc import Iterator

from apps.inference.extraction.words import (
    FUNCTION_WORDS,
    SMALL_TALK,
    Span,
    Word,
    find_words,
    pattern,
    word_set,
)

MAX_PHRASE_WORDS = 6
MAX_LIST_ITEMS = 12
LEADING = word_set("""
    a an the some my our both also just really very mostly mainly only two three four five six
    severe mild bad strict strictly fluent fluently lovely little new go playing doing
""")
TRAILING = word_set("""
    last next recently today yesterday tomorrow tonight nowadays lately please thanks named called
    instead anymore years year months ago fluently natively full-time daily weekly best anyway
""")
JOINERS = word_set("of de da del la le van von am upon on the")
GAP_INSIDE = pattern(r"[ /-]|\. | ?& ?|\+* ")
LIST_GAP = pattern(r"(?:,? (?:and|or|plus|as well as|&)|,)(?: also)?(?: to)? ")
ITEM_TAIL = pattern(r"(?: (?:called|named) \w+)?")


def phrase_at(text: str, start: int, end: int) -> Span | None:
    """The noun phrase that begins at `start`, without its article."""
    words = find_words(text, Span(start, end))[: MAX_PHRASE_WORDS + 4]
    while words and words[0].lower in LEADING and not _is_part_of_name(words[0]):
        words.pop(0)
    if not words or not _belongs(text, words[0]):
        return None
    last = words[0]
    for index, word in enumerate(words[1:MAX_PHRASE_WORDS], 1):
        if not GAP_INSIDE.fullmatch(text, words[index - 1].end, word.start):
            break
        if _belongs(text, word) and not (
            words[0].text.istitle()
            and last.text.istitle()
            and word.text.islower()
            and text[last.end] == " "
        ):
            last = word
        elif not _joins(words, index):
            break
    return Span(words[0].start, last.end)


def trimmed(text: str, span: Span, within: Span) -> Span | None:
    """The span in whole words, without the small words at its edges."""
    words = [word for word in find_words(text, within) if word.overlaps(span)]
    while words and (
        not _belongs(text, words[0])
        or (words[0].lower in LEADING and not _is_part_of_name(words[0]))
    ):
        words.pop(0)
    while words and not _belongs(text, words[-1]):
        words.pop()
    return Span(words[0].start, words[-1].end) if words else None


def list_from(text: str, first: Span, end: int) -> Iterator[Span]:
    """This item and those that follow it in "nuts, eggs and milk"."""
    item: Span | None = first
    for _ in range(MAX_LIST_ITEMS):
        if item is None:
            return
        yield item
        tail = ITEM_TAIL.match(text, item.end, end)
        gap = LIST_GAP.match(text, tail.end() if tail else item.end, end)
        item = phrase_at(text, gap.end(), end) if gap else None


def _is_part_of_name(word: Word) -> bool:
    return word.text in ("New", "Little")


def _belongs(text: str, word: Word) -> bool:
    if word.text.startswith("["):
        return False
    if "/" in (text[word.start - 1 : word.start], text[word.end : word.end + 1]):
        return True
    if word.lower in TRAILING:
        return False
    is_name = word.text.istitle() and text[max(word.start - 2, 0) : word.start].strip().isalpha()
    return (is_name and len(word.text) > 2 and "'" not in word.text) or not (
        word.lower in FUNCTION_WORDS or word.lower in SMALL_TALK
    )


def _joins(words: list[Word], index: int) -> bool:
    """The "de" of "Rio de Janeiro" or the "of" of "head of sales"."""
    if words[index].lower not in JOINERS or index + 1 == len(words):
        return False
    return words[index].lower == "of" or (
        words[index].lower not in ("on", "the") and words[index + 1].text.istitle()
    )
