"""Finds the reference of an order, a booking or a ticket."""

import re

from apps.core.text import PLACEHOLDER_FORM

_NO_REFERENCE = re.compile(rf"{PLACEHOLDER_FORM}|\d{{4}}-\d\d(?:-\d\d)?")
_CODE = re.compile(r"(?<![A-Za-z\d.,:/-])#?[A-Z\d]+(?:[-/][A-Z\d]+)*(?![A-Za-z\d]|[.,:]\d)")
_AMOUNT = re.compile(r"[\d/-]{0,4}|\d+(?:[A-Z]{1,3}|0{3})|\d\d?[-/]\d\d?(?:[-/]\d+)?")


def references_in(text: str) -> list[str]:
    """Capitals with a digit, a number after #, or a long number that is not round."""
    codes = _CODE.findall(_NO_REFERENCE.sub(" ", text))
    return [
        code.removeprefix("#")
        for code in codes
        if len(code) >= 4 and any(map(str.isdigit, code)) and not _AMOUNT.fullmatch(code)
    ]


def reference_in(text: str) -> str | None:
    return next(iter(references_in(text)), None)


def differ(one: str, other: str) -> bool:
    """Whether each has a reference, and they share none."""
    ours, theirs = set(references_in(one)), set(references_in(other))
    return bool(ours and theirs) and ours.isdisjoint(theirs)
