import re

_SPECIAL_TOPIC = re.compile(
    r"\b(?:religio|faith\b|ethnic|racial|sexual|politic|vot(?:e|ed|ing)\b|trade union|health\b"
    r"|medic(?:al|ation|ine)|diagnos|symptom|disabilit|allerg|pregnan|blood (?:type|group)"
    r"|genetic|biometric|criminal|convict)",
    re.IGNORECASE,
)


def special_topic(text: str) -> bool:
    """Whether a question or a label asks for special-category data, however plain the answer."""
    return _SPECIAL_TOPIC.search(text) is not None
