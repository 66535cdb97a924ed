"""Numbers spelled in English words."""

import re

UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(UNITS.split())} | {
    word: 20 + 10 * index for index, word in enumerate(TENS.split())
}
MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 1_000_000}
_SMALL = rf"""(?:(?:{"|".join(TENS.split())})(?:[ -](?:{"|".join(UNITS.split()[1:10])})\b)?
    |(?:{"|".join(UNITS.split())}))\b"""
_LARGE = r"(?:dozen|hundred|thousand|million)\b"
SPELLED = rf"(?:{_SMALL}|a(?= {_LARGE}))(?: {_LARGE}(?:(?: and)? {_SMALL})?){{0,3}}"


def parse_number(words: str) -> int:
    """The value of words that match `SPELLED`."""
    total = current = 0
    for word in re.findall(r"[a-z]+", words.lower()):
        if word in MULTIPLIERS:
            current = (current or 1) * MULTIPLIERS[word]
            if MULTIPLIERS[word] >= 1000:
                total, current = total + current, 0
        else:
            current += NUMBER_WORDS.get(word, 0)
    return total + current
