"""Reads the example files, whose formats `examples/README.md` gives."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from apps.inference.proposals import FieldSpec
from apps.understanding.labels import (
    FIELD_TYPES,
    PLACES,
    PRIVACY_QUESTIONS,
    REQUEST_WORDS,
    TIME_QUESTIONS,
    Effect,
    Label,
    Leaning,
)
from apps.understanding.sentences import Span

FOLDER = Path(__file__).parent.parent / "examples"
_LABEL = re.compile(r"\{(\w+)([?^]*)\} ?")
_MARK = re.compile(r"\[((?:[^\[\]]|\[\w+\])+)\]\((\w+)(?:([=~])((?:[^()]|\([^()]*\))*))?\)")
_LEANINGS = {"": Leaning.NOTHING, "^": Leaning.OWN_WORDS, "?": Leaning.QUESTION}
_SWAP = re.compile(r"\[((?:[^\[\]]|\[\w+\])+)\]\((.+?)\)")
_TIMES = ("past", "ahead")
_EFFECTS = dict(zip("+sx>~", Effect, strict=True))


class BadExample(Exception):
    """The message names the file, the line and what is wrong."""


@dataclass(frozen=True)
class LabelledPart:
    span: Span
    label: Label
    leaning: Leaning


@dataclass(frozen=True)
class Message:
    language: str
    question: str
    text: str
    parts: list[LabelledPart]
    file: str
    conversation: int
    asked_later: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Mark:
    span: Span
    key: str
    value: str = ""
    is_implied: bool = False


@dataclass(frozen=True)
class Turn:
    language: str
    question: str
    text: str
    marks: list[Mark]


@dataclass
class Agent:
    file: str
    wordings: dict[str, list[FieldSpec]] = field(default_factory=dict)  # by key
    turns: list[Turn] = field(default_factory=list)


@dataclass(frozen=True)
class Answered:
    language: str
    answer: str
    text: str
    marks: list[Mark]
    file: str


@dataclass(frozen=True)
class Frame:
    """Words to put around a request."""

    language: str
    keeps_it_meant: bool
    before: str
    after: str


@dataclass(frozen=True)
class Meaning:
    fact: str
    same: list[str] = field(default_factory=list)
    different: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # as a request to forget it would put it


@dataclass(frozen=True)
class Sequel:
    """Something held, and something said later. A correction swaps `old` words for `new` ones."""

    held: str
    said: str
    effect: Effect
    old: Span | None = None
    new: Span | None = None


def messages(folder: Path = FOLDER) -> list[Message]:
    found: list[Message] = []
    language, question, conversation = "", "", 0
    for place, line in _lines(folder / "notes"):
        if line.startswith("@"):
            language, question, conversation = line[1:].strip(), "", conversation + 1
        elif line.startswith("Q:"):
            with _reading(place):
                found[-1].asked_later.append(line[2:].strip())
        elif line.startswith("A:"):
            question = line[2:].strip()
        else:
            with _reading(place):
                file = _file_of(place)
                found.append(
                    Message(language, question, *_without_labels(line), file, conversation)
                )
            question = ""
    return found


def _without_labels(line: str) -> tuple[str, list[LabelledPart]]:
    text, *pieces = _LABEL.split(line)
    if text:
        raise ValueError("a message starts with a label")
    parts = []
    for label, sign, words in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        span = Span(len(text), len(text := text + words))
        parts.append(LabelledPart(span, Label(label), _LEANINGS[sign[:1]]))
    return text, parts


def agents(folder: Path = FOLDER) -> list[Agent]:
    found: list[Agent] = []
    for place, line in _lines(folder / "fields"):
        cells = [cell.strip() for cell in line[1:].split("|")]
        with _reading(place):
            if line.startswith("="):
                found.append(Agent(_file_of(place)))
            elif line.startswith("+"):
                found[-1].wordings[cells[0]] = [_declared(*cells)]
            elif line.startswith("~"):
                *_, wordings = found[-1].wordings.values()
                label, purpose = cells
                wordings.append(replace(wordings[0], label=label, purpose=purpose))
            else:
                found[-1].turns.append(_turn(line, found[-1]))
    return found


def _declared(key: str, kind: str, label: str, purpose: str) -> FieldSpec:
    kind, _, listed = kind.partition(":")
    if kind not in FIELD_TYPES:
        raise ValueError(f"{kind} is no type")
    options = tuple(option.strip() for option in listed.split(",") if option.strip())
    return FieldSpec(key, label, purpose, kind, options)


def _turn(line: str, agent: Agent) -> Turn:
    language, question, marked = (cell.strip() for cell in line.split("|", 2))
    turn = Turn(language, question, *_without_marks(marked))
    for mark in turn.marks:
        spec = agent.wordings[mark.key][0]
        answers = (*spec.options, *PLACES[1:], "?") if spec.options else ("yes", "no")
        if (spec.options or spec.type == "yes_no") and mark.value not in answers:
            raise ValueError(f"{mark.key} cannot be {mark.value!r}")
    return turn


def _without_marks(marked: str) -> tuple[str, list[Mark]]:
    text, marks, read = "", [], 0
    for match in _MARK.finditer(marked):
        text += marked[read : match.start()]
        span = Span(len(text), len(text := text + match[1]))
        marks.append(Mark(span, match[2], match[4] or "", is_implied=match[3] == "~"))
        read = match.end()
    return text + marked[read:], marks


def dated_sentences(folder: Path = FOLDER) -> Iterator[tuple[str, list[Mark]]]:
    for place, line in _lines(folder / "dates"):
        with _reading(place):
            text, marks = _without_marks(line.split("|", 1)[1].strip())
            if any(mark.key not in _TIMES for mark in marks):
                raise ValueError("words are marked as past or ahead")
            yield text, marks


def answered(question: str, folder: Path = FOLDER) -> Iterator[Answered]:
    """The examples for one of `PRIVACY_QUESTIONS` or `TIME_QUESTIONS`."""
    marked_as = REQUEST_WORDS[1:] if question in PRIVACY_QUESTIONS else _TIMES
    for place, line in _lines(folder / question):
        with _reading(place):
            language, answer, marked = (cell.strip() for cell in line.split("|", 2))
            text, marks = _without_marks(marked)
            if answer not in (PRIVACY_QUESTIONS | TIME_QUESTIONS)[question]:
                raise ValueError(f"{answer} is no answer here")
            if any(mark.key not in marked_as for mark in marks):
                raise ValueError(f"words are marked as {' or '.join(marked_as)}")
            yield Answered(language, answer, text, marks, _file_of(place))


def frames(folder: Path = FOLDER) -> Iterator[Frame]:
    for place, line in _lines(folder / "frames"):
        with _reading(place):
            language, effect, text = (cell.strip() for cell in line.split("|", 2))
            before, after = text.split("{}")
            yield Frame(language, {"same": True, "none": False}[effect], before, after)


def meanings(folder: Path = FOLDER) -> list[Meaning]:
    found: list[Meaning] = []
    for place, line in _lines(folder / "meanings"):
        with _reading(place):
            text = line.split("|", 1)[1].strip()
            if line.startswith("="):
                found.append(Meaning(text))
            else:
                last = found[-1]
                {"+": last.same, "-": last.different, "?": last.names}[line[0]].append(text)
    return found


def sequels(folder: Path = FOLDER) -> list[list[Sequel]]:
    """One list for each thing held."""
    groups: list[list[Sequel]] = []
    held = ""
    for place, line in _lines(folder / "changes"):
        with _reading(place):
            text = line.split("|", 1)[1].strip()
            if line.startswith("="):
                held = text
                groups.append([])
            else:
                groups[-1].append(_sequel(held, text, _EFFECTS[line[0]]))
    return groups


def _sequel(held: str, said: str, effect: Effect) -> Sequel:
    if effect != Effect.CORRECTS:
        return Sequel(held, said, effect)
    if not (swap := _SWAP.search(said)):
        raise ValueError("a correction marks its words as [new](old)")
    old = Span(0, len(swap[2])).shifted(held.index(swap[2]))
    new = Span(0, len(swap[1])).shifted(swap.start())
    return Sequel(held, _SWAP.sub(r"\1", said), effect, old, new)


def _file_of(place: str) -> str:
    """Such as "notes/de.txt"."""
    return place.partition(":")[0]


def _lines(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
            if (line := line.strip()) and not line.startswith("#"):
                yield f"{folder.name}/{path.name}:{number}", line.replace("\\n", "\n")


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError) as error:
        raise BadExample(f"{place} does not follow the format: {error}") from None
