"""Other ways to put a query, for when it finds nothing sure as it was typed."""

import re
from string import ascii_lowercase

from apps.inference.lexicon import get_lexicon
from apps.inference.ranking.terms import stems_of

CHATTY_WORDS = 20
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\w))+[.!?。！？]*")
_INDIRECT = re.compile(r"\b(?:how|what|when|where|which|who|why|whether)\b.{10,}", re.IGNORECASE)
# Within a sentence, a capital marks a name, which no word list can correct.
_WORD = re.compile(r"\b(?:^[A-Z]|[a-z])[a-z]{3,19}\b(?!['’])")
_JOINED_CODE = re.compile(r"\b([A-Za-z]{1,4})(\d{2,}[A-Za-z]?)\b")
_PARTED_CODE = re.compile(r"\b([A-Za-z]{1,4})-(\d{2,}[A-Za-z]?)\b")


def asked_in(message: str) -> str:
    """The question in a longer message. The reranker scores any small talk around it as a miss."""
    sentences = [each.strip() for each in _SENTENCE.findall(message)]
    questions = [each for each in sentences if each.rstrip("!").endswith(("?", "？"))]
    if questions and len(sentences) > 1:
        return " ".join(questions)
    if len(message.split()) >= CHATTY_WORDS and not questions:
        clauses = (clause for each in sentences for clause in each.split(", "))
        if indirect := [match[0] for each in clauses if (match := _INDIRECT.search(each))]:
            return indirect[-1]
    return message


def in_order(message: str) -> list[str]:
    """The message and its question. A short one, or "How much is it?", needs the rest."""
    asked = asked_in(message)
    stands_alone = len(message.split()) >= CHATTY_WORDS and len(stems_of(asked)) > 1
    return list(dict.fromkeys([asked, message] if stands_alone else [message, asked]))


def respelled(question: str) -> str:
    """With slips of one letter mended, and codes written the other way: TN204 for TN-204."""
    question = _WORD.sub(lambda match: _mended(match[0]), question)
    if _JOINED_CODE.search(question):
        return _JOINED_CODE.sub(r"\1-\2", question)
    return _PARTED_CODE.sub(r"\1\2", question)


def _mended(typed: str) -> str:
    lexicon, word = get_lexicon(), typed.lower()
    if word in lexicon:
        return typed
    near = set[str]()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        near.update([head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]])
        near.update(head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:]))
    return min((each for each in near if each in lexicon), key=lexicon.rarity, default=typed)
