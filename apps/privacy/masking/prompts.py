"""A bare reply takes its label from the question that it answers, or from its field's name."""

import re

from apps.privacy.masking.folding import fold, simplified
from apps.privacy.masking.grammar import WORD_START
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.recognizers.passwords import password_names
from apps.privacy.masking.scan import Scan
from apps.privacy.masking.vocabulary import words_pattern

_QUESTION_CHARACTERS = 300
_SHORT_QUESTION_CHARACTERS = 24
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。।])|\n")
_YES_OR_NO = re.compile(r"(?:did|do|does|have|has|is|are|was your|were)\b")
_ASKS_FOR_A_VALUE = re.compile(WORD_START + words_pattern("asks"))
_LEAD_IN = re.compile(rf"\s*(?:{words_pattern('replies', 'is')}(?![^\s,.:!、。-])[\s,.:!、。-]*)*+")
# Narrowest first: a question about a card's security code mentions the card too.
_NAMES = {
    Kind.CARD_CODE: "card security code",
    Kind.SSN: "social security number",
    Kind.NATIONAL_ID: "identity number",
    Kind.TAX_ID: "tax number",
    Kind.HEALTH_ID: "health number",
    Kind.PASSPORT: "passport number",
    Kind.DRIVER_LICENSE: "driver's license number",
    Kind.IBAN: "IBAN",
    Kind.API_TOKEN: "API token",
    Kind.BANK_ACCOUNT: "bank account number",
    Kind.CARD: "card number",
}


def as_statement(question: str, reply: str) -> tuple[str, int] | None:
    """The reply with its label in front, and the shift from there to positions in the reply."""
    asked = fold(question.strip()[-_QUESTION_CHARACTERS:]).text
    sentences = [each for each in _SENTENCE_BREAK.split(asked) if each] or [""]
    asking = next((each for each in reversed(sentences) if each.endswith("?")), sentences[-1])
    if not (opening := _opening_for(Scan(asking))):
        return None
    lead_in = _LEAD_IN.match(simplified(reply))
    start = lead_in.end() if lead_in else 0
    return opening + reply[start:], start - len(opening)


def _opening_for(question: Scan) -> str | None:
    if any(not name.is_vague for name in password_names(question)):
        # With no "is", only a word that looks like a password is taken for one.
        return "My password is " if _asks_for_a_value(question.simple) else "My password, "
    named = {
        meaning
        for term in question.terms.all
        for meaning in term.meanings
        if term.surely_means(meaning) or term.is_capitals
    }
    if {Kind.CARD_EXPIRY, Kind.CARD} <= named:
        return "My card expiry date is "
    return next((f"My {name} is " for kind, name in _NAMES.items() if kind in named), None)


def _asks_for_a_value(sentence: str) -> bool:
    if _YES_OR_NO.match(sentence):
        return False
    is_bare = not sentence.endswith("?") or len(sentence) <= _SHORT_QUESTION_CHARACTERS
    return is_bare or _ASKS_FOR_A_VALUE.search(sentence) is not None
