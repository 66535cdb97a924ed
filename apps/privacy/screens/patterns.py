import re


def any_of(*phrases: str) -> str:
    """A group matching any phrase. Phrases are regular expressions, separated by commas."""
    parts = (part.strip() for listed in phrases for part in re.split(r",\s", listed))
    return f"(?:{'|'.join(part.rstrip(',') for part in parts if part)})"


def whole_words(*phrases: str) -> re.Pattern[str]:
    """Matches the phrases in text that `lowered` has prepared."""
    return re.compile(rf"(?<![\w-]){any_of(*phrases)}(?!\w)")


def lowered(text: str) -> str:
    """Lower case with plain apostrophes, at the same offsets."""
    return text.replace("İ", "i").lower().replace("’", "'")
