"""Everything that can be worked out from a field's definition alone, once per field."""

import re
from dataclasses import dataclass
from functools import lru_cache

from apps.inference.extraction.familiar import Attribute, attribute_for
from apps.inference.extraction.meaning import phrase_vectors, word_vectors
from apps.inference.extraction.others import UNKNOWN, group_of
from apps.inference.extraction.types import FieldSpec
from apps.inference.extraction.words import content_words, pattern, plain, stem, word_set
from apps.inference.runtime import Floats

MAX_DESCRIPTION_CHARACTERS = 300
# Words that say what shape a value has, not what it is about.
GENERIC = word_set("""
    date day number count amount type kind preferred preference preferences current usual main
    primary default range level status opt needed wanted required
""")
WISH = pattern(r"\b(?:want|need|like|prefer\w*|look|looking|book|wish|search|order)\b")
AVERSION = pattern(r"\b(?:allerg|intoleran|dislik|avoid|restrict|exclu|hate|can't|cannot|don't)")
# The part of a purpose that says why, which tells nothing about the value.
REASON = pattern(r"(?:,? so (?:that )?(?:we|i|you|the)\b|,? in order to|, to |[.;:(]).*")
FIRST_PERSON = {"you are": "I am", "you were": "I was", "you're": "I'm", "yourself": "myself"} | {
    "your": "my",
    "to you": "to me",
    "for you": "for me",
    "send you": "send me",
    "call you": "call me",
    "contact you": "contact me",
    "you": "I",
    "us": "you",
    "we": "you",
    "our": "your",
}


@dataclass(frozen=True, eq=False)
class Profile:
    spec: FieldSpec
    label: str
    familiar: Attribute | None
    is_wish: bool  # about what the person wants, as opposed to what is true of them
    is_aversion: bool  # filled by "I can't have nuts"
    relations: frozenset[str]  # whom it is about, when that is not the person
    keywords: tuple[str, ...]
    keyword_vectors: Floats
    vocabulary: frozenset[str]  # the stems of the label and the purpose
    description_vectors: Floats
    example_vectors: Floats
    lookalike_vectors: Floats
    claims: tuple[str, ...]  # what the person would be saying, with {} for the value

    def concerns(self, group: str) -> bool:
        return group in self.relations or (UNKNOWN in self.relations and group != "pet")


@lru_cache(maxsize=2048)
def profile_of(spec: FieldSpec) -> Profile:
    label = _plain_label(spec.label or spec.key)
    purpose = plain(spec.purpose[:MAX_DESCRIPTION_CHARACTERS])
    subject = REASON.sub("", purpose).strip()
    label_words = content_words(label)
    keywords = [word for word in label_words if word not in GENERIC] or label_words or [label]
    familiar = attribute_for(label)
    describes_value = not re.match(r"(?i)(?:to|so|for|used|we|helps?|lets?)\b", subject)
    return Profile(
        spec=spec,
        label=label,
        familiar=familiar,
        is_wish=bool(
            (describes_value and WISH.search(subject)) or (not familiar and WISH.search(label))
        ),
        is_aversion=spec.type != "yes_no" and bool(AVERSION.search(f"{label} {subject}")),
        relations=_relations(label),
        keywords=tuple(keywords),
        keyword_vectors=word_vectors(keywords),
        vocabulary=frozenset(map(stem, content_words(f"{label} {purpose}"))),
        description_vectors=phrase_vectors([label, f"{label}. {purpose}"]),
        example_vectors=phrase_vectors(familiar.examples if familiar else ()),
        lookalike_vectors=phrase_vectors(familiar.lookalikes if familiar else ()),
        claims=_claims(spec.type, label, subject, familiar),
    )


def in_first_person(text: str) -> str:
    """The organization's or the assistant's words, as the person would say them."""
    swapped = rf"(?i)\b(?:{'|'.join(FIRST_PERSON)})\b"
    return re.sub(swapped, lambda match: FIRST_PERSON[match[0].lower()], text)


def _plain_label(label: str) -> str:
    label = plain(label[:MAX_DESCRIPTION_CHARACTERS]).lower().replace("_", " ")
    label = re.sub(r"\(.*?\)|^(?:what(?:'s| is| are) )?(?:your|my) |[{}]", "", label)
    return label.strip(" ?:.") or "detail"


def _relations(label: str) -> frozenset[str]:
    groups = {group_of(word) for word in content_words(label)} - {""}
    if re.search(r"emergency|next of kin|family|household", label):
        groups.add(UNKNOWN)
    return frozenset(groups)


def _claims(kind: str, label: str, subject: str, familiar: Attribute | None) -> tuple[str, ...]:
    subject = re.sub(r"[{}]", "", subject)
    if kind == "yes_no":
        return _yes_claims(label, subject)
    claims = [f"My {label} include {{}}." if kind == "list" else f"My {label} is {{}}."]
    if counted := re.search(r"(?i)\bhow many ([\w ]+?) (you(?:r)? \w+)(.*)", subject):
        things, verb, rest = counted.groups()
        parts = (verb, rest, "{}", things) if rest.endswith(" for") else (verb, "{}", things, rest)
        claims.append(in_first_person(" ".join(map(str.strip, parts)).strip()) + ".")
    elif re.match(r"(?i)(?:the|your|which|what) ", subject):
        described = re.sub(r"(?i)^(?:which|what) ", "The ", in_first_person(subject))
        claims.append(f"{described[0].upper()}{described[1:]} is {{}}.")
    if familiar:
        claims.insert(0, familiar.claim)
    return tuple(claims)


def _yes_claims(label: str, subject: str) -> tuple[str, ...]:
    if stated := re.search(r"(?i)\b(?:whether|if)(?: or not)? ((?:you|your|we)\b.*)", subject):
        return (in_first_person(stated[1]) + ".",)
    if asked := re.match(r"(?:do|are) you (.*)", label):
        return (in_first_person(f"I {'am ' * label.startswith('are')}{asked[1]}."),)
    first, _, rest = label.partition(" ")
    verbs = {"has": "have", "is": "am"} | {
        f"{verb}s": verb for verb in ("want", "need", "own", "like", "prefer", "use", "accept")
    }
    if first in verbs and rest:
        return (f"I {verbs[first]} {rest}.",)
    label = re.sub(r" (?:opt[ -]in|consent|subscription|subscriber|needed|required)$", "", label)
    return (f"I want {label}.", f"I am a {label}.", f"I have {label}.")
