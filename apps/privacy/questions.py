"""The words in which a person is asked."""

import re
from collections.abc import Sequence
from functools import cache

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from apps.core import languages
from apps.privacy.claims import AskKind

ENTRIES_ASKED_ABOUT = 5
_CHARACTERS_OF_AN_ENTRY = 200
_BULLET = "- "
_OPENINGS = {
    # Translators: The assistant asks in a chat. A list follows.
    AskKind.REPLACE: gettext_lazy("Should I update what I remember about you?"),
    AskKind.CONFIRM: gettext_lazy("Should I remember this for next time?"),
}
# Translators: The assistant asks for consent in a chat. A list follows.
_ORDINARY = gettext_lazy("May I remember this about you for next time?")
_IN_GENERAL = gettext_lazy("May I remember things about you for next time?")
_SPECIAL = gettext_lazy("This is sensitive, so I ask separately. May I remember it for next time?")
# Translators: An agent is an AI assistant. To record is to store, and has nothing to do with sound.
ERASING = gettext_lazy(
    "Should I erase everything that any agent here remembers about you, and stop recording? "
    "This cannot be undone."
)
# Translators: A list follows.
FORGETTING = gettext_lazy("Should I forget this?")
SHOWING = gettext_lazy("This is what I remember about you:")
EXPORTING = gettext_lazy("Here is a copy of everything that I hold about you.")
_DOUBTFUL_REQUESTS = {
    "withdraw": gettext_lazy(
        "Do you want to withdraw your consent? What I kept would be deleted in 30 days."
    ),
    "forget_last": gettext_lazy("Should I forget what you just told me?"),
    "forget_chat": gettext_lazy("Should I forget this conversation?"),
}

_LONGEST_YES = 80
_YES = (
    r"y|yes|yeah|yep|yup|sure|ok|okay|alright|all right|fine|of course|certainly|absolutely"
    r"|definitely|please do|do it|go ahead|go for it|i agree|agreed|i consent|correct|sounds good"
    r"|no problem|no worries|why not|i don't mind|that's (?:fine|right|ok|okay|correct)|you may"
    r"|sí|si|sim|oui|ja|👍"
)
_NO = (
    r"n|no|nope|nah|never|don't|do not|please don't|please do not|i'd rather not|rather not"
    r"|i'd prefer not|i prefer not|i decline|i don't agree|i do not agree|i don't consent"
    r"|i do not consent|(?:absolutely|definitely|certainly|of course) not|not now|non|nein|não|👎"
)
_POLITENESS = r"please|thanks|thank you|way"
# A yes may go on only in these words. "Ok, forget it" and "ok, book a table" are no yes.
_ASSENT = (
    r"please|thanks|thank|you|can|may|do|remember|save|keep|store|update|change|it|that|this|me"
    r"|them|is|it's|that's|would|be|great|good|perfect|helpful|and|with|by|for|next|time|very|much"
)
_IS_YES = re.compile(rf"(?:{_YES})(?: (?:{_YES}|{_ASSENT}))*")
_ERASING = r"erase|delete|wipe|forget|everything|all|of|my|data|confirm|confirmed|i|i'm|am"
_IS_YES_TO_ERASING = re.compile(
    rf"(?:{_YES}|(?:i )?confirm(?:ed)?|i'm sure)(?: (?:{_YES}|{_ERASING}|{_POLITENESS}|it|me|and))*"
)
_IS_NO = re.compile(rf"(?:{_NO})(?:[\s,]+(?:{_NO}|{_POLITENESS}))*(?=\s*(?:[,.!;:—–-]|$))")


def consent_question(
    entries: Sequence[str], *, special: bool, is_first: bool, is_shared: bool, policy_url: str
) -> str:
    """`entries` wait to be kept. A first yes covers every purpose on the policy page."""
    opening = _SPECIAL if special else _ORDINARY if entries else _IN_GENERAL
    entries = list(dict.fromkeys(entries))
    listed = entries[:ENTRIES_ASKED_ABOUT]
    if more := len(entries) - len(listed):
        # Translators: The last line of a list of things to remember.
        listed.append(
            ngettext("And %(count)s more.", "And %(count)s more.", more) % {"count": more}
        )
    terms = []
    if is_first and special:
        terms.append(_("A yes also covers sensitive things that you tell me later."))
    elif is_first:
        terms.append(_("A yes also covers what you tell me later, and our conversations."))
    if is_shared:
        terms.append(_("The organization’s other agents will see the memories that I keep."))
    terms.append(_("You can see, correct or erase it at any time."))
    # Translators: Keep the link last, with a space before it and nothing after it.
    link = _("What is kept, why and for how long: %(url)s") % {"url": policy_url}
    return "\n".join([str(opening), *bulleted(listed), " ".join(terms), link])


def confirming_question(kind: AskKind, entries: Sequence[str]) -> str:
    return "\n".join([str(_OPENINGS[kind]), *bulleted(list(dict.fromkeys(entries)))])


def forgetting_question(entries: Sequence[str]) -> str:
    return "\n".join([str(FORGETTING), *bulleted([shortened(entry) for entry in entries])])


def doubtful_request_question(action: str) -> str:
    """For `withdraw`, `forget_last` or `forget_chat`, when the person may not have meant it."""
    return str(_DOUBTFUL_REQUESTS[action])


def labelled(label: str, text: str) -> str:
    # Translators: A detail and its value, such as "Home city: Lisbon".
    return _("%(label)s: %(value)s") % {"label": label, "value": text}


def with_purpose(entry: str, purpose: str) -> str:
    # Translators: Such as "Home city: Lisbon (To suggest places near you.)".
    return _("%(detail)s (%(purpose)s)") % {"detail": entry, "purpose": purpose}


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text[:_CHARACTERS_OF_AN_ENTRY] + "…" * (len(text) > _CHARACTERS_OF_AN_ENTRY)


def bulleted(entries: Sequence[str]) -> list[str]:
    return [_BULLET + " ".join(entry.split()) for entry in entries]


def without_entries(question: str) -> str:
    """The question with nothing in it that the person said."""
    return "\n".join(line for line in question.split("\n") if not line.startswith(_BULLET))


def is_ours(text: str) -> bool:
    """Whether the assistant was relaying one of these, so that a yes states nothing else."""
    return bool(text) and any(opening in text for opening in _openings_in_every_language())


@cache
def _openings_in_every_language() -> frozenset[str]:
    ours = (
        *(_ORDINARY, _IN_GENERAL, _SPECIAL, ERASING, FORGETTING, SHOWING, EXPORTING),
        *_OPENINGS.values(),
        *_DOUBTFUL_REQUESTS.values(),
    )
    openings: set[str] = set()
    for language in languages.COVERED:
        with languages.speaking(language):
            openings.update(map(str, ours))
    return frozenset(openings)


def read_reply(text: str, kind: str = AskKind.CONSENT) -> bool | None:
    """A plain yes or no. Anything hedged is neither: consent is never guessed."""
    text = text.strip().lower().replace("’", "'")
    words = re.sub(r"[\s,.!;:—–-]+", " ", text[: _LONGEST_YES + 1]).strip()
    if len(text) <= _LONGEST_YES:
        if kind != AskKind.ERASE and _IS_YES.fullmatch(words):
            return True
        # "Ok, forget it" takes the request back.
        if kind == AskKind.ERASE and _IS_YES_TO_ERASING.fullmatch(words):
            return not words.endswith("forget it")
    return False if _IS_NO.match(text[:_LONGEST_YES]) else None


def read_bare_reply(text: str, kind: str) -> bool | None:
    """Where the assistant has spoken too, "No, for four people" is an answer to that."""
    reply = read_reply(text, kind)
    words = re.sub(r"[\s,.!;:—–-]+", " ", text.lower().replace("’", "'")).strip()
    is_more = reply is False and not (
        _IS_NO.fullmatch(words) or _IS_YES_TO_ERASING.fullmatch(words)
    )
    return None if is_more else reply
