"""Recognises a person asking, in plain English, to see or control what is remembered."""

from dataclasses import dataclass
from enum import StrEnum

from apps.inference.extraction.words import pattern, plain


class Action(StrEnum):
    SHOW = "show"
    CORRECT = "correct"
    FORGET = "forget"
    PAUSE = "pause"
    RESUME = "resume"
    EXPORT = "export"
    ERASE = "erase"


@dataclass(frozen=True)
class Wish:
    action: Action
    about: str = ""
    is_latest: bool = False
    statement: str = ""


FORMS = {
    Action.ERASE: pattern(r"forget me|erase my data|delete everything you know about me"),
    Action.SHOW: pattern(r"what do you (?:know|remember) about (?:me|(?P<about>my .+))"),
    Action.PAUSE: pattern(r"pause my memory|stop remembering things about me"),
    Action.RESUME: pattern(r"resume my memory"),
    Action.EXPORT: pattern(r"export my data|send me a copy of my data"),
    Action.FORGET: pattern(r"forget (?:that |everything about )?(?P<about>(?:my|i)\b.+)"),
    Action.CORRECT: pattern(r"correct (?P<about>my \w+) to (?P<value>.+)"),
}


def wish_in(text: str) -> Wish | None:
    words = plain(text).strip(" .?!").removeprefix("Please ")
    if words.lower() == "forget what i just told you":
        return Wish(Action.FORGET, is_latest=True)
    for action, form in FORMS.items():
        if match := form.fullmatch(words):
            about, value = (match.groupdict().get(name) or "" for name in ("about", "value"))
            return Wish(action, about, statement=value and f"M{about[1:]} is {value}")
    return None
