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
    a an the some my our both also just really very mostly mainly only usually probably definitely
    two three four five six severe mild bad strict strictly fluent lovely new go play playing
    doing it's its that's it is be would will now still actually
""")
# Words that cannot go on a noun phrase: adverbs of time, and the verbs that most often follow one.
ENDING = word_set("""
    last next recently today yesterday tomorrow tonight nowadays lately named called anymore years
    year months ago fluently natively daily weekly best guess keeps loves likes hates eats needs
    wants gets goes lives works says said seems looks sleeps makes takes comes fits suits died
    living working based located born who trying earlier later lots bit
""")
JOINERS = word_set("of de da del la le van von am upon")
GAP_INSIDE = pattern(r"[ /.-]|(?<=\b\w\w)\. | ?& ?")
SYMBOLS = pattern(r"\+\+|#")
LIST_GAP = pattern(r"(?:,? (?:and|or|plus|as well as|&)|,)(?: also)?(?: to)? ")
ITEM_TAIL = pattern(r"(?: (?:called|named) \w+)?")


def phrase_at(text: str, start: int, end: int) -> Span | None:
    """The noun phrase that begins at `start`, without its article."""
    words = find_words(text, Span(start, end))[: 2 * MAX_PHRASE_WORDS]
    while words and _is_leading(text, words):
        words.pop(0)
    if not words or not _belongs(text, words[0]):
        return None
    last = words[0]
    for index, word in enumerate(words[1:MAX_PHRASE_WORDS], 1):
        if not GAP_INSIDE.fullmatch(text, words[index - 1].end, word.start):
            break
        if _joins(words, index):
            continue
        if not _belongs(text, word) or _follows_a_name(text, words[0], last, word):
            break
        last = word
    symbols = SYMBOLS.match(text, last.end, end)
    return Span(words[0].start, symbols.end() if symbols else last.end)


def phrase_around(text: str, rough: Span, clause: Span, *, is_list: bool) -> Span | None:
    """The noun phrase at the heart of a rough span: the first of a list, or else the last."""
    phrases: list[Span] = []
    for word in find_words(text, clause):
        if word.overlaps(rough) and not (phrases and word.start < phrases[-1].end):
            phrase = phrase_at(text, word.start, clause.end)
            if phrase and phrase.overlaps(rough):
                phrases.append(phrase)
    if not phrases:
        return None
    phrase = phrases[0 if is_list else -1]
    last_word = [word for word in find_words(text, phrase) if word.overlaps(rough)][-1]
    is_name = phrase.of(text)[0].isupper()
    return phrase if is_name or is_list else Span(phrase.start, last_word.end)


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


def _is_leading(text: str, words: list[Word]) -> bool:
    first = words[0]
    if first.text in ("New", "The") and len(words) > 1 and words[1].text.istitle():
        return first.text == "The" and not _is_mid_sentence(text, first)
    return first.lower in LEADING and not (first.text.istitle() and _is_mid_sentence(text, first))


def _is_mid_sentence(text: str, word: Word) -> bool:
    return text[max(word.start - 2, 0) : word.start].strip(" ,").isalpha()


def _belongs(text: str, word: Word) -> bool:
    if word.text.startswith("["):
        return False
    if "/" in (text[word.start - 1 : word.start], text[word.end : word.end + 1]):
        return True
    if word.text.istitle() and len(word.text) > 1 and _is_mid_sentence(text, word):
        return word.lower not in FUNCTION_WORDS or word.lower in ("will", "may", "the")
    return not (word.lower in FUNCTION_WORDS or word.lower in SMALL_TALK or word.lower in ENDING)


def _follows_a_name(text: str, first: Word, last: Word, word: Word) -> bool:
    """A name ends where its capitals do. At the start of a sentence they show nothing."""
    is_name = first.text[0].isupper() and _is_mid_sentence(text, first)
    return is_name and text[last.end] == " " and word.text.isalpha() and word.text.islower()


def _joins(words: list[Word], index: int) -> bool:
    """The "de" of "Rio de Janeiro" or the "of" of "head of sales"."""
    if words[index].text not in JOINERS or index + 1 == len(words):
        return False
    return words[index].text == "of" or words[index + 1].text.istitle()
