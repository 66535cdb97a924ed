"""Judges what a later statement does to something that is held.

Entailment cannot tell "moved to Leeds" from "visited Leeds", so this is learned from pairs. The
judge reads both texts together, which takes about 10 ms, so only a few pairs are put to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from apps.core.text import mentions
from apps.inference.encoder import Encoded, encode
from apps.inference.model import Floats
from apps.inference.proposals import Utterance
from apps.inference.ranking.scoring import telling_stems
from apps.inference.runtime import get_model
from apps.inference.tokenizing import END, START, Pieces
from apps.understanding import heads, time_head
from apps.understanding.labels import ENDING, Effect
from apps.understanding.notes import is_worth_keeping
from apps.understanding.reading import read
from apps.understanding.sentences import FULL_STOPS, Span
from apps.understanding.words import words_of

ENDS, IN_DOUBT, REPEATS = 0.65, 0.35, 0.5
FAR = 0.36  # a cosine, below which these chances are needed
ENDS_IF_FAR, IN_DOUBT_IF_FAR = 0.96, 0.55
SURELY_ENDS = 0.9  # for what staff wrote
ENDS_A_PART = 0.2  # of a text that says several things, which the judge is taught to leave
MAY_CHANGE, MAY_CORRECT = 0.04, 0.2
JUDGED = 3  # of the nearest things held
DOUBTS_KEPT = 3  # for each memory or value
RELATED, ON_ITS_SUBJECT, VERY_NEAR = 0.0, 0.2, 0.45  # cosines
SHARED_WORD = 0.15  # what each adds to the cosine
BY_THE_ASSISTANT = "A: "
MOST_TOKENS = 64  # of each text
OUTPUTS = 2 * len(Effect) + 2  # for each token


class Held(NamedTuple):
    text: str
    likeness: float  # its cosine with what was said


class Signs(NamedTuple):
    """What one sentence shows by itself. They only decide whether the judge is asked."""

    may_change: bool
    may_correct: bool


@dataclass(frozen=True)
class Pair:
    """The two texts as the judge reads them."""

    ids: list[int]
    held: slice  # its tokens
    said: slice
    held_offsets: list[tuple[int, int]]
    said_offsets: list[tuple[int, int]]

    @classmethod
    def of(cls, held: str, said: str) -> "Pair":
        model = get_model("encoder")  # the two have the same tokens
        first, second = (model.encode(text.rstrip(FULL_STOPS)) for text in (held, said))
        one, other = (each.ids[1:-1][:MOST_TOKENS] for each in (first, second))
        return cls(
            [START, *one, END, END, *other, END],
            slice(1, 1 + len(one)),
            slice(3 + len(one), 3 + len(one) + len(other)),
            *(each.offsets[1:-1][:MOST_TOKENS] for each in (first, second)),
        )


@dataclass(frozen=True)
class Judgement:
    chances: Sequence[float] = (1, 0, 0, 0, 0)  # of each `Effect`
    old: Span | None = None  # the held words that a correction replaces
    new: Span | None = None  # and its own words for them

    @property
    def chance_of_ending(self) -> float:
        return sum(self.chances[effect] for effect in ENDING)

    @property
    def ends(self) -> bool:
        return self.chance_of_ending > ENDS

    @property
    def is_in_doubt(self) -> bool:
        return IN_DOUBT < self.chance_of_ending <= ENDS

    @property
    def leaves(self) -> bool:
        return self.chance_of_ending <= IN_DOUBT

    @property
    def repeats(self) -> bool:
        return self.chances[Effect.REPEATS] > REPEATS

    @property
    def corrects(self) -> bool:
        """It changes one detail, and cannot be understood alone."""
        return self.ends and max(ENDING, key=self.chances.__getitem__) == Effect.CORRECTS

    def names_what_it_swaps(self, held: str, said: str) -> bool:
        """As "not Bern, Basel" does."""
        if not (self.old and self.new):
            return False
        rest = said[: self.new.start] + " " + said[self.new.end :]
        old = self.old.of(held)
        return mentions(rest, old) or bool(telling_stems(old) & telling_stems(rest))


DOUBTFUL, CORRECTION = Judgement((1 - ENDS, 0, ENDS, 0, 0)), Judgement((0, 0, 0, 0, 1))


def signs_in(sentence: Encoded) -> Signs:
    chances = time_head.chances_of("turning", sentence)
    return Signs(1 - chances["none"] > MAY_CHANGE, chances["corrects"] > MAY_CORRECT)


def worth_judging(said: str, held: Sequence[Held], *, related: float = RELATED) -> list[int]:
    """Without a sign of change, only something very near can be replaced."""
    if not held:
        return []
    least = related if signs_in(encode(said)).may_change else VERY_NEAR
    return [at for at, nearness in _nearest(said, held) if nearness > least]


def may_be_settled(said: str, owed: Sequence[Held]) -> list[int]:
    """What settles a commitment, such as "here is your quote", shows no sign of change."""
    return [at for at, nearness in _nearest(said, owed) if nearness > ON_ITS_SUBJECT]


def _nearest(said: str, held: Sequence[Held]) -> list[tuple[int, float]]:
    words = telling_stems(said)
    nearness = (
        each.likeness + SHARED_WORD * len(words & telling_stems(each.text)) for each in held
    )
    return sorted(enumerate(nearness), key=lambda each: -each[1])[:JUDGED]


def says_several_things(held: str) -> bool:
    """Ending it would lose the rest. So would ending what is too long for the judge to read."""
    if len(encode(held).offsets) > MOST_TOKENS:
        return True
    reading = read(Utterance(held, datetime.now(UTC)))
    is_many_sentences = len(reading.sentences) > 1
    claims = [part for part in reading.parts if is_many_sentences or is_worth_keeping(part)]
    return any(not part.leaning for part in claims[1:])


def corrected_by(said: str, held: Sequence[str]) -> int | None:
    """For a person who says that something is wrong, so a likely guess will do."""
    vector = encode(said).vector
    near = [Held(text, float(encode(text).vector @ vector)) for text in held]
    chances = {at: judge(held[at], said).chance_of_ending for at, _ in _nearest(said, near)}
    return max(
        (at for at in chances if chances[at] > IN_DOUBT), key=chances.__getitem__, default=None
    )


def judge_one_of_many(held: str, said: str) -> Judgement:
    """Any sign of change tempts the judge, so it must be surer where the subjects differ."""
    judgement = judge(held, said)
    if IN_DOUBT < judgement.chance_of_ending < ENDS_IF_FAR and not judgement.corrects:
        ((_, nearness),) = _nearest(
            said, [Held(held, float(encode(held).vector @ encode(said).vector))]
        )
        if nearness <= FAR:
            return DOUBTFUL if judgement.chance_of_ending > IN_DOUBT_IF_FAR else Judgement()
    return judgement


def judge(held: str, said: str) -> Judgement:
    pair = Pair.of(held, said)
    rows = get_model("field_reader").run_twin("changes", Pieces(pair.ids, []))
    chances = heads.chances(effects_from(rows.mean(axis=0), rows.max(axis=0))).tolist()
    if not Judgement(chances).corrects:
        return Judgement(chances)
    swapped = heads.chances(swaps_from(rows))[:, 1]
    old = _words_marked(held, pair.held_offsets, swapped[pair.held])
    return Judgement(chances, old, _words_marked(said, pair.said_offsets, swapped[pair.said]))


def effects_from(mean: Any, most: Any) -> Any:
    """Logits, from the whole pair and from its most telling token. Training shares this."""
    return mean[..., : len(Effect)] + most[..., len(Effect) : 2 * len(Effect)]


def swaps_from(rows: Any) -> Any:
    """For each token, logits for whether a correction swaps it."""
    return rows[..., 2 * len(Effect) :]


def _words_marked(text: str, offsets: Sequence[tuple[int, int]], chances: Floats) -> Span | None:
    """The run of tokens around the likeliest."""
    if not len(chances) or chances[first := int(chances.argmax())] < 0.5:
        return None
    last = first
    while first and chances[first - 1] > 0.5:
        first -= 1
    while last + 1 < len(chances) and chances[last + 1] > 0.5:
        last += 1
    words = words_of(text, offsets, [first, last])
    return words if words.start < words.end else None
