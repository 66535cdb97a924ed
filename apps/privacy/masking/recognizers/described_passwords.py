"""A password that is described and not named: "the word that I log in with is X"."""

import re
from collections.abc import Iterator

from apps.privacy.masking.grammar import IS, WORD_START
from apps.privacy.masking.hits import LIKELY, Hit
from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.recognizers.plain_passwords import plain_password
from apps.privacy.masking.scan import BLANK, Scan
from apps.privacy.masking.vocabulary import words_pattern

_WORD = rf"{WORD_START}{words_pattern('word')}"
_LOGGING_IN = rf"{WORD_START}{words_pattern('logging_in')}"
_GAP = rf"[^.!?\n。।{BLANK}]"
_DESCRIPTION = re.compile(
    rf"{_WORD}{_GAP}{{0,40}}?{_LOGGING_IN}|{_LOGGING_IN}{_GAP}{{0,24}}?{_WORD}"
)
# Tried in this order: after a verb or a sign, before a verb that ends the clause, or straight on.
_LEADS_TO_THE_VALUE = (
    re.compile(rf"{_GAP}{{0,40}}?(?:{WORD_START}{IS}|[:=]| [-—])[ :\"']*"),
    re.compile(rf"{_GAP}{{0,30}}? (?=\S{{3,40}} {IS} ?(?:[.,!\n।]|$))"),
    re.compile(r" (?=\S{3,40}(?:\n|$)|\S{3,40}[.,!])"),
)


def find_described_passwords(scan: Scan) -> Iterator[Hit]:
    for description in _DESCRIPTION.finditer(scan.simple):
        leads = (pattern.match(scan.simple, description.end()) for pattern in _LEADS_TO_THE_VALUE)
        word = next(
            filter(None, (plain_password(scan, lead.end()) for lead in leads if lead)), None
        )
        if word and not scan.text.startswith("?", word.end):
            yield Hit(word.start, word.end, Kind.PASSWORD, LIKELY)
