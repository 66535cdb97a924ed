import pytest

from apps.understanding.targets import Entry, Targets, meant_by

ENTRIES = [
    Entry("Home city: Porto", ["I live in Porto"], "Home city"),
    Entry("I love live music"),
    Entry("I work as a nurse"),
    Entry("My sister is called Ana"),
    Entry("I eat a banana every morning"),
    Entry("我的朋友叫小明"),
]


@pytest.mark.parametrize(
    ("thing", "at"), [("where I live", 0), ("my city", 0), ("Ana", 3), ("ana", 3), ("小明", 5)]
)
def test_an_entry_with_the_very_words_is_named(thing, at):
    assert meant_by(thing, ENTRIES) == Targets([at], [])


@pytest.mark.parametrize(("thing", "at"), [("my job", 2), ("meinen Beruf", 2), ("où j'habite", 0)])
def test_an_entry_with_only_the_meaning_is_guessed(thing, at):
    assert meant_by(thing, ENTRIES) == Targets([], [at])


@pytest.mark.parametrize("thing", ["", " ", "my", "it", "I am", "?", "the", "my car"])
def test_words_that_name_nothing_held_mean_nothing(thing):
    assert meant_by(thing, ENTRIES) == Targets([], [])


def test_a_common_word_in_several_entries_is_only_a_guess():
    entries = [Entry("Ich mag das Meer"), Entry("Ana und ich lieben das Theater"), Entry("Ana")]
    assert meant_by("das", entries) == meant_by("Das", entries) == Targets([], [0, 1])
    assert meant_by("Ana", entries) == Targets([1, 2], [])


def test_a_placeholder_names_nothing():
    assert meant_by("[PHONE_1]", [Entry("My wife is on [PHONE_1]")]) == Targets([], [])
