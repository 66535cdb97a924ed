"""The places where a rule compares a name with a literal, and whether each can ever hold.

CEL lets `request.channel == "SMS"` pass, and it is never true. Such a rule would look as if it
withheld something, and withhold nothing.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from apps.agents.channels import address_of
from apps.agents.models import Channel
from apps.agents.services import slug_for
from apps.core.models import Label
from apps.core.text import in_words
from apps.memories.models import STORED_KINDS, Tier
from apps.privacy.claims import Origin

STRING = re.compile(r"""[rR](?:"[^"]*"|'[^']*')|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*""")
AGENT, ENDPOINT = "request.agent", "request.endpoint"
_CHOICES: dict[str, list[str]] = {
    "memory.tier": Tier.values,
    "memory.kind": STORED_KINDS,
    "memory.origin": Origin.values,
    "memory.label": Label.values,
    "request.label": Label.values,
    "request.channel": Channel.values,
}
_SWITCHES = {
    *("memory.by_staff", "memory.is_special"),
    *("request.verified", "request.shared", "request.is_member"),
}
_NUMBERS = {"memory.age_days": (0, 36_500), "request.hour": (0, 23), "request.weekday": (1, 7)}
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "==": str.__eq__,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "contains": str.__contains__,
}
_LITERAL = r'"_*"|\b(?:true|false|\d+)\b(?!\.)'
_NAME = r"(?P<name>(?:memory|request)\s*\.\s*\w+)"
_OPENS, _ENDS = r"(?:^|[(,?:]|&&|\|\|)\s*", r"(?=\s*(?:$|[),?:]|&&|\|\|))"
_FORMS = [
    re.compile(each)
    for each in (
        rf"{_OPENS}{_NAME}\s*[=!]=\s*(?P<literals>{_LITERAL}){_ENDS}",
        rf"{_OPENS}(?P<literals>{_LITERAL})\s*[=!]=\s*{_NAME}{_ENDS}",
        rf"{_OPENS}{_NAME}\s+in\s*\[(?P<literals>(?:{_LITERAL}|[\s,])*)\]",
        rf'(?<![\w.]){_NAME}\s*\.\s*(?P<test>{"|".join(_TESTS)})\s*\(\s*(?P<literals>"_*")\s*\)',
    )
]


@dataclass(frozen=True)
class Comparison:
    name: str
    test: str
    written: str
    start: int

    @property
    def value(self) -> str:
        return self.written.lstrip("rR")[1:-1] if self.is_text else self.written

    @property
    def is_text(self) -> bool:
        return self.written[-1] in "\"'"

    @property
    def names_an_agent(self) -> bool:
        return self.name == AGENT and self.test == "=="

    @property
    def meant(self) -> str:
        """The literal in the spelling that Keepwell compares, where that is plain."""
        word = self.value.strip().lower()
        if self.name in _SWITCHES:
            return {"1": "true", "0": "false", "true": "true", "false": "false"}.get(
                word, self.written
            )
        if self.name in _NUMBERS:
            return word if word.isdecimal() else self.written
        if "\\" in self.value or '"' in self.value:
            return self.written
        if self.name == ENDPOINT:
            is_whole = self.test == "==" or any(map(str.isdigit, word))
            word = address_of(word) if is_whole else word
        elif self.names_an_agent:
            word = word if re.fullmatch(r"[a-z0-9_-]+", word) else slug_for(word)
        elif self.name in _CHOICES:
            word = re.sub(r"[ -]", "_", word)
        elif self.name != AGENT:
            word = self.value if self.name in ("memory.text", "memory.topic") else ""
        is_right = self.is_text and word == self.value
        return self.written if is_right or not word else f'"{word}"'

    def problem(self, slugs: Collection[str]) -> str:
        """Why it can never hold, with what to write. Empty if it can."""
        meant = Comparison(self.name, self.test, self.meant, self.start)
        choices = sorted(slugs) if self.name == AGENT else _CHOICES.get(self.name)
        advice = f"Write {meant.written}." if meant != self else ""
        if self.name in _SWITCHES and meant.written not in ("true", "false"):
            advice = "Write true or false, with no quotes."
        elif self.name in _NUMBERS:
            low, high = _NUMBERS[self.name]
            if not (meant.written.isdecimal() and low <= int(meant.written) <= high):
                advice = f"Write a number from {low} to {high:,}."
        elif choices is not None and not any(_TESTS[self.test](e, meant.value) for e in choices):
            listed = in_words([f'"{each}"' for each in choices[:20]], "or") if choices else ""
            advice = f"It is one of {listed}." if listed else "Create the agent first."
        elif self.name == ENDPOINT and meant.value and not address_of(meant.value):
            advice = "Write a mailbox or a number."
        return f"{self.name} never matches {self.written}. {advice}" if advice else ""


def _blanked(text: re.Match[str]) -> str:
    """Of the same length, so that places in it are places in the expression."""
    return " " * len(text[0]) if text[0].startswith("//") else f'"{"_" * (len(text[0]) - 2)}"'


def _found_in(expression: str) -> Iterator[Comparison]:
    bare = STRING.sub(_blanked, expression)
    for found in (each for form in _FORMS for each in form.finditer(bare)):
        name, test = "".join(found["name"].split()), found.groupdict().get("test", "==")
        for literal in re.compile(_LITERAL).finditer(bare, *found.span("literals")):
            yield Comparison(name, test, expression[slice(*literal.span())], literal.start())


@lru_cache(maxsize=1024)
def comparisons_in(expression: str) -> tuple[Comparison, ...]:
    return tuple(sorted(_found_in(expression), key=lambda each: each.start))


def first_problem(expression: str, slugs: Collection[str]) -> str:
    return next(filter(None, (each.problem(slugs) for each in comparisons_in(expression))), "")


def as_meant(expression: str, renamed: Mapping[str, str]) -> str:
    """With each literal in the spelling that is compared, and each agent by its present slug."""
    for each in reversed(comparisons_in(expression)):
        literal = each.meant
        if each.names_an_agent and (slug := renamed.get(literal[1:-1], "")):
            literal = f"{literal[0]}{slug}{literal[-1]}"
        end = each.start + len(each.written)
        expression = expression[: each.start] + literal + expression[end:]
    return expression
