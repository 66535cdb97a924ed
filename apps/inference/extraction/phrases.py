"""Finds where a free-text value begins and ends."""

from itertools import pairwise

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
MAX_PHRASE_CHARACTERS = 160
MAX_LIST_ITEMS = 12
LEADING = word_set("""
    a an the some my our both also just really very mostly mainly only usually probably definitely
    two three four five six severe mild bad strict strictly fluent lovely new go play playing big
    huge doing bit little of it's its that's it is be would will now still actually
""")
# Words that cannot go on a noun phrase: adverbs of time, and the verbs that most often follow one.
ENDING = word_set("""
    last next recently today yesterday tomorrow tonight nowadays lately named called anymore years
    year months ago fluently natively daily weekly best guess keeps loves likes hates eats needs
    wants gets goes lives works says said seems looks sleeps makes takes comes fits suits died
    living working based located born who trying earlier later lots bit fan lover enthusiast came
    saw went took made ran ate bought gave felt found course one two three four five six seven eight
    nine ten
""")
JOINERS = word_set("of de da del la le van von am upon")
GAP_INSIDE = pattern(r"[ /.+:-]|(?<=\b\w\w)\. | ?& ?")
SYMBOLS = pattern(r"\+\+|#")
LIST_GAP = pattern(r"(?:,? (?:and|or|plus|as well as|&)|,)(?: also)?(?: to)? ")
CONTRACTED_VERB = pattern(r"'s (?:an?|the|my|where|fine|good|great)\b")
BEFORE_A_VERB = pattern(r"""
    (?:\b(?:i|we|you|please|let's|don't|can|could|will|would|should|must|(?:i|we)'(?:ll|d|ve))
    |\b(?:want|like|love|need|going|have|prefer|hope|how|place|something) to)
    (?: (?:also|just|really|usually|always|mostly|often|still|only|now|rather|\w+ly))* $
""")
OBJECT_OF_A_VERB = pattern(r" (?:an?|the|my|it|them|me|is|are|was|has)\b")
OBJECT_OF_A_COMMAND = pattern(r" (?:an?|the|my|our|it|them|me|us|this|that)\b(?! (?:is|would))")
BEING = pattern(r"(?:'m|'re|\bam|\bbeen) (?:\w+ly )?$")
ENDS_A_PHRASE = pattern(r"(?<!eed)(?<![ -]\wed) (?:an?|the|my|me|it|to|at|in|on|up|with|when)\b")
ITEM_TAIL = pattern(r"(?: (?:called|named) \w+)?")


def phrase_at(text: str, start: int, end: int, *, past_capitals: bool = False) -> Span | None:
    """The noun phrase that begins at `start`, without its article."""
    words = find_words(text, Span(start, min(end, start + MAX_PHRASE_CHARACTERS)))[
        : 2 * MAX_PHRASE_WORDS
    ]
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
        if not _belongs(text, word):
            break
        if word.text.endswith("ed") and ENDS_A_PHRASE.match(text, word.end, end):
            break
        if not past_capitals and _follows_a_name(text, words[0], last, word):
            break
        last = word
    if last.text.endswith("ing") and OBJECT_OF_A_COMMAND.match(text, last.end, end):
        return None  # "throwing" is only half of "throwing a party"
    if CONTRACTED_VERB.match(text, last.end - 2, end):
        return Span(words[0].start, last.end - 2)
    symbols = SYMBOLS.match(text, last.end, end)
    return Span(words[0].start, symbols.end() if symbols else last.end)


def noun_phrases(text: str, clause: Span) -> list[Span]:
    phrases: list[Span] = []
    for word in find_words(text, clause):
        if phrases and word.start < phrases[-1].end:
            continue
        nearby = max(clause.start, word.start - 40)
        if word.text.islower() and BEFORE_A_VERB.search(text, nearby, word.start):
            continue
        if word.text.endswith("ing") and BEING.search(text, nearby, word.start):
            continue
        if word.start == clause.start and OBJECT_OF_A_COMMAND.match(text, word.end):
            continue
        phrase = phrase_at(text, word.start, clause.end)
        if phrase and phrase.start == word.start:
            phrases.append(_up_to_a_name(text, phrase))
    return phrases


def list_from(text: str, first: Span, end: int) -> list[Span]:
    """This item and those that follow it in "nuts, eggs and milk"."""
    items = [first]
    while len(items) < MAX_LIST_ITEMS:
        tail = ITEM_TAIL.match(text, items[-1].end, end)
        gap = LIST_GAP.match(text, tail.end() if tail else items[-1].end, end)
        item = phrase_at(text, gap.end(), end) if gap else None
        if item is None or (OBJECT_OF_A_VERB.match(text, item.end, end) and first.start):
            break
        items.append(item)
    return items


def with_second_name(text: str, first: Span, end: int) -> Span:
    """All of "Trinidad and Tobago", for a field that holds one value."""
    second = phrase_at(text, first.end + len(" and "), end)
    if not (second and text[first.end : second.start] == " and "):
        return first
    are_names = first.of(text).istitle() and second.of(text).istitle()
    is_subject = OBJECT_OF_A_VERB.match(text, second.end, end)
    return Span(first.start, second.end) if are_names and not is_subject else first


def _up_to_a_name(text: str, phrase: Span) -> Span:
    """ "Reading Agatha Christie" is two phrases."""
    for before, word in pairwise(find_words(text, phrase)):
        is_plain = before.text.islower() and before.lower not in JOINERS
        if is_plain and word.text[0].isupper() and text[before.end] == " ":
            return Span(phrase.start, before.end)
    return phrase


def _is_leading(text: str, words: list[Word]) -> bool:
    first = words[0]
    if first.text.startswith("[ADDRESS") or (first.text == "in" and text[first.start - 2] == "]"):
        return True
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
    if word.lower == "type" and text[word.end + 1 : word.end + 2].isdigit():
        return True
    if "-" in (text[word.start - 1 : word.start], text[word.end : word.end + 1]):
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
    before, after = words[index - 1].text, words[index + 1].text
    if words[index].text == "of":
        return before.istitle() or after.islower()
    return after.istitle()
