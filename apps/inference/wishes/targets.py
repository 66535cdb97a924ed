"""Finds the stored entries that a person's words refer to.

They are then deleted, so an entry must hold what was named: being on a like subject is not enough.
"""

import re
from collections.abc import Sequence

from apps.inference.english.meaning import closest, listed_form
from apps.inference.english.words import content_words, plain
from apps.inference.entailment import judge
from apps.inference.lexicon import get_lexicon
from apps.inference.ranking.terms import UNSPACED, fold, stems_of
from apps.inference.statements.voice import in_first_person
from apps.inference.wishes.entries import OTHER, Entry, key_stems, read_entry
from apps.inference.wishes.phrases import is_name, rule
from apps.inference.wishes.topics import COMPANY, TOPICS, Topic, as_noun, topic_named

MAX_ABOUT_CHARACTERS = 300
MAX_THINGS = 4
MAX_MODEL_CALLS = 4  # for each thing
ENTAILMENT = 0.8
RELATED_WORD = 0.55

CLAIM = rule(r"""
    (?:i|we) \S.*|(?:my|our) .+ (?:is|are|was|has|lives?|works?|likes?|loves?) .+
    |(?-i:[A-Z])\w+ (?:is|was|has|lives|works|likes|loves) .+
""")
NEXT_THING = rule(r",? and (?:that )?(?=(?:my|where|i)\b)|, (?=my )")
LISTED = rule(r",? and |, ")
OPENING = rule(r"(?:(?:all|any) (?:of )?)?(?:(?:my|our|the|that|an?) )?")
PAST = rule(r"\b(?:old|previous|former|last|used to|lived|worked|was|ex)\b")
WHEN = rule(r"^(?:old|previous|former|current|new) ")
WRAPPER = rule(r" (?:details?|info|information|data|stuff|situation|history|preferences?)$")
SOMEONES = rule(r"(?P<who>.+?)(?:'s|(?<=s)') (?P<what>.+)")
A_PERSON = rule(OTHER)
SOMEONE = rule(rf"my (?:\w+ )?{OTHER}(?: \w+)?")
ASKS = rule(r"(?:what|where|who|when|which|how)\b")
BEING = rule(r"^me (?:being )?")
DENIES = rule(r"\b(?:(?<!can )not|never|no|hates?|dislikes?|can not stand)\b|\bis false$")
SUITS = rule(
    r"\b(?:like|love|enjoy|prefer|adore|favou?rite|preference|preferred|fan of|hate|dislike)\b"
)
LIGHT = frozenset(
    stems_of("like love enjoy prefer preference preferred adore favourite hate dislike")
)


def meant_by(about: str, entries: Sequence[str]) -> list[int]:
    """Indexes into `entries`, best first."""
    about = " ".join(plain(about[:MAX_ABOUT_CHARACTERS]).split()).strip(".?!\"' ")
    if not about:
        return []
    read = dict(enumerate(map(read_entry, entries)))
    found = [at for at, entry in read.items() if _is_word_for_word(about, entry)]
    for part in _things_in(about)[:MAX_THINGS]:
        found += _by_meaning(part, read)
    return list(dict.fromkeys(found))


def _things_in(about: str) -> list[str]:
    parts = NEXT_THING.split(about)
    is_someone = is_name(parts[0]) or SOMEONE.fullmatch(parts[0])
    if is_someone and CLAIM.fullmatch(in_first_person(parts[-1])):
        return [about]  # "my wife and I live in Porto" is one thing, and it is not the wife
    nouns = LISTED.split(about.lower().removeprefix("my "))
    return [f"my {noun}" for noun in nouns] if all(map(topic_named, nouns)) else parts


def _is_word_for_word(about: str, entry: Entry) -> bool:
    return fold(about) == fold(plain(entry.written)).strip(".?! ")


def _by_meaning(about: str, entries: dict[int, Entry]) -> list[int]:
    if is_name(about) and not topic_named(about) and not about.lower().startswith("my "):
        return [at for at, entry in entries.items() if _mentions(entry.written, about)]
    spelled = in_first_person(BEING.sub("I am ", about))
    if CLAIM.fullmatch(spelled):
        return _stating(read_entry(spelled), entries)
    found = _concerning(as_noun(spelled) or spelled, entries)
    # A declared detail is the thing itself, and of two sentences the shorter says less besides.
    return sorted(found, key=lambda at: (not entries[at].label, len(entries[at].stems)))


def _mentions(text: str, name: str) -> bool:
    """As a whole word, and as a name: "Mark" is not in "I mark essays"."""
    word = re.compile(rf"(?<![^\W{UNSPACED}]){re.escape(fold(name))}(?![^\W{UNSPACED}])")
    capitalised = " ".join(each if not each.islower() else "-" for each in text.split())
    return bool(word.search(fold(text if text.islower() else capitalised)))


def _concerning(words: str, entries: dict[int, Entry]) -> list[int]:
    opening = OPENING.match(words)
    noun = WHEN.sub("", words[opening.end() :] if opening else words)
    found = _on(noun, entries, is_own=ASKS.match(words) is not None or noun != words)
    earlier = [at for at in found if PAST.search(entries[at].sentence)]
    return earlier if earlier and PAST.search(words) else found


def _on(noun: str, entries: dict[int, Entry], *, is_own: bool) -> list[int]:
    if parts := SOMEONES.fullmatch(noun):
        theirs = _holding(key_stems(parts["who"]), entries)
        return _of_someone(parts["what"], {at: entries[at] for at in theirs})
    bare = WRAPPER.sub("", noun)
    topic = topic_named(noun) or topic_named(bare)
    if topic in COMPANY or A_PERSON.search(noun):
        return _in_topic(topic, entries) if topic else _holding(key_stems(bare), entries)
    own = {at: entry for at, entry in entries.items() if not entry.owner}
    if topic:
        return _in_topic(topic, _narrowed(bare, topic, own))
    stems = key_stems(bare)
    found = _holding(stems, own if is_own else entries)
    if not found and "favourit" in stems:  # "my favourite seat" is also "Prefers aisle seats"
        found = [at for at in _holding(stems - LIGHT, own) if SUITS.search(own[at].sentence)]
    if not found and is_own and len(stems) > 1:  # "my trip to Paris" is "I visited Paris"
        found = _stating(read_entry(f"I had a {bare}"), own)
    return found


def _narrowed(noun: str, topic: Topic, entries: dict[int, Entry]) -> dict[int, Entry]:
    """ "My nut allergy" is one allergy, where "my home address" is just the address."""
    kind, _, head = noun.partition(" ")
    if not topic.is_named(f"some {head}") or not head or kind in ("food", "preferred", "native"):
        return entries
    return {at: entries[at] for at in _holding(key_stems(kind), entries)}


def _of_someone(noun: str, entries: dict[int, Entry]) -> list[int]:
    topic = topic_named(noun)
    return [
        at
        for at, entry in entries.items()
        if key_stems(noun) <= entry.stems or (topic and _says_of_them(topic, entry))
    ]


def _says_of_them(topic: Topic, entry: Entry) -> bool:
    """Tries each ending of "My sister Ana lives in Graz" as if the person had said it."""
    words = entry.sentence.split()
    endings = (in_first_person(" ".join(words[start:])) for start in range(1, 5))
    return bool(entry.owner) and any(map(topic.covers_sentence, endings))


def _in_topic(topic: Topic, entries: dict[int, Entry]) -> list[int]:
    return [at for at, entry in entries.items() if entry.is_on(topic)]


def _holding(stems: frozenset[str], entries: dict[int, Entry]) -> list[int]:
    return [at for at, entry in entries.items() if stems and stems <= entry.stems]


def _stating(claim: Entry, entries: dict[int, Entry]) -> list[int]:
    peers = {
        at: entry
        for at, entry in entries.items()
        if _has_the_same_subject(claim, entry) and _denies(claim) == _denies(entry)
    }
    certain = [at for at, entry in peers.items() if _plainly_states(claim, entry)]
    nearness = {at: _nearness(claim, entry) for at, entry in peers.items() if at not in certain}
    likely = sorted(nearness, key=lambda at: -nearness[at])[:MAX_MODEL_CALLS]
    return certain + [
        at
        for at in likely
        if nearness[at] >= RELATED_WORD
        and judge(f"{peers[at].sentence}.", f"{claim.sentence}.").entailment >= ENTAILMENT
    ]


def _has_the_same_subject(claim: Entry, entry: Entry) -> bool:
    if claim.owner:
        return key_stems(claim.owner) <= entry.stems
    return not entry.owner or key_stems(entry.owner) <= claim.stems


def _is_yes_or_no(entry: Entry) -> bool:
    return entry.value.lower() in ("yes", "no", "true", "false")


def _denies(entry: Entry) -> bool:
    return bool(DENIES.search(entry.sentence))


def _plainly_states(claim: Entry, entry: Entry) -> bool:
    if claim.stems in (entry.stems, key_stems(entry.label) if _is_yes_or_no(entry) else None):
        return bool(claim.stems)
    if SUITS.search(claim.sentence) and SUITS.search(entry.sentence):
        liked = claim.stems - LIGHT
        if liked and liked in (entry.stems - LIGHT, key_stems(entry.value)):
            return True
    value = key_stems(entry.value)
    if not value or not value <= claim.stems:
        return False
    return claim.stems <= entry.stems or any(
        claim.is_on(topic) and entry.is_on(topic) for topic in TOPICS if not topic.includes
    )


def _nearness(claim: Entry, entry: Entry) -> float:
    """How well the entry covers the claim's least covered word. A name or number must be there."""
    exact = key_stems(" ".join(re.findall(r"(?<= )[A-Z\d]\w*", claim.sentence)))
    if not exact <= entry.stems or not claim.stems:
        return 0.0
    lexicon = get_lexicon()
    # A shared word cannot stand for a second one too: "rock music" is not "rock climbing".
    spare = [word for word in content_words(entry.sentence) if not key_stems(word) <= claim.stems]
    held = lexicon.vectors([listed_form(word) for word in spare])
    words = content_words(claim.sentence)
    each = [
        1.0
        if key_stems(word) <= entry.stems
        else closest(lexicon.vectors([listed_form(word)]), held)
        for word in words
    ]
    # The verb may be put another way, which the model judges. The object, said last, may not.
    return min(each[-1], sum(each) / len(each)) if each else 0.0
