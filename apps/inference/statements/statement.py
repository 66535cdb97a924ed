"""A memory's text, read once into the parts that the comparisons look at."""

import re
from functools import cached_property

from apps.inference.english.numbers import SPELLED, parse_number
from apps.inference.english.sentences import CONDITION, DOUBT
from apps.inference.english.words import FUNCTION_WORDS, pattern, stem, word_set
from apps.inference.months import MONTHS, WEEKDAYS
from apps.inference.statements.language import bare_wording, is_english
from apps.inference.statements.voice import ADVERB, HABIT_VERBS, in_first_person

# Beyond this the entailment model is slow, and overlooks a changed detail.
MAX_JUDGED_CHARACTERS = 320

TOKEN = re.compile(
    r"\[[A-Z_]+_\d+\]|[$€£¥%]|(?<!\w)[+-]?\d+(?:[.,:/-]\d+)*|[^\W_]+(?:[+#]+|-(?!\w))?"
)
SPELLED_NUMBER = pattern(rf"\b{SPELLED}")
YEARS_OLD = pattern(r"(?<=\d) years (?:old|of age)$")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
CALENDAR_WORDS = frozenset({*MONTHS, *WEEKDAYS, "today", "yesterday", "tomorrow"} - {"may"})
IRREGULAR_PAST = r"""went|got|had|was|were|did|made|took|came|saw|met|ran|won|lost|bought|sold|left
    |began|became|found|gave|wrote|drove|flew|ate|drank|swam|sang|taught|built|broke|fell|grew|paid
    |spent|sent|told|heard|felt|chose|caught|brought|threw|drew|rode|wore|woke|spoke|held|kept|led
    |slept|sat|stood|hung|shot|hurt|quit|dealt|learnt|knew|thought|said|forgot|fought|tore|dug"""
PAST_VERB = (
    rf"(?:{IRREGULAR_PAST}|(?!(?:need|feed|breed|speed|proceed|succeed|exceed)\b)\w{{2,}}ed)"
)
PAST = pattern(rf"""
    ^(?:(?:on|in|last|yesterday)\b[\w ,]{{0,24}}? )?(?:i|we|he|she|they|(?:my|our|the) \w+
    |(?!(?:the|an|my|our)\b)(?-i:[A-Z]\w+))(?: {ADVERB})* {PAST_VERB}\b
    (?<!based)(?! (?:in \w+ )?(?:is|are)\b)
""")
FUTURE = pattern(r"\b(?:will|going to|plan(?:s|ning)? to|about to|hopes? to|wants? to)\b")
GIVEN_UP = (
    r"""no longer|used to|(?:ha(?:ve|s) )?(?:stopped|quit|g[ai]ven? up)(?! (?:at|by|in|to)\b)"""
)
AVERSION = r"hates?|dislikes?|detests?|loathes?|can not (?:stand|bear)"
DENIAL = pattern(rf"""
    \b(?:{AVERSION}|(?<!am )(?<!is )(?:{GIVEN_UP})|not(?! only)|never|no|nobody|none|avoids?)\b
""")
ENDED = pattern(rf"\b(?:{GIVEN_UP}|any ?more|any longer)\b")
FONDNESS = pattern(rf"""
    \b(?:{AVERSION}|loves?|likes?|enjoys?|adores?|(?:fond|an? (?:big |huge )?fan) of|keen on)\b
""")
CHANGE = pattern(r"""
    \b(?:(?:from |as of |right )?now(?: on)?|nowadays|these days|instead|currently|at the moment
    |any ?more|any longer|actually)\b
""")
# Capture puts the date that words such as "last week" stood for in brackets after them.
RESOLVED_DATE = r"\((?:[≈≤≥] )?\d{4}(?:-\d\d){0,2}\)"
DATED_WORDS = pattern(rf"""
    (?:\b(?:(?:on|in|at|over|earlier|early|late) )?
    (?:(?:(?:the )?day before )?yesterday(?: morning| afternoon| evening)?|today|tonight|recently
    |(?:last|this(?: past)?|the other) \w+|(?:the )?weekend|(?:the )?(?:spring|summer|autumn|winter)
    |(?:an? )?(?:couple of|\w+) (?:day|week|month)s? (?:ago|back)|{"|".join(WEEKDAYS)}) )?
    {RESOLVED_DATE},?
""")
ADDITION = pattern(r"\b(?:also|as well|another|second|too$|sometimes|occasionally|part-time)\b")
SECOND_CLAIM = pattern(rf"""
    (?<!\bdr)(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!\bst)(?<!\b\w)[.!?;] |\b(?:but|because|while)\b
    |(?:,|\band) (?:(?:i|we|he|she|my|am|is|has)\b
    |(?:{ADVERB} )?(?:{"|".join(sorted(HABIT_VERBS))})s?\b)
""")
LIKING = word_set("love loves enjoy enjoys adore adores fond keen fan")
ARTICLES = word_set("a an the some any")
EMPHASIS = word_set("really very still just absolutely definitely totally truly strongly quite s")


class Statement:
    def __init__(self, original: str) -> None:
        self.original = original

    @cached_property
    def wording(self) -> str:
        return bare_wording(self.original)

    @cached_property
    def can_be_judged(self) -> bool:
        return 0 < len(self.original) <= MAX_JUDGED_CHARACTERS and is_english(self.original)

    @cached_property
    def text(self) -> str:
        """In the first person, and with no contractions."""
        return in_first_person(self.original)

    @cached_property
    def undated(self) -> str:
        """The text without its resolved dates and the words that they explain."""
        return " ".join(DATED_WORDS.sub("", self.text).split())

    @cached_property
    def resolved_dates(self) -> list[str]:
        return re.findall(RESOLVED_DATE, self.text)

    @cached_property
    def tokens(self) -> list[str]:
        return tokens_of(self.text)

    @cached_property
    def content(self) -> list[str]:
        return ["like" if word in LIKING else word for word in content_of(self.tokens)]

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(map(root, self.content))

    @cached_property
    def numbers(self) -> list[str]:
        return [token for token in self.tokens if is_number(token)]

    @cached_property
    def names(self) -> frozenset[str]:
        """Names, codes and days, which have no other wording."""
        written = TOKEN.findall(self.text)
        marked = {word.lower() for word in written[1:] if not word.islower() and word != "I"}
        return frozenset(marked | {word for word in self.tokens if root(word) in CALENDAR_ROOTS})

    @cached_property
    def is_denial(self) -> bool:
        return len(DENIAL.findall(self.text)) % 2 == 1

    @cached_property
    def is_past(self) -> bool:
        return bool(PAST.match(self.undated))

    @cached_property
    def is_firm(self) -> bool:
        """Stated as so, and not as a doubt, a plan, a condition or a question."""
        text = self.text
        return not (
            "?" in text or DOUBT.search(text) or CONDITION.search(text) or FUTURE.search(text)
        )

    @cached_property
    def is_one_claim(self) -> bool:
        return not SECOND_CLAIM.search(self.text)

    @cached_property
    def marks_a_change(self) -> bool:
        return bool(CHANGE.search(self.text))


def tokens_of(text: str) -> list[str]:
    """Lower-case words and numbers in digits, without the words that only add emphasis."""
    text = YEARS_OLD.sub("", SPELLED_NUMBER.sub(_in_digits, CHANGE.sub("", text)))
    tokens = TOKEN.findall(THOUSANDS.sub("", text))
    return [
        token.lower()
        for at, token in enumerate(tokens)
        if (token == "A" and at) or (token.lower() not in ARTICLES and token not in EMPHASIS)
    ]


def _in_digits(number: re.Match[str]) -> str:
    return str(parse_number(number[0]))


def content_of(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token not in FUNCTION_WORDS]


def is_number(token: str) -> bool:
    return token.lstrip("+-")[:1].isdigit()


def root(token: str) -> str:
    """A stem that "prefers" and "preferred" share. Numbers and codes stay whole."""
    return stem(stem(token)) if token.isalpha() else token


CALENDAR_ROOTS = frozenset(map(root, CALENDAR_WORDS))
