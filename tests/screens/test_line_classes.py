import pytest

from apps.privacy.screens import LineClass, line_class


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is allergic to latex", LineClass.HEALTH),
        ("Has a dentist appointment on Friday", LineClass.HEALTH),
        ("Lives in Lisbon", LineClass.LOCATION),
        ("Deliveries go to [ADDRESS_1]", LineClass.LOCATION),
        ("I'm from Porto", LineClass.LOCATION),
        ("My name is Ana", LineClass.IDENTITY),
        ("Can be reached at [PHONE_1]", LineClass.IDENTITY),
        ("I am Catholic", LineClass.IDENTITY),
        ("Prefers short answers", None),
        ("Refunds take five days", None),
    ],
)
def test_it_classes_a_line(text, expected):
    assert line_class(text) is expected
