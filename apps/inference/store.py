"""Fetches the local models and keeps them, converted, in the cache that all homes share."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from apps.inference.folders import LEXICON_FILE, PIECES_FILE, Identity

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_MODELS = {
    "encoder": ENCODER,
    "embedder": ENCODER,
    "field_reader": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "matcher": "sentence-transformers/all-MiniLM-L6-v2",
    "reader": "deepset/tinyroberta-squad2",
    "entailment": "cross-encoder/nli-deberta-v3-xsmall",
    "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
_WEIGHTS = Path(__file__).parents[1] / "understanding/weights"
# What training added to a model. It is merged into the model's own weights on conversion.
ADAPTERS = {"field_reader": _WEIGHTS / "reader.safetensors"}
# Each of these is merged into a copy of the encoder's upper layers. The encoder stays as it is.
BRANCHES = {"privacy": _WEIGHTS / "privacy.safetensors"}
# Each of these makes another model of the field reader's checkpoint. They share its word table.
TWINS = {"changes": _WEIGHTS / "changes.safetensors"}
CHECKPOINT_FILES = ("config.json", "tokenizer.json", "model.safetensors")
# Raise this when the converter's output changes, so that cached graphs are rebuilt.
GRAPH_VERSION = 3


class ModelUnavailable(Exception):
    """The message is one line: the cause, then the remedy."""


def model_source(role: str) -> str:
    """The hub name or local folder of the model that plays this role."""
    chosen = str(getattr(settings, "KEEPWELL_MODELS", {}).get(role) or DEFAULT_MODELS[role])
    return model_source("encoder") if role == "embedder" and chosen == ENCODER else chosen


def _shared_role(role: str) -> str:
    """An embedder that is the encoder shares its files."""
    return "encoder" if model_source(role) == model_source("encoder") else role


def _files_of(role: str) -> tuple[str, ...]:
    return (*CHECKPOINT_FILES, PIECES_FILE) if role in ("encoder", *ADAPTERS) else CHECKPOINT_FILES


def _branches_of(role: str) -> dict[str, Path]:
    return BRANCHES if role == "encoder" else {}


def _twins_of(role: str) -> dict[str, Path]:
    return TWINS if role == "field_reader" else {}


def prepare_models(progress: Callable[[str], None]) -> None:
    """Make every model ready to load. Uses the network only for those not yet cached."""
    for role in DEFAULT_MODELS:
        prepare_model(role, progress)


def folder_of(role: str) -> Path:
    return _folder(_shared_role(role), model_source(role))


def prepare_model(role: str, progress: Callable[[str], None] = lambda line: None) -> Path:
    """The folder that holds this role's graph, tokenizer and description."""
    return _prepare(_shared_role(role), model_source(role), progress)


def cached_folder(model: Identity) -> Path | None:
    """Where these very weights are, under whichever role and name they were converted."""
    folders = sorted(_models_folder().glob(f"*-v{GRAPH_VERSION}"))
    same = (e for e in folders if Identity.of_folder(e).checksum.startswith(model.checksum))
    return next(same, None)


def prepare_earlier_embedder(model: Identity, progress: Callable[[str], None]) -> None:
    if not cached_folder(model):
        _prepare("embedder", model.name, progress)
        if not cached_folder(model):
            raise ModelUnavailable(f"The model {model.name} has other weights now than {model}.")


def _models_folder() -> Path:
    return Path(settings.KEEPWELL_CACHE) / "models"


def _folder(role: str, source: str) -> Path:
    return _models_folder() / _folder_name(role, source)


def _prepare(role: str, source: str, progress: Callable[[str], None]) -> Path:
    try:
        folder = _folder(role, source)
        if not folder.exists():
            with _only_builder_of(folder):
                if not folder.exists():
                    _build(role, source, folder, progress)
    except OSError as error:
        raise ModelUnavailable(
            f"Could not store the model {source} under {settings.KEEPWELL_CACHE} "
            f"({error.strerror}). Free some space or set KEEPWELL_CACHE to a writable folder."
        ) from error
    return folder


def _local_folder(source: str) -> Path | None:
    path = Path(source).expanduser()
    return path if source.startswith(("/", ".", "~")) or path.is_dir() else None


def _folder_name(role: str, source: str) -> str:
    identity = f"{role}:{source}"
    if local := _local_folder(source):
        # An operator may replace the files in place.
        for name in _files_of(role):
            if not (local / name).is_file():
                raise ModelUnavailable(
                    f"The model folder {source} has no {name}. Add it or change {_variable(role)}."
                )
            status = (local / name).stat()
            identity += f":{status.st_size}:{status.st_mtime_ns}"
    others = _branches_of(role) | _twins_of(role)
    for adapter in filter(None, [ADAPTERS.get(role), *others.values()]):
        identity += hashlib.sha256(adapter.read_bytes()).hexdigest()
    digest = hashlib.sha256(identity.encode()).hexdigest()[:12]
    readable = re.sub(r"[^\w-]", "-", Path(source).name)
    return f"{readable}-{digest}-v{GRAPH_VERSION}"


@contextmanager
def _only_builder_of(folder: Path) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _build(role: str, source: str, folder: Path, progress: Callable[[str], None]) -> None:
    # Imported here because a process that only serves never needs the converter's memory.
    from safetensors import SafetensorError

    from apps.inference.convert import UnsupportedCheckpoint, convert_checkpoint
    from apps.inference.lexicon_building import build_lexicon

    # Both survive a crash under fixed names, so the next attempt resumes and then removes them.
    downloads, draft = folder.with_suffix(".download"), folder.with_suffix(".draft")
    checkpoint = _local_folder(source)
    if checkpoint is None:
        progress(f"Downloading the {role} model, {source}")
        checkpoint = _download(role, source, downloads)
    progress(f"Converting the {role} model, {source}")
    try:
        graph_files = convert_checkpoint(checkpoint, ADAPTERS.get(role), _branches_of(role))
        for name, adapter in _twins_of(role).items():
            graph_files[f"{name}.onnx"] = convert_checkpoint(checkpoint, adapter)["model.onnx"]
    except (UnsupportedCheckpoint, SafetensorError, ValueError, TypeError) as error:
        shutil.rmtree(downloads, ignore_errors=True)
        raise ModelUnavailable(
            f"Could not convert the model {source}: {error}. "
            f"Set {_variable(role)} to a BERT, RoBERTa or DeBERTa-v3 model."
        ) from error
    # The checksum is of the original weights, so it is the same on every machine.
    with (checkpoint / "model.safetensors").open("rb") as weights:
        checksum = hashlib.file_digest(weights, "sha256").hexdigest()
    draft.mkdir(exist_ok=True)
    for name, content in graph_files.items():
        _write(draft / name, content)
    _write(draft / "source.json", json.dumps({"name": source, "checksum": checksum}).encode())
    for name in set(_files_of(role)) - {"model.safetensors"}:
        _write(draft / name, (checkpoint / name).read_bytes())
    if role == "matcher":
        progress(f"Indexing the words of the {role} model, {source}")
        _write(draft / LEXICON_FILE, build_lexicon(draft))
    draft.rename(folder)
    shutil.rmtree(downloads, ignore_errors=True)


@contextmanager
def checkpoint_of(role: str) -> Iterator[Path]:
    """The model's original files, for training."""
    source = model_source(role)
    with tempfile.TemporaryDirectory() as downloads:
        yield _local_folder(source) or _download(role, source, Path(downloads))


def _download(role: str, source: str, downloads: Path) -> Path:
    from huggingface_hub import constants, errors, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        for name in _files_of(role):
            hf_hub_download(source, name, local_dir=downloads)
    except (errors.HFValidationError, errors.HTTPError, OSError) as error:
        if isinstance(error, OSError) and error.filename:
            raise  # the disk failed, not the network
        raise ModelUnavailable(
            f"Could not download {name} of the model {source} ({type(error).__name__}). "
            f"Check the network and the name, or set {_variable(role)} to a folder that holds it."
        ) from error
    return downloads


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _variable(role: str) -> str:
    return f"KEEPWELL_MODEL_{role.upper()}"
