from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from apps.inference.embedding import get_embedder
from apps.inference.packing import hashed, unpacked
from apps.inference.ranking.neighbours import Neighbours
from apps.inference.ranking.query import read_query
from apps.inference.ranking.reranking import Passage, rerank
from apps.inference.ranking.scoring import Memories, score
from apps.inference.ranking.terms import terms_of
from apps.understanding.relevance import sought_vector

NOW = datetime(2024, 3, 13, tzinfo=UTC)
FACTS = [
    "Drinks oolong every morning",
    "Is allergic to peanuts",
    "Lives in Ghent",
    "Has a beagle called Biscuit",
    "Works as a nurse on night shifts",
    "Plays the cello on Wednesdays",
    "Her sister Ilse lives in Graz",
    "Prefers window seats",
    "Booking reference is QX7731",
    "我每周三晚上练习大提琴",
]
SMALL_TALK = [f"{name}: Fine, number {n} it is." for n in range(30) for name in ("Ana", "Ben")]


def prepared(question, texts, *, vectors=True, conversations=None, days=None):
    query, stored = read_query(question, NOW), [terms_of(text) for text in texts]
    similarity = np.full(len(texts), np.nan, dtype=np.float32)
    if vectors:
        embedder = get_embedder()
        similarity = embedder.embed_passages(texts) @ sought_vector(query.text)
    matches = np.array([[term in terms for term in query.terms] for terms in stored], dtype=bool)
    lengths = np.array([len(terms) for terms in stored], dtype=int)
    occurred = [
        datetime.fromisoformat(f"{day}T12:00Z").timestamp() if day else np.nan
        for day in days or [None] * len(texts)
    ]
    return query, Memories(
        similarity=similarity,
        matches=matches.reshape(len(texts), len(query.terms)),
        lengths=lengths,
        conversations=np.array(conversations or [-1] * len(texts)),
        occurred=np.array(occurred),
        terms=unpacked(b"".join(map(hashed, stored))),
        term_owners=np.repeat(np.arange(len(stored)), lengths),
    )


def ranked(question, texts, **details):
    scores = score(*prepared(question, texts, **details))
    assert ((scores >= 0) & (scores <= 1)).all()
    return [texts[row] for row in np.argsort(-scores, kind="stable") if scores[row] > 0]


@pytest.mark.parametrize("conversation", [-1, 7])
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What does she drink?", "oolong"),
        ("Does she have a dog?", "beagle"),
        ("What is her job?", "nurse"),
        ("Which foods must she avoid?", "peanuts"),
        ("Where does Ilse live?", "Graz"),
        ("Which musical instrument?", "cello"),
        ("qx7731", "QX7731"),
    ],
)
def test_the_fact_that_answers_comes_first(question, answer, conversation):
    assert answer in ranked(question, FACTS, conversations=[conversation] * len(FACTS))[0]


@pytest.mark.parametrize("count", [1, 2, 3, 10])
def test_a_rare_word_beats_a_slightly_closer_vector(count):
    query, memories = prepared("Any notes on oolong?", FACTS[:count], vectors=False)
    scores = score(query, replace(memories, similarity=np.linspace(0.8, 0.81, count, dtype="f")))
    assert scores.argmax() == 0
    assert scores[0] > 0


def test_an_everyday_word_counts_for_less_than_a_telling_one():
    texts = ["Likes hiking", "Drinks green tea"]
    assert ranked("What tea does she like?", texts, vectors=False) == texts[::-1]


def test_without_vectors_only_memories_with_a_word_are_found():
    texts = ["Ana: When? I moved to Ghent last week.", *FACTS]
    together = [1] * len(texts)
    assert ranked("大提琴", texts, vectors=False, conversations=together) == [FACTS[-1]]
    assert ranked("When was it?", texts, vectors=False, conversations=together) == []


def test_a_memory_that_waits_for_its_vector_is_found_by_its_words():
    query, memories = prepared("Who plays the cello?", FACTS)
    memories.similarity[[0, 5]] = np.nan
    scores = score(query, memories)
    assert scores.argmax() == 5
    assert scores[0] == 0


def test_the_embedders_range_does_not_matter():
    query, memories = prepared("What tea does she like?", FACTS)
    stretched = replace(memories, similarity=(memories.similarity - 0.8) * 6)
    assert score(query, stretched) == pytest.approx(score(query, memories), abs=0.01)


def test_no_memories_and_no_words_are_no_error():
    assert ranked("tea", []) == []
    assert len(ranked("?", FACTS[:2])) == 2


def test_a_reply_is_found_by_its_question_though_another_conversation_came_between():
    reply, stray = "Ben: Biscuit, after my first pet.", "Ben: Waffle, after my first pet."
    texts = [*SMALL_TALK, "Ana: What did you name the boat?", stray, reply]
    conversations = [0] * len(SMALL_TALK) + [1, 2, 1]
    order = ranked("What is Ben's boat called?", texts, conversations=conversations)
    assert order.index(reply) < min(2, order.index(stray))


def test_the_speaker_who_is_asked_about_wins():
    texts = ["Ana: Ben, I play chess.", "Ben: Ana, I play chess."]
    assert ranked("What does Ben play?", texts, vectors=False)[0] == texts[1]
    assert ranked("what does ana play", texts[::-1], vectors=False)[0] == texts[0]


def test_a_fact_about_a_speaker_is_not_buried_under_their_talk():
    texts = [*SMALL_TALK, "Ana is a nurse"]
    conversations = [0] * len(SMALL_TALK) + [-1]
    assert ranked("What is Ana's job?", texts, conversations=conversations)[0] == texts[-1]


@pytest.mark.parametrize(
    ("when", "place"), [("in May 2023", "Alps"), ("last week", "Tatras"), ("in 2019", "Andes")]
)
def test_a_period_picks_among_like_memories(when, place):
    texts = ["Hiked the Urals", "Hiked the Alps", "Hiked the Tatras", "Hiked the Andes in 2019"]
    days = ["2023-09-02", "2023-05-20", "2024-03-06", None]
    assert place in ranked(f"Where did I hike {when}?", texts, days=days)[0]


def test_neighbours_keep_to_their_conversation():
    neighbours = Neighbours(np.array([5, -1, 9, 5, -1, 5]))
    values = np.arange(1, 7, dtype=np.float32)
    before, after = neighbours.at(values, -1, 1).tolist()
    assert before == [0, 0, 0, 1, 0, 4]
    assert after == [4, 0, 0, 6, 0, 0]
    assert neighbours.highest(values)[neighbours.conversation].tolist() == [6, 2, 3, 6, 5, 6]


def test_places_are_counted_within_each_conversation():
    neighbours = Neighbours(np.array([5, -1, 9, 5, -1, 5]))
    values = np.array([2, 1, 0, 9, 3, 4], dtype=np.float32)
    assert neighbours.places(values).tolist() == [2, 0, 0, 0, 0, 1]


@pytest.mark.parametrize(("within", "counts"), [(1, [0, 0, 0, 1, 0, 0]), (2, [0, 0, 0, 1, 0, 2])])
def test_a_term_is_repeated_only_soon_after_and_in_the_same_conversation(within, counts):
    neighbours = Neighbours(np.array([5, -1, 9, 5, -1, 5]))
    largest = 2**32 - 1
    stored = [[0, 1, largest], [1], [1], [1, 2], [1], [0, 3, largest]]
    uses = [(term, row) for row, terms in enumerate(stored) for term in terms]
    terms, owners = np.array(uses[::-1]).T
    assert neighbours.repeats(terms.astype(np.uint32), owners, within).tolist() == counts


def test_memories_with_no_terms_are_no_error():
    assert len(ranked("tea", ["...", "!"], conversations=[1, 1])) == 2


@pytest.mark.parametrize(
    ("question", "long_talk", "other_days"),
    [
        (
            "What have I painted?",
            "I painted a lake|The lake was hard to paint|Painting the lake took ages"
            "|I love that lake painting|The lake painting is big|My lake painting is blue",
            ["I painted a horse", "I painted my sister"],
        ),
        (
            "Что я рисовала?",
            "Я рисовала озеро|Озеро я рисовала долго|Рисовала озеро утром"
            "|Озеро рисовала маслом|Долго рисовала это озеро|Утром озеро рисовала",
            ["Я рисовала лошадь", "Я рисовала сестру"],
        ),
    ],
)
def test_one_long_talk_does_not_bury_what_was_said_on_other_days(question, long_talk, other_days):
    talk = long_talk.split("|")
    texts = [*SMALL_TALK, *talk, "Hello", "Morning", other_days[0], "Hi", "Evening", other_days[1]]
    conversations = [0] * len(SMALL_TALK) + [1] * len(talk) + [2, 2, 2, 3, 3, 3]
    best = ranked(question, texts, conversations=conversations)[:3]
    assert set(best) == {talk[0], *other_days}


def reranked(question, passages):
    scores = rerank(read_query(question, NOW), passages, np.full(len(passages), 0.5, dtype="f"))
    assert ((scores > 0) & (scores < 1)).all()
    return scores


def test_reranking_prefers_the_memory_that_answers():
    passages = [Passage(text, "", "", None) for text in FACTS]
    assert "nurse" in FACTS[reranked("What does she do for work?", passages).argmax()]


def test_reranking_reads_a_reply_with_its_question():
    questions = ["Ana: How long is your commute?", "Ana: How long do you bake the bread?"]
    passages = [Passage("Ben: About an hour.", question, "", None) for question in questions]
    assert reranked("How long does Ben bake bread?", passages).argmax() == 1


def test_reranking_takes_nothing_and_huge_texts():
    assert len(reranked("tea", [])) == 0
    assert len(reranked("tea " * 5000, [Passage("x" * 9000, "word " * 5000, "", None)])) == 1
