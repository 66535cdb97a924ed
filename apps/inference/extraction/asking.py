"""Works out which field, if any, the assistant has just asked for."""

import re
from dataclasses import dataclass

from apps.inference.extraction.clauses import split_sentences
from apps.inference.extraction.matching import Phrase
from apps.inference.extraction.others import MENTION, group_of
from apps.inference.extraction.profile import Profile
from apps.inference.extraction.sorts import NAME
from apps.inference.extraction.words import pattern

MAX_QUESTIONS = 3
MOSTLY = 0.5

INVITATION = pattern(r"""
    (?:\w+, )?(?:tell me|let me know|please (?!confirm)|what|which|when|where|how|(?:do|are|is) )
""")
SECOND_QUESTION = re.compile(r",? and (?=(?:\w+ )?(?:wh|how))")
WHEN = pattern(r"\bwhen\b|\b(?:date|day)\b")
HOW_MANY = pattern(r"\bhow (?:many|much|old|tall|big|large|long|far)\b")
WHERE = pattern(r"\b(?:where|whereabouts|(?:which|what) (?:area|city|town|location))\b")
YOU = pattern(r"\byour?\b")
ELSEWHERE = pattern(r"\b(?:its|their|his|her|that|it|they|of the|was the)\b")
YOURS = pattern(r"\byour ([\w ]+)[?.,]")
WHO = pattern(r"\bwho\b")


@dataclass(frozen=True)
class Asking:
    """How one question bears on one field."""

    question: Phrase | None = None
    named: float = 0  # it names the field
    kept_to: float = 0  # and asks about nothing else
    form: float = 0  # 1 if it calls for this type of value, -1 if for another

    @property
    def strength(self) -> float:
        return max(0, (self.named + self.kept_to) / 2 + self.form / 3)

    @property
    def clarity(self) -> float:
        return min(1, 2 * self.named) * self.kept_to * (self.form >= 0)


NOT_ASKED = Asking()


def questions_in(assistant: str) -> list[Phrase]:
    sentences = [span.of(assistant) for span in split_sentences(assistant)]
    questions = [each for each in sentences if each.endswith("?") or INVITATION.match(each)]
    halves = [half for question in questions for half in SECOND_QUESTION.split(question)]
    return [Phrase(half) for half in halves[-MAX_QUESTIONS:]]


def asking(question: Phrase, profile: Profile) -> Asking:
    other = MENTION.search(question.text)
    about = group_of(other[1]) if other and other[0].lower().startswith("your") else ""
    if about == "colleague" and question.names(profile) > 0.9:
        about = ""  # "your employee ID"
    if (about and not profile.concerns(about)) or (profile.is_about_relation and not other):
        return NOT_ASKED
    if known := profile.familiar:
        yours = YOURS.search(question.text)
        if known.asked_by.search(question.text) or (yours and known.label.fullmatch(yours[1])):
            return Asking(question, 1, 1, 1)
    if not profile.is_wish and ELSEWHERE.search(question.text) and not YOU.search(question.text):
        return NOT_ASKED
    named = max(question.names(profile), 0.6 * question.echoes(profile))
    kept_to = question.keeps_to(profile) if question.is_specific else named
    form = _form(question.text, profile)
    if profile.familiar and kept_to < MOSTLY:
        return NOT_ASKED  # "Which city are you flying to?" is not about a home
    if form > 0 and named > MOSTLY and profile.spec.type == "date":
        kept_to = max(kept_to, 0.6)  # "When does your visa run out?" only has other words for it
    # "Where would you like to go?" asks for a wish, but "Where was that?" not for a home.
    if form > 0 and profile.is_place and profile.is_wish:
        named = max(named, 0.5)
        kept_to = kept_to if question.is_specific else 1
    return Asking(question, named, kept_to, form if named or profile.is_wish else min(form, 0))


def _form(question: str, profile: Profile) -> float:
    kind = profile.spec.type
    fits = [
        is_right
        for form, is_right in (
            (WHEN, kind == "date"),
            (HOW_MANY, kind == "number"),
            (WHERE, profile.is_place),
            (WHO, profile.sort is NAME),
        )
        if form.search(question)
    ]
    if any(fits):
        return 1
    return -1 if fits and (kind in ("date", "number") or profile.is_place) else 0
