"""Loads each local model on first use, once per process."""

import json
import re
import threading
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from apps.inference.store import DEFAULT_MODELS, model_source, prepare_model

Floats = NDArray[np.float32]

MAX_TOKENS = 512
# More than MAX_TOKENS can hold, so that a huge text is not tokenized only to be cut.
MAX_CHARACTERS = 16 * MAX_TOKENS
LONE_SURROGATE = re.compile("[\ud800-\udfff]")

onnxruntime.disable_telemetry_events()


class Model:
    """A converted checkpoint and its tokenizer. Safe to call from many threads."""

    def __init__(self, folder: Path) -> None:
        source = json.loads((folder / "source.json").read_text())
        self.name: str = source["name"]
        self.checksum: str = source["checksum"]
        self.config = json.loads((folder / "config.json").read_text())
        self._tokenizer = load_tokenizer(folder)
        self._tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        # Requests run side by side, so each keeps to its own thread and none spins.
        options.intra_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )

    def encode(self, text: str, second: str | None = None) -> Encoding:
        return self._tokenizer.encode(
            encodable(text[:MAX_CHARACTERS]),
            None if second is None else encodable(second[:MAX_CHARACTERS]),
        )

    def whole_words(self) -> list[str]:
        """The lower-case words that are one token each, in the tokenizer's order."""
        tokens = range(self._tokenizer.get_vocab_size())
        words = dict.fromkeys(self._tokenizer.decode([token]).strip() for token in tokens)
        length = len(self.encode("the"))
        return [
            word
            for word in words
            if word.isalpha() and word.islower() and len(self.encode(word)) == length
        ]

    def run(self, encoding: Encoding) -> Floats:
        return self.run_batch([encoding])[0]

    def run_batch(self, encodings: list[Encoding]) -> Floats:
        """The graph has no padding, so the encodings must be equally long."""
        inputs = {
            "ids": np.array([each.ids for each in encodings], dtype=np.int64),
            "segments": np.array([each.type_ids for each in encodings], dtype=np.int64),
        }
        return self._session.run(None, inputs)[0]


def load_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # A "[SEP]" that someone types is text, not a separator.
    tokenizer.encode_special_tokens = True
    return tokenizer


def encodable(text: str) -> str:
    """JSON can carry half a surrogate pair, which tokenizers refuse. Offsets stay as they were."""
    return LONE_SURROGATE.sub("\ufffd", text)


_models: dict[str, Model] = {}
_loading = threading.Lock()


def get_model(role: str) -> Model:
    source = model_source(role)
    if source not in _models:
        with _loading:
            if source not in _models:
                _models[source] = Model(prepare_model(role))
    return _models[source]


def warm_up() -> None:
    """Load every model now, so that no request waits for one."""
    for role in DEFAULT_MODELS:
        model = get_model(role)
        model.run(model.encode("Hello"))


def is_warm() -> bool:
    return all(model_source(role) in _models for role in DEFAULT_MODELS)
