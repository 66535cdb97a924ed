"""Finds differences that lie in the small words and in word order, which the model overlooks."""

from itertools import combinations, pairwise

from apps.inference.english.words import FUNCTION_WORDS, singular, word_set
from apps.inference.statements.statement import Statement, root

# Two prepositions can say the same only if they share one of these.
ALIKE_PREPOSITIONS = [
    word_set(words)
    for words in (
        "in inside within at on during",
        "in into inside",
        "on onto upon",
        "to into onto toward towards",
        "by near beside at",
        "by with via on",
        "across along through over down on",
        "under below beneath underneath",
        "above over",
        "to over",  # prefers one to the other
        "at for",  # works at a firm
        "to for",
        "to with",  # talks to someone
        "from off out",
        "about on",
        "behind",
        "around",
        "outside",
        "between",
        "against",
        "up",
    )
]
PREPOSITIONS = frozenset().union(*ALIKE_PREPOSITIONS)
# Each makes a claim of its own, so it must be on both sides or on neither.
QUALIFIERS = [
    word_set(words)
    for words in (
        "or either",
        "should must ought need needs",
        "might maybe perhaps probably",
    )
]


def grammar_differs(one: Statement, other: Statement) -> bool:
    return (
        _prepositions_differ(one, other)
        or _reverses_a_compound(one, other)
        or _has_several(one, other)
        or _has_several(other, one)
        or any(
            group.isdisjoint(one.tokens) != group.isdisjoint(other.tokens) for group in QUALIFIERS
        )
    )


def is_rearranged(one: Statement, other: Statement) -> bool:
    """Whether shared words change places, other than as in "oil for cooking" and "cooking oil"."""
    ours, theirs = (list(dict.fromkeys(map(root, side.content))) for side in (one, other))
    compounds = {
        frozenset((root(head), root(modifier)))
        for tokens in (one.tokens, other.tokens)
        for head, link, modifier in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if link in ("of", "for")
    }
    return any(
        theirs.index(first) > theirs.index(second) and {first, second} not in compounds
        for first, second in combinations([word for word in ours if word in other.stems], 2)
    )


def _prepositions_differ(one: Statement, other: Statement) -> bool:
    """ "Under the mat" is not "behind the mat"."""
    # Another verb may call for another preposition: "put on" is "apply to".
    if one.stems != other.stems:
        return False
    ours, theirs = _prepositions(one), _prepositions(other)
    return any(
        not any({ours[words], theirs[words]} <= group for group in ALIKE_PREPOSITIONS)
        for words in ours.keys() & theirs.keys()
    )


def _prepositions(statement: Statement) -> dict[tuple[str, str], str]:
    """Each preposition, by the two words that it links."""
    found = {}
    before = link = ""
    for token in statement.tokens:
        if token in PREPOSITIONS:
            link = token
        elif token not in FUNCTION_WORDS:
            if link:
                found[before, root(token)] = link
            before, link = root(token), ""
    return found


def _reverses_a_compound(one: Statement, other: Statement) -> bool:
    """ "Milk chocolate" is not "chocolate milk"."""
    changed = [pair for pair in zip(one.tokens, other.tokens, strict=False) if pair[0] != pair[1]]
    if len(one.tokens) != len(other.tokens) or len(changed) != 2 or changed[0] != changed[1][::-1]:
        return False
    is_compound = not any(
        word in FUNCTION_WORDS or word.endswith("ly") or not word.isalpha() for word in changed[0]
    )
    # Before a noun they are adjectives, whose order is free.
    return is_compound and any(
        pair == changed[0] and after in FUNCTION_WORDS
        for pair, after in zip(pairwise(one.tokens), [*one.tokens[2:], "and"], strict=True)
    )


def _has_several(one: Statement, other: Statement) -> bool:
    """ "I have cats" is not "I have a cat", though to like long walks is to like a long walk."""
    ours, theirs = one.tokens, other.tokens
    if len(ours) != len(theirs) or {"like", "prefer"} & set(one.content):
        return False
    changed = [(word, rival) for word, rival in zip(ours, theirs, strict=True) if word != rival]
    words = other.text.lower().split()
    return any(
        singular(word) == rival and before in ("a", "an", "my") and counted == rival
        for word, rival in changed
        for before, counted in pairwise(words)
    )
