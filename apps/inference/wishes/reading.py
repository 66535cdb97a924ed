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
    r"forg[eo]t|rememb|memor|unlearn|delet|eras|remov|wip[ei]|purg|nuke|expunge|discard|export"
    r"|correct|rectif|wrong|data|info|details|stor(?:e|ing)|sav(?:e|ing)|record|retain|notes"
    r"|on file|gdpr|dsar|access|consent|portab|your (?:system|server|file|mind|brain|end|side)"
    r"|(?:about|on|regarding|concerning) m[ey]|for me is|down as|listed as|have me as"
    r"|what i (?:just|say|share)|told you|tell you"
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
    """The first wish in the message.

    Erasing covers a wish to forget or pause before it. Things to forget are joined by "and".
    """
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
    if wish.action is Action.FORGET and wish.about:
        named = (each.about for each in wishes if each.action is Action.FORGET and each.about)
        wish = replace(wish, about=" and ".join(dict.fromkeys(named)))
    return replace(wish, about=own.restored(wish.about), statement=own.restored(wish.statement))


def _wishes(words: str) -> Iterator[Wish]:
    for request in requests_in(words):
        if not CUE.search(request.command.lower()):
            continue
        wish = correction_in(request) or control_in(request) or forgetting_in(request)
        if wish and (wish.action is Action.SHOW or not TAKEN_BACK.search(request.following)):
            yield wish
