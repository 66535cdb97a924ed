"""Reads a person's reply to one of Keepwell's own questions."""

from apps.understanding.own_words import without_quotations
from apps.understanding.privacy_head import verdict_on
from apps.understanding.sentences import FULL_STOPS

# Consent is never guessed, and nothing is deleted on a guess.
YES, YES_TO_DELETING, NO = 0.75, 0.93, 0.6
YES_THEN_MORE = 0.95  # "By the way, when is check-in?" opens much as "Yes, and when ..." does


def reply_in(message: str, *, deletes: bool = False, alone: bool = False) -> bool | None:
    """None for anything hedged, or on another subject.

    `deletes` says what a yes would do. With `alone`, a reply that goes on to something else does
    not count: where the assistant has spoken too, "No, for four people" answers that.
    """
    text = without_quotations(message).strip().rstrip(FULL_STOPS).lower()
    if not text:
        return None
    chances = verdict_on(text, "replies").chances
    if deletes and chances["yes"] + chances["yes_delete"] > YES_TO_DELETING:
        return True
    yes = chances["yes"] + chances["yes_keep"]
    if not deletes and (yes > YES or (not alone and yes + chances["yes_more"] > YES_THEN_MORE)):
        return True
    return False if chances["no"] + (0 if alone else chances["no_more"]) > NO else None
