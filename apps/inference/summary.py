"""Summarises a conversation by choosing sentences from it. It runs no model.

A sentence is worth the words that it adds to those already chosen, for the room that it takes. So
filler, which has no such words, and repeats, which add none, both fall away.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from apps.inference.english.words import SMALL_TALK, pattern, plain
from apps.inference.months import MONTHS, WEEKDAYS
from apps.inference.ranking.terms import stems_of

Message = tuple[str, str]  # role and text

MOST_CHARACTERS = 1200
# Of a longer message only the two ends are read: what lies between is mostly pasted or generated.
END_SENTENCES = 10
MAX_READ_CHARACTERS = 1_000_000
SHORT_ANSWER_TERMS = 3
DETAIL_WEIGHT = 2.5
# Keeps a two-word sentence from winning on brevity alone.
OVERHEAD_CHARACTERS = 60
# Under this share of new words, a sentence only repeats what was chosen.
MIN_NOVELTY = 0.25

SENTENCE_END = pattern(r"""
    (?:[。！？।؟۔።]+|(?<![.!?])(?:[.!?]*[!?]|(?<!\b[a-z])(?<!\b[dms]r)(?<!\bms)(?<!\bmrs)(?<!\bst)
    (?<!\bvs)(?<!\bapprox)(?<!^\d)\.+(?! (?-i:[a-z]{1,12}\.[a-z]))|(?<=\b[ap]\.m)\.(?= (?-i:[A-Z])))
    (?=["'”’)]*(?:\s|$)))["'”’)」]*|\n|(?<=[\u0e00-\u0e7f]) (?=[\u0e00-\u0e7f])
""")
CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
QUESTION = re.compile(r"[?？؟]\W{0,3}$")
YES_OR_NO = pattern(
    r"(?:yes|yeah|yep|no|nope|sure|ok|okay|correct|not really|please do|go ahead)\b"
)
NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve twenty hundred thousand"
DETAIL = pattern(rf"""
    \w*\d\w*|(?<=[\w,] )(?-i:[A-ZÀ-ÞА-Я][^\W\d]+)|\b(?:today|tonight|tomorrow|noon
    |{"|".join([*MONTHS, *WEEKDAYS, *NUMBER_WORDS.split()]).replace("|may|", "|")})\b
""")
PLEASANTRY = pattern(r"""
    \W*(?:(?:hi|hello|hey|dear|thanks|thank you|bye|goodbye|good \w+)(?: there)?,?(?: \w+)?\W*$
    |how (?:are|have) you|how's it going|(?:i )?hope (?:you|this|that)
    |you're (?:very |most )?welcome|have a (?:\w+ ){1,2}(?:day|evening|night|trip|one)
    |(?:good|great|nice) (?:to|talking|chatting)\b
    |(?:i'm |i'd be |i am )?(?:happy|glad) (?:to|i could)\b|let me know if|feel free|no problem
    |(?:one|just a) (?:moment|sec)|take care|(?:\w+ ){0,6}anything else|(?:how
    |what) (?:else )?(?:can|may) i)
""")
FILLER = frozenset(stems_of(" ".join(SMALL_TALK))) | frozenset(
    stems_of("amazing wonderful absolutely certainly course totally glad happy question welcome")
)
WANTS = pattern(r"""
    \b(?:i|we)(?:'d|'ll|'m| would| will| am)? (?:\w+ )?(?:want|need|like|prefer|looking|trying|take
    |go with|decided?|planning|have to)\b|\b(?:must|only|never|can't|cannot|budget|deadline|at most
    |at least|no more than|allergic|without|instead|actually|let's|make it|please|can you
    |could you)\b
""")
COMMITS = pattern(r"""
    \b(?:i|we)(?:'ll| will|'ve| have)? (?:\w+ )?\w+ed\b|\b(?:i|we)(?:'ll| will|'ve| have) \w+
    |\b(?:is|are|has been|have been|was) (?:now )?(?:\w+ed|set|sent|made)\b|\b(?:reference|total)\b
""")
DENIAL = pattern(r"\b(?:not|never|without|no(?= \w)|dont|cannot)\b|n't\b")
ABOUT_ONESELF = pattern(r"\b(?:i|my|we|our)\b")


@dataclass(frozen=True)
class Sentence:
    role: str
    text: str
    place: int
    terms: frozenset[str]
    details: frozenset[str]  # the terms that are numbers, dates or names


@dataclass(frozen=True)
class Passage:
    """A sentence, or a question with the answer that means nothing without it."""

    sentences: tuple[Sentence, ...]
    weights: dict[str, float]

    @property
    def size(self) -> int:
        return sum(len(each.text) + 1 for each in self.sentences)

    def worth(self, covered: set[str]) -> float:
        new = sum(weight for term, weight in self.weights.items() if term not in covered)
        adds_detail = any(each.details - covered for each in self.sentences)
        is_repeat = new < MIN_NOVELTY * sum(self.weights.values()) and not adds_detail
        return 0.0 if is_repeat else new / (self.size + OVERHEAD_CHARACTERS)


def summarise(
    messages: Sequence[Message],
    *,
    earlier: Sequence[Message] = (),
    most_characters: int = MOST_CHARACTERS,
) -> list[Message]:
    """Whole sentences in their order, which fit the size even when joined by line breaks.

    A sentence that is longer than the size is left out, since a part could say the opposite.
    """
    turns = list(_turns([*earlier, *_within_reach(messages)], longest=most_characters))
    # Of two that say the same, the later one is kept, since it overrules whatever came between.
    groups = list({_gist(group): group for group in _groups(turns)}.values())
    groups.sort(key=lambda group: group[0].place)
    spread = Counter(term for group in groups for each in group for term in each.terms)
    passages = [
        _passage(group, spread, lateness=at / len(groups), is_opening=at < 2)
        for at, group in enumerate(groups)
    ]
    chosen = chain.from_iterable(each.sentences for each in _best(passages, most_characters + 1))
    return [(each.role, each.text) for each in sorted(chosen, key=lambda each: each.place)]


def _within_reach(messages: Sequence[Message]) -> list[Message]:
    """The latest messages, and the first, which usually says what the person came for."""
    read = 0
    for at in range(len(messages) - 1, 0, -1):
        read += len(messages[at][1])
        if read > MAX_READ_CHARACTERS:
            return [messages[0], *messages[at:]]
    return list(messages)


def _turns(messages: list[Message], *, longest: int) -> Iterator[list[Sentence]]:
    place = 0
    for role, text in messages:
        texts = [each for each in _split(text) if len(each) <= longest]
        del texts[END_SENTENCES:-END_SENTENCES]
        yield [_sentence(role, each, place + at) for at, each in enumerate(texts)]
        place += len(texts)


def _split(text: str) -> Iterator[str]:
    for prose in CODE.split(text):
        start = 0
        for end in chain((match.end() for match in SENTENCE_END.finditer(prose)), [len(prose)]):
            if sentence := prose[start:end].strip():
                yield sentence
            start = end


def _sentence(role: str, text: str, place: int) -> Sentence:
    words = plain(text)
    details = frozenset(stems_of(" ".join(DETAIL.findall(words))))
    pleasantry = PLEASANTRY.match(words)
    if pleasantry and (pleasantry.end() == len(words) or not (details - {"today"} or "," in words)):
        return Sentence(role, text, place, frozenset(), frozenset())
    terms = frozenset(stems_of(words)) - FILLER | details
    # Otherwise "I don't want breakfast" would only repeat "I want breakfast".
    if DENIAL.search(words) and WANTS.search(words):
        terms = frozenset(term if term in details else f"not {term}" for term in terms)
    return Sentence(role, text, place, terms, details)


def _groups(turns: list[list[Sentence]]) -> Iterator[tuple[Sentence, ...]]:
    answered = 0
    for turn, reply in zip(turns, [*turns[1:], []], strict=False):
        own, answered = turn[answered:], 0
        question = next((each for each in own[::-1] if QUESTION.search(each.text)), None)
        if question and reply and reply[0].role != question.role and _is_an_answer(reply[0]):
            answered = 1
        for each in own:
            group = (each, reply[0]) if each is question and answered else (each,)
            if any(member.terms for member in group):
                yield group


def _gist(group: tuple[Sentence, ...]) -> tuple[object, ...]:
    return tuple((each.role, each.terms or each.text) for each in group)


def _is_an_answer(sentence: Sentence) -> bool:
    if QUESTION.search(sentence.text):
        return False
    return bool(YES_OR_NO.match(sentence.text)) or 0 < len(sentence.terms) <= SHORT_ANSWER_TERMS


def _passage(
    group: tuple[Sentence, ...], spread: Counter[str], *, lateness: float, is_opening: bool
) -> Passage:
    # What is said later overrules what was said before, but the opening states the purpose.
    is_purpose = is_opening and group[0].role == "user"
    standing = max(map(_standing, group)) * (1.5 if is_purpose else 1 + lateness / 2)
    # A word that comes back is what the talk is about.
    weights = {
        term: standing
        * (DETAIL_WEIGHT if term in each.details else 1)
        * (1 + math.log(min(spread[term], 4)) / 4)
        for each in group
        for term in sorted(each.terms)
    }
    return Passage(group, weights)


def _standing(sentence: Sentence) -> float:
    words = plain(sentence.text)
    if sentence.role == "user":
        return 2.5 if WANTS.search(words) else 2.0 if ABOUT_ONESELF.search(words) else 1.5
    if QUESTION.search(words):
        return 0.4
    return 2.0 if COMMITS.search(words) else 0.7


def _best(passages: list[Passage], room: int) -> Iterator[Passage]:
    """Greedy. Worth only falls as more is covered, so an old worth is a bound on the new one."""
    covered: set[str] = set()
    queue = [(-passage.worth(covered), -at) for at, passage in enumerate(passages)]
    heapq.heapify(queue)
    while queue:
        _, order = heapq.heappop(queue)
        passage = passages[-order]
        if passage.size > room or not (worth := passage.worth(covered)):
            continue
        if queue and worth < -queue[0][0]:
            heapq.heappush(queue, (-worth, order))
            continue
        room -= passage.size
        covered.update(passage.weights)
        yield passage
