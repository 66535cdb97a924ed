from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.understanding.closed_forms.dates import time_named

FRIDAY = date(2019, 3, 1)
# Tomorrow, the coming Tuesday, 5 January and three days ago.
IN_EACH_LANGUAGE = {
    "en": "tomorrow|next Tuesday|January 5th|three days ago",
    "de": "morgen|nächsten Dienstag|am 5. Januar|vor drei Tagen",
    "fr": "demain|mardi prochain|le cinq janvier|il y a trois jours",
    "es": "mañana|el próximo martes|5 de enero|hace tres días",
    "pt": "amanhã|próxima terça|cinco de janeiro|há três dias",
    "it": "domani|martedì prossimo|il 5 gennaio|tre giorni fa",
    "nl": "morgen|aanstaande dinsdag|5 januari|drie dagen geleden",
    "pl": "jutro|w przyszły wtorek|5 stycznia|trzy dni temu",
    "ru": "завтра|в следующий вторник|пятого января|три дня назад",
    "tr": "yarın|gelecek salı|5 Ocak|üç gün önce",
    "id": "besok|Selasa depan|5 Januari|tiga hari yang lalu",
    "zh": "明天|下周二|1月5号|三天前",
    "ja": "明日|来週の火曜日|1月5日|3日前",
    "ko": "내일|다음 주 화요일|1월 5일|3일 전",
    "ar": "غداً|الثلاثاء القادم|٥ يناير|قبل ثلاثة أيام",
    "hi": "कल|अगले मंगलवार|5 जनवरी|तीन दिन पहले",
}
AHEAD = {
    "next Friday": "2019-03-08 day", "Friday next week": "2019-03-08 day",
    "下周五": "2019-03-08 day", "下个星期日": "2019-03-10 day", "the 12th": "2019-03-12 day",
    "Tuesday the 12th": "2019-03-12 day", "the 4th of this month": "2019-03-04 day",
    "4th of next month": "2019-04-04 day", "the third of March": "2019-03-03 day",
    "اليوم الرابع من مارس": "2019-03-04 day", "in two weeks": "2019-03-15 day",
    "day after tomorrow": "2019-03-03 day", "tonight": "2019-03-01 day",
    "in May": "2019-05-01 month", "2022": "2022-01-01 year", "25/12/2019": "2019-12-25 day",
    "2019-04-03": "2019-04-03 day", "2020年3月4日": "2020-03-04 day",
    "이달 말일": "2019-03-31 day", "the last day of February": "2020-02-29 day",
    "the last day of next month": "2019-04-30 day", "3일 뒤": "2019-03-04 day",
    "this weekend": "2019-03-02 week",
    "la semana que viene": "2019-03-04 week", "daqui a três dias": "2019-03-04 day",
    "بعد ثلاثة أيام": "2019-03-04 day",
}  # fmt: skip
PAST = {
    "कल": "2019-02-28 day", "Friday": "2019-02-22 day", "the 30th": "2019-01-30 day",
    "last night": "2019-02-28 day", "this morning": "2019-03-01 day",
    "last week": "2019-02-18 week", "last month": "2019-02-01 month",
    "last year": "2018-01-01 year", "two years ago": "2017-01-01 year",
    "enam bulan lalu": "2018-09-01 month", "a week ago yesterday": "2019-02-21 day",
    "3.5.1990": "1990-05-03 day", "5 may 93": "1993-05-05 day",
    "last weekend": "2019-02-23 week", "上周末": "2019-02-23 week",
}  # fmt: skip
IN_DOUBT = [
    "", "03/04/2019", "31 February 2020", "Monday or Tuesday", "last summer", "a few days ago",
    "years ago", "soon", "3-4 May", "Easter Monday", "the second Monday in April", "5pm",
    "Monday the 12th", "übernächsten Freitag", "再来週", "下下周五", "재작년", "두 달 뒤",
    "3点", "5 Uhr", "zeszłego lata", "2年半前", "the weekend after next", "今月末", "母の日",
    "the week after next", "بعد غدا", "last Friday of May", "tomorrow " * 1000,
]  # fmt: skip


def read(words, *, is_past):
    time = time_named(words, FRIDAY, is_past=is_past)
    return time and f"{time.first_day} {time.unit}"


@pytest.mark.parametrize("language", IN_EACH_LANGUAGE)
def test_reads_each_language(language):
    *ahead, past = IN_EACH_LANGUAGE[language].split("|")
    days = [read(words, is_past=False) for words in ahead]
    assert days == ["2019-03-02 day", "2019-03-05 day", "2020-01-05 day"]
    assert read(past, is_past=True) == "2019-02-26 day"


@pytest.mark.parametrize("words", [*AHEAD, *PAST])
def test_reads_each_shape(words):
    assert read(words, is_past=words in PAST) == (AHEAD | PAST)[words]


@pytest.mark.parametrize("is_past", [True, False])
@pytest.mark.parametrize("words", IN_DOUBT, ids=lambda words: words[:30])
def test_gives_none_in_doubt(words, is_past):
    assert read(words, is_past=is_past) is None


@pytest.mark.parametrize(
    ("words", "is_relative", "has_year"),
    [("tomorrow", True, False), ("5 May", False, False), ("5 May 2020", False, True)],
)
def test_says_what_the_words_leave_open(words, is_relative, has_year):
    time = time_named(words, FRIDAY, is_past=False)
    assert (time.is_relative, time.has_year) == (is_relative, has_year)


PIECES = sorted(
    {piece for words in [*AHEAD, *PAST, *IN_DOUBT, "0 99999"] for piece in words.split()}
)


@settings(deadline=None, max_examples=300)
@given(
    st.text() | st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join),
    st.dates(),
    st.booleans(),
)
def test_never_raises(words, today, is_past):
    time_named(words, today, is_past=is_past)
