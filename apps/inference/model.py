"""One converted model, run by ONNX Runtime."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from apps.core.shares import running_a_model
from apps.inference.folders import Identity
from apps.inference.tokenizing import Encoding, encodable, load_tokenizer

Floats = NDArray[np.float32]

MAX_TOKENS = 512
# More than MAX_TOKENS can hold, so that a huge text is not tokenized only to be cut.
MAX_CHARACTERS = 16 * MAX_TOKENS

onnxruntime.disable_telemetry_events()


class Model:
    """A converted checkpoint and its tokenizer. Safe to call from many threads."""

    def __init__(self, folder: Path) -> None:
        self.identity = Identity.of_folder(folder)
        self.name, self.checksum = self.identity.name, self.identity.checksum
        self.config = json.loads((folder / "config.json").read_text())
        self._tokenizer = load_tokenizer(folder, most_tokens=MAX_TOKENS)
        self._session = open_graph(folder / "model.onnx")
        self._others = {
            path.stem: open_graph(path) for path in folder.glob("*.onnx") if path.stem != "model"
        }

    def encode(self, text: str, second: str | None = None) -> Encoding:
        return self._tokenizer.encode(
            encodable(text[:MAX_CHARACTERS]),
            None if second is None else encodable(second[:MAX_CHARACTERS]),
        )

    def run(self, encoding: Encoding, output: str = "output") -> Floats:
        return self.run_batch([encoding], output)[0]

    def run_batch(self, encodings: list[Encoding], output: str = "output") -> Floats:
        """The graph has no padding, so the encodings must be equally long."""
        with running_a_model():
            return self._session.run([output], _inputs_of(encodings))[0]

    def run_twin(self, name: str, encoding: Encoding) -> Floats:
        with running_a_model():
            return self._others[name].run(["output"], _inputs_of([encoding]))[0][0]

    def run_branch(self, name: str, tokens: Floats) -> Floats:
        with running_a_model():
            return self._others[name].run(["output"], {"tokens": tokens[None]})[0][0]


def _inputs_of(encodings: list[Encoding]) -> dict[str, NDArray[np.int64]]:
    return {
        "ids": np.array([each.ids for each in encodings], dtype=np.int64),
        "segments": np.array([each.type_ids for each in encodings], dtype=np.int64),
    }


def open_graph(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Requests run side by side, so each keeps to its own thread and none spins.
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
