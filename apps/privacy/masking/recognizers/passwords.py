"""Passwords and PINs. They have no shape, so the sentence around them has to tell."""

import re
from collections.abc import Iterator

from apps.privacy.masking.kinds import Kind
from apps.privacy.masking.scan import BLANK, CERTAIN, LABELLED, LIKELY, Hit, Scan
from apps.privacy.masking.words import CALENDAR_WORDS, FUNCTION_WORDS, MEASURES, word_set

_LABEL = re.compile(
    r"(?:pass ?(?:words?|codes?|phrases?)|pas{1,3}w[or]{0,3}ds?|passwort|kennwort|wachtwoord"
    r"|contraseña|(?<![a-z])(?:pwd?|psw|pswd|p/w|pword|mot de passe|senha|пароль"
    r"|(?P<ambiguous>pass|credentials?|creds|log-?in"
    r"|(?P<numeric>pin(?: code| number)?|otp|(?:door|gate|alarm|safe|lock|unlock) code)))"
    r"|密码|密碼|パスワード|비밀번호)(?![a-z])",
    re.IGNORECASE,
)
_ASSIGNMENT = re.compile(
    r"""
    ["']? (?P<purpose>\ (?:for|to|on|of|at|i|we|that|from)(?:\ [^\s:=]{1,40}){1,5}?)?
    (?: \ {0,3}(?P<sign>[:=]>?|->|-(?=\ )|[是为は]:?)
      | (?:'s|,?\ (?:it's|(?:which\ |it\ )?(?:is|was)|are|(?:will|should|would|must)\ be
                   |ist|es|est|é|(?P<change>to|as)))(?![\w'])
        (?:\ (?:now|still|just|simply|actually|currently|always|(?:re)?set\ to|changed\ to)\b){0,2}
        \ ?:?
    ) \s{0,4}
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CHANGE_VERB = re.compile(r"\b(?:chang|set|reset|updat|switch|made)\w{0,4} (?:\w+ ){0,3}$", re.I)
_QUOTED = re.compile(r"""(["'`])(?P<value>[^\n]{1,128}?)\1(?![0-9A-Za-z])""")
_WORD = re.compile(r"\s{0,4}([^\s\u3001-\u9fff]{1,256})")
_CLAUSE = re.compile(r"[^\n.,;!?]{1,80}")
_CLAUSE_END = re.compile(r" ?(?:[\n.,;!?]|$)| (?:and|but|so|or|because|if|though)\b", re.IGNORECASE)
_NAMED_AFTER = re.compile(
    r"(?<!\S)(\S{4,128}) (?:is|was|as|for) (?:my|the|our|his|her|their|a) (?:[\w-]{1,20} ){0,2}$",
    re.IGNORECASE,
)
_USER_NAME_BEFORE = re.compile(
    r"\b(?:user(?: ?name| ?id)?|login|in as|in with)(?: is|:)? \S+ (?:(?:and|with) (?:the )?)?$",
    re.IGNORECASE,
)
_USER_NAME_AFTER = re.compile(r"(?: is| are|:)? [^\s/|]{1,64} [/|] (\S{4,128})")
_REPLACEMENT = re.compile(
    r"[\"']?,? (?:or|(?:but |and )?(?:now it'?s|now it is|it'?s now|the new one is|changed it to)) "
    r"(\S{4,128})",
    re.IGNORECASE,
)
_TICKET_BEFORE = re.compile(
    r"\b(?:boarding|season|day|bus|rail|ski|gym|guest|parking|annual|monthly|travel) $", re.I
)
_IN_URL = re.compile(r"://[^\s:/@]{0,64}:([^\s/]{1,128})@")
_AFTER_USER_NAME = re.compile(
    r"""@[\w.-]{3,80}+["']?(?: ?[/|] ?|:)["']?([^\s/"']\S{5,127})""", re.ASCII
)
_ORDINARY_TOKEN = re.compile(
    r"\d{1,3}(?:st|nd|rd|th|x|[ap]m|fa|-\w+)|[\w.+-]+@[\w-]+\.[\w.]+|https?:.*|[\w-]+(?:/[\w-]+)+"
    r"|1password|(?:sha|md|aes|argon|oauth|utf|base|win|ios|office|[a-z])-?\d{1,3}|[$€£#]?[\d.,:/-]+",
    re.IGNORECASE,
)
# What people say about a password, as opposed to what it is.
_REMARKS = word_set("""
    wrong incorrect invalid correct right valid fine ok okay good bad great weak strong secure
    insecure safe unsafe long short simple easy hard difficult complex old new different empty blank
    broken lost gone forgotten stolen hidden unknown known reset set sent shown kept private secret
    public case case-sensitive sensitive mandatory optional necessary important essential useless
    visible available unavailable due written given none null true false n/a similar identical
    missing failing working expiring pending annoying confusing loading changing
    manager field urgent help issue problem question request change recovery expiry
    string str text unique random temporary default able one two click enter use try see check
""")
_PLACE_WORD = re.compile(r"\b(?:on|in|for|from|at|user|username|account)(?: my| the)? $", re.I)
_WORDS_SEARCHED = 7
_LONGEST_PHRASE = 6


def find_passwords(scan: Scan) -> Iterator[Hit]:
    text = scan.text
    for label in _LABEL.finditer(text):
        if label[0].lower() == "pass" and _precedes(_TICKET_BEFORE, label):
            continue
        found = (
            _beside_user_name(text, label)
            or _assigned(text, label)
            or _named_after(text, label)
            or _nearby(text, label)
        )
        if found and BLANK not in text[found[0] : found[1]]:
            yield Hit(*found, Kind.PASSWORD, CERTAIN)
            if second := _secret_in(_REPLACEMENT.match(text, found[1])):
                yield Hit(*second, Kind.PASSWORD, LABELLED)
    if "@" in text:
        for match in _IN_URL.finditer(text):
            if BLANK not in match[1]:
                yield Hit(*match.span(1), Kind.PASSWORD, LABELLED)
        for match in _AFTER_USER_NAME.finditer(text):
            if found := _secret_in(match):
                yield Hit(*found, Kind.PASSWORD, LIKELY)


def _precedes(pattern: re.Pattern[str], label: re.Match[str]) -> bool:
    return pattern.search(label.string, max(label.start() - 60, 0), label.start()) is not None


def _secret_in(match: re.Match[str] | None) -> tuple[int, int] | None:
    if not match:
        return None
    start, end = _trimmed(match.string, *match.span(1))
    return (start, end) if _looks_secret(match.string[start:end]) else None


def _beside_user_name(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    """The value in "login: ana / X" or "user ana password X"."""
    if label["ambiguous"]:
        return _secret_in(_USER_NAME_AFTER.match(text, label.end()))
    word = _WORD.match(text, label.end())
    if not word or not word[0].startswith(" ") or not _precedes(_USER_NAME_BEFORE, label):
        return None
    start, end = _trimmed(text, *word.span(1))
    value = text[start:end].lower()
    is_remark = _is_everyday(value) or value.endswith(("ed", "ing"))
    return (start, end) if value.isalpha() and len(value) >= 4 and not is_remark else None


def _assigned(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    """The value in "password is X", "pw: X" or "changed my password to X"."""
    assignment = _ASSIGNMENT.match(text, label.end())
    if not assignment:
        return None
    quoted = _QUOTED.match(text, assignment.end())
    if quoted and not label["ambiguous"]:
        return quoted.span("value")
    word = _WORD.match(text, assignment.end())
    if not word:
        return None
    start, end = _trimmed(text, *word.span(1))
    value = text[start:end]
    if _looks_secret(value) or (_is_pin(value, label) and not _is_counted(text, end)):
        return start, end
    if "@" in value:
        is_recipient = assignment["purpose"] or assignment["change"] or label["ambiguous"]
        return None if is_recipient else (start, end)
    was_changed = _precedes(_CHANGE_VERB, label)
    is_setting = assignment["sign"] in (":", "=") and label[0].lower() == "pass"
    if (label["ambiguous"] and not is_setting) or (assignment["change"] and not was_changed):
        return None
    if assignment["sign"] == "=" and value and not _is_everyday(value.lower()):
        return start, end
    return _plain_words(text, start)


def _plain_words(text: str, start: int) -> tuple[int, int] | None:
    """A password or passphrase of ordinary words, unless the words are a remark about it."""
    clause = _CLAUSE.match(text, start)
    words: list[re.Match[str]] = []
    for word in re.finditer(r"\S+", clause[0] if clause else ""):
        if word[0].lower() in FUNCTION_WORDS or word[0].endswith(":") or BLANK in word[0]:
            break
        words.append(word)
    spelled = [word[0].lower() for word in words[:_LONGEST_PHRASE]]
    if not spelled or len("".join(spelled)) < 4 or spelled[0][0].isdigit():
        return None
    ends_clause = _CLAUSE_END.match(text, start + words[0].end())
    endings = ("ed",) if ends_clause else ("ed", "ing", "ly")
    is_remark = _is_everyday(spelled[0]) or spelled[0].endswith(endings)
    if is_remark and len(spelled) < 4:
        return None
    return start, start + words[len(spelled) - 1].end()


def _named_after(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    """The value in "X is my password"."""
    match = _NAMED_AFTER.search(text, max(label.start() - 180, 0), label.start())
    if not match:
        return None
    start, end = _trimmed(text, *match.span(1))
    value = text[start:end]
    is_quoted = start > match.start(1) and not label["ambiguous"]
    return (start, end) if is_quoted or _looks_secret(value) or _is_pin(value, label) else None


def _nearby(text: str, label: re.Match[str]) -> tuple[int, int] | None:
    """A word that looks like a secret, shortly after the label."""
    position = label.end()
    if text[position : position + 1].isdigit():  # "password123" is itself the secret.
        word = _WORD.match(text, label.start())
        return _trimmed(text, *word.span(1)) if word and not label["ambiguous"] else None
    for distance in range(1 if label["ambiguous"] else _WORDS_SEARCHED):
        word = _WORD.match(text, position)
        if not word or BLANK in word[1] or (distance == 0 and text[position] in "_-/"):
            return None
        quoted = _QUOTED.match(text, word.start(1))
        if quoted and distance == 0 and word.start(1) > position and not label["ambiguous"]:
            return quoted.span("value")
        start, end = _trimmed(text, *word.span(1))
        value = text[start:end]
        is_pin = distance == 0 and _is_pin(value, label) and not _is_counted(text, end)
        names_a_place = _PLACE_WORD.search(text, max(start - 16, 0), start)
        is_striking = distance == 0 or (len(value) >= 7 and not (value.isupper() or names_a_place))
        if is_pin or (_looks_secret(value) and is_striking):
            return start, end
        position = word.end()
    return None


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the sentence's punctuation. A closing ! stays, since passwords often end in one."""
    word = text[start:end]
    is_bracketed = word.startswith("(") and word.rstrip(".,;:?").endswith(")")
    before = text[max(start - 80, 0) : start]
    closes_bracket = is_bracketed or before.rfind("(") > before.rfind(")")
    opened = word.lstrip("\"'`:=" + "(" * is_bracketed)
    closers = "\"'`.,;:?" + ")" * closes_bracket + "}" * ("{" not in opened)
    start += len(word) - len(opened)
    return start, start + len(opened.rstrip(closers))


def _looks_secret(word: str) -> bool:
    core = word.rstrip("!")
    if len(core) < 4 or BLANK in core or _ORDINARY_TOKEN.fullmatch(core):
        return False
    has_letters = any(character.isalpha() for character in core)
    return has_letters and re.search(r"[\d!@#$%^&*+=~]", core) is not None


def _is_pin(word: str, label: re.Match[str]) -> bool:
    is_numeric_label = not label["ambiguous"] or bool(label["numeric"])
    return is_numeric_label and len(word) >= 4 and word.rstrip("!").isdigit()


def _is_counted(text: str, end: int) -> bool:
    following = _WORD.match(text, end)
    return following is not None and following[1].lower().rstrip(".,") in MEASURES


def _is_everyday(word: str) -> bool:
    return word in _REMARKS or word in FUNCTION_WORDS or word in CALENDAR_WORDS
