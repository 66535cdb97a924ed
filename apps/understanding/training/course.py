"""From the examples to the files in `weights/`."""

import json
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from apps.inference.encoder import WIDTH, Encoded
from apps.inference.runtime import get_model
from apps.inference.store import ADAPTERS, BRANCHES, ENCODER, TWINS, checkpoint_of
from apps.understanding import changes, meanings, shortlist
from apps.understanding.heads import WEIGHTS
from apps.understanding.labels import Label
from apps.understanding.sentences import asking_part, split
from apps.understanding.training import (
    change_lessons,
    examples,
    meaning_lessons,
    privacy_lessons,
    ranking_lessons,
    reader_lessons,
    sentence_lessons,
    shortlist_lessons,
    time_lessons,
)
from apps.understanding.training.examples import Turn
from apps.understanding.training.fitting import as_typed, encoded, export
from apps.understanding.training.networks import SentenceHead, ShortlistHead, TimeHead
from apps.understanding.training.shortlist_lessons import Wordings

SEED = 1
READER_PASSES, TOUCH_UP_PASSES = 5, 8
_GIVING_NO_VALUE = (Label.CHAT, Label.BORROWED)


class Course:
    """All the examples, read by the encoder."""

    def __init__(self) -> None:
        self.messages = [replace(m, text=as_typed(m.text)) for m in examples.messages()]
        self.agents = examples.agents()
        for agent in self.agents:
            agent.turns = [replace(turn, text=as_typed(turn.text)) for turn in agent.turns]

    @cached_property
    def read(self) -> dict[str, Encoded]:
        return encoded(self._texts())

    @cached_property
    def scale(self) -> tuple[torch.Tensor, torch.Tensor]:
        return _scale_of(self.read)

    def _texts(self) -> Iterator[str]:
        said: list[examples.Message | examples.Turn] = [
            *self.messages,
            *(turn for agent in self.agents for turn in agent.turns),
        ]
        for text in (each.text for each in said):
            yield from (span.of(text) for span in split(text))
        yield from (asking_part(each.question) for each in said)

    def train_sentences(self) -> None:
        lessons = [
            each for m in self.messages for each in sentence_lessons.of_message(m, self.read)
        ]
        lessons += list(sentence_lessons.in_other_company(lessons))
        head = SentenceHead(*self.scale)
        sentence_lessons.train(head, lessons)
        export(head, sentence_lessons.inputs_of(lessons[:1]), WEIGHTS / "sentences.onnx")

    def train_time(self) -> None:
        lessons = time_lessons.lessons_from(self.messages)
        read = encoded(lesson.text for lesson in lessons)
        time_lessons.label_the_undated(lessons, read)
        time_lessons.train(head := TimeHead(*_scale_of(read)), lessons, read)
        export(head, [torch.ones(1, 3, 3 * WIDTH)], WEIGHTS / "time.onnx")

    def train_changes(self) -> None:
        with checkpoint_of("field_reader") as checkpoint:
            judge = reader_lessons.Reader(checkpoint, changes.OUTPUTS)
        change_lessons.train(judge, change_lessons.lessons_from(examples.sequels(), self.messages))
        judge.save_adapter(TWINS["changes"])

    def train_privacy(self) -> None:
        _teach_privacy(privacy_lessons.lessons_from(self.messages, self.agents), is_fresh=True)

    def touch_up_privacy(self, files: Collection[str]) -> None:
        lessons = privacy_lessons.lessons_from(self.messages, self.agents)
        if not (named := [lesson for lesson in lessons if lesson.file in files]):
            raise examples.BadExample(
                f"{', '.join(files)} holds no examples. Name it as FOLDER/NAME.txt."
            )
        _teach_privacy(lessons + named * (TOUCH_UP_PASSES - 1), is_fresh=False)

    def train_meaning(self) -> None:
        """Only when its file is missing: see `meanings`."""
        if not (path := WEIGHTS / f"{meanings.CURRENT}.onnx").exists():
            head = meaning_lessons.trained(examples.meanings())
            export(head, [torch.ones(1, 3, 3 * WIDTH)], path)

    def train_shortlist(self) -> None:
        np.save(WEIGHTS / "centre.npy", self.scale[0].numpy())
        lessons = [
            each
            for turn, fields in self._turns
            for each in shortlist_lessons.of_turn(turn, fields, self.read)
        ]
        shortlist_lessons.train(head := ShortlistHead(*self.scale), lessons, self._all_fields)
        sample = shortlist_lessons.inputs_of(lessons[:1], [[(self._all_fields[0][0], [])]])
        export(head, sample, WEIGHTS / "shortlist.onnx")

    def train_reader(self) -> None:
        """It comes after the shortlist, since it must learn to turn down that head's mistakes."""
        lessons = [
            each
            for turn, fields in self._turns
            for each in self._reader_lessons(turn, fields, READER_PASSES)
        ]
        _teach_reader(lessons, is_fresh=True)

    def touch_up_reader(self, files: Collection[str]) -> None:
        named = {id(turn) for each in self.agents if each.file in files for turn in each.turns}
        if not named:
            raise examples.BadExample(
                f"{', '.join(files)} holds no turns. Name it as fields/NAME.txt."
            )
        lessons = [
            each
            for turn, fields in self._turns
            for each in self._reader_lessons(
                turn, fields, TOUCH_UP_PASSES if id(turn) in named else 1
            )
        ]
        _teach_reader(lessons, is_fresh=False)

    def train_ranking(self) -> None:
        """It comes after the sentences, since it ranks what that head keeps."""
        ranking_lessons.train(
            self.messages, [turn for agent in self.agents for turn in agent.turns]
        )

    def _reader_lessons(
        self, turn: Turn, fields: dict[str, Wordings], passes: int
    ) -> Iterator[reader_lessons.Lesson]:
        if not (spans := split(turn.text)):
            return
        question, filled = asking_part(turn.question), {mark.key for mark in turn.marks}
        text = turn.text[: spans[-1].end]
        for key in sorted(filled) * passes:
            marks = [mark for mark in turn.marks if mark.key == key]
            yield reader_lessons.lesson_of(random.choice(fields[key]), question, text, marks)
        if not (unfilled := [wordings for key, wordings in fields.items() if key not in filled]):
            return
        asked, some = self.read.get(question), list(map(random.choice, unfilled))
        sentences = (self.read[span.of(turn.text)] for span in spans)
        odds = np.max([shortlist.odds_of(each, asked, some) for each in sentences], axis=0)
        # Above all the fields that the shortlist would wrongly pass on.
        for wordings in random.choices(unfilled, np.exp(odds / 2), k=passes):
            yield reader_lessons.lesson_of(random.choice(wordings), question, text, [])

    @cached_property
    def _agents_fields(self) -> list[dict[str, Wordings]]:
        return [
            {key: list(map(shortlist.describe, specs)) for key, specs in agent.wordings.items()}
            for agent in self.agents
        ]

    @cached_property
    def _all_fields(self) -> list[Wordings]:
        return [wordings for fields in self._agents_fields for wordings in fields.values()]

    @cached_property
    def _turns(self) -> list[tuple[Turn, dict[str, Wordings]]]:
        """With their fields. Small talk gives no field a value, whichever are declared."""
        pairs = zip(self.agents, self._agents_fields, strict=True)
        turns = [(turn, fields) for agent, fields in pairs for turn in agent.turns]
        chance = random.Random(SEED)
        for message in self.messages:
            is_small_talk = all(part.label in _GIVING_NO_VALUE for part in message.parts)
            if is_small_talk and 30 < len(message.text) < 200:  # a short answer may well be a value
                turn = Turn(message.language, message.question, message.text, [])
                turns.append((turn, chance.choice(self._agents_fields)))
        return turns


def _scale_of(read: dict[str, Encoded]) -> tuple[torch.Tensor, torch.Tensor]:
    some = np.concatenate([each.layers for each in list(read.values())[::10]], dtype="f")
    return torch.from_numpy(some.mean(axis=0)), torch.from_numpy(some.std(axis=0))


def _teach_reader(lessons: Sequence[reader_lessons.Lesson], *, is_fresh: bool) -> None:
    with checkpoint_of("field_reader") as checkpoint:
        reader = reader_lessons.Reader(checkpoint)
    if not is_fresh:
        reader.load_adapter(ADAPTERS["field_reader"])
    reader_lessons.train(reader, lessons, rate=2e-3 if is_fresh else 3e-4)
    reader.save_adapter(ADAPTERS["field_reader"])


def _teach_privacy(lessons: Sequence[privacy_lessons.Lesson], *, is_fresh: bool) -> None:
    read = encoded(lesson.text for lesson in lessons)
    privacy_lessons.label_the_ordinary(lessons, read)
    with checkpoint_of("encoder") as checkpoint:
        head = privacy_lessons.untrained(checkpoint)
    if not is_fresh:
        head.load_adapter(BRANCHES["privacy"])
    epochs, rate = (5, 2e-3) if is_fresh else (1, 6e-4)
    privacy_lessons.train(head, lessons, read, epochs=epochs, rate=rate)
    head.save_adapter(BRANCHES["privacy"])


def touch_up(files: Collection[str]) -> None:
    """Goes on from the present adapters with these files often, and the rest once."""
    _seed()
    course = Course()
    if of_fields := [file for file in files if file.startswith("fields/")]:
        course.touch_up_reader(of_fields)
    if of_privacy := [file for file in files if file not in of_fields]:
        course.touch_up_privacy(of_privacy)


def train(heads: Sequence[str]) -> None:
    _seed()
    course = Course()
    for name in heads:
        _seed()  # so that a head comes out the same whether or not the other is trained
        getattr(course, f"train_{name}")()
    encoder = {"name": ENCODER, "checksum": get_model("encoder").checksum}
    (WEIGHTS / "encoder.json").write_text(json.dumps(encoder, indent=2) + "\n")


def _seed() -> None:
    random.seed(SEED)
    torch.manual_seed(SEED)
