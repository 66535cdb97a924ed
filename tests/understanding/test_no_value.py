import pytest

from apps.inference.proposals import FieldSpec
from tests.understanding.support import captured

PHONE = FieldSpec("phone", "Phone number", "To call you back.", "text", contact_detail=True)
EMAIL = FieldSpec("email", "Email", "To send receipts.", "text", contact_detail=True)

NOT_THE_PERSONS_VALUE = {
    "negation": ["I don't live in Berlin.", "I'm no longer vegan.", "I'm not allergic to nuts."],
    "what-if": ["If I lived in Tokyo I'd eat ramen.", "Suppose I'm vegan.", "I might go vegan."],
    "question": ["Is this soup vegan?", "Do I live in Paris?", "I live in Paris?"],
    "past": ["I used to live in Cork.", "I was vegetarian as a child."],
    "hope": ["I'd love to live in Barcelona someday.", "I want to become vegan."],
    "other person": [
        "My friend Ilse lives in Graz.",
        "Tom and Ana live in Graz",
        "I know a guy living in Graz",
        "My mum's birthday is 2 May 1961.",
        "My brother has five children.",
    ],
    "other thing": ["The company is based in Berlin", "Our office moved to Berlin"],
    "reported": ['She wrote "I live in Naples".', "You said I live in Prague."],
    "withdrawn": ["I live in Atlantis. Just kidding!"],
    "wrong sort": ["I live in Portugal.", "Call me back later.", "I moved to Android."],
}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{kind}: {text}")
        for kind, texts in NOT_THE_PERSONS_VALUE.items()
        for text in texts
    ],
)
def test_it_takes_nothing_that_is_not_true_of_the_person_now(text):
    assert captured(text) == []


def test_it_takes_nothing_from_the_assistants_words():
    assert captured("Thanks.", question="I'm a vegan at heart, so try dal.") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My number is [PHONE_1]", [("phone", "[PHONE_1]")]),
        (
            "Call me on [PHONE_1] or email [EMAIL_1]",
            [("phone", "[PHONE_1]"), ("email", "[EMAIL_1]")],
        ),
        ("My old email was [EMAIL_1], my new one is [EMAIL_2]", [("email", "[EMAIL_2]")]),
        ("My sister's number is [PHONE_1]", []),
        ("I got a call from [PHONE_1]", []),
        ("Send the invoice to my boss at [EMAIL_1]", []),
        ("My number is [CARD_1]", []),
    ],
)
def test_a_contact_field_takes_the_persons_own_placeholder_of_its_kind(text, expected):
    assert captured(text, [PHONE, EMAIL]) == expected


@pytest.mark.parametrize("kind", ["text", "list", "number"])
def test_no_other_field_takes_a_placeholder(kind):
    field = [FieldSpec("phone", "Phone number", "To call you back.", kind)]
    assert captured("My phone number is [PHONE_1]", field) == []
    assert captured("[PHONE_1]", field, question="What's your phone number?") == []
