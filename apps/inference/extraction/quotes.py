"""Picks the shortest span that shows a reader why a value was taken."""

from apps.inference.extraction.evidence import Candidate
from apps.inference.extraction.words import Span, find_words, pattern

SUBJECT = pattern(r"\b(?:i|we)\b")
OWNER = pattern(r"\b(?:my|our)\b")
# How far past the value a word of the label may be: "a peanut allergy", "blue is my colour".
REACH_WORDS = 5


def quote_for(text: str, candidate: Candidate) -> Span:
    part, value = candidate.part, candidate.span
    if candidate.is_answer and candidate.value is not False:
        return Span(value.start, value.end)
    start = min(part.opening, value.start)
    keywords = candidate.profile.keywords.stems
    named_before = [w for w in find_words(text, Span(start, value.start)) if w.stem in keywords]
    # Start at the last "I" that leaves the naming of the field in, so the words before it go.
    limit = named_before[0].start if named_before else value.start
    openings = [*SUBJECT.finditer(text, start, limit)]
    if named_before and candidate.evidence.cued:
        openings += OWNER.finditer(text, start, limit)
    start = max((opening.start() for opening in openings), default=start)
    end = value.end
    if not named_before:
        following = find_words(text, Span(value.end, part.clause.end))[:REACH_WORDS]
        end = max([end, *(word.end for word in following if word.stem in keywords)])
    if candidate.value is False and candidate.ruled is None and start == value.start:
        end = part.clause.end  # the denial comes after the word
    return Span(start, end)
