import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.understanding.closed_forms.units import in_the_fields_unit

MONTHS_AND_YEARS = {
    "en": ("months", "years"), "de": ("Monate", "Jahre"), "fr": ("mois", "ans"),
    "es": ("meses", "años"), "pt": ("meses", "anos"), "it": ("mesi", "anni"),
    "nl": ("maanden", "jaar"), "pl": ("miesięcy", "lat"), "ru": ("месяцев", "лет"),
    "tr": ("ay", "yıl"), "id": ("bulan", "tahun"), "zh": ("个月", "年"), "ja": ("か月", "年"),
    "ko": ("개월", "년"), "ar": ("شهرًا", "سنة"), "hi": ("महीने", "वर्ष"),
}  # fmt: skip


@pytest.mark.parametrize(("months", "years"), MONTHS_AND_YEARS.values(), ids=MONTHS_AND_YEARS)
def test_months_are_not_years(months, years):
    field = "Experience: How long you have worked, in years."
    assert in_the_fields_unit(18, f"18 {months}", field) is None
    assert in_the_fields_unit(18, f"18 {years}", field) == 18


@pytest.mark.parametrize(
    ("words", "field", "fits"),
    [
        ("44 lbs", "Bag weight (kg): To work out the fee.", False),
        ("44 kg", "Bag weight (kg): To work out the fee.", True),
        ("44", "Bag weight (kg): To work out the fee.", True),
        ("44 in", "Width (cm): To pick a frame.", False),
        ("44 cm", "Width (m): To pick a frame.", False),
        ("44 cm", "Width: To help us pick a frame in time.", True),
        ("$44", "Budget: The most you will pay, in euros.", False),
        ("44 dollars", "Budget (EUR): The most you will pay.", False),
        ("44 pounds", "Budget (£): The most you will pay.", True),
        ("$44", "Top price: The most you will pay per month.", True),
        ("44k", "Income: What you earn in a year.", True),
        ("44 hours a week", "Hours: How many hours you work.", True),
    ],
)
def test_compares_with_the_fields_unit(words, field, fits):
    assert in_the_fields_unit(44, words, field) == (44 if fits else None)


@settings(deadline=None)
@given(st.text(), st.text())
def test_never_raises(words, field):
    assert in_the_fields_unit(1, words, field) in (1, None)
