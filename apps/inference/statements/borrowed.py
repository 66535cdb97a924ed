"""Blanks out the parts of a message that are not the speaker's own words."""

import re

from apps.inference.extraction.words import pattern

# Everything after one of these is someone else's.
FORWARDED = pattern(r"""
    (?m:^[ -]{0,40}(?:forwarded message|original message|begin forwarded message|fwd?:)
    |^on [^\n]{5,120} wrote:|^from: [^\n]{1,120}\n(?:sent|to|date|subject):)
    |\b(?:wrote|writes|says|said|reads|replied|texted(?: me)?|sent(?: me)?(?: this)?
    |(?:translate|rewrite|proofread|summari[sz]e|rephrase|edit|correct|improve|fix
    |check)\b[^\n:.]{0,60}
    |(?:this|the following|his|her|their) (?:e-?mail|message|text|letter|review|post|note)
    (?: from [^\n:.]{1,40})?):(?=\s)
""")
ENCLOSED = re.compile(
    r"```.*?(?:```|\Z)|(?<!\w)<([A-Za-z][\w-]{0,40})(?:\s[^<>]{0,200})?>.*?(?:</\1>|\Z)"
    r"|«[^«»]{0,2000}»|「[^「」]{0,2000}」|(?m:^[ ]{0,3}>[^\n]*)"
    r"|\[(?![A-Z_]+_\d+\])[^\[\]\n]{0,300}\]",
    re.DOTALL,
)
QUOTED = re.compile(r'"[^"]{0,2000}"')
# Sets speech apart from a title, which may stay in a note.
SPEECH = pattern(r"\b(?:i|my|we|remember)\b.{8}|[.!?] ")


def own_words(text: str) -> str:
    """The same length as the text, so that an offset into one is an offset into the other."""
    text = ENCLOSED.sub(_blank, text)
    text = QUOTED.sub(lambda match: _blank(match) if SPEECH.search(match[0]) else match[0], text)
    forwarded = FORWARDED.search(text)
    return text[: forwarded.start()].ljust(len(text)) if forwarded else text


def _blank(match: re.Match[str]) -> str:
    return "\n".ljust(len(match[0]))
