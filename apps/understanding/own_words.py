"""Hides what a message marks as someone else's words, so that no request is read there."""

import re

# A longer message is mostly pasted, and nothing shows where the pasting starts.
MOST_TYPED_CHARACTERS = 2000
OPENING_CHARACTERS = 400

# Whatever is opened and never closed runs to the end, which also keeps the search linear.
_BLOCK = re.compile(
    r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|<!--.*?(?:-->|\Z)|\"\"\".*?(?:\"\"\"|\Z)"
    r"|<([A-Za-z][\w-]{0,40})(?:\s[^<>]{0,200})?>.*?(?:</\1>|\Z)"
    r"|^[ ]{0,3}[>|][^\n]*|(?<=\n)(?:[ ]{4}|\t)[^\n]*"
    r"|^(?:[-_=*]{3}|#{1,6}\s|(?i:fwd?|re):).*",  # a rule, a heading or a forwarded mail
    re.DOTALL | re.MULTILINE,
)
_QUOTATION = re.compile(
    r"""(?<!\d)["“„].*?(?:["“”](?![A-Za-z])|\Z)|(?<![\w'’])['‘`](?=[^\s\d]).*?(?:['’`](?!\w)|\Z)"""
    r"|«.*?(?:»|\Z)|「.*?(?:」|\Z)|『.*?(?:』|\Z)|\[(?![A-Z_]+_\d+\]).*?(?:\]|\Z)|\{.*?(?:\}|\Z)",
    re.DOTALL,
)
QUOTATION_MARKS = "\"“”„'‘’`«»「」『』{} "  # not square brackets, which a placeholder needs
STAND_IN = "X"


def without_pasted(message: str) -> str:
    text = _BLOCK.sub("\n", message).strip()
    return text if len(text) <= MOST_TYPED_CHARACTERS else _opening(text)


def without_quotations(message: str) -> str:
    """Every character keeps its place. Each leaves a stand-in, which a request may name."""
    return _QUOTATION.sub(lambda quotation: STAND_IN.ljust(len(quotation[0])), message)


def quotations_in(message: str) -> list[tuple[int, int]]:
    return [quotation.span() for quotation in _QUOTATION.finditer(message)]


def _opening(text: str) -> str:
    """Its first line's whole sentences, since half of one may say the opposite of the whole."""
    first_line, line_break, _ = text[:OPENING_CHARACTERS].partition("\n")
    opening = first_line + line_break
    return opening[: max(map(opening.rfind, ".!?。！？\n")) + 1]
