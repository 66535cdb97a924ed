"""The usual choices about how to be served: language, length, tone, channel, units and format."""

from dataclasses import dataclass

from apps.inference.english.words import pattern
from apps.inference.statements.statement import DENIAL, Statement

LANGUAGES = """english spanish french german italian portuguese dutch polish czech slovak hungarian
    romanian bulgarian greek turkish russian ukrainian swedish norwegian danish finnish arabic
    hebrew persian hindi urdu bengali tamil telugu punjabi chinese mandarin cantonese japanese
    korean thai vietnamese indonesian malay tagalog swahili catalan welsh croatian serbian"""
TALK = r"""repl(?:y|ies)|answer\w*|respon\w+|writ\w+|messages?|communicat\w+|spoken to|talk\w*
    |address\w*|greet\w*|e-?mails?|explanations?|summar\w+|tone|style|language|conversations?"""
# For each matter: the words that show a statement is about it, and its options.
_MATTERS: dict[str, tuple[str, dict[str, str]]] = {
    "language": (
        rf"{TALK}|support|speak (?:to|with|in)|(?:prefers?|use) \w+$|only speaks?|speaks? only",
        {name: rf"{name}(?! (?:food|class|lesson|teacher|customer))" for name in LANGUAGES.split()},
    ),
    "length": (
        rf"{TALK}|^be",
        {
            "short": r"short|brief(?:ly)?|concise(?:ly)?|terse|succinct(?:ly)?|to the point",
            "long": r"long|detail(?:ed)?|thorough(?:ly)?|in[ -]depth|verbose|elaborate",
        },
    ),
    "tone": (
        rf"{TALK}|^be",
        {
            "formal": r"formal(?:ly)?|professional(?:ly)?",
            "casual": r"informal(?:ly)?|casual(?:ly)?|relaxed|chatty|playful",
        },
    ),
    "address": (
        r"address\w*|call\w*|greet\w*|use",
        {"first": r"first names?", "last": r"(?:last|family) names?|surnames?"},
    ),
    "layout": (TALK, {"list": r"bullet\w*", "prose": r"prose|paragraphs?"}),
    "channel": (
        r"contact\w*|reach\w*|follow[ -]ups?|prefers?|communicat\w+|call me|call customers|touch",
        {
            "email": r"e-?mail(?:ed)?",
            "phone": r"(?:tele)?phone(?: calls?)?|call me",
            "text": r"sms|by text|text messages?|texts",
            "whatsapp": "whatsapp",
            "post": r"by (?:post|letter)",
        },
    ),
    "units": (
        r"units?|use|prefers?|give|show|distances?|weights?|measure\w*|wants?",
        {
            "metric": r"metric|kilomet\w+|kilos|kilograms|met(?:re|er)s",
            "imperial": r"imperial|(?<!\d )miles|inches|ounces",
        },
    ),
    "temperature": ("", {"celsius": r"celsius|centigrade", "fahrenheit": "fahrenheit"}),
    "clock": (r"clock|times?|format", {"12": r"12[ -]hour", "24": r"24[ -]hour"}),
    "currency": (
        r"prices?|quot\w+|bill\w*|invoic\w+|currency|pay\w*|charge\w*|amounts?",
        {
            "dollar": r"(?<!\d )(?:dollars?|usd)",
            "euro": r"(?<!\d )(?:euros?|eur)",
            "pound": r"(?<!\d )(?:pounds|sterling|gbp)",
            "yen": r"(?<!\d )(?:yen|jpy)",
        },
    ),
    "theme": (r"theme|mode", {"light": "light", "dark": "dark"}),
    "seat": (r"seats?", {"aisle": "aisle", "window": "window"}),
    "cabin": (
        r"class|fl(?:y|ies|ights?)|cabin",
        {
            "economy": "economy",
            "business": r"business class|fl\w+ business",
            "first": "first class",
        },
    ),
}
MATTERS = {
    matter: (
        pattern(rf"\b(?:{about})\b"),
        {option: pattern(rf"\b(?:{words})\b") for option, words in options.items()},
    )
    for matter, (about, options) in _MATTERS.items()
}
TURN = pattern(r"[,;]|\bbut\b|(?=\b(?:over|rather than|instead of)\b)")
PASSED_OVER = pattern(r"over|rather than|instead of")


@dataclass(frozen=True)
class Choice:
    wanted: frozenset[str]
    refused: frozenset[str]

    def excludes(self, other: "Choice") -> bool:
        if self.wanted and other.wanted:
            return not self.wanted & other.wanted
        return bool(self.wanted & other.refused or self.refused & other.wanted)


def choices_in(statement: Statement) -> dict[str, Choice]:
    choices = {}
    for matter, (about, options) in MATTERS.items():
        if not about.search(statement.text):
            continue
        wanted: set[str] = set()
        refused: set[str] = set()
        for part in TURN.split(statement.text):
            named = {option for option, words in options.items() if words.search(part)}
            (refused if DENIAL.search(part) or PASSED_OVER.match(part) else wanted).update(named)
        if wanted or refused:
            choices[matter] = Choice(frozenset(wanted), frozenset(refused))
    return choices
