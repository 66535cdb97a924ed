"""Everything that can be worked out from a field's definition alone, once per field."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from apps.inference.extraction.claims import WISH, claims_for
from apps.inference.extraction.familiar import Attribute, attribute_for
from apps.inference.extraction.meaning import phrase_vectors
from apps.inference.extraction.others import UNKNOWN, group_of
from apps.inference.extraction.sorts import NAME, PLACES, Sort, sort_of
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
from apps.inference.lexicon import get_lexicon
from apps.inference.runtime import Floats

MAX_DESCRIPTION_CHARACTERS = 300
KINDRED = 0.33
NEAR = 0.42  # the similarity below which two words are unrelated
# Words that say what shape a value has, not what it is about.
GENERIC = word_set("""
    date day number count amount type kind preferred preference preferences current currently usual
    main primary default range level status opt needed wanted required used new favourite favorite
    particular specific today exactly interested mood full own id owns needs wants uses likes wears
    nearest closest typical ideal best chosen
""")
AVERSION = pattern(r"\b(?:allerg|intoleran|dislik|avoid|restrict|exclu|hate|can't|cannot|don't)")
# The part of a purpose that says why, which tells nothing about the value.
REASON = pattern(r"""
    (?:,? so (?:that )?(?:we|i|you|the)\b|,? in order to|, (?:to|for|so) |[.;:(]).*
    |^(?:to|so|for|used|we|helps?|lets?)\b.*
""")
SETTING_OUT = pattern(
    r"\b(?:start|begin|check.?in|depart|origin|pick.?up|outbound|leave from|from$)"
)
ARRIVING = pattern(r"\b(?:end\b|check.?out|return|drop.?off|until|destination|(?:ing|go) to$)")


@dataclass(frozen=True, eq=False)
class Terms:
    stems: tuple[str, ...]
    neighbours: tuple[dict[str, float], ...]  # for each term, its similarity to nearby words
    nearest: dict[str, float]  # the same for all terms at once

    @classmethod
    def of(cls, words: Iterable[str]) -> "Terms":
        distinct = list(dict.fromkeys(words))
        neighbours = tuple(map(_neighbours_of, distinct))
        pairs = sorted((pair for each in neighbours for pair in each.items()), key=lambda p: p[1])
        return cls(tuple(map(stem, distinct)), neighbours, dict(pairs))

    def likeness(self, words: Iterable[str]) -> float:
        """The similarity of the closest pair, or 0 if none is near."""
        return max([self.nearest.get(word, 0) for word in words], default=0)


@dataclass(frozen=True, eq=False)
class Profile:
    spec: FieldSpec
    label: str
    familiar: Attribute | None
    sort: Sort
    is_wish: bool  # about what the person wants, as opposed to what is true of them
    is_aversion: bool  # filled by "I can't have nuts"
    relations: frozenset[str]  # the people or pets that its label mentions
    is_about_relation: bool  # "Partner's name", but not "Number of children"
    side: str  # "from" or "to", when it is one end of a journey or a period
    keywords: Terms  # what the label is about
    keyword_shares: tuple[float, ...]
    subject: Terms  # those, and the words with which the purpose describes the value
    vocabulary: Terms  # every word of the label and the purpose
    question: str  # for the reader
    claims: tuple[str, ...]  # for the entailment model
    description_vectors: Floats
    kindred: dict[str, float]  # words that resemble the description, and so could be values
    example_vectors: Floats
    lookalike_vectors: Floats

    @property
    def is_place(self) -> bool:
        return self.sort in PLACES

    def concerns(self, group: str) -> bool:
        return group in self.relations or (UNKNOWN in self.relations and group != "pet")


@lru_cache(maxsize=1024)
def profile_of(spec: FieldSpec) -> Profile:
    label = _plain_label(spec.label or spec.key)
    purpose = plain(spec.purpose[:MAX_DESCRIPTION_CHARACTERS])
    subject = REASON.sub("", purpose).strip()
    terms = [term.removesuffix("'s") for term in terms_in(label) if term not in FUNCTION_WORDS]
    keywords = list(dict.fromkeys([t for t in terms if t not in GENERIC] or terms or [label]))
    described = [word for word in content_words(subject) if word not in GENERIC]
    rarities = [(get_lexicon().rarity(word) + 0.02) ** 0.5 for word in keywords]
    is_wish = bool(WISH.search(subject))
    familiar = attribute_for(label, is_wish=is_wish)
    is_wish = is_wish or (not familiar and bool(WISH.search(label)))
    sort = familiar.sort if familiar else sort_of(label)
    relations = _relations(label)
    description_vectors = phrase_vectors([label, f"{label}. {purpose}"])
    return Profile(
        spec=spec,
        label=label,
        familiar=familiar,
        sort=sort,
        is_wish=is_wish,
        is_aversion=spec.type != "yes_no" and bool(AVERSION.search(f"{label} {subject}")),
        relations=relations,
        is_about_relation=bool(relations)
        and ("'" in label or sort is NAME or _is_detail(label, relations)),
        side=_side(label) or _side(subject),
        keywords=Terms.of(keywords),
        keyword_shares=tuple(rarity / sum(rarities) for rarity in rarities),
        subject=Terms.of([*keywords, *described]),
        vocabulary=Terms.of(
            [
                *keywords,
                *content_words(f"{spec.label[:99]} {purpose}"),
                *["called"] * (sort is NAME),
            ]
        ),
        question=(
            f"What {label} does the customer want?"
            if is_wish
            else f"What {'are' if spec.type == 'list' else 'is'} the customer's {label}?"
        ),
        claims=claims_for(spec.type, label, subject, familiar),
        description_vectors=description_vectors,
        kindred=_like_examples(sort.examples) | _kindred(description_vectors),
        example_vectors=_vectors_of(sort.examples),
        lookalike_vectors=_vectors_of(sort.lookalikes),
    )


@lru_cache(maxsize=2048)
def _neighbours_of(term: str) -> dict[str, float]:
    return get_lexicon().neighbours(phrase_vectors([term])[0], NEAR)


_vectors_of = cache(phrase_vectors)


def _kindred(description_vectors: Floats) -> dict[str, float]:
    label, whole = (get_lexicon().neighbours(each, KINDRED) for each in description_vectors)
    return {word: max(label.get(word, 0), whole.get(word, 0)) for word in label | whole}


@cache
def _like_examples(examples: tuple[str, ...]) -> dict[str, float]:
    vectors = _vectors_of(examples)
    return {word: NEAR for each in vectors for word in get_lexicon().neighbours(each, NEAR)}


def _plain_label(label: str) -> str:
    label = plain(label[:MAX_DESCRIPTION_CHARACTERS]).lower().replace("_", " ")
    label = re.sub(r"\(.*?\)|^(?:what(?:'s| is| are) )?(?:your|my) |[{}]", "", label)
    return label.strip(" ?:.") or "detail"


def _relations(label: str) -> frozenset[str]:
    groups = {group_of(word) for word in content_words(label)} - {"", "colleague"}
    if re.search(r"emergency|next of kin|family|household", label):
        groups.add(UNKNOWN)
    return frozenset(groups)


def _is_detail(label: str, relations: frozenset[str]) -> bool:
    if UNKNOWN in relations and "emergency" not in label:
        return False
    return bool(re.search(r"\b(?:age|birth\w*|breed|weight|school|phone|e-?mail|size)s?$", label))


def _side(description: str) -> str:
    return "from" if SETTING_OUT.search(description) else "to" * bool(ARRIVING.search(description))
