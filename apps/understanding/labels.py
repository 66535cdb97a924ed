"""The answers that the heads choose from. Each head's outputs are in the order given here."""

from enum import IntEnum, StrEnum


class Label(StrEnum):
    """What a part of a sentence is. `examples/README.md` defines each."""

    FACT = "fact"
    PREFERENCE = "preference"
    MANNER = "manner"
    EVENT = "event"
    PLAN = "plan"
    CHAT = "chat"
    ASK = "ask"
    OTHER = "other"
    BORROWED = "borrowed"
    REMEMBER = "remember"


LASTING = (Label.FACT, Label.PREFERENCE, Label.MANNER, Label.EVENT, Label.PLAN)


class Leaning(IntEnum):
    """What a reader needs beside a part to understand it."""

    NOTHING = 0
    OWN_WORDS = 1
    QUESTION = 2


class Time(IntEnum):
    NONE = 0
    PAST = 1
    AHEAD = 2


class Tag(IntEnum):
    """Where a token stands to a value's words."""

    OUTSIDE = 0
    FIRST = 1
    INSIDE = 2


class Given(IntEnum):
    """Whether a sentence gives a field's value."""

    NO = 0
    STATED = 1
    IMPLIED = 2


class Effect(IntEnum):
    """What a later statement does to something that is held."""

    LEAVES = 0
    REPEATS = 1
    ENDS = 2
    REPLACES = 3
    CORRECTS = 4


ENDING = [Effect.ENDS, Effect.REPLACES, Effect.CORRECTS]
# What the time head is asked of one sentence. The first two are the folders of their examples.
TIME_QUESTIONS = {
    "commitments": ("courtesy", "promise", "done", "remark", "complaint"),
    "tenses": ("now", "before", "all"),
    "turning": ("none", "changes", "corrects"),
}
FIELD_TYPES = ("text", "list", "number", "date", "choice", "yes_no")
PLACES = ("", "#1", "#2", "#3", "#last")  # of an option in the question
COUNTS = 10  # "just me" and "both" are counts below this; one more answer stands for any other
SPECIAL_CATEGORIES = (
    *("none", "health", "religion", "politics", "ethnicity", "sexuality"),
    *("trade_union", "genetics", "biometrics", "criminal_record"),
)
OTHERS = ("none", "private")
CLASSES = ("none", "identity", "location", "health")
REQUESTS = (
    *("none", "show", "correct", "forget", "forget_last", "forget_chat"),
    *("pause", "resume", "export", "withdraw", "erase"),
)
REPLIES = ("neither", "yes", "yes_keep", "yes_delete", "yes_more", "no", "no_more")
REQUEST_WORDS = ("none", "about", "right")
# What the privacy head is asked of a whole text, each by the folder that holds its examples.
PRIVACY_QUESTIONS = {
    "special": SPECIAL_CATEGORIES,
    "others": OTHERS,
    "classes": CLASSES,
    "requests": REQUESTS,
    "replies": REPLIES,
}
