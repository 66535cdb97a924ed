"""The screen for special-category data: health, beliefs, origin, sex life and the like.

English terms are looked for in all text. A sentence that is not plainly English must also pass the
trained head, which reads all sixteen languages.
"""

import re

from apps.core.text import PLACEHOLDER_FORM
from apps.inference.lexicon import get_lexicon
from apps.privacy.screens import special_terms as terms
from apps.privacy.screens.findings import Category, Finding
from apps.privacy.screens.patterns import any_of, lowered, whole_words
from apps.privacy.screens.people import PET, RELATION
from apps.privacy.screens.topics import special_topic
from apps.understanding import sentences, special

_DEGREE = any_of("""
    an?, not, also, still, now, very, quite, really, pretty, openly, proudly, proud, devout, half,
    practi[sc]ing, observant, lifelong, registered, staunch, committed, recovering, legally, roman,
    partially, actually, currently, strict, former, lapsed, south, east, a bit, no longer
""")
# A stored memory often drops its subject: "Is Catholic".
_SAID_OF_A_PERSON = re.compile(
    rf"(?:\b(?:i'?m|am|(?:we|they)'re|s?he's|(?:i|we|s?he|they|who|user|customer|{RELATION})"
    r"(?: (?:is|are|was|were|became|ha(?:ve|s) been|feels?|got|grew up)|'ve been)"
    r"|identif(?:y|ies) as|raised|being|as an?|considers? \w+self)|(?:^|[.!?\n] ?)(?:is|was))"
    rf"(?: {_DEGREE}){{0,4}} $"
)
_SAID_OF_A_NAME = re.compile(rf"\b[A-Z][a-z]+ (?:is|was|became)(?: {_DEGREE}){{0,4}} $")
_THING_SUBJECT = re.compile(r"\b(?:it|this|that|there|(?:the|an?|my|our) \w+) (?:is|was)\b")
_TELLING = {category: whole_words(words) for category, words in terms.TELLING_TERMS.items()}
_TRAITS = {category: whole_words(words) for category, words in terms.PERSONAL_TRAITS.items()}
_TOPIC_AFTER = re.compile(rf"[ -]{terms.TOPIC_AFTER}\b")
_TOPIC_BEFORE = re.compile(rf"\b{terms.TOPIC_BEFORE} (?:\w+ )?$")
_STAR_SIGN = re.compile(r"\b(?:sign is|i'm a|i am a) cancer(?! \w)")
_ABOUT_A_PET = re.compile(
    rf"\b(?:my|our|the|his|her) (?:\w+ )?{PET}(?:'s)? (?:(?!\b(?:i|me|my|and|but)\b)[^.!?;])*$"
)
_FIGURE_OF_SPEECH = re.compile(
    r"allergic to (?:mornings|mondays|meetings|work|drama|nonsense|bullshit)"
    r"|(?:almost|nearly) (?:had|gave me) a heart attack|gave me a heart attack"
)
_CANDIDATE = re.compile(r"\b[Vv]ot(?:e|es|ed|ing) for [A-Z]\w+")
_GREETING = re.compile(r"\b(?:hi|hello|hey)\b\W{1,3}(?:i'?m|i am) $")
_AFTER_A_FIRST_NAME = re.compile(r" (?!I\b)[A-Z]|,? (?:nice|pleased|from|here)\b")
_IN_A_PLACE_NAME = re.compile(r" (?:Street|Road|Avenue|Square|Park|Hotel|Farm|Flats|District)\b")
_CONTEXT = 70
_SHORT_ANSWER = 80
_MOST_JUDGED = 300  # sentences of one text, at about 4 ms each
_WORD = re.compile(r"[^\W\d_]+")
_ONLY_ENGLISH = frozenset(("i", "my", "the", "you", "your", "we", "our", "it", "is", "and", "for"))


def special_category(text: str) -> list[Finding]:
    """The words that reveal special-category data about anyone, in order."""
    lower = lowered(text)
    findings = [
        Finding(*match.span(), category)
        for category, pattern in _TELLING.items()
        for match in pattern.finditer(lower)
        if not _is_impersonal(lower, *match.span(), category)
        and not _IN_A_PLACE_NAME.match(text, match.end())
    ]
    findings += [
        Finding(*match.span(), category)
        for category, pattern in _TRAITS.items()
        for match in pattern.finditer(lower)
        if _is_said_of_a_person(text, lower, *match.span())
    ]
    taken = {finding.start for finding in findings}
    findings += [
        Finding(*match.span(), Category.POLITICS)
        for match in _CANDIDATE.finditer(text)
        if match.start() not in taken
    ]
    unsure = [
        span
        for span in sentences.split(text)
        if not any(span.start <= finding.start < span.end for finding in findings)
        and not _is_plainly_english(span.of(text))
    ]
    findings += [
        Finding(span.start, span.end, Category(category))
        for span in unsure[:_MOST_JUDGED]
        if (category := special.category_of(span.of(text)))
    ]
    findings += [Finding(span.start, span.end, Category.UNREAD) for span in unsure[_MOST_JUDGED:]]
    return sorted(findings, key=lambda finding: finding.start)


def answers_special(question: str, answer: str) -> bool:
    """Whether an answer that is harmless alone tells something special: "Any allergies?" "Nuts"."""
    spans = sentences.split(question)
    asked = [span.of(question) for span in spans if sentences.is_question(span.of(question))]
    if any(map(special_topic, asked)):
        return True
    if len(answer) > _SHORT_ANSWER or special_category(answer):  # the latter is cut by itself
        return False
    # Not every language marks its questions.
    last = asked[-2:] or [span.of(question) for span in spans[-1:]]
    return any(
        special.category_of(f"{each} {answer}") for each in last if not _is_plainly_english(each)
    )


def _is_plainly_english(sentence: str) -> bool:
    """One unknown word is enough to doubt it: "I have Zöliakie"."""
    words = _WORD.findall(re.sub(PLACEHOLDER_FORM, "", sentence).lower())
    is_known = all(word.isascii() and word in get_lexicon() for word in words)
    return is_known and (len(words) < 2 or not _ONLY_ENGLISH.isdisjoint(words))


def _is_impersonal(lower: str, start: int, end: int, category: Category) -> bool:
    earliest = max(start - _CONTEXT, 0)
    if _TOPIC_AFTER.match(lower, end) or _TOPIC_BEFORE.search(lower, earliest, start):
        return True
    return category is Category.HEALTH and bool(
        _ABOUT_A_PET.search(lower, earliest, start)
        or _FIGURE_OF_SPEECH.search(lower, max(start - 20, 0), end + 20)
        or _STAR_SIGN.search(lower, max(start - 10, 0), end + 2)
    )


def _is_said_of_a_person(text: str, lower: str, start: int, end: int) -> bool:
    earliest = max(start - _CONTEXT, 0)
    if _TOPIC_AFTER.match(lower, end):
        return False
    if text[start:end] == "Christian" and (
        _GREETING.search(lower, earliest, start) or _AFTER_A_FIRST_NAME.match(text, end)
    ):
        return False
    if _SAID_OF_A_PERSON.search(lower, earliest, start):
        return True
    if lower[start:end] == "disabled":  # Far more often a setting than a person with a name.
        return False
    named = _SAID_OF_A_NAME.search(text, earliest, start)
    return named is not None and not _THING_SUBJECT.search(lower, max(named.start() - 4, 0), start)
