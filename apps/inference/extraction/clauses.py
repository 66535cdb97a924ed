"""Cuts a message into clauses and works out, for each, whom it is about and whether it is meant.

The models are easily fooled by "if I lived in Paris" and "my sister is vegan", so these rules
run first and decide which words the models may take a value from.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum

from apps.inference.extraction.others import Subject, subject_of
from apps.inference.extraction.words import WORD, Span, pattern

MAX_CLAUSE_CHARACTERS = 400


class Mood(Enum):
    STATEMENT = "statement"
    REQUEST = "request"  # "Can you find a quiet room?" tells what the person wants
    QUESTION = "question"  # "Is the room quiet?" does not
    UNREAL = "unreal"  # a what-if, a joke or someone else's words


@dataclass(frozen=True)
class Clause(Span):
    sentence: Span
    mood: Mood
    subject: Subject


SENTENCE_END = pattern(r"""
    [!?。！？\n]+|(?<!\bdr)(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!\bst)(?<!\bmt)(?<!\b[a-z]\.[a-z])
    (?<!\bjan)(?<!\bfeb)(?<!\baug)(?<!\bsept)(?<!\boct)(?<!\bnov)(?<!\bdec)
    \.+(?=\s|$|(?-i:[A-Z][a-z ']))
""")
NEW_SUBJECT = r"""(?:i|im|we|he|she|they|it|my|our|his|her|their|you|there|now|please|not|no|never
    |don't|do|does|is|are|can|could|would|will|what|where|when|how|who|that's|find|look|book|make
    |send)\b"""
CLAUSE_BREAK = pattern(rf"""
    ;|(?<=i don't know),|\s[-–]\s|—|[()]
    |,?\s(?<!anything\s)(?=(?:but|though|although|however|because|whereas|while|unlike)\b)
    |,?\s(?=(?:and|so|since|as(?! my| our)|plus|then)\s(?:also\s|now\s)?{NEW_SUBJECT})
    |[,:]\s?(?=(?:also\s|actually\s)?{NEW_SUBJECT})
""")
JOINT_SUBJECT = pattern(r"(?:^|\W)(?:me|(?:my|our)(?: \w+){1,2})$")
SECOND_SUBJECT = pattern(r"and (?:i|my)\b")
LEAD_IN = pattern(r"""
    (?:(?:and|but|so|also|plus|then|though|although|however|because|since|as(?= i\b)|while|well|oh
    |ok|okay|hi|hello|hey|yes|yeah|sure|great|thanks|sorry|actually|anyway|btw|fyi|by the way
    |honestly|just so you know|for the record)\b[\s,:!]*|[\s,:*•-])*
""")
AUXILIARY = r"(?:is|are|am|was|were|do|does|did|has|have|can|could|will|would|should|shall|may)"
QUESTION = pattern(rf"""
    (?:what|where|when|which|who|why|how)(?:'s|(?: (?!(?:i|we)\b)[\w-]+){{0,3}}? {AUXILIARY})\b
    |(?!do not|don't|have to){AUXILIARY}(?:n't)? (?:i|you|we|he|she|it|they|there|this|that|these)\b
    |(?:is|are|does)(?:n't)? (?!(?:a|an|not)\b)
    |(?:please )?(?:tell me (?:about|more|what|how|where|when)|explain|define|translate)\b
""")
OPEN_QUESTION = pattern(rf"(?:what|where|when|which|who|why|how|any|{AUXILIARY})\b")
REQUEST = pattern(r"""
    (?:can|could|would|will) (?:you|u)\b(?! (?:please )?(?:tell|explain|say|believe|confirm))
    |(?:can|could|may) (?:i|we) (?:please )?(?:get|have|book|reserve|order|make|change|do|come)\b
    |(?:what|how) about\b|what (?:other|else)\b|do you (?:have|know of) (?:any|some|a\b|an\b)
    |(?:is|are) there (?:any|some|a\b|an\b)|(?:is it|would it be) possible to\b
    |any (?:good|other|nice)\b|(?:please )?(?:find|search|look|show|book|reserve|suggest|recommend
    |get me)\b
""")
SUPPOSING = pattern(r"""
    \b(?:suppos(?:e|ing)|imagine|pretend|hypothetical(?:ly)?|let's say|assum(?:e|ing)|role-?play
    |in (?:my|the|this) (?:dream|novel|story|game)|in another life|what if|if only|i wish (?!to))\b
    |^\W*say (?:i|my)\b
""")
CONDITION = pattern(r"""
    (?<!even )(?<!prefer )(?<!prefer it )(?<!great )(?<!nice )\b(?:if
    |unless)\b(?! (?:at all )?(?:possible|available|necessary|needed)
    | (?:you|u) (?:can|could|would|don't mind|need|must|want)| (?:it|that)(?:'s| is)? (?:helps
    |matters|ok))
    |^\W*(?:were i|had i)\b
""")
CONDITIONAL_VERB = pattern(r"(?:\bwould|'d|\bcould|'ll|\bwill) (?!like|prefer|rather|love|you)")
RETRACTION = pattern(r"\b(?:(?:just|only) (?:kidding|joking)|jk|scratch that|ignore that)\b")
CORRECTION = pattern(r"""
    (?:(?:sorry|oops|no|wait|actually),? )*
    (?:i meant?(?! (?:it|that|i|to)\b) |no,? wait\b|wait,? no\b|actually,? no\b|or rather\b
    |correction\b)
""")
DISBELIEF = pattern(r"(?:i|we|my|our)\b(?!.*(?:,|\b(?:want|need|like|prefer|look|wonder|hop)))")
QUOTED_SPEECH = pattern(r""""[^"\n]{0,200}\b(?:i|my)\b[^"\n]{0,200}"|(?m:^>.*)""")


def split_sentences(text: str) -> Iterator[Span]:
    start = 0
    for end in [*(match.end() for match in SENTENCE_END.finditer(text)), len(text)]:
        sentence = _trimmed(text, start, end)
        if WORD.search(text, sentence.start, sentence.end):
            yield sentence
        start = end


def split_clauses(text: str) -> list[Clause]:
    clauses: list[Clause] = []
    quoted = bytearray(len(text))
    for match in QUOTED_SPEECH.finditer(text):
        quoted[match.start() : match.end()] = b"\1" * len(match[0])
    subject = Subject()
    for sentence in split_sentences(text):
        words = sentence.of(text)
        if RETRACTION.match(words, _after_lead_in(words)):
            _retract_last_sentence(clauses)
        supposed = bool(RETRACTION.search(words))
        conditional = bool(CONDITION.search(words))
        mood = Mood.STATEMENT
        for position, span in enumerate(_clause_spans(text, sentence)):
            clause = span.of(text)
            opening = _after_lead_in(clause)
            if clauses and CORRECTION.match(clause):
                clauses[-1] = replace(clauses[-1], mood=Mood.UNREAL)
            supposed |= bool(SUPPOSING.search(clause) or CONDITION.match(clause, opening))
            mood = _mood(clause[opening:], asks=text[span.end - 1] == "?", before=mood)
            unreal = supposed or (conditional and CONDITIONAL_VERB.search(clause))
            if unreal or 1 in quoted[span.start : span.end]:
                mood = Mood.UNREAL
            subject = subject_of(
                clause[opening:], span.start, before=subject, continues=position > 0
            )
            clauses.append(Clause(span.start, span.end, sentence, mood, subject))
    return clauses


def opening_of(text: str, clause: Span) -> int:
    """Where the clause begins once "and", "well" and the like are skipped."""
    return clause.start + _after_lead_in(clause.of(text))


def _after_lead_in(clause: str) -> int:
    lead_in = LEAD_IN.match(clause)
    return lead_in.end() if lead_in else 0


def _clause_spans(text: str, sentence: Span) -> Iterator[Span]:
    start = sentence.start
    for gap in [*CLAUSE_BREAK.finditer(text, sentence.start, sentence.end), None]:
        end = gap.start() if gap else sentence.end
        if gap and SECOND_SUBJECT.match(text, gap.end()) and _is_half_a_subject(text, start, end):
            continue
        span = _trimmed(text, start, min(end, start + MAX_CLAUSE_CHARACTERS))
        if span.start < span.end:
            yield span
        start = gap.end() if gap else end


def _is_half_a_subject(text: str, start: int, end: int) -> bool:
    """ "My wife" in "My wife and I live here"."""
    tail = text[max(start, end - 40) : end]
    return bool(JOINT_SUBJECT.search(tail)) and not re.search(r"\b(?:I|is|are)\b", tail)


def _mood(clause: str, *, asks: bool, before: Mood) -> Mood:
    if REQUEST.match(clause):
        return Mood.REQUEST
    if QUESTION.match(clause) or (asks and OPEN_QUESTION.match(clause)):
        return Mood.QUESTION
    if asks and (before is Mood.QUESTION or DISBELIEF.match(clause)):
        return Mood.QUESTION
    return Mood.REQUEST if asks else Mood.STATEMENT


def _retract_last_sentence(clauses: list[Clause]) -> None:
    for index in range(len(clauses) - 1, -1, -1):
        clause = clauses[index]
        if clause.sentence != clauses[-1].sentence:
            return
        clauses[index] = replace(clause, mood=Mood.UNREAL)


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return Span(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))
