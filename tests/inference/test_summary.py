import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.inference.summary import summarise
from benchmarks.summary_cases.cases import conversations

CONVERSATIONS = list(conversations("tuning"))
SAID = [text for messages, _ in CONVERSATIONS for _, text in messages]
MESSAGES = st.lists(
    st.tuples(st.sampled_from(["user", "assistant"]), st.sampled_from(SAID) | st.text()),
    max_size=12,
)


def text_of(summary):
    return " ".join(text for _, text in summary)


@pytest.mark.parametrize(("messages", "needs"), CONVERSATIONS)
def test_it_keeps_what_a_later_turn_needs(messages, needs):
    summary = text_of(summarise(messages, most_characters=450))
    assert [need for need in needs if need not in summary] == []


@given(MESSAGES, MESSAGES, st.integers(0, 600))
def test_it_is_word_for_word_in_order_and_within_size(earlier, messages, size):
    summary = summarise(messages, earlier=earlier, most_characters=size)
    assert len(text_of(summary)) <= size
    unread = [*earlier, *messages]
    for role, text in summary:
        while unread[0][0] != role or text not in unread[0][1]:
            unread.pop(0)
        unread[0] = (role, unread[0][1].partition(text)[2])


def test_greetings_and_filler_leave_nothing():
    messages = [
        ("user", "Hi there! How are you?"),
        ("assistant", "Hello! How can I help you today?"),
        ("user", "Great, thanks. Bye!"),
    ]
    assert summarise(messages) == []


def test_a_short_answer_stays_with_its_question():
    messages = [("assistant", "Do you want checked bags?"), ("user", "No.")]
    assert summarise(messages) == messages
    assert summarise(messages, most_characters=26) == []


def test_a_repeat_is_kept_once():
    messages = [("user", "I need a room in Oslo.")] * 2000
    assert summarise(messages) == messages[:1]


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("I want breakfast included.", "I don't want breakfast included."),
        ("I need a table for 4.", "I need a table for 6."),
    ],
)
def test_a_change_of_mind_is_not_a_repeat(first, then):
    assert summarise([("user", first), ("user", then)])[-1] == ("user", then)


def test_the_last_word_stands_when_someone_changes_back():
    said = ["I need a table for 4.", "I need a table for 6.", "I need a table for 4."]
    assert summarise([("user", text) for text in said])[-1] == ("user", said[-1])


def test_an_earlier_summary_competes_for_room():
    earlier = [("user", "My budget is 300 euros."), ("assistant", "Prices tend to vary by season.")]
    new = [("assistant", "I have booked TP764 for 15 March.")]
    assert summarise(new, earlier=earlier, most_characters=60) == [earlier[0], *new]


def test_a_sentence_that_cannot_fit_is_left_out_whole():
    messages = [("user", "very long " * 10_000), ("user", "I leave on Friday.")]
    assert summarise(messages) == messages[1:]


@pytest.mark.parametrize(
    "sentences",
    [
        ["我想订三月五日去上海的机票。", "预算是两千元。"],
        ["मुझे दिल्ली जाना है।", "मेरा बजट कम है।"],
        ["Dr. Berg charges 4.50 a minute.", "I land at 9 a.m. on Friday."],
    ],
)
def test_it_cuts_between_sentences_in_any_script(sentences):
    assert summarise([("user", " ".join(sentences))]) == [("user", each) for each in sentences]
