import pytest

from apps.inference import entailment
from apps.inference.wishes import targets
from apps.inference.wishes.targets import meant_by
from benchmarks.wish_cases.cases import target_cases


@pytest.mark.parametrize(("about", "entries", "meant"), list(target_cases("tuning")))
def test_it_finds_the_bundled_cases(about, entries, meant):
    assert set(meant_by(about, entries)) == meant


def test_a_declared_detail_comes_before_a_sentence():
    assert meant_by("where I live", ["I live in Porto", "Home city: Porto"]) == [1, 0]


@pytest.mark.parametrize("about", ["", " ", "my", "it", "I am", "?", "the"])
def test_words_that_name_nothing_mean_nothing(about):
    assert meant_by(about, ["I am here", "My cat likes it", "The end", ""]) == []


def test_each_of_several_things_is_found():
    entries = ["Name: Sam", "I smoke", "I live in Porto", "I like tea"]
    assert meant_by("my address and I smoke", entries) == [2, 1]
    assert meant_by("my name and address", entries) == [0, 2]


def test_a_joint_subject_is_not_two_things():
    entries = ["My wife is called Ana", "My wife and I live in Porto"]
    assert meant_by("my wife and I live in Porto", entries) == [1]


def test_a_name_is_found_without_its_accents_and_in_any_script():
    assert meant_by("Zoe", ["My niece is Zoë", "I like Zoetrope"]) == [0]
    assert meant_by("小明", ["我的朋友叫小明", "我喜欢茶"]) == [0]


def test_model_calls_are_bounded(monkeypatch):
    calls = []
    monkeypatch.setattr(
        targets, "judge", lambda *pair: calls.append(pair) or entailment.judge(*pair)
    )
    meant_by("I like tea", [f"I drank tea on day {day}" for day in range(60)])
    assert len(calls) == targets.MAX_MODEL_CALLS
