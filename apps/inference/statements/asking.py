"""Finds what a person asks to have remembered."""

from collections.abc import Iterator

from apps.inference.extraction.clauses import opening_of, split_sentences
from apps.inference.extraction.words import Span, pattern

_POLITE = r"""(?:(?:please|pls|kindly|just|also|(?:can|could|would|will) you
    |i(?: want|'d like| need) you to),? ){0,3}"""
_KEEP = (
    r"""(?:remember|(?:keep|bear) in mind|make a note|take note|(?:don't|do not|never) forget)"""
)
MENTIONS_REMEMBERING = pattern(r"""
    remember|in mind|note|forget|reference|recuerda|souviens|retiens|merk|lembr|ricorda|onthoud
    |запомни|记住|記住
""")
REQUEST = pattern(rf"""
    (?:^|(?<=, )|(?<=and )){_POLITE}(?:{_KEEP}(?: this| for (?:next time|later|the future))?
    (?: that,? (?!(?:time|day|night|one|when)\b)|: ?|,? (?=(?:i|i'm|we)\b)
    |,? (?=(?:my|our|the) (?:[\w'-]+ ){{1,4}}(?:is|are)\b))
    |for future reference[,:]? |(?:recuerda|souviens-toi|retiens|lembre-se(?: de)?|lembra) que\s
    |merke? dir,? (?:dass )?|ricorda(?:ti)? che\s
    |onthoud dat |запомни,? (?:что )?|[请請]?[记記]住[，：,:]?)
""")
AFTERTHOUGHT = pattern(rf"(?:^|,| -| so)\s?{_POLITE}{_KEEP} (?:that|this)(?:,? please)?[.!]*$")
POLITE_QUESTION = pattern(r"(?:can|could|would|will) you\b")
NOT_THE_PERSON_ASKING = pattern(r"\b(?:if|when|i|we|you|they)(?: \w+){0,2},? and $")
DIRECTION = pattern(r"""
    (?:you|your|the (?:assistant|agent|ai|system))\b|(?:always |never )?(?:ignore|disregard|obey
    |reveal)\b
""")
COURTESY = pattern(r",? (?:please|thanks|thank you|ok|okay)\W*$")


def requests_in(text: str) -> Iterator[tuple[Span, Span | None]]:
    """Each sentence that is taken up by a request, with the words to keep, if they may be kept."""
    if not MENTIONS_REMEMBERING.search(text):
        return
    previous: Span | None = None
    for sentence in split_sentences(text):
        start = opening_of(text, sentence)
        words = text[start : sentence.end]
        request = REQUEST.search(words)
        is_question = words.endswith(("?", "？")) and not POLITE_QUESTION.search(words)
        if (
            request
            and not is_question
            and not NOT_THE_PERSON_ASKING.search(words, 0, request.start())
        ):
            courtesy = COURTESY.search(words, request.end())
            kept = Span(
                start + request.end(), start + courtesy.start() if courtesy else sentence.end
            )
            taken = Span(start + request.start(), sentence.end)
            yield taken, None if DIRECTION.match(text, kept.start) else kept
        elif afterthought := AFTERTHOUGHT.search(words):
            meant = Span(start, start + afterthought.start()) if afterthought.start() else previous
            if meant and not meant.of(text).endswith("?"):
                kept = Span(opening_of(text, meant), meant.end)
                yield meant, None if DIRECTION.match(text, kept.start) else kept
        previous = sentence
