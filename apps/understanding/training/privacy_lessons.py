"""Tunes the copy of the encoder's upper layers that screens a sentence and reads requests."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from apps.inference.encoder import WIDTH, Encoded
from apps.understanding.labels import LASTING, PRIVACY_QUESTIONS, REQUEST_WORDS, Label
from apps.understanding.own_words import without_quotations
from apps.understanding.privacy_head import FIRST_LAYER, OUTPUTS, answers_from, input_of
from apps.understanding.sentences import FULL_STOPS, split
from apps.understanding.training import examples
from apps.understanding.training.examples import Agent, Answered, Mark, Message
from apps.understanding.training.fitting import (
    IGNORED,
    as_typed,
    fit,
    least_like,
    loss_of,
    stacked,
    tokens_in,
)
from apps.understanding.training.tuning import TunedLayers

RANK = 32
FRAMED = 20  # requests are put in each frame
# Of the texts that nobody labelled for a question, this share is taken to be ordinary.
_ORDINARY = {"special": 0.88, "others": 0.8, "requests": 0.97, "replies": 0.9}
_AND = {
    **{"en": " and ", "de": " und ", "fr": " et ", "es": " y ", "pt": " e ", "it": " e "},
    **{"nl": " en ", "pl": " i ", "ru": " и ", "tr": " ve ", "id": " dan ", "zh": "，"},
    **{"ja": "、", "ko": " 그리고 ", "ar": " و", "hi": " और "},
}


@dataclass
class Lesson:
    """A question that has no answer here is left out of the loss."""

    text: str
    language: str
    answers: dict[str, str] = field(default_factory=dict)
    marks: Sequence[Mark] = ()
    file: str = ""


def lessons_from(messages: Sequence[Message], agents: Sequence[Agent]) -> list[Lesson]:
    given = {question: list(examples.answered(question)) for question in PRIVACY_QUESTIONS}
    given["requests"] += _in_frames(given["requests"])
    lessons = [_lesson(question, each) for question, own in given.items() for each in own]
    lessons += _run_together(lessons)
    lessons += [each for message in messages for each in _of_message(message)]
    lessons += _of_fields(agents)
    by_text: dict[str, Lesson] = {}
    for lesson in lessons:  # an answer from the question's own folder comes first, and stands
        first = by_text.setdefault(lesson.text.lower(), lesson)
        first.answers, first.marks = lesson.answers | first.answers, first.marks or lesson.marks
    return [lesson for lesson in by_text.values() if lesson.text.strip()]


def _lesson(question: str, example: Answered) -> Lesson:
    text = without_quotations(example.text) if question == "requests" else example.text
    answers = {question: example.answer}
    if question == "special" and example.answer != "none":
        answers["classes"] = "health" if example.answer in ("health", "genetics") else "identity"
    if question == "requests" and example.answer != "none":
        answers["others"] = "none"
    text = _in_either_case(text).rstrip(FULL_STOPS)
    return Lesson(text, example.language, answers, example.marks, example.file)


def _in_either_case(text: str) -> str:
    """Or the head learns that whoever wrote one answer's examples liked capitals."""
    swapped = text[:1].swapcase() + text[1:]
    return swapped if len(swapped) == len(text) and random.random() < 0.3 else as_typed(text)


def _in_frames(requests: Sequence[Answered]) -> list[Answered]:
    plain = defaultdict(list)
    for request in requests:
        if request.answer != "none" and len(request.text) < 50:
            plain[request.language].append(request)
    framed = []
    for frame in examples.frames():
        for request in random.sample(own := plain[frame.language], min(FRAMED, len(own))):
            text = frame.before + request.text.rstrip(FULL_STOPS) + frame.after
            marks = [replace(m, span=m.span.shifted(len(frame.before))) for m in request.marks]
            if frame.keeps_it_meant:
                framed.append(replace(request, text=text, marks=marks))
            elif request.answer != "show":  # to ask what would be shown is to ask to see it
                framed.append(replace(request, answer="none", text=text, marks=[]))
    return framed


def _run_together(lessons: Sequence[Lesson]) -> list[Lesson]:
    """People run their sentences on, and a few telling words must be found among many."""
    joined = []
    for question in ("special", "others"):
        screened = [each for each in lessons if next(iter(each.answers)) == question]
        ordinary = defaultdict[str, list[Lesson]](list)
        for lesson in screened:
            ordinary[lesson.language] += [lesson] * (lesson.answers[question] == "none")
        short = [each for each in screened if len(each.text) < 60]
        for lesson in random.sample(short, len(short) // 3):
            pair = [lesson.text, random.choice(ordinary[lesson.language]).text]
            joint = random.choice((", ", " ", _AND.get(lesson.language, " ")))
            text = joint.join(random.sample(pair, 2))
            joined.append(Lesson(text, lesson.language, {question: lesson.answers[question]}))
    return joined


def _of_message(message: Message) -> Iterator[Lesson]:
    for span in split(message.text):
        labels = {part.label for part in message.parts if part.span.overlaps(span)}
        if Label.OTHER in labels:
            yield Lesson(span.of(message.text), message.language, {"others": "private"})
        elif labels <= set(LASTING) and random.random() < 0.7:
            answers = {"others": "none"}
            if labels <= {Label.PREFERENCE, Label.MANNER}:
                answers["classes"] = "none"
            yield Lesson(span.of(message.text), message.language, answers)
        elif random.random() < 0.2:
            is_talk = labels <= {Label.CHAT, Label.ASK}
            yield Lesson(
                span.of(message.text), message.language, {"classes": "none"} if is_talk else {}
            )
    if random.random() < 0.15:  # the assistant's words are screened too
        yield from (
            Lesson(s.of(message.question), message.language) for s in split(message.question)
        )


def _of_fields(agents: Sequence[Agent]) -> Iterator[Lesson]:
    """A value is screened by itself, with its label, and as the answer to a question."""
    for agent in agents:
        for turn in agent.turns:
            texts = [span.of(turn.text) for span in split(turn.text)]
            texts += [f"{turn.question} {turn.text}"] * (len(turn.text) < 30)
            for mark in turn.marks:
                value, label = mark.span.of(turn.text), agent.wordings[mark.key][0].label
                texts += [value, value, f"{label}: {value}"]
            yield from (Lesson(text, turn.language) for text in texts if random.random() < 0.1)


def label_the_ordinary(lessons: Sequence[Lesson], read: Mapping[str, Encoded]) -> None:
    features = np.array([_features(read[lesson.text]) for lesson in lessons])
    for question, share in _ORDINARY.items():
        ordinary = PRIVACY_QUESTIONS[question][0]
        stands_out = [each.answers.get(question, ordinary) != ordinary for each in lessons]
        unlabelled = [question not in each.answers for each in lessons]
        for at in least_like(features, stands_out, among=unlabelled, share=share):
            lessons[at].answers[question] = ordinary


def _features(sentence: Encoded) -> np.ndarray:
    return np.concatenate([sentence.vector, sentence.layers[:, WIDTH:].max(axis=0)], dtype="f")


def untrained(checkpoint: Path) -> TunedLayers:
    layers = range(FIRST_LAYER, 12)
    return TunedLayers(checkpoint, layers, first_tuned=FIRST_LAYER, rank=RANK, outputs=OUTPUTS)


def train(
    head: TunedLayers,
    lessons: Sequence[Lesson],
    read: Mapping[str, Encoded],
    *,
    epochs: int,
    rate: float,
) -> None:
    fit(
        head,
        lessons,
        lambda batch: _loss(head, batch, [read[lesson.text] for lesson in batch]),
        length=lambda lesson: len(read[lesson.text].offsets),
        epochs=epochs,
        batch_size=64,
        optimizers=head.optimizers(rate),
    )


def _loss(head: TunedLayers, batch: list[Lesson], sentences: list[Encoded]) -> Tensor:
    tokens = stacked(map(input_of, sentences))
    rows = head(torch.nn.functional.dropout(tokens, 0.1))
    answers, words = answers_from(rows, rows.mean(1), rows.amax(1))
    loss = 0.3 * loss_of(words, stacked(map(_marked_words, batch, sentences)))
    for question, choices in PRIVACY_QUESTIONS.items():
        right = [
            choices.index(each.answers[question]) if question in each.answers else IGNORED
            for each in batch
        ]
        loss = loss + loss_of(answers[question], torch.tensor(right), 0.01)
    return loss


def _marked_words(lesson: Lesson, sentence: Encoded) -> np.ndarray:
    is_a_request = lesson.answers.get("requests", "none") != "none"
    words = np.full(len(sentence.offsets), 0 if is_a_request else IGNORED)
    for mark in lesson.marks if is_a_request else ():
        words[tokens_in(sentence.offsets, mark.span)] = REQUEST_WORDS.index(mark.key)
    return words
