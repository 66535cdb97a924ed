import pytest

from apps.inference.store import ModelUnavailable
from apps.understanding import heads
from apps.understanding.closed_forms.text import LANGUAGES
from apps.understanding.labels import PRIVACY_QUESTIONS, Effect
from apps.understanding.training import examples


def test_every_file_follows_its_format_and_every_language_is_taught():
    assert {message.language for message in examples.messages()} == set(LANGUAGES)
    turns = [turn for agent in examples.agents() for turn in agent.turns]
    assert {turn.language for turn in turns} == set(LANGUAGES)
    assert list(examples.dated_sentences()) and examples.meanings()
    assert {frame.language for frame in examples.frames()} == set(LANGUAGES)
    assert {each.effect for group in examples.sequels() for each in group} == set(Effect)
    for question in (*PRIVACY_QUESTIONS, "commitments", "tenses"):
        assert {each.language for each in examples.answered(question)} == set(LANGUAGES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_bad_line_is_named(tmp_path, encoding):
    (tmp_path / "notes").mkdir()
    text = "@ en\r\n{fact} I row\r\n{fcat} I sing\r\n"
    (tmp_path / "notes/mine.txt").write_bytes(text.encode(encoding))
    with pytest.raises(examples.BadExample, match=r"notes/mine\.txt:3 .*fcat"):
        examples.messages(tmp_path)


def test_heads_refuse_an_encoder_that_they_were_not_trained_on(tmp_path, monkeypatch):
    (tmp_path / "encoder.json").write_text('{"name": "another", "checksum": "0"}')
    monkeypatch.setattr(heads, "WEIGHTS", tmp_path)
    with pytest.raises(ModelUnavailable, match="not the one that the judgements were trained on"):
        heads._graph.__wrapped__("sentences")
