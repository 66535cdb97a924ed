"""Fits ranking to what capture writes: each notes file is one person's memories."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

import numpy as np
import torch

from apps.inference.encoder import WIDTH, encode
from apps.inference.model import Floats
from apps.inference.packing import hashed, unpacked
from apps.inference.proposals import Utterance
from apps.inference.ranking import scoring
from apps.inference.ranking.query import read_query
from apps.inference.ranking.terms import stems_of, terms_of
from apps.understanding.heads import WEIGHTS
from apps.understanding.notes import notes_in
from apps.understanding.reading import read
from apps.understanding.training.examples import Message, Turn

COMMON_SHARE = 0.015  # of a language's messages; a word in more of them tells little
ECHOED_WORDS = (0, 0, 1, 1)
SHARPNESS = 15  # turns cosines into log-odds
STIFFNESS = 0.02  # holds the map near to changing nothing
_NOW = datetime(2030, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Person:
    texts: list[str]
    conversations: np.ndarray
    vectors: Floats
    questions: list[str]
    asked: Floats  # their vectors
    answers: np.ndarray  # questions x texts


def train(messages: Sequence[Message], turns: Sequence[Turn]) -> None:
    fitted = json.loads(scoring.FITTED.read_text(encoding="utf-8"))
    _save(fitted := fitted | {"common": _common_stems([*messages, *turns])})
    people = list(_people(messages))
    np.save(WEIGHTS / "toward_answers.npy", _map_of(people).astype(np.float16))
    # The weights see each half through the other half's map, or they would trust meaning too much.
    halves = (people[::2], people[1::2])
    problems = [
        problem
        for own, other in zip(halves, map(_map_of, reversed(halves)), strict=True)
        for person in own
        for problem in _problems(person, other)
    ]
    _save(fitted | {"weights": _weights(problems, list(fitted["weights"]))})


def _save(fitted: dict[str, object]) -> None:
    scoring.FITTED.write_text(json.dumps(fitted, ensure_ascii=False, indent=2) + "\n", "utf-8")
    scoring.fitted.cache_clear()


def _common_stems(said: Iterable[Message | Turn]) -> str:
    """Of languages other than English, whose grammar words are never stored."""
    by_language = defaultdict(list)
    for each in said:
        by_language[each.language].append(stems_of(each.text))
    common = {
        stem
        for language, texts in by_language.items()
        for stem, count in Counter(stem for stems in texts for stem in stems).items()
        if language != "en" and count > COMMON_SHARE * len(texts) and not stem.isdecimal()
    }
    return " ".join(sorted(common))


def _people(messages: Sequence[Message]) -> Iterator[Person]:
    for _, group in groupby(messages, lambda message: message.file):
        own = list(group)
        if not any(message.asked_later for message in own):
            continue
        kept = [
            (message, note.text)
            for message in own
            for note in notes_in(read(Utterance(message.text, _NOW, message.question))).values()
        ]
        sources = [message for message, _ in kept]
        asked = [
            (message, each) for message in own if message in sources for each in message.asked_later
        ]
        yield Person(
            [text for _, text in kept],
            np.array([message.conversation for message in sources]),
            np.array([encode(text).vector for _, text in kept]),
            [question for _, question in asked],
            np.array([encode(question).vector for _, question in asked]),
            np.array([[source is message for source in sources] for message, _ in asked]),
        )


def _map_of(people: Sequence[Person]) -> Floats:
    """The matrix that brings questions nearest to their answers."""
    change = torch.zeros(WIDTH, WIDTH, requires_grad=True)

    def loss() -> torch.Tensor:
        total = torch.zeros(())
        for person in people:
            asked = torch.from_numpy(person.asked)
            sought = torch.nn.functional.normalize(asked + asked @ change, dim=-1)
            total = total + _missed(
                SHARPNESS * sought @ torch.from_numpy(person.vectors).T, person.answers
            )
        return (
            total / sum(len(each.questions) for each in people) + STIFFNESS * change.square().sum()
        )

    _minimise(change, loss)
    return (change.detach() + torch.eye(WIDTH)).numpy()


Problem = tuple[dict[str, Floats], np.ndarray]  # each signal for each memory, and which answer


def _problems(person: Person, toward_answers: Floats) -> Iterator[Problem]:
    stored = [set(terms_of(text)) for text in person.texts]
    lengths = np.array([len(terms) for terms in stored])
    all_terms = unpacked(b"".join(map(hashed, stored)))
    for question, asked, answers in zip(
        person.questions, person.asked, person.answers, strict=True
    ):
        query = read_query(f"{question} {_echo_of(person.texts[answers.argmax()])}", _NOW)
        memories = scoring.Memories(
            similarity=person.vectors @ (asked @ toward_answers),
            matches=np.array([[term in terms for term in query.terms] for terms in stored]),
            lengths=lengths,
            conversations=person.conversations,
            occurred=np.full(len(stored), np.nan),
            terms=all_terms,
            term_owners=np.repeat(np.arange(len(stored)), lengths),
        )
        yield scoring.signals(query, memories), answers


def _echo_of(answer: str) -> str:
    """The examples avoid the answer's words on purpose, but real questions often repeat some."""
    words = [word for word in answer.split() if scoring.telling_stems(word)]
    return " ".join(random.sample(words, min(len(words), random.choice(ECHOED_WORDS))))


def _weights(problems: Sequence[Problem], names: list[str]) -> dict[str, float]:
    tables = [
        (
            torch.tensor(np.column_stack([signals[name] for name in names]), dtype=torch.float32),
            answers,
        )
        for signals, answers in problems
    ]
    weights = torch.zeros(len(names), requires_grad=True)

    def loss() -> torch.Tensor:
        missed = torch.stack([_missed(table @ weights, answers) for table, answers in tables])
        return missed.mean() + 1e-3 * weights.square().sum()

    _minimise(weights, loss)
    return {name: round(weight, 2) for name, weight in zip(names, weights.tolist(), strict=True)}


def _missed(odds: torch.Tensor, answers: np.ndarray) -> torch.Tensor:
    """The loss of picking by these log-odds. Every memory of the answering message is wanted."""
    shares = torch.from_numpy(answers / answers.sum(axis=-1, keepdims=True))
    return -(odds.log_softmax(-1) * shares).sum()


def _minimise(parameter: torch.Tensor, loss: Callable[[], torch.Tensor]) -> None:
    optimizer = torch.optim.LBFGS([parameter], max_iter=30, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value

    optimizer.step(step)
