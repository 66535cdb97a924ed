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
# Within five days, and within three to five working days.
DEADLINES = {
    "en": "within five days|in 3-5 business days",
    "de": "innerhalb von fünf Tagen|in 3 bis 5 Werktagen",
    "fr": "sous cinq jours|sous 3 à 5 jours ouvrés",
    "es": "en un plazo de cinco días|de 3 a 5 días hábiles",
    "pt": "em até cinco dias|em 3 a 5 dias úteis",
    "it": "entro cinque giorni|in 3-5 giorni lavorativi",
    "nl": "binnen vijf dagen|binnen 3 tot 5 werkdagen",
    "pl": "w ciągu pięciu dni|w ciągu 3-5 dni roboczych",
    "ru": "в течение пяти дней|в течение 3-5 рабочих дней",
    "tr": "beş gün içinde|3-5 iş günü içinde",
    "id": "dalam waktu lima hari|dalam 3-5 hari kerja",
    "zh": "五天内|3-5个工作日内",
    "ja": "5日以内に|3〜5営業日以内",
    "ko": "5일 이내에|영업일 3~5일 이내",
    "ar": "في غضون خمسة أيام|خلال 3-5 أيام عمل",
    "hi": "पाँच दिनों के भीतर|3-5 कार्यदिवसों में",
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
    "بعد ثلاثة أيام": "2019-03-04 day", "a week tomorrow": "2019-03-09 day",
    "two weeks from tomorrow": "2019-03-16 day", "a fortnight today": "2019-03-15 day",
    "in exactly three weeks": "2019-03-22 day", "two weeks on Monday": "2019-03-18 day",
    "lundi en huit": "2019-03-11 day", "daqui a dez dias": "2019-03-11 day",
    "dans sept jours": "2019-03-08 day", "dia dez": "2019-03-10 day",
    "20. des Monats": "2019-03-20 day", "morgenavond": "2019-03-02 day",
    "Hari Senin besok": "2019-03-04 day", "tanggal 25 nanti": "2019-03-25 day",
    "大后天": "2019-03-04 day", "二十八号": "2019-03-28 day", "下週五": "2019-03-08 day",
    "20日に": "2019-03-20 day", "내일까지": "2019-03-02 day", "yarına kadar": "2019-03-02 day",
    "사흘 뒤": "2019-03-04 day", "두 달 뒤": "2019-05-01 month", "27 तारीख": "2019-03-27 day",
    "kal subah": "2019-03-02 day", "cette nuit": "2019-03-01 day", "5.12.": "2019-12-05 day",
    "12月24日の夜": "2019-12-24 day", "el próximo 15 de mayo": "2019-05-15 day",
    "within 24 hours": "2019-03-02 day", "48 hours": "2019-03-03 day",
    "dalam 2x24 jam": "2019-03-03 day", "in 3-5 days": "2019-03-06 day",
    "in seven to ten days": "2019-03-11 day", "within the next 7 days": "2019-03-08 day",
    "next business day": "2019-03-04 day", "entro il 15": "2019-03-15 day",
    "the end of the week": "2019-03-01 day", "the end of next week": "2019-03-08 day",
    "the end of the month": "2019-03-31 day", "今月末": "2019-03-31 day",
    "Ende April": "2019-04-01 month",
}  # fmt: skip
PAST = {
    "कल": "2019-02-28 day", "Friday": "2019-02-22 day", "the 30th": "2019-01-30 day",
    "last night": "2019-02-28 day", "this morning": "2019-03-01 day",
    "last week": "2019-02-18 week", "last month": "2019-02-01 month",
    "last year": "2018-01-01 year", "two years ago": "2017-01-01 year",
    "enam bulan lalu": "2018-09-01 month", "a week ago yesterday": "2019-02-21 day",
    "3.5.1990": "1990-05-03 day", "5 may 93": "1993-05-05 day",
    "last weekend": "2019-02-23 week", "上周末": "2019-02-23 week",
    "earlier today": "2019-03-01 day", "the night before last": "2019-02-27 day",
    "a week ago today": "2019-02-22 day", "a year ago today": "2018-03-01 day",
    "a week last Monday": "2019-02-18 day", "last weds": "2019-02-27 day",
    "char din pehle": "2019-02-25 day", "vannacht": "2019-02-28 day",
    "الثامن عشر من الشهر": "2019-02-18 day", "the end of last month": "2019-02-01 month",
}  # fmt: skip
IN_DOUBT = [
    "", "03/04/2019", "31 February 2020", "Monday or Tuesday", "last summer", "a few days ago",
    "years ago", "soon", "3-4 May", "Easter Monday", "the second Monday in April", "5pm",
    "Monday the 12th", "übernächsten Freitag", "再来週", "下下周五", "재작년",
    "3点", "5 Uhr", "zeszłego lata", "2年半前", "the weekend after next", "母の日",
    "the week after next", "بعد غدا", "last Friday of May", "tomorrow " * 1000,
    "within 2 hours", "within days", "in the next few days", "in a day or two", "working days",
    "3-5 days ago", "two days later", "a fortnight", "사흘", "3日間", "3天", "过两天", "5.12",
    "geçen gün", "the week of Monday the 5th", "Montag in zwei Wochen", "3일부터 5일까지",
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


@pytest.mark.parametrize("language", DEADLINES)
def test_reads_a_deadline_only_when_it_points_ahead(language):
    deadlines = DEADLINES[language].split("|")
    days = [read(words, is_past=False) for words in deadlines]
    assert days == ["2019-03-06 day", "2019-03-08 day"]
    assert [read(words, is_past=True) for words in deadlines] == [None, None]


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
