from dataclasses import dataclass
from enum import StrEnum


class Category(StrEnum):
    # The special categories of the GDPR's Articles 9 and 10.
    HEALTH = "health"
    RELIGION = "religion"
    POLITICS = "politics"
    ETHNICITY = "ethnicity"
    SEXUALITY = "sexuality"
    TRADE_UNION = "trade_union"
    GENETICS = "genetics"
    BIOMETRICS = "biometrics"
    CRIMINAL_RECORD = "criminal_record"
    UNREAD = "unread"  # too far into a long text to be judged, so it may be any of them
    # Private when they are about someone else, as health is.
    MONEY = "money"
    BELIEFS = "beliefs"
    WHEREABOUTS = "whereabouts"
    HABITS = "habits"
    OPINIONS = "opinions"


@dataclass(frozen=True)
class Finding:
    """`start` and `end` count code points in the text as it was given."""

    start: int
    end: int
    category: Category
