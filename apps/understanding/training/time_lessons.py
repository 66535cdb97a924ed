"""Trains the head that finds dates, commitments, questions about the past and signs of a change."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from apps.inference.encoder import WIDTH, Encoded
from apps.understanding.changes import BY_THE_ASSISTANT
from apps.understanding.labels import ENDING, TIME_QUESTIONS, Effect, Label, Time
from apps.understanding.sentences import FULL_STOPS, split
from apps.understanding.training import examples
from apps.understanding.training.examples import Mark, Message
from apps.understanding.training.fitting import (
    IGNORED,
    as_typed,
    fit,
    least_like,
    loss_of,
    stacked,
    tokens_in,
)
from apps.understanding.training.networks import TimeHead

EPOCHS = 5
REMARK_SHARE = 0.3
_MAY_COMPLAIN = (Label.ASK, Label.CHAT)


@dataclass
class Lesson:
    text: str
    answers: dict[str, str]  # a question that is left out is left out of the loss
    times: list[Mark] | None = None  # and so are these, if they are not known


def lessons_from(messages: Sequence[Message]) -> list[Lesson]:
    """The other examples teach what ordinary talk looks like."""
    lessons = [
        Lesson(each.text, {question: each.answer}, each.marks or None)
        for question in ("commitments", "tenses")
        for each in examples.answered(question)
    ]
    lessons += (Lesson(text, {}, marks) for text, marks in examples.dated_sentences())
    lessons *= 2
    for sequel in (each for group in examples.sequels() for each in group):
        if sequel.effect in ENDING and not sequel.said.startswith(BY_THE_ASSISTANT):
            turning = "corrects" if sequel.effect == Effect.CORRECTS else "changes"
            # "No garage here" is no complaint, but with all of these, few things would be one.
            remark = {"commitments": "remark"} if random.random() < REMARK_SHARE else {}
            lessons.append(Lesson(sequel.said, {"turning": turning, **remark}))
    for message in messages:
        for span in split(message.text):
            answers = {"turning": "none", "tenses": "now"}
            own = (part for part in message.parts if part.span.overlaps(span))
            if not any(part.label in _MAY_COMPLAIN for part in own):
                answers["commitments"] = "remark"
            lessons.append(Lesson(span.of(message.text), answers))
        questions = (span.of(message.question) for span in split(message.question))
        lessons += (Lesson(q, {"commitments": "courtesy"}) for q in questions if q.endswith("?"))
    return [replace(each, text=as_typed(each.text).rstrip(FULL_STOPS)) for each in lessons]


def label_the_undated(lessons: Sequence[Lesson], read: Mapping[str, Encoded]) -> None:
    """Many of the other sentences hold a date that nobody marked, so only the safest are used."""
    features = np.array([read[each.text].layers[:, :WIDTH].max(axis=0) for each in lessons], "f")
    unknown = [each.times is None for each in lessons]
    for at in least_like(features, [bool(e.times) for e in lessons], among=unknown, share=0.4):
        lessons[at].times = []


def train(head: TimeHead, lessons: Sequence[Lesson], read: Mapping[str, Encoded]) -> None:
    fit(
        head,
        lessons,
        lambda batch: _loss(head, batch, read),
        length=lambda each: len(read[each.text].offsets),
        epochs=EPOCHS,
    )


def _loss(head: TimeHead, batch: list[Lesson], read: Mapping[str, Encoded]) -> Tensor:
    *logits, times = head(stacked(read[each.text].layers for each in batch))
    loss = 0.4 * loss_of(times, stacked(_times_of(each, read[each.text]) for each in batch))
    for own, (question, choices) in zip(logits, TIME_QUESTIONS.items(), strict=True):
        right = [
            choices.index(each.answers[question]) if question in each.answers else IGNORED
            for each in batch
        ]
        loss = loss + loss_of(own, torch.tensor(right), 0.02)
    return loss


def _times_of(lesson: Lesson, sentence: Encoded) -> np.ndarray:
    times = np.full(len(sentence.offsets), IGNORED if lesson.times is None else Time.NONE)
    for mark in lesson.times or ():
        times[tokens_in(sentence.offsets, mark.span)] = Time[mark.key.upper()]
    return times
