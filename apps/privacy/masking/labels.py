"""What the words beside a number call it.

Nine digits can be a passport, an account or an order. The nearest label decides, and it outweighs
a checksum both ways: a mistyped card is masked, and an order number that passes Luhn is not.
"""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from apps.privacy.masking.grammar import HAS_IS, HAS_MY, OF, ONLY_LINKS, SENTENCE_END
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.vocabulary import Cue, Harmless, Term, Terms

Label = Kind | Harmless

# A phrase with several meanings takes the first of them here.
_LABELS: tuple[Label, ...] = (
    *(Kind.CARD_CODE, Kind.CARD_EXPIRY, Kind.SSN, Kind.NATIONAL_ID, Kind.TAX_ID, Kind.HEALTH_ID),
    *(Kind.PASSPORT, Kind.DRIVER_LICENSE, Kind.IBAN, *Harmless),
    *(Kind.CARD, Kind.BANK_ACCOUNT, Kind.PHONE, Kind.IP),
)
# In "passport ID" and "the card for this order is", the first label is the one that tells.
_GENERIC_NOUN = re.compile(
    r"[ -]?(?:(?:member )?id(?: number| no)?|policy|code|card|kart\w*|カード|카드)"
)
_QUALIFIER = re.compile(rf"(?: number| no\.?)? (?:i used )?{OF} ?[\w' ]{{1,28}}")
# "Orders 1001, 1002 and 1003": a label in the plural names the whole list.
_EARLIER_IN_A_LIST = re.compile(
    r"(?:(?<=s)| numbers| ids)(?: are|:)? (?:#?\d[\d-]{3,24}(?:, |,? (?:and|or) ))+#?"
)
_BACK_REFERENCE = re.compile(
    r"[\"')]? ?(?:\(|,? ?(?:is|was|that's|that is) (?:my|the|his|her|our|their) (?:\w+ )?)"
)
_OWN_VALUE = re.compile(rf"{ONLY_LINKS.pattern}[a-z]{{0,5}}\d")
_REACH_CHARACTERS = 60
_REACH_WORDS = 7
_MOST_LABELS_SKIPPED = 4


class _Mention(NamedTuple):
    label: Label
    start: int
    end: int
    is_vague: bool
    is_own_number: bool


class Labels:
    def __init__(self, simple: str, terms: Terms) -> None:
        self._text = simple
        self._mentions = [_mention(term) for term in terms.meaning(*_LABELS, Cue.OWN_NUMBER)]
        self._starts = [mention.start for mention in self._mentions]
        self._ends = [mention.end for mention in self._mentions]
        self._present = {mention.label for mention in self._mentions}

    def __contains__(self, label: Label) -> bool:
        return label in self._present

    def attached(self, start: int, end: int) -> Label | None:
        """The label that names this range outright: "card no. X", or "X is my card"."""
        found = None
        for mention in self._preceding(start):
            if found is None and not self._is_link(mention.end, start):
                break
            if found is not None and not self._is_head(mention, found, start):
                break
            found = mention
        return found.label if found else self._following(end)

    def nearest(self, start: int, end: int) -> Label | None:
        """The attached label, or else a sensitive one a few words earlier in the sentence."""
        if label := self.attached(start, end):
            return label
        for mention in self._preceding(start):
            is_far = len(self._text[mention.end : start].split()) > _REACH_WORDS
            if is_far or SENTENCE_END.search(self._text, mention.end, start):
                break
            if isinstance(mention.label, Kind) and not mention.is_vague:
                return mention.label
        return None

    def mentioned_near(self, label: Label, position: int, *, within: int) -> bool:
        first = bisect_left(self._starts, position - within)
        near = self._mentions[first : bisect_right(self._starts, position + within)]
        return any(mention.label is label for mention in near)

    def _is_link(self, start: int, end: int) -> bool:
        return any(
            link.fullmatch(self._text, start, end) for link in (ONLY_LINKS, _EARLIER_IN_A_LIST)
        )

    def _is_head(self, earlier: _Mention, later: _Mention, value_start: int) -> bool:
        is_adjacent = later.is_own_number and later.start - earlier.end <= 1
        if is_adjacent or _GENERIC_NOUN.fullmatch(self._text, earlier.end, later.end):
            return True
        is_generic = _GENERIC_NOUN.fullmatch(self._text, earlier.start, earlier.end)
        return bool(
            not (earlier.is_vague or earlier.is_own_number)
            and not (is_generic and earlier.label is Harmless.REFERENCE)
            and _QUALIFIER.fullmatch(self._text, earlier.end, later.end)
            and HAS_IS.search(self._text, later.end, value_start)
        )

    def _preceding(self, start: int) -> list[_Mention]:
        after_last = bisect_right(self._ends, start)
        mentions = self._mentions[max(after_last - _MOST_LABELS_SKIPPED, 0) : after_last]
        return [each for each in reversed(mentions) if start - each.end <= _REACH_CHARACTERS]

    def _following(self, end: int) -> Label | None:
        index = bisect_left(self._starts, end)
        if index == len(self._starts) or self._starts[index] - end > _REACH_CHARACTERS:
            return None
        mention = self._mentions[index]
        if _BACK_REFERENCE.fullmatch(self._text, end, mention.start):
            return mention.label
        gap = self._text[end : mention.start]
        if re.search(r"[.!?;\n。।]", gap) or not ONLY_LINKS.fullmatch(gap):
            return None
        if _OWN_VALUE.match(self._text, mention.end, mention.end + _REACH_CHARACTERS):
            return None
        # Turkish, Hindi and others need no verb between the two: "X benim kimlik numaram".
        is_sensitive = isinstance(mention.label, Kind) and "," not in gap
        is_owned = gap == " " or HAS_MY.search(gap)
        refers_back = HAS_IS.search(gap) or (is_sensitive and is_owned and not mention.is_vague)
        return mention.label if refers_back else None


def _mention(term: Term) -> _Mention:
    label = next((label for label in _LABELS if label in term.meanings), Kind.PHONE)
    is_vague = label in term.vague and not term.is_capitals
    return _Mention(label, term.start, term.end, is_vague, Cue.OWN_NUMBER in term.meanings)
