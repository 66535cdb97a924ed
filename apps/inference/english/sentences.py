"""Where a sentence ends, and the words that make it less than a plain statement."""

from apps.inference.english.words import pattern

SENTENCE_END = pattern(r"""
    [!?。！？\n]+|(?<!\bdr)(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!\bst)(?<!\bmt)(?<!\b[a-z]\.[a-z])
    (?<!\bjan)(?<!\bfeb)(?<!\baug)(?<!\bsept)(?<!\boct)(?<!\bnov)(?<!\bdec)
    \.+(?=\s|$|(?-i:[A-Z][a-z ']))
""")
CONDITION = pattern(r"""
    (?<!even )(?<!prefer )(?<!prefer it )(?<!great )(?<!nice )\b(?:if
    |unless)\b(?! (?:at all )?(?:possible|available|necessary|needed)
    | (?:you|u) (?:can|could|would|don't mind|need|must|want)| (?:it|that)(?:'s| is)? (?:helps
    |matters|ok))
    |^\W*(?:were i|had i)\b
""")
DOUBT = pattern(r"""
    \b(?:might|i may|we may|(?:maybe|perhaps) (?:i|we)|thinking (?:of|about)|considering|whether
    |wonder(?:ing)?|not sure|unsure|don't (?:know|think|care|mind)|no (?:idea|preference)|doubt
    |(?:i|we) (?:almost|nearly)|tempted|dream(?:ing|t|ed)? (?:of|about|that|i)|in case
    |(?:when|once) (?:i|we) (?:live|move|become|turn|retire)
    |(?:you|they|he|she|people|everyone|someone|it) (?:said|says?|told|thinks?|thought|wrote
    |claims?)
    |(?:i|we) (?:would|could|should)(?: have|'ve)|i should(?= (?:go|try|become|move|get)))\b
""")
