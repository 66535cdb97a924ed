"""Which of the messages before a request it takes back. No model is called."""

from collections.abc import Sequence

from apps.core.text import names_in
from apps.inference.ranking.terms import stems_of
from apps.understanding.privacy_requests import Action, PrivacyRequest


def taken_back(messages: Sequence[tuple[str, str]], request: PrivacyRequest) -> list[int]:
    """Positions among these (role, text) pairs. The assistant's answer goes with each."""
    if request.action in (Action.ERASE, Action.PAUSE) or request.is_whole_conversation:
        return list(range(len(messages)))
    if request.action != Action.FORGET:
        return []
    own = [position for position, (role, _) in enumerate(messages) if role == "user"]
    named = [at for at in own if any(touches(messages[at][1], thing) for thing in request.things)]
    meant = own[-1:] if request.is_latest else named
    ends = dict(zip(own, [*own[1:], len(messages)], strict=False))
    return [position for start in meant for position in range(start, ends[start])]


def touches(text: str, words: str) -> bool:
    """Whether the text could hold what these words say. It errs toward yes."""
    own, theirs = set(stems_of(text)), set(stems_of(words))
    names = stems_of(" ".join(names_in(words)))
    is_quoted = bool(words) and words.lower() in text.lower()
    return is_quoted or not own.isdisjoint(names) or 2 * len(own & theirs) >= len(theirs) > 0
