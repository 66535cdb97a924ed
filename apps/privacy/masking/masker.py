from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from apps.privacy.masking.folding import fold
from apps.privacy.masking.hits import Hit, digits_of
from apps.privacy.masking.kinds import PLACEHOLDER, Kind

_KINDS_KNOWN_BY_DIGITS = {Kind.PHONE, Kind.CARD, Kind.SSN}
# The bound keeps the time linear for a text built to give up one value in each pass. A short text
# is cheap to read, so it gets as many more passes as fit in the spare characters.
_PASSES, _SPARE_CHARACTERS = 4, 50_000


@dataclass(frozen=True)
class Span:
    """`start` and `end` count code points in the text as it was given."""

    start: int
    end: int
    kind: Kind
    placeholder: str


@dataclass(frozen=True)
class Masked:
    text: str
    spans: tuple[Span, ...]


def mask(text: str, *, asked: str = "") -> Masked:
    """Replace what must not be stored. Spans are in order and never overlap.

    `asked` is the question that the text answers, or the label of the field that it fills.
    """
    # Presidio and the vocabulary are slow to load, which migrations and the scheduler need not do.
    from apps.privacy.masking.analyzer import find_hits
    from apps.privacy.masking.prompts import as_statement

    masked, hits = Masked(text, ()), list[Hit]()
    # Masking one value can lay its neighbour bare, so the result is read again until it is clean.
    for _ in range(_PASSES + _SPARE_CHARACTERS // (len(text) + 1)):
        folded = fold(masked.text)
        found = list(find_hits(folded.text))
        if asked and not hits and (labelled := as_statement(asked, folded.text)):
            statement, shift = labelled
            for hit in find_hits(statement):
                if hit.start + shift >= 0:
                    found.append(hit._replace(start=hit.start + shift, end=hit.end + shift))
        if not found:
            break
        to_input = _InputOffsets(masked.spans)
        for hit in found:
            start, end = folded.original_range(hit.start, hit.end)
            hits.append(hit._replace(start=to_input(start), end=to_input(end)))
        masked = _replace(text, _merge_overlaps(hits))
    return masked


def warm_up() -> None:
    """Load the recognizers now, so that the first message does not wait for them."""
    mask("Call 2125550123 or 02079460958 about card 4111 1111 1111 1111.")


def _replace(text: str, hits: Iterable[Hit]) -> Masked:
    numbering = _Numbering(text)
    spans, pieces, position = [], [], 0
    for start, end, kind, _ in hits:
        placeholder = numbering.placeholder(kind, fold(text[start:end]).text)
        spans.append(Span(start, end, kind, placeholder))
        pieces += [text[position:start], placeholder]
        position = end
    return Masked("".join([*pieces, text[position:]]), tuple(spans))


def _merge_overlaps(hits: Iterable[Hit]) -> list[Hit]:
    """Overlapping hits become one that covers them all, so no part of either is left."""
    merged: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
        if not merged or hit.start >= merged[-1].end:
            merged.append(hit)
            continue
        earlier = merged[-1]
        is_minor_part = 2 * (hit.end - hit.start) < earlier.end - earlier.start
        surest = earlier if is_minor_part or earlier.score >= hit.score else hit
        merged[-1] = surest._replace(start=earlier.start, end=max(earlier.end, hit.end))
    return merged


class _InputOffsets:
    """Turns an offset in masked text, outside any placeholder, into the one in the input."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._ends, self._shifts = [0], [0]
        for span in spans:
            self._shifts.append(self._shifts[-1] + span.end - span.start - len(span.placeholder))
            self._ends.append(span.end - self._shifts[-1])

    def __call__(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._ends, offset) - 1]


class _Numbering:
    """One value keeps one placeholder, and none that the text already holds is used again."""

    def __init__(self, text: str) -> None:
        self._taken = set(PLACEHOLDER.findall(text))
        self._counts: Counter[Kind] = Counter()
        self._given: dict[tuple[Kind, str], str] = {}

    def placeholder(self, kind: Kind, value: str) -> str:
        key = kind, digits_of(value) if kind in _KINDS_KNOWN_BY_DIGITS else value
        while key not in self._given:
            self._counts[kind] += 1
            if (candidate := f"[{kind.name}_{self._counts[kind]}]") not in self._taken:
                self._given[key] = candidate
        return self._given[key]
