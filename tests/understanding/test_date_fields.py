from datetime import datetime

import pytest

from apps.inference.proposals import FieldSpec
from tests.understanding.support import captured

DELIVERY = [FieldSpec("day", "Delivery date", "The day you want your order delivered.", "date")]


@pytest.mark.parametrize(
    ("answer", "day"),
    [
        ("Tomorrow", "2019-03-02"),
        ("The day after tomorrow", "2019-03-03"),
        ("Next Tuesday", "2019-03-05"),
        ("Friday next week", "2019-03-08"),
        ("In two weeks", "2019-03-15"),
        ("The 12th", "2019-03-12"),
        ("January 5th", "2020-01-05"),
        ("25/12/2019", "2019-12-25"),
        ("03/04/2019", None),
        ("31 February 2020", None),
        ("Monday or Tuesday", None),
    ],
)
def test_a_date_resolves_against_the_turn_unless_it_is_ambiguous(answer, day):
    found = captured(answer, DELIVERY, question="When would you like it delivered?")
    assert found == ([("day", day)] if day else [])


@pytest.mark.parametrize(
    ("said_at", "day"),
    [("2024-03-01T00:30+09:00", "2024-02-29"), ("2024-02-29T15:30+00:00", "2024-02-28")],
)
def test_yesterday_follows_the_speakers_own_offset(said_at, day):
    field = [FieldSpec("adopted", "Adoption date", "When you adopted your pet.", "date")]
    found = captured("I adopted a cat yesterday", field, said_at=datetime.fromisoformat(said_at))
    assert found == [("adopted", day)]


def test_a_date_of_birth_needs_its_year():
    field = [FieldSpec("born", "Date of birth", "To check your age.", "date")]
    assert captured("I was born on 3 May", field) == []
    assert captured("I was born on 3 May 1990", field) == [("born", "1990-05-03")]
