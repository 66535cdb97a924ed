"""The languages that are read, and the one spelling in which words are looked up."""

import re
import unicodedata

from babel import Locale

LANGUAGES = (
    "en", "de", "fr", "es", "pt", "it", "nl", "pl", "ru", "tr", "id", "zh", "ja", "ko", "ar", "hi",
)  # fmt: skip
# Kana, Han and Hangul: scripts in which a word need not end at a space.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
LETTER = rf"(?:[^\W\d_{UNSPACED}]|[\u0900-\u0963])"  # Devanagari vowel signs are not in \w


def plain(text: str) -> str:
    """In lower case, without accents, and with every script's digits as 0 to 9."""
    text = unicodedata.normalize("NFKD", text).casefold().replace("ı", "i").replace("’", "'")
    kept = (c for c in text if not unicodedata.combining(c) and unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFC", "".join(str(unicodedata.decimal(c, c)) for c in kept))


def is_unspaced(text: str) -> bool:
    return re.search(f"[{UNSPACED}]", text) is not None


def word_for_or(language: str) -> str:
    return plain(Locale(language).list_patterns["or"]["2"].format("", "").strip())
