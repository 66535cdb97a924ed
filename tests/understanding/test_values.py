from dataclasses import replace

import pytest

from apps.inference.proposals import FieldSpec
from tests.understanding.support import CITY, DIET, captured, propose


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I live in Porto", [("city", "Porto")]),
        ("I moved to Lisbon, my card is [CARD_1]", [("city", "Lisbon")]),
        ("I used to live in Porto, but I live in Ghent now", [("city", "Ghent")]),
        ("I live in Porto. Actually no, I live in Braga.", [("city", "Braga")]),
        ("I live in Porto, sorry, I mean Braga", [("city", "Braga")]),
        ("My sister lives in Bern and I live in Basel.", [("city", "Basel")]),
        ("I’m living in São Paulo", [("city", "São Paulo")]),
        ("By the way, I live in Lisbon", [("city", "Lisbon")]),
        ("call me Sam", [("name", "Sam")]),
        ("I'm vegetarian", [("diet", "vegetarian")]),
        ("My birthday is 3 May 1990", [("birthday", "1990-05-03")]),
        ("I have two kids", [("children", 2)]),
        ("I have no kids.", [("children", 0)]),
        ("I wear size 42", [("shoe_size", 42)]),
        ("I speak French and German", [("languages", "French"), ("languages", "German")]),
        ("I'm allergic to cats but not to dogs.", [("allergies", "cats")]),
        ("Sign me up for the newsletter.", [("newsletter", True)]),
        ("I don't want the newsletter.", [("newsletter", False)]),
        ("I'm vegan and I live in Turin.", [("diet", "vegan"), ("city", "Turin")]),
    ],
)
def test_it_captures_everyday_statements(text, expected):
    assert captured(text) == expected


@pytest.mark.parametrize(
    ("label", "purpose", "kind", "options", "text", "value"),
    [
        ("Camera", "To suggest lenses.", "text", (), "My camera is a Nikon Z6.", "Nikon Z6"),
        ("Beehives", "How many hives you keep.", "number", (), "I keep six hives.", 6),
        ("Exam date", "To plan revision.", "date", (), "My exam is on 4 June.", "2019-06-04"),
        ("Roast", "How you like coffee.", "choice", ("Light", "Dark"), "I like dark roast", "Dark"),
        ("Gift wrap", "Whether you want gift wrap.", "yes_no", (), "I'd like gift wrap.", True),
        ("Blood type", "For donors.", "choice", ("O+", "O-"), "My blood type is O+.", "O+"),
        ("Storey", "For couriers.", "number", (), "I live on the 4th storey.", 4),
        ("Savings goal", "To plan.", "text", (), "My savings goal is a sailboat.", "sailboat"),
    ],
)
def test_it_works_from_a_fields_own_definition(label, purpose, kind, options, text, value):
    assert captured(text, [FieldSpec("it", label, purpose, kind, options)]) == [("it", value)]


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Where do you live?", "Wellington", [("city", "Wellington")]),
        ("How many children do you have?", "Two.", [("children", 2)]),
        ("Would you like our newsletter?", "Yes please!", [("newsletter", True)]),
        ("Would you like our newsletter?", "No.", [("newsletter", False)]),
        ("Do you want to unsubscribe from the newsletter?", "Yes.", [("newsletter", False)]),
        ("Would you like our newsletter?", "Maybe later.", []),
        ("Would you like a receipt?", "Yes please.", []),
        ("Which city are you flying to?", "Rome", []),
        ("Where does your brother live?", "In Oslo.", []),
        ("What's your name?", "I'd rather not say.", []),
        ("", "Wellington", []),
    ],
)
def test_a_short_answer_means_what_the_question_asked(question, answer, expected):
    assert captured(answer, question=question) == expected


def test_each_end_of_a_journey_goes_to_its_own_field():
    fields = [
        FieldSpec("origin", "Departure city", "The city you leave from.", "text"),
        FieldSpec("to", "Destination city", "The city you are travelling to.", "text"),
    ]
    found = captured("I need a train from Leeds to Bristol.", fields)
    assert found == [("origin", "Leeds"), ("to", "Bristol")]


def test_a_field_about_a_relation_takes_only_their_detail():
    partner = [FieldSpec("partner", "Partner's name", "For gift ideas.", "text")]
    assert captured("My wife's name is Anneke.", partner) == [("partner", "Anneke")]
    assert captured("My name is Anneke.", partner) == []


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("Hi! Just so you know, I live in Lisbon. Is it going to rain?", "I live in Lisbon"),
        ("I moved to Lisbon, my card is [CARD_1]", "I moved to Lisbon"),
        ("Well, I’m vegan these days, so no cheese.", "I’m vegan these days"),
    ],
)
def test_the_quote_is_the_shortest_support_word_for_word(text, quote):
    assert [proposal.quote for proposal in propose(text)] == [quote]


def test_it_guesses_only_where_the_field_allows_and_says_so():
    text = "I never eat meat"
    assert propose(text, [DIET]) == []
    [guess] = propose(text, [replace(DIET, may_infer=True)])
    assert (guess.value, guess.inferred) == ("vegetarian", True)


def test_an_outright_statement_is_not_marked_as_a_guess():
    [proposal] = propose("I live in Porto", [replace(CITY, may_infer=True)])
    assert not proposal.inferred


def test_a_visit_is_not_even_a_guess_at_a_home():
    assert propose("I'm visiting Rome", [replace(CITY, may_infer=True)]) == []
