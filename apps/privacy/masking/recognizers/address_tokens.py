"""A text as words and numbers, with the short walks that reading an address needs."""

import re
from bisect import bisect_right
from typing import NamedTuple

from apps.privacy.masking.recognizers import street_words as words
from apps.privacy.masking.words import CALENDAR_WORDS, FUNCTION_WORDS, MEASURES

_LETTERS = r"(?:[^\W_]|[\u0300-\u036f∆])++"
_TOKEN = re.compile(rf"{_LETTERS}(?:['/-]{_LETTERS})*+")
_HOUSE_NUMBER = re.compile(r"\d{1,6}[a-z]?(?:[-/]\d{1,4}[a-z]?)?|[ns]\d{1,3}[ew]\d{1,6}")
_UNIT_NUMBER = re.compile(r"[a-z]?-?\d{1,5}[a-z]?(?:/\d{1,5})?|[b-h]")
_ORDINAL = re.compile(r"\d{1,3}(?:st|nd|rd|th)")
_POSTCODE = re.compile(
    r"\d{4,6}|\d{5}-?\d{3}|\d{5}-\d{4}|\d\d-\d{3}|\d{3,4}-\d{3,4}|[a-z]{1,2}-\d{4,5}"
    r"|\d{4}(?!st|nd|rd|th)[a-z]{2}|(?:[a-z]\d){3}"
)
_HALF_POSTCODE = re.compile(r"[a-z]{1,2}\d[a-z\d]?|\d[a-z][a-z\d]|[a-z]{1,2}\d[a-z\d]?\d[a-z]{2}")
_LOCALITY_GAP = re.compile(r"\)?[ ,]{0,3}(?:\r?\n[ \t>,]{0,8})?[(#]?| [-/] ")
_NOT_NAMES = FUNCTION_WORDS | CALENDAR_WORDS | MEASURES | words.UNITS | words.CONTACT_WORDS
_MOST_LOCALITY_TOKENS = 14
_MOST_STREET_TOKENS = 7


class Token(NamedTuple):
    lower: str
    start: int
    end: int
    gap: str
    is_capital: bool

    @property
    def is_year(self) -> bool:
        return len(self.lower) == 4 and self.lower.isdecimal() and "1500" <= self.lower <= "2099"

    @property
    def is_word(self) -> bool:
        return self.lower[:1].isalpha() or self.lower[:1] == "∆"


class Locality(NamedTuple):
    last: int
    evidence: int
    has_unit: bool
    has_town: bool


_NOTHING = Token("", 0, 0, "\0", False)


class Tokens:
    def __init__(self, text: str) -> None:
        self.text = text
        self._tokens: list[Token] = []
        position = 0
        for match in _TOKEN.finditer(text):
            word, gap = match[0], text[position : match.start()]
            is_capital = word[0].isupper() or word[1:2] == "'" or bool(_ORDINAL.fullmatch(word))
            # A long gap ends an address as surely as its first characters do.
            self._tokens.append(Token(word.lower(), *match.span(), gap[:24], is_capital))
            position = match.end()
        self._starts = [token.start for token in self._tokens]

    def __getitem__(self, at: int) -> Token:
        return self._tokens[at] if 0 <= at < len(self._tokens) else _NOTHING

    def index_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def house_numbers(self) -> list[int]:
        return [
            at
            for at, token in enumerate(self._tokens)
            if _HOUSE_NUMBER.fullmatch(token.lower) and self.is_house_number(at)
        ]

    def is_house_number(self, at: int) -> bool:
        token, following = self[at], self[at + 1]
        is_quantity = following.gap == " " and following.lower in MEASURES
        is_decimal = any(
            later.gap in (".", ":") and earlier.lower[-1:].isdigit() and later.lower[:1].isdigit()
            for earlier, later in ((self[at - 1], token), (token, following))
        )
        return bool(_HOUSE_NUMBER.fullmatch(token.lower)) and not is_quantity and not is_decimal

    def continues(self, at: int) -> bool:
        """Whether only a space, or the dot of an abbreviation, comes before this token."""
        return self._gap(at) in (" ", "  ", "")

    def names_from(self, first: int, most: int) -> range:
        follows_flat = self[first].gap == "\n" and self[first - 2].lower in words.UNITS
        if not (self[first].gap in (" ", "  ", ", ") or follows_flat) or not self._is_name(first):
            return range(0)
        if self[first].gap == ", " and self[first - 1].is_year:
            return range(0)
        end = first + 1
        while end - first < most and self.continues(end) and self._is_name(end):
            end += 1
        return range(first, end)

    def names_before(self, number: int, most: int) -> range:
        end = number - (self[number - 1].lower in ("no", "nr", "nº"))
        if self._gap(end) not in (" ", ", ", "") or not self._is_name(end - 1):
            return range(0)
        first = end - 1
        while end - first < most and self.continues(first) and self._is_name(first - 1):
            first -= 1
        return range(first, end)

    def end_of_name(self, names: range) -> int:
        """Capitals show where a name ends. Without any, every word may belong to it."""
        return max((at for at in names if self[at].is_capital), default=names[-1])

    def start_of_name(self, names: range) -> int:
        first = names[-1]
        while first > names[0] and (
            self[first - 1].is_capital or self[first - 1].lower in words.PARTICLES
        ):
            first -= 1
        before = first - 1 - (self[first - 1].lower in words.PARTICLES)
        is_opening = self[before].lower in words.NAME_PREPOSITIONS and self[before].is_capital
        return before if is_opening and self.continues(before + 1) else first

    def end_of_street_words(self, first: int) -> int:
        at = first
        while (
            at - first < _MOST_STREET_TOKENS
            and (at == first or self.continues(at))
            and (self._is_name(at) or self.is_house_number(at))
        ):
            at += 1
        return at - 1

    def numbers_before(self, first: int) -> tuple[int, bool]:
        """Step back over building and flat numbers; also say whether a flat was named."""
        if self[first - 1].lower in words.UNITS and self[first].lower[0].isdigit():
            # "Flat 3, Rose Court" has no other number, and Australia writes "Unit 5/23".
            return first - 1, "/" in self[first].lower or self[first + 1].gap != " "
        for _ in range(3):
            if not _UNIT_NUMBER.fullmatch(self[first - 1].lower):
                break
            is_unit = self[first - 2].lower in words.UNITS and self._gap(first - 1) in (" ", " #")
            if is_unit and _LOCALITY_GAP.fullmatch(self._gap(first)):
                return first - 2, True
            if not (self.continues(first) and self.is_house_number(first - 1)):
                break
            first -= 1
        return first, False

    def may_have_telling_locality(self, street_end: int) -> bool:
        """Only a flat, or a postcode in a part that is set apart, adds to a street's evidence."""
        return self[street_end + 1].gap != " " or self._unit_width(street_end + 1) > 0

    def locality_after(self, street_end: int) -> Locality:
        """Walk over the flat, town, region and postcode that follow a street."""
        last, at = street_end, street_end + 1
        has_unit = has_town = has_postcode = is_unbroken = False
        uncapitalised = 0
        while at - street_end <= _MOST_LOCALITY_TOKENS and self._may_follow(at):
            token = self[at]
            if width := self._unit_width(at):
                has_unit = has_unit or (at == street_end + 1 and token.is_word)
                last = at = at + width - 1
            elif self._is_postcode(at, after_town=at > street_end + 1):
                has_postcode = has_postcode or not token.is_year
                has_town = has_town or uncapitalised > 0
                last, uncapitalised = at, 0
            elif not self._is_town(at):
                break
            elif token.is_capital and uncapitalised <= self._particles_before(at):
                has_town = has_town or token.gap != " "
                last, uncapitalised = at, 0
            else:
                uncapitalised += 1
                is_unbroken = self._ends_clause(at)
            at += 1
        # In text typed without capitals, a town is a few words that run to the end of the clause.
        if 0 < uncapitalised <= 5 and is_unbroken and not self[at - 1].is_capital:
            is_set_apart = self[at - uncapitalised].gap != " " or has_unit
            if is_set_apart and not any(self[i].is_capital for i in range(street_end, last + 1)):
                last = at - 1
        evidence = self._postal_evidence(street_end, last) if has_postcode else 0
        return Locality(last, evidence, has_unit, has_town)

    def _postal_evidence(self, street_end: int, last: int) -> int:
        tail = [self[at] for at in range(street_end + 1, last + 1)]
        is_set_apart = bool(tail) and tail[0].gap != " "
        if not is_set_apart or not any(token.is_word for token in tail):
            return 0
        has_region_code = any(len(token.lower) == 2 and token.is_capital for token in tail)
        has_lines = any("\n" in token.gap for token in tail)
        return 2 if has_region_code or has_lines or len(tail[0].lower) == 5 else 1

    def _gap(self, at: int) -> str:
        previous, gap = self[at - 1].lower, self[at].gap
        is_abbreviation = (
            previous in words.ABBREVIATIONS
            or previous.endswith("str")
            or (len(previous) == 1 and previous.isalpha())
        )
        if gap.startswith(".") and (is_abbreviation or self[at].lower in words.UNITS):
            return gap[1:] or " "
        return gap

    def _may_follow(self, at: int) -> bool:
        starts_sentence = self[at].gap == ". " and self[at - 1].lower in words.SURE_ENDINGS
        if starts_sentence and not self._unit_width(at) and self[at + 1].gap not in (", ", "\n"):
            return False
        gap = self._gap(at)
        if self[at].gap.startswith(".\n") and self[at - 1].lower.isdigit():
            gap = gap.removeprefix(".")
        return _LOCALITY_GAP.fullmatch(gap) is not None

    def _unit_width(self, at: int) -> int:
        token, following = self[at], self[at + 1]
        if token.lower in words.UNITS and self._gap(at + 1) in (" ", " #"):
            return 2 if _UNIT_NUMBER.fullmatch(following.lower) else 0
        if _ORDINAL.fullmatch(token.lower) and following.lower in ("floor", "fl"):
            return 2
        return int(token.gap.endswith("#") and bool(_UNIT_NUMBER.fullmatch(token.lower)))

    def _is_postcode(self, at: int, *, after_town: bool) -> bool:
        token, following = self[at], self[at + 1]
        if following.gap == " " and following.lower in MEASURES:
            return False
        if following.gap == " " and following.lower.isdigit() and len(following.lower) > 2:
            return False  # The first group of a phone number.
        if _HALF_POSTCODE.fullmatch(token.lower):
            return after_town
        if token.lower.isdigit() and len(token.lower) in (2, 3):
            pair = (token, following) if len(token.lower) == 3 else (self[at - 1], token)
            is_split = re.fullmatch(r"\d{3} \d\d", f"{pair[0].lower}{pair[1].gap}{pair[1].lower}")
            return bool(is_split) or (
                after_town and len(token.lower) == 3 and self._ends_clause(at)
            )
        return _POSTCODE.fullmatch(token.lower) is not None

    def _is_town(self, at: int) -> bool:
        token = self[at]
        is_region_code = len(token.lower) == 2 and self.text[token.start : token.end].isupper()
        is_label = self[at + 1].gap.startswith((":", "@"))
        is_place_word = token.lower not in _NOT_NAMES or token.lower in words.TOWN_PARTICLES
        return token.is_word and not is_label and (is_region_code or is_place_word)

    def _particles_before(self, at: int) -> int:
        return sum(self[at - back].lower in words.TOWN_PARTICLES for back in (1, 2))

    def _ends_clause(self, at: int) -> bool:
        return self[at + 1].gap != " "

    def _is_initial(self, at: int) -> bool:
        return self[at].is_capital or self[at + 1].gap.startswith(".")

    def _is_name(self, at: int) -> bool:
        token = self[at]
        if _ORDINAL.fullmatch(token.lower):
            return True
        if token.lower in words.PARTICLES or (token.lower == "a" and self._is_initial(at)):
            return True
        if token.lower == "flat" and token.is_capital:
            return not self._unit_width(at)
        # "May" and "Home" can name a street, so a capital before a street word redeems them.
        names_street = token.is_capital and self[at + 1].lower in words.SURE_ENDINGS
        return token.is_word and (names_street or token.lower not in _NOT_NAMES)
