"""What a recognizer reports."""

import re
from typing import NamedTuple

from apps.privacy.masking.kinds import Kind

# Where hits overlap, the surest one names the placeholder.
CERTAIN = 1.0
LABELLED = 0.9
LIKELY = 0.7
PLAUSIBLE = 0.5


class Hit(NamedTuple):
    start: int
    end: int
    kind: Kind
    score: float


def digits_of(text: str) -> str:
    return re.sub(r"\D", "", text)
