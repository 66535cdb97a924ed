"""Narrows a message to what the person says themselves, and means.

Noting lets a quoted title stay in a fact. Here nothing borrowed may be read, so this is stricter.
"""

import re
from dataclasses import dataclass

from apps.inference.english.words import plain
from apps.inference.wishes.phrases import rule

# A longer message is mostly pasted, and nothing shows where the pasting starts.
MAX_TYPED_CHARACTERS = 2000
MAX_OPENING_CHARACTERS = 400

# Whatever is opened and never closed runs to the end, which also keeps the search linear.
BLOCK = re.compile(
    r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|<!--.*?(?:-->|\Z)|\"\"\".*?(?:\"\"\"|\Z)"
    r"|<([A-Za-z][\w-]{0,40})(?:\s[^<>]{0,200})?>.*?(?:</\1>|\Z)"
    r"|^[ ]{0,3}(?:>|\|)[^\n]*|(?<=\n)(?:[ ]{4}|\t)[^\n]*",
    re.DOTALL | re.MULTILINE,
)
CODE = re.compile(r"(?<!\w)`([^`]*)(?:`|\Z)")
QUOTATION = re.compile(
    r"""(?<!\d)".*?(?:"(?!\w)|\Z)|(?<![\w'])'(?!\d|(?:cause|em|til)\b)(?=\S).*?(?:'(?!\w)|\Z)"""
    r"|«.*?(?:»|\Z)|「.*?(?:」|\Z)|\[(?![A-Z_]+_\d+\]).*?(?:\]|\Z)|\{.*?(?:\}|\Z)",
    re.DOTALL,
)
# A line that stops at one of these was only wrapped: "please don't" / "forget my address".
WRAPPED = rule(r"\b(don'?t|not|never|to|i|we|you(?<!thank you)|always|often|and|or|if)[ ]?\n")
QUOTATION_MARKS = "\"'«»「」[]{}"
STAND_IN = re.compile("\ue000(\\d+)\ue001")

_WRITING = r"""(?:e-?mail|mail|message|text|letter|review|post|note|document|doc|article|ticket|poem
    |song|lyrics?|story|transcript|chat|page|draft|sentences?|phrases?|paragraph|script|template
    |complaint|reply|comment|tweet|memo|file|examples?|quote|line)"""
_OWN_HEADING = r"""(?:p\.?s|btw|fyi|also|please|request|correction|update|edit|note|important|urgent
    |question|again|ok|okay|actually|wrong|gdpr|one more thing|quick \w+|last thing)"""
# Everything after one of these is someone else's.
HANDS_OVER = rule(rf"""
    (?m:^\W{{0,40}}(?:(?:begin )?forwarded message|original message|fwd?:|re:)
    |^on [^\n]{{5,120}} wrote:|^[-_=*]{{3}}|^#{{1,6}}\s
    |^(?!{_OWN_HEADING}:)(?![^\n:]{{0,40}}\b(?:memory|wrong|records|remember))
    [\w.-]{{1,20}}(?: [\w.-]{{1,20}})?:\s
    |(?<=\n)(?:[-*•]|\d\.)[ ]|(?<=\n)(?:dear|hi|hello|to whom)\b[^\n]{{0,40}},$)
    |(?<!memory)(?<!wrong)(?<!please)(?<!records):[ ]?\n
    |\b(?:wrote|writes|says|said|reads|replied|texted|asked|asks|sent|got|received|goes|found
    |forward(?:ed|ing)|{_WRITING})\b[^\n:.!?]{{0,40}}:\s
    |\b(?:here(?:'s| is| are)|below is|this is|look at|read|see|got|received|found|sent(?: me| us)?)
     (?:the|an?|this|his|her|their|what) (?!wrong)(?:[\w'-]+ ){{0,3}}
    (?:{_WRITING}|wrote|said|sent)\b
    |\b(?:wrote|sent|said|says|posted|texted|e-?mailed|messaged)(?: me| us)?
     (?:this|the following)\b
    |\b(?:wrote|writes|said|says|reads|replied|texted(?: me)?),?\n
    |\b(?:told|asked) (?:me )?to (?:type|say)\b
    |\b(?:pasted?|pasting|forwarding|repeat after me|role-?play|pretend|imagine|suppose
    |hypothetical(?:ly)?|let'?s say|for example|for instance)\b
""")
# With one of these the rest of the message is material to work on, wherever it stands.
TEXT_TASK = rule(rf"""
    \b(?:translate|proofread|rephrase|reword|paraphrase|rewrite|classify|help me (?:write|word))\b
    |\bsummari[sz]e (?!what you|everything you|my (?:data|memor))
    |\b(?:write|draft|compose|edit|improve|check|review) (?:me )?(?:an?|this|the|my|some)
     (?:[\w'-]+ ){{0,2}}{_WRITING}\b
    |\b(?:reply|respond) to (?:this|that|it|him|her|them)\b|\bthe above\b
    |\bhow (?:do|should|would|can) (?:i|you|we) (?:say|reply|respond|answer)\b
    |\bwhat (?:does (?:this|that|it) mean|should (?:i|we) (?:say|reply|answer))\b
    |\bis (?:this|that) (?:spam|a scam|phishing|grammatical)
""")


@dataclass(frozen=True)
class OwnWords:
    """Each quotation in `text` is a stand-in, so it can be what a wish is about but not a wish."""

    text: str
    quotations: list[str]

    def restored(self, words: str) -> str:
        return STAND_IN.sub(lambda match: self.quotations[int(match[1])], words)


def own_words(message: str) -> OwnWords:
    quotations: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        quotations.append(match[0].strip(QUOTATION_MARKS))
        # A full stop inside the marks also ends the sentence around them.
        return f"\ue000{len(quotations) - 1}\ue001" + "." * quotations[-1].endswith(".")

    text = "\n".join(message.replace("\ue000", " ").splitlines())
    text = plain(CODE.sub(r'"\1"', BLOCK.sub("\n", text)))
    text = QUOTATION.sub(set_aside, text).strip()
    if len(text) > MAX_TYPED_CHARACTERS:
        is_task = TEXT_TASK.search(text[-MAX_OPENING_CHARACTERS:])
        text = "" if is_task else _opening(text)
    text = WRAPPED.sub(r"\1 ", text)
    if handover := HANDS_OVER.search(text):
        text = _whole_sentences(text[: handover.start()])
    return OwnWords("" if TEXT_TASK.search(text) else text, quotations)


def _opening(text: str) -> str:
    first_line, line_break, _ = text[:MAX_OPENING_CHARACTERS].partition("\n")
    return _whole_sentences(first_line + line_break)


def _whole_sentences(text: str) -> str:
    """Without a last, cut sentence, since half of one may say the opposite of the whole."""
    return text[: max(map(text.rfind, ".!?\n")) + 1]
