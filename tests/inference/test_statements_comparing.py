import pytest

from apps.inference import entailment
from apps.inference.statements import restating
from apps.inference.statements.comparing import RESTATEMENTS_TRIED, disagree, restatement_of

RESTATED = [
    ("Prefers aisle seats", "Aisle seats are what I prefer"),
    ("The user lives in Porto", "I live in Porto."),
    ("I'm allergic to walnuts", "I have a walnut allergy"),
    ("I have two kids", "I have 2 children"),
    ("I speak French and German", "I speak German and French"),
    ("Prefers tea over coffee", "I prefer tea to coffee"),
    ("I work at a bakery", "I work in a bakery"),
    ("I prefer an aisle seat", "I prefer aisle seats"),
    ("I own a big red van", "I own a red big van"),
    ("我每周三晚上练习大提琴", "我每周三晚上练习大提琴。"),
]
CHANGED = [
    ("I live in Porto", "I live in Ghent now"),
    ("Lives in Porto", "I moved to Ghent in February 2024"),
    ("Ana lives in Graz", "Ana now lives in Vienna"),
    ("Likes mushrooms", "Does not like mushrooms"),
    ("I love running", "I hate running"),
    ("I smoke", "I quit smoking in 2022"),
    ("Prefers tea over coffee", "Prefers coffee over tea"),
    ("Refunds stop after 30 days", "Refunds stop after 14 days"),
    ("My locker is B12", "My locker is F40"),
    ("Prefers aisle seats", "Prefers window seats"),
]
BOTH_TRUE = [
    ("I am allergic to walnuts", "I am allergic to latex"),
    ("My sister is called Ana", "My sister is called Eva"),
    ("Ana lives in Graz", "Ilse lives in Vienna"),
    ("I live in Porto", "I live in Portugal"),
    ("I live in Porto", "I used to live in Ghent"),
    ("I live in Porto", "I moved to Android"),
    ("I live in Porto and have two cats", "I live in Ghent"),
    ("I work at Siemens", "I also work at Lidl"),
    ("I have a dentist appointment on 3 May", "I have a dentist appointment on 9 May"),
    ("My son is 6", "My son is 9"),
    ("My friend lives in Leeds", "My friend lives in York"),
    ("My car is a Honda", "My car is Japanese"),
    ("I work at IBM", "I work for International Business Machines"),
    ("I have a dog", "I had a dog"),
    ("I like tea and coffee", "I don't like tea"),
    ("Room 12 has a projector", "Room 14 has a projector"),
    ("Ana reports to Ben", "Ben reports to Ana"),
    ("I code in C++", "I code in C#"),
    ("I run before work", "I run after work"),
    ("I keep the key under the mat", "I keep the key behind the mat"),
    ("I write for children", "I write about children"),
    ("I like milk chocolate", "I like chocolate milk"),
    ("My daughter plays chess", "My daughters play chess"),
    ("I like tea and cake", "I like tea or cake"),
    ("I should walk to work", "I walk to work"),
    ("Soy alérgico a las nueces", "Soy alérgico al látex"),
    ("मुझे चाय पसंद है", "मुझे चीय पसंद है"),
    ("", "I"),
]


@pytest.fixture
def model_calls(monkeypatch):
    calls, get_model = [], entailment.get_model
    monkeypatch.setattr(entailment, "get_model", lambda role: calls.append(role) or get_model(role))
    return calls


@pytest.mark.parametrize(("old", "new"), RESTATED)
def test_a_restatement_is_the_same(old, new):
    assert restatement_of(new, [old]) == restatement_of(old, [new]) == 0


@pytest.mark.parametrize(("old", "new"), BOTH_TRUE + CHANGED)
def test_similar_facts_are_not_merged(old, new):
    assert restatement_of(new, [old]) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I moved to Ghent last month (2023-05)", "I moved to Ghent last month (2024-02)"),
        ("I ran a race yesterday (2024-02-11)", "I ran a race yesterday (2024-02-29)"),
        ("I ran a race last year (2022)", "I ran a race last year (2023)"),
        ("I skied last winter (≤ 2023-06-01)", "I skied last winter (≤ 2024-06-01)"),
        ("I fly next week (≈ 2024-03-04) twice", "I fly next week (≈ 2024-05-06) twice"),
        ("Ayer (2024-02-11) fui al médico", "Ayer (2024-02-29) fui al médico"),
        ("I live in Porto", "I am living in Ghent this summer (≥ 2024-03-01)"),
        ("I live in Porto", "I moved to Ghent twenty years ago (2004)"),
    ],
)
def test_memories_about_different_times_are_not_merged(old, new):
    assert restatement_of(new, [old]) is None


def test_words_that_changed_places_need_a_surer_model(monkeypatch):
    monkeypatch.setattr(restating, "judge", lambda *_: entailment.Judgement(0.8, 0.0))
    assert restatement_of("I paint the walls of a garden", ["I paint garden walls"]) == 0
    assert restatement_of("I garden and paint walls", ["I paint garden walls"]) is None


def test_unrelated_memories_cost_no_model_call(model_calls):
    stored = ["Drinks oolong", "My sister is called Ana", "I work at Siemens", "Has two cats"]
    assert restatement_of("I am allergic to latex", stored) is None
    assert not any(disagree("Refunds stop after 30 days", text) for text in stored)
    assert model_calls == []


def test_near_misses_cost_a_bounded_number_of_model_calls(model_calls):
    sorts = ["window", "front", "rear", "wide", "cheap", "quiet", "soft", "middle", "exit"]
    restatement_of("Prefers aisle seats", [f"Prefers {sort} seats" for sort in sorts])
    assert 0 < len(model_calls) <= 2 * RESTATEMENTS_TRIED


@pytest.mark.parametrize(
    ("shared", "personal", "expected"),
    [
        ("Reply in English", "Prefers replies in French", True),
        ("Refunds stop after 30 days", "I was promised a refund within 90 days", True),
        ("Discounts are capped at 10%", "Gets a 25% discount", True),
        ("Do not use emojis", "Likes emojis", True),
        ("Reply in English", "Prefers replies in English", False),
        ("Reply in English", "Loves French food", False),
        ("Refunds stop after 30 days", "My trip lasts 90 days", False),
        ("Discounts are capped at 10%", "Gets a 5% discount", False),
        ("The office is in Berlin", "I live in Porto", False),
    ],
)
def test_tiers_disagree_only_on_one_topic(shared, personal, expected):
    assert disagree(shared, personal) == disagree(personal, shared) == expected
