import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.understanding.closed_forms.numbers import number_in, numbers_in

SPELLED = {
    "en": ("two hundred and five", 205),
    "de": ("zweitausenddreihundertvierzig Euro", 2340),
    "fr": ("quatre-vingt-dix-sept", 97),
    "es": ("cincuenta y dos", 52),
    "pt": ("trezentos e vinte reais", 320),
    "it": ("duemila euro", 2000),
    "nl": ("twaalfhonderd", 1200),
    "pl": ("pięć tysięcy", 5000),
    "ru": ("тридцать девять тысяч", 39000),
    "tr": ("on beş GB", 15),
    "id": ("dua ratus ribu", 200000),
    "zh": ("两个", 2),
    "ja": ("七万円", 70000),
    "ko": ("두 명", 2),
    "ar": ("ثلاثة آلاف", 3000),
    "hi": ("दो हज़ार", 2000),
}
OTHERS = {
    "56 cm": 56, "1 200 euros": 1200, "1.200 €": 1200, "1,200": 1200, "1,5 kg": 1.5, "7.5": 7.5,
    "1.234,5": 1234.5, "0.125": 0.125, "72k": 72000, "3万": 30000, "1万5千円": 15000,
    "2 juta": 2000000, "١٢": 12, "-5": -5, "4th": 4, "forty-two": 42, "deux": 2, "45 m²": 45,
    "four point three": 4.3, "50 cent": 50, "5千克": 5, "5 mi": 5, "once 5": 5, "ich bin 34": 34,
    "on 3": 3, "sei 40": 40, "once two": 2, "do three": 3,
    "25 grand": 25000, "thirty grand": 30000, "шесть тыщ": 6000, "трое": 3,
    "3時間": 3, "三点五": 3.5, "일반석 2장": 2,
}  # fmt: skip
NO_ONE_NUMBER = [
    "", "soon", "three or four", "3-4", "3 or four", "2 o tres", "10:30", "5pm", "seven and a half",
    "7 and a half", "siete y medio", "два с половиной", "полторы тысячи", "两万五", "1.2.3",
    "half a million", "$2m", "1/2", "9" * 5000, "iki buçuk", "两个半", "2年半", "साढ़े सात",
    "two dozen", "3点", "5 Uhr", "five o'clock", "3時", "3시", "un grand café",
]  # fmt: skip


@pytest.mark.parametrize(("words", "number"), [*SPELLED.values(), *OTHERS.items()])
def test_reads_the_number(words, number):
    assert number_in(words) == number
    assert number in numbers_in(words)


@pytest.mark.parametrize("words", NO_ONE_NUMBER, ids=lambda words: words[:20])
def test_gives_none_in_doubt(words):
    assert number_in(words) is None


def test_finds_every_number_of_a_sentence():
    assert numbers_in("Three or four of us, 1.200 each") >= {3, 4, 1200, 1.2}


@settings(deadline=None, max_examples=200)
@given(st.text() | st.lists(st.sampled_from([*OTHERS, *"万百点零.,-0 "])).map("".join))
def test_never_raises(text):
    number_in(text)
    numbers_in(text)
