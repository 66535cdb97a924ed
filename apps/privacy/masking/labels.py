"""What the words beside a number call it.

Nine digits can be a passport, an account or an order. The nearest label decides, and it outweighs
a checksum both ways: a mistyped card is masked, and an order number that passes Luhn is not.
"""

import re
from bisect import bisect_left, bisect_right
from enum import Enum

from apps.privacy.masking.kinds import Kind


class Harmless(Enum):
    REFERENCE = "reference"
    AMOUNT = "amount"
    VERSION = "version"


Label = Kind | Harmless

# At one position the first match wins, so longer phrases come before the words in them.
_PHRASES: dict[Label, str] = {
    Kind.CARD_CODE: r"cv[vcn]2?|ccv|csc|cid|(?:security|sec|card|verification card) code"
    r"|card verification(?: value| code)?|(?:(?:code|number) )?on the back"
    r"|security (?:number|digits)|(?:3|three)[ -]digits?(?: (?:security )?code)?",
    Kind.CARD_EXPIRY: r"exp|expir(?:y|es?|ed|ing|ation)|(?:valid|good) (?:thru|through|until|till)",
    Kind.SSN: r"ssn?s?|s\.s\.n|social(?: security| sec)?(?! media| network)|i?tin"
    r"|(?:tax(?:payer)?|national|government) (?:id|identification|number)",
    Kind.PASSPORT: r"pass ?ports?|pasaporte|passeport|passaporte|reisepass|travel document"
    r"|pp(?= ?#| no\b)",
    Kind.DRIVER_LICENSE: r"driv(?:er|ing)'?s?'? (?:licen[sc]es?|lic|permit|id)|c?dln?|d\.l"
    r"|(?<!software )(?<!business )licen[sc]e(?! (?:plate|key|fee|code))",
    Kind.IBAN: r"iban",
    Harmless.REFERENCE: r"orders?|invoices?|tracking|shipment|parcel|package|ticket|case|ref"
    r"|reference|confirmation|booking|reservation|transaction|receipt|serial|sku|isbn|issn|imei"
    r"|upc|ean|barcode|doi|part|item|model|batch|job|flight|claim|policy|patent|po|rma|pid"
    r"|id|timestamp|epoch|zip|(?<!area )(?<!country )code",
    Harmless.AMOUNT: r"population|total|amount|balance|price|costs?",
    Harmless.VERSION: r"v|ver|versions?|builds?|releases?|firmware|patch|kernel|sdk|chrome"
    r"|(?:upgrad|updat|downgrad)(?:e|ed|ing) (?:to|from)|section|clause|chapter|paragraph"
    r"|python|java|node|windows|macos|ios|android|firefox|installed|shipped(?= \d)",
    Kind.CARD: r"(?:credit|debit)? ?cards?|cc|ccn|visa|master ?card|amex|american express|maestro"
    r"|diners|jcb|unionpay|tarjeta|carte|cart[aã]o|\w{0,6}karte|kartennummer",
    Kind.BANK_ACCOUNT: r"accounts?(?! manager| executive)|acc?t|acc|a/c|routing|aba|rtn|checking"
    r"|chequing|savings|direct deposit|sort code|bsb|ifsc|clabe|bank|konto(?:nummer)?|cuenta",
    Kind.PHONE: r"(?:tele|cell)?phones?|tel|ph|mobile|mob|cell|fax|landline|hotline|whats ?app"
    r"|call(?:s|ed|ing)?|ring|dial(?:l?ed)?|text(?:ed)?|sms|messages?|reach(?:ed|able)?|contact"
    r"|answer(?:s|ing)?|voicemail|(?:my|his|her|our|their|new|home|work|office) (?:number|num|no)"
    r"|changed (?:my )?numbers?|(?:office|home|work|direct)(?=:)"
    r"|desk|t[eé]l[eé](?:fono|phone)|telefone?|telefonnummer|m[oó]vil|celular|handy",
    Kind.IP: r"ip(?:v[46])?s?|host|server|gateway|dns",
}
_UNSPACED_PHRASES: dict[Label, str] = {
    Kind.CARD: "信用卡|银行卡|卡号|カード|카드",
    Kind.PHONE: "电话|手机|電話|携帯|전화",
    Kind.PASSPORT: "护照|パスポート|여권",
    Kind.BANK_ACCOUNT: "账号|口座|계좌",
    Harmless.REFERENCE: "订单|注文|주문",
}
_LABELS = [*_PHRASES, *_UNSPACED_PHRASES]
_SPACED = "|".join(f"({phrases})" for phrases in _PHRASES.values())
_UNSPACED = "|".join(f"({phrases})" for phrases in _UNSPACED_PHRASES.values())
_LABEL = re.compile(
    rf"(?<![a-z0-9])(?=[a-z])(?:{_SPACED})(?![a-z])|(?=[^\0-\x7f])(?:{_UNSPACED})",
    re.IGNORECASE,
)
# These may stand between a label and its value without loosening the tie.
_LINKING_WORDS = re.compile(
    r"(?:[\W_]|(?:numbers?|num|nr|no|id|code|details?|date|is|was|are|were|it'?s|s|as|of|reads"
    r"|the|my|now)(?![a-z]))*+",
    re.IGNORECASE,
)
# In "passport ID" and "the card for this order is", the first label is the one that tells.
_GENERIC_NOUN = re.compile(r" (?:id|code)", re.IGNORECASE)
_QUALIFIER = re.compile(
    r"(?: number| no\.?)? (?:i used )?(?:for|on|of|with|(?:linked|tied|attached) to"
    r"|associated with) (?:(?:the|this|that|my|our) )?[\w ]{1,24}",
    re.IGNORECASE,
)
# "Orders 1001, 1002 and 1003": a label in the plural names the whole list.
_EARLIER_IN_A_LIST = re.compile(
    r"(?:(?<=s)| numbers| ids)(?: are|:)? (?:#?\d[\d-]{3,24}(?:, |,? (?:and|or) ))+#?",
    re.IGNORECASE,
)
_COPULA = re.compile(r"\b(?:is|was)\b|:", re.IGNORECASE)
_BACK_REFERENCE = re.compile(
    r"[\"')]? ?(?:\(|,? ?(?:is|was|that's|that is) (?:my|the|his|her|our|their) (?:\w+ )?)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[\w\ufffc]{4})[.!;] +(?!It'?s|It is|The number|Here)|\n\s*\n")
_REACH_CHARACTERS = 60
_REACH_WORDS = 7
_MOST_LABELS_SKIPPED = 4


class Labels:
    def __init__(self, text: str) -> None:
        self._text = text
        matches = list(_LABEL.finditer(text.replace("_", " ")))
        self._labels = [_LABELS[(match.lastindex or 1) - 1] for match in matches]
        self._starts = [match.start() for match in matches]
        self._ends = [match.end() for match in matches]
        self._present = set(self._labels)

    def __contains__(self, label: Label) -> bool:
        return label in self._present

    def attached(self, start: int, end: int) -> Label | None:
        """The label that names this range outright: "card no. X", or "X is my card"."""
        found, found_gap = None, ""
        for label, gap in self._preceding(start):
            up_to_found = gap[: len(gap) - len(found_gap)]
            is_head = found is not None and (
                _GENERIC_NOUN.fullmatch(up_to_found)
                or (_QUALIFIER.fullmatch(up_to_found) and _COPULA.search(found_gap))
            )
            if not (is_head or (found is None and self._is_link(start - len(gap), start))):
                break
            found, found_gap = label, gap
        return found or self._following(end)

    def nearest(self, start: int, end: int) -> Label | None:
        """The attached label, or else a sensitive one a few words earlier in the sentence."""
        if label := self.attached(start, end):
            return label
        for label, gap in self._preceding(start):
            if len(gap.split()) > _REACH_WORDS or _SENTENCE_END.search(
                self._text, start - len(gap), start
            ):
                break
            if isinstance(label, Kind):
                return label
        return None

    def mentioned_near(self, label: Label, position: int, *, within: int) -> bool:
        first = bisect_left(self._starts, position - within)
        return label in self._labels[first : bisect_right(self._starts, position + within)]

    def _is_link(self, start: int, end: int) -> bool:
        return any(
            link.fullmatch(self._text, start, end) for link in (_LINKING_WORDS, _EARLIER_IN_A_LIST)
        )

    def _preceding(self, start: int) -> list[tuple[Label, str]]:
        last = bisect_right(self._ends, start) - 1
        return [
            (self._labels[index], self._text[self._ends[index] : start])
            for index in range(last, max(last - _MOST_LABELS_SKIPPED, -1), -1)
            if start - self._ends[index] <= _REACH_CHARACTERS
        ]

    def _following(self, end: int) -> Label | None:
        index = bisect_left(self._starts, end)
        if index == len(self._starts) or self._starts[index] - end > _REACH_CHARACTERS:
            return None
        refers_back = _BACK_REFERENCE.fullmatch(self._text, end, self._starts[index])
        return self._labels[index] if refers_back else None
