from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.inference.ranking.query import MAX_TERMS, read_query
from apps.inference.ranking.terms import MAX_TERM_LENGTH, Marker, terms_of

NOW = datetime(2024, 3, 13, 15, 30, tzinfo=UTC)  # a Wednesday


def days_of(question, now=NOW):
    period = read_query(question, now).period
    return period and [
        tuple(datetime.fromtimestamp(edge, now.tzinfo).date().isoformat() for edge in span)
        for span in period.spans
    ]


@pytest.mark.parametrize(
    ("line", "query"),
    [
        ("我每周三晚上练习大提琴", "大提琴"),
        ("我养了一只猫", "猫"),
        ("毎朝コーヒーを飲みます", "コーヒー"),
        ("저는 첼로를 연주합니다", "첼로"),
        ("ฉันชอบกินมะม่วง", "มะม่วง"),
        ("मुझे किताब पसंद है", "किताब"),
        ("Я живу в Москве", "МОСКВЕ"),
        ("我用iPhone拍照", "iphone"),
        ("Wohnt in der Goethestraße", "GOETHESTRASSE"),
        ("Zoë’s café", "zoe cafe"),
        ("Il joue à l'opéra", "opera"),
        ("Bought two cellos", "buying a cello"),
        ("Order ＡＢ-1234", "ab 1234"),
        ("Her son is called Will", "Will"),
        ("Works in IT", "IT"),
    ],
)
def test_a_line_has_every_word_of_a_query_for_it(line, query):
    words = read_query(query, NOW).words
    assert words
    assert set(words) <= set(terms_of(line))


def test_grammar_words_are_not_terms():
    assert terms_of("It is what it is, and I am here") == []


def test_a_line_is_marked_by_its_speaker_and_form():
    terms = terms_of("Ana: I moved to Ghent last week. And you?")
    assert {"@ana", *Marker} - {Marker.MANNER} <= set(terms)
    assert terms_of("Likes tea") == ["like", "tea"]


def test_markers_cannot_be_typed():
    assert terms_of("#time @ana") == ["time", "ana"]


@given(st.text(st.characters(), max_size=300))
def test_any_text_gives_distinct_terms_that_can_be_stored(text):
    for terms in (terms_of(text), read_query(text, NOW).terms):
        assert len(terms) == len(set(terms))
        for term in terms:
            assert 0 < len(term) <= MAX_TERM_LENGTH + 1
            assert b"\0" not in term.encode()


def test_a_long_query_keeps_its_telling_words():
    query = read_query(" ".join(f"W{n}" for n in range(200)) + " harpsichord", NOW)
    assert len(query.terms) <= MAX_TERMS
    assert "harpsichord" in query.terms


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("What happened in May 2023?", "2023-05-01", "2023-06-01"),
        ("on 9 November, 2022", "2022-11-09", "2022-11-10"),
        ("on Oct 13th, 2023", "2023-10-13", "2023-10-14"),
        ("on 2023-12-31", "2023-12-31", "2024-01-01"),
        ("the winter of 2021", "2021-12-01", "2022-03-01"),
        ("during 2019", "2019-01-01", "2020-01-01"),
        ("last summer", "2023-06-01", "2023-09-01"),
        ("last March", "2023-03-01", "2023-04-01"),
        ("yesterday", "2024-03-12", "2024-03-13"),
        ("last Wednesday", "2024-03-06", "2024-03-07"),
        ("last week", "2024-03-04", "2024-03-11"),
        ("last weekend", "2024-03-09", "2024-03-11"),
        ("last month", "2024-02-01", "2024-03-01"),
        ("What did I read this year?", "2024-01-01", "2025-01-01"),
        ("three days ago", "2024-03-10", "2024-03-11"),
        ("in the past 2 weeks", "2024-02-28", "2024-03-14"),
    ],
)
def test_a_period_is_read(question, start, end):
    assert days_of(question) == [(start, end)]


def test_a_month_without_a_year_is_that_month_of_any_recent_year():
    assert {("2023-06-01", "2023-07-01"), ("2020-06-01", "2020-07-01")} < set(days_of("in June"))


def test_days_begin_in_the_callers_zone():
    tokyo = NOW.astimezone(timezone(timedelta(hours=9)))
    assert days_of("yesterday", tokyo) == [("2024-03-13", "2024-03-14")]


@pytest.mark.parametrize(
    "question",
    [
        "May I march on?",
        "Who plays 2048?",
        "What shall I cook tonight?",
        "on 2023-19-39",
        "Was it a present for April?",
    ],
)
def test_what_is_no_past_time_gives_no_period(question):
    assert days_of(question) is None
