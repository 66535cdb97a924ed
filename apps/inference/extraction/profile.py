"""Everything that can be worked out from a field's definition alone, once per field."""

import re
from dataclasses import dataclass
from functools import lru_cache

from apps.inference.extraction.familiar import Attribute, attribute_for
from apps.inference.extraction.meaning import phrase_vectors, word_vectors
from apps.inference.extraction.others import UNKNOWN, group_of
from apps.inference.extraction.types import FieldSpec
from apps.inference.extraction.words import (
    FUNCTION_WORDS,
    content_words,
    pattern,
    plain,
    stem,
    terms_in,
    word_set,
)
from apps.inference.runtime import Floats

MAX_DESCRIPTION_CHARACTERS = 300
# Words that say what shape a value has, not what it is about.
GENERIC = word_set("""
    date day number count amount type kind preferred preference preferences current usual main
    primary default range level status opt needed wanted required
""")
WISH = pattern(r"\b(?:wants?|needs?|like|prefer\w*|look|looking|book|wish|search|order)\b")
AVERSION = pattern(r"\b(?:allerg|intoleran|dislik|avoid|restrict|exclu|hate|can't|cannot|don't)")
PLACE = pattern(r"\b(?:city|town|area|location|destination|region|country|neighbou?rhood)$")
WHERE = pattern(r"\b(?:where|whereabouts|(?:which|what) (?:area|city|town|location))\b")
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
THIRD_PERSON_VERBS = {"has": "have", "is": "am"} | {
    f"{verb}s": verb for verb in ("want", "need", "own", "like", "prefer", "use", "accept")
}


@dataclass(frozen=True, eq=False)
class Profile:
    spec: FieldSpec
    label: str
    familiar: Attribute | None
    is_wish: bool  # about what the person wants, as opposed to what is true of them
    is_aversion: bool  # filled by "I can't have nuts"
    relations: frozenset[str]  # whom it is about, when that is not the person
    is_place: bool
    keyword_stems: tuple[str, ...]  # of the words that the label is about
    keyword_vectors: Floats
    vocabulary: frozenset[str]  # the stems of the label and the purpose
    cues: tuple[re.Pattern[str], ...]  # a value follows these
    asked_by: re.Pattern[str] | None
    question: str  # for the reader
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
    terms = [term for term in terms_in(label) if term not in FUNCTION_WORDS]
    keywords = (
        [term.removesuffix("'s") for term in terms if term not in GENERIC] or terms or [label]
    )
    familiar = attribute_for(label)
    describes_value = not re.match(r"(?i)(?:to|so|for|used|we|helps?|lets?)\b", subject)
    claims = _claims(spec.type, label, subject, familiar)
    is_wish = bool(
        (describes_value and WISH.search(subject)) or (not familiar and WISH.search(label))
    )
    is_place = bool(PLACE.search(label))
    return Profile(
        spec=spec,
        label=label,
        familiar=familiar,
        is_wish=is_wish,
        is_aversion=spec.type != "yes_no" and bool(AVERSION.search(f"{label} {subject}")),
        relations=_relations(label),
        is_place=is_place,
        keyword_stems=tuple(map(stem, keywords)),
        keyword_vectors=word_vectors(keywords),
        vocabulary=frozenset(map(stem, content_words(f"{spec.label} {purpose}") + keywords)),
        cues=(
            _label_cue(keywords[-1], terms[-1] if terms else label),
            *([familiar.cue] if familiar else []),
        ),
        asked_by=WHERE if is_place and is_wish else familiar.asked_by if familiar else None,
        question=(
            f"What {label} does the customer want?"
            if is_wish
            else f"What {'are' if spec.type == 'list' else 'is'} the customer's {label}?"
        ),
        description_vectors=phrase_vectors([label, f"{label}. {purpose}"]),
        example_vectors=phrase_vectors(familiar.examples if familiar else ()),
        lookalike_vectors=phrase_vectors(familiar.lookalikes if familiar else ()),
        claims=claims,
    )


def in_first_person(text: str) -> str:
    """The organization's or the assistant's words, as the person would say them."""
    swapped = rf"(?i)\b(?:{'|'.join(FIRST_PERSON)})\b"
    return re.sub(swapped, lambda match: FIRST_PERSON[match[0].lower()], text)


def _label_cue(*heads: str) -> re.Pattern[str]:
    """Matches "my bank is" and "bank:", whatever the label."""
    head = "|".join(re.escape(word) for word in heads)
    return pattern(
        rf"\b(?:(?:my|our) (?:[\w'-]+ ){{0,3}}(?:{head})s?(?: is| are|'s)\b|(?:{head}):)"
    )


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
    if asked := re.match(r"(?:do|are) you (.*)", label):
        return (in_first_person(f"I {'am ' * label.startswith('are')}{asked[1]}."),)
    first, _, rest = label.partition(" ")
    if first in THIRD_PERSON_VERBS and rest:
        return (f"I {THIRD_PERSON_VERBS[first]} {rest}.",)
    topic = re.sub(r" (?:opt[ -]in|consent|subscription|subscriber|needed|required)$", "", label)
    if stated := re.search(r"(?i)\b(?:whether|if)(?: or not)? ((?:you|your|we)\b.*)", subject):
        claim = in_first_person(stated[1]) + "."
        return (claim, f"I want {topic}.") if WISH.search(subject) else (claim,)
    if re.search(r"(?:[^t]er|or|ist|ian|ent|an)$", topic):
        return (f"I am a {topic}.",)
    if re.fullmatch(r"\w+(?:ed|ic|ant)", topic):
        return (f"I am {topic}.",)
    return (f"I want {topic}.", f"I have {topic}.")
