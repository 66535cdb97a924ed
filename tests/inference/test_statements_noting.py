from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.inference.proposals import Utterance
from apps.inference.statements.noting import MAX_NOTES, Note, notes_in, requested_notes
from benchmarks.statement_cases.labelled import labelled

SAID_AT = datetime.fromisoformat("2024-03-01T00:30+09:00")
PIECES = ["I ", "live in ", "love ", "it", "this ", "my sister ", "Ana", ". ", ", ", "and ", '"']
PIECES += ["Remember that ", "yesterday ", "last week", "went to ", "\n", "’", "[CARD_1]", "我"]


def noted(text):
    return notes_in(Utterance(text, SAID_AT))


def test_a_relative_date_is_resolved_in_the_speakers_own_offset():
    assert noted("Guess what, I adopted a cat yesterday!") == [
        Note(
            "I adopted a cat on 29 February 2024",
            "episode",
            "I adopted a cat yesterday",
            date(2024, 2, 29),
        )
    ]


@pytest.mark.parametrize(
    ("message", "texts"),
    [
        ("Hi! I live in Porto and work at Siemens.", ["I live in Porto", "I work at Siemens"]),
        ("Last month, I joined a choir.", ["I joined a choir in February 2024"]),
        ("I start my new job next Monday", ["I start my new job on 4 March 2024"]),
        ("My birthday is 3 May", ["My birthday is 3 May"]),
        ("I’m vegetarian. What should I cook?", ["I'm vegetarian"]),
        ("I took up chess and it is great", ["I took up chess"]),
        ("Which parks are good for my dog?", ["I have a dog"]),
        ("Pottery is hard work, but I love it.", ["Pottery is hard work, but I love it"]),
        ("My friend Ilse lives in Graz.", ["Ilse is my friend"]),
        ("My sister is called Ana", ["My sister is called Ana"]),
        ("I visited my mother, who has dementia.", ["I visited my mother"]),
        ("I play the oboe.\n> I live in Naples", ["I play the oboe"]),
        ("I play the oboe.\nBegin forwarded message:\nI live in Naples.", ["I play the oboe"]),
        ("Vivo en Oporto. ¿Qué me recomiendas?", ["Vivo en Oporto"]),
    ],
)
def test_each_claim_stands_alone(message, texts):
    assert [note.text for note in noted(message)] == texts


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("Rowing. It helps me relax.", "Rowing helps me relax"),
        ("Ferns are tricky. They mean the world to me.", "Ferns mean the world to me"),
        ("This is Miso. He brings me so much joy.", "Miso brings me so much joy"),
        ("Look at this cake I baked!", "I baked a cake"),
        ("Here's a photo from my trip to Peru.", "I went on a trip to Peru"),
        ("The flowers are for my sister.", "I have a sister"),
        ("Wanted to let you know I joined a choir", "I joined a choir"),
        ("All good- we bought a canoe", "We bought a canoe"),
        ("When I was little, we kept bees.", "We kept bees when I was little"),
        ("I like to bake rye bread with them", "I like to bake rye bread"),
        ("Owls are amazing!", "I think owls are amazing"),
    ],
)
def test_what_is_said_indirectly_is_spelled_out(message, text):
    [note] = noted(message)
    assert note.text == text
    assert note.quote in message


@pytest.mark.parametrize(
    "message",
    [
        "I'm still looking for a flat with a garden",
        "I'm thinking about getting a kayak",
        "I'm learning Welsh right now",
        "I do yoga to relax",
        "Being near water is so calming for me",
        "It's been tough finding time for evening swims",
        "I was a nurse for ten years",
    ],
)
def test_circumstances_are_kept_whole(message):
    assert [note.text for note in noted(message)] == [message]


@pytest.mark.parametrize(
    "message",
    [
        "Here are my ferns. It helps me relax.",
        "Your garden is lovely. It helps me relax.",
        "The hotel is central. It is cheap. I like it.",
        "This is Ana. She has asthma.",
        "Those tips are amazing.",
        "Ilse is amazing.",
        "The lamp I ordered is broken.",
        "I'm looking for a flat with a garden.",
        "I'm feeling so motivated and inspired.",
        "It was great talking with you.",
    ],
)
def test_what_is_unclear_passing_or_about_others_is_skipped(message):
    assert noted(message) == []


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("I prefer aisle seats", "preference"),
        ("I have two kids", "fact"),
        ("I visited Rome", "episode"),
        ("I moved to Ghent", "fact"),  # an episode would not supersede the old home
    ],
)
def test_kinds(message, kind):
    assert [note.kind for note in noted(message)] == [kind]


@pytest.mark.parametrize(("label", "message"), labelled("turns_tuning"))
def test_only_what_is_lasting_is_noted(label, message):
    assert bool(noted(message)) == (label == "keep")


def test_a_request_keeps_what_would_be_dropped():
    assert noted("The spare key is under the pot.") == []
    utterance = Utterance("I love jazz. Remember that the spare key is under the pot.", SAID_AT)
    key = Note(
        "The spare key is under the pot", "fact", "the spare key is under the pot", None, True
    )
    assert requested_notes(utterance) == [key]
    assert notes_in(utterance) == [key, Note("I love jazz", "preference", "I love jazz")]


def test_a_long_message_gives_a_few_notes_and_its_request_first():
    filler = "".join(f"I own {count} bicycles. " for count in range(2000))
    notes = noted(f"{filler}Remember that my locker is B12. {filler}")
    assert len(notes) == MAX_NOTES
    assert notes[0].text == "My locker is B12"


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_every_quote_is_word_for_word(message):
    assert all(note.text and note.quote and note.quote in message for note in noted(message))
