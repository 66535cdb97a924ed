"""What a person can ask of their memory."""

from dataclasses import dataclass
from enum import StrEnum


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
    about: str = ""  # in the person's words; empty for everything (show) or unnamed (correct)
    is_latest: bool = False  # forget what was said last
    statement: str = ""  # correct: the right fact, as a first-person sentence
    is_whole_conversation: bool = False  # forget all that was said in it
    withdraws_consent: bool = False  # pause: for good, and with this agent alone
