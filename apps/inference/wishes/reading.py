"""Recognises a person asking, in plain English, to see or control what is remembered.

A wish is a whole clause of the person's own words that fits the grammar of a request. Words that
are left over mean that something else was asked, so every doubt is settled as "no wish".
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from apps.inference.wishes.controls import control_in
from apps.inference.wishes.correcting import correction_in
from apps.inference.wishes.forgetting import forgetting_in
from apps.inference.wishes.own_words import own_words
from apps.inference.wishes.phrases import rule
from apps.inference.wishes.requests import requests_in
from apps.inference.wishes.spelling import has_a_slip, respelled
from apps.inference.wishes.wish import Action, Wish

__all__ = ["Action", "Wish", "wish_in"]

# Every wish holds one of these. Most messages hold none, and are read no further.
CUE = re.compile(
    r"forg[eo]t|rememb|memor|unlearn|delet|eras|remov|wip[ei]|purg|correct|rectif|wrong|export"
    r"|data|info|detail|stor[ei]|save|record|retain|on file|gdpr|dsar|access|portab|notes"
    r"|(?:about|on|of|regarding|concerning|for) (?:me|my)\b|your (?:system|server|file|mind|brain)"
    r"|(?:what|thing) i\b|me (?:down|as|listed)|have my|told you|tell you"
)
SPACES = re.compile(r"[^\S\n]+")
DO_NOT = rule(r"\bdo not\b")
TAKEN_BACK = rule(r"""
    \b(?:(?:just|only|i'm) (?:kidding|joking)|jk|scratch that|i take (?:that|it) back|not yet
    |never ?mind\W*$|(?:actually|wait|no),? (?:no|don't|keep it)(?: do (?:it|that))?(?:[.!,]|$)
    |on second thoughts?)
    |^\W*(?:(?:but )?(?:only )?(?:if|when|once|after)\b(?! (?:you (?:can|could|would|don't mind)
    |possible|that's ok))|unless|except|but (?:not|keep)|(?:he|she|they|it) (?:said|says|wrote)\W*$)
""")


def wish_in(text: str) -> Wish | None:
    """The first wish in the message. Erasing covers a wish to forget or pause before it."""
    if not CUE.search(lowered := text.lower()) and not has_a_slip(lowered):
        return None
    own = own_words(text)
    words = respelled(own.text)
    wishes = list(_wishes(DO_NOT.sub("don't", SPACES.sub(" ", words))))
    if not wishes:
        return None
    wish = wishes[0]
    if wish.action in (Action.FORGET, Action.PAUSE) and Wish(Action.ERASE) in wishes:
        return Wish(Action.ERASE)
    return replace(wish, about=own.restored(wish.about), statement=own.restored(wish.statement))


def _wishes(words: str) -> Iterator[Wish]:
    for request in requests_in(words):
        wish = correction_in(request) or control_in(request) or forgetting_in(request)
        if wish and (wish.action is Action.SHOW or not TAKEN_BACK.search(request.following)):
            yield wish
