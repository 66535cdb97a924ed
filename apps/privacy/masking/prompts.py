"""A bare reply takes its label from the question that it answers, or from its field's name."""

import re

from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.labels import Labels

_QUESTION_CHARACTERS = 300
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")
_YES_OR_NO = re.compile(r"(?:did|do|does|have|has|is|are|was|were)\b", re.IGNORECASE)
_PASSWORD = re.compile(r"\b(?:pass ?(?:word|code|phrase)|pwd?|pin|otp)\b", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"\s*(?:(?:sure|ok|okay|yes|yeah|here you go|of course)\b[\s,.:!-]*)*"
    r"(?:(?:it'?s|it is|that'?s|that is|here it is)\b[\s:]*)?",
    re.IGNORECASE,
)
# Narrowest first: a question about a card's security code mentions the card too.
_NAMES = {
    Kind.CARD_CODE: "card security code",
    Kind.SSN: "social security number",
    Kind.PASSPORT: "passport number",
    Kind.DRIVER_LICENSE: "driver's license number",
    Kind.BANK_ACCOUNT: "bank account number",
    Kind.CARD: "card number",
}


def as_statement(question: str, reply: str) -> tuple[str, int] | None:
    """The reply with its label in front, and the shift from there to positions in the reply."""
    sentences = _SENTENCE_BREAK.split(question.strip()[-_QUESTION_CHARACTERS:])
    asking = next((each for each in reversed(sentences) if each.endswith("?")), sentences[-1])
    if not (name := _secret_named_in(asking)):
        return None
    label, lead_in = f"My {name} is ", _LEAD_IN.match(reply)
    start = lead_in.end() if lead_in else 0
    return label + reply[start:], start - len(label)


def _secret_named_in(sentence: str) -> str | None:
    if _PASSWORD.search(sentence):
        return None if _YES_OR_NO.match(sentence) else "password"
    labels = Labels(sentence)
    if Kind.CARD_EXPIRY in labels and Kind.CARD in labels:
        return "card expiry date"
    return next((name for kind, name in _NAMES.items() if kind in labels), None)
