"""A password made of ordinary words: "my password is sunshine", not "my password is wrong"."""

import re

from apps.privacy.masking.grammar import CHANGES, IS, is_everyday
from apps.privacy.masking.recognizers.secret_words import WORD, Word, is_product, trimmed
from apps.privacy.masking.scan import BLANK, Scan
from apps.privacy.masking.words import FUNCTION_WORDS

_CLAUSE = re.compile(rf"(?:(?![.,;!?]){WORD}| ){{1,240}}")
_CLAUSE_END = re.compile(
    rf" ?(?:[\n.,;!?。、।]|$|{IS}|{CHANGES}|[にへ로으])"
    r"| (?:and|but|so|or|because|if|though|und|aber|et|mais|y|pero|e|mas|ma|en|maar|i|ale|и|но"
    r"|ve|ama|dan|tapi)\b"
)
_LONGEST_PHRASE = 24  # a wallet's recovery phrase
_LONGEST_UNCOMMON_PHRASE = 5


def plain_password(
    scan: Scan, start: int, *, is_english: bool = False, longest: int = _LONGEST_UNCOMMON_PHRASE
) -> Word | None:
    """Outside English few small words are listed, so a phrase has to run to its clause's end."""
    clause = _CLAUSE.match(scan.simple, start)
    words: list[re.Match[str]] = []
    for word in re.finditer(r"\S+", clause[0] if clause else ""):
        if word[0] in FUNCTION_WORDS or word[0].endswith(":") or BLANK in word[0]:
            break
        words.append(word)
    words = words[:_LONGEST_PHRASE] if is_english else _whole_clause(scan, start, words, longest)
    if (
        not words
        or words[-1].end() < (4 if words[0][0].isascii() else 3)
        or not words[0][0][0].isalpha()
    ):
        return None
    ends_clause = _CLAUSE_END.match(scan.simple, start + words[0].end())
    endings = ("ed",) if ends_clause else ("ed", "ing", "ly")
    starts_like_a_remark = is_everyday(words[0][0]) or words[0][0].endswith(endings)
    # "Correct horse battery staple" goes on too long to be one.
    if starts_like_a_remark and (len(words) < 4 or any(is_everyday(w[0]) for w in words[1:])):
        return None
    return trimmed(scan.text, start, start + words[-1].end())


def _whole_clause(
    scan: Scan, start: int, words: list[re.Match[str]], longest: int
) -> list[re.Match[str]]:
    """The words up to the end of the clause, unless one of them is common."""
    for count, word in enumerate(words[:longest], 1):
        if is_everyday(word[0]) or is_product(word[0]) or (count > 1 and not _is_wordy(word[0])):
            break
        if _CLAUSE_END.match(scan.simple, start + word.end()):
            return words[:count]
    return []


def _is_wordy(word: str) -> bool:
    return len(word) > 2 and not any(map(str.isdigit, word))
