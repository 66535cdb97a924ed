"""A signature is checked with the model that made it, whichever embeds today."""

import pytest

from apps.inference import runtime
from apps.inference.embedding import embedder_name, get_embedder
from apps.inference.store import DEFAULT_MODELS
from apps.privacy import fingerprints
from apps.privacy.models import Fingerprint
from apps.understanding.signatures import meaning
from config.operations import doctor
from tests.privacy.test_forget import forget

OTHER = {"embedder": DEFAULT_MODELS["matcher"]}
FORGOTTEN, REWORDED = "I have a dog named Biscuit", "I have a dog called Biscuit"


@pytest.fixture
def host(company, monkeypatch):
    monkeypatch.setattr(fingerprints, "organization_ids", lambda: [company.id])
    monkeypatch.setattr(fingerprints, "current_model", embedder_name)  # as format version 1 signed
    return company.agent(memory="user")


@pytest.fixture
def lost_model(company, host, tmp_path):
    host.remember("I keep bees")
    forget(host, FORGOTTEN)
    with company.inside():
        Fingerprint.objects.update(embedder=(name := f"{tmp_path}/gone@0123456789abcdef"))
    yield name
    with company.inside():
        Fingerprint.objects.all().delete()


@pytest.mark.parametrize(("before", "after"), [(OTHER, {}), ({}, OTHER)])
def test_a_paraphrase_is_still_refused(host, settings, before, after):
    settings.KEEPWELL_MODELS = before
    forget(host, FORGOTTEN)
    settings.KEEPWELL_MODELS = after
    forget(host, "I play the cello")
    for text in (REWORDED, "I play cello"):
        assert host.remember(text)["reason"] == "forgotten"
    assert host.remember("I work at Globex")["status"] == "created"


@pytest.mark.parametrize(
    ("text", "signed"),
    [
        ("The user prefers their tea black.", "I prefer my tea black"),
        ("Collects  magnets!", "I collect magnets"),
        ("Allergic to latex", "I am allergic to latex"),
        ("I don't drive", "I do not drive"),
    ],
)
def test_a_text_is_reworded_as_it_was_for_the_signatures_that_are_stored(text, signed):
    assert (meaning(text, embedder_name()) == get_embedder().embed_passages([signed])[0]).all()


def test_the_earlier_model_is_loaded_only_for_someone_who_needs_it(host, settings, monkeypatch):
    settings.KEEPWELL_MODELS = OTHER
    forget(host, FORGOTTEN)
    earlier, settings.KEEPWELL_MODELS = embedder_name(), {}
    monkeypatch.delitem(runtime._models, earlier, raising=False)
    fingerprints.fetch_missing_models()
    forget(host, "I play the cello", "ben")
    host.remember("I work at Globex", "ben")
    assert earlier not in runtime._models
    host.remember("I work at Globex")
    assert earlier in runtime._models


@pytest.mark.parametrize("is_signed_earlier", [True, False])
def test_a_merge_drops_a_paraphrase_of_another_models(host, settings, is_signed_earlier):
    settings.KEEPWELL_MODELS = OTHER if is_signed_earlier else {}
    forget(host, FORGOTTEN)
    settings.KEEPWELL_MODELS = {} if is_signed_earlier else OTHER
    for text in (REWORDED, "I work at Globex"):
        host.remember(text, "ben")
    settings.KEEPWELL_MODELS = {}
    host.about("POST", "/merge", {"from": "ben"})
    assert host.told() == ["I work at Globex"]


def test_without_the_model_nothing_is_written_about_that_person(host, lost_model):
    error = host.error(503, "POST", "/memories", {"person": "ana", "text": REWORDED})
    assert error["code"] == "fingerprint_model_missing"
    assert lost_model in error["message"]
    assert host.told() == ["I keep bees"]
    assert host.remember(REWORDED, "ben")["status"] == "created"


def test_without_the_model_that_person_can_still_forget(host, lost_model):
    (bees,) = host.ok("GET", "/memories", params={"person": "ana"})["results"]
    host.ok("DELETE", f"/memories/{bees['id']}", params={"person": "ana"})
    assert host.told() == []


def test_without_the_model_keepwell_starts_and_the_doctor_names_it(lost_model, caplog):
    fingerprints.fetch_missing_models()
    assert lost_model in caplog.text
    with pytest.raises(doctor.Fault, match=f"{lost_model}, so writes"):
        doctor.models()
