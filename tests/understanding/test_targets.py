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
