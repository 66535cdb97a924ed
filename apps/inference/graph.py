"""A small builder for ONNX graphs whose large weights are stored as 8-bit integers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

RUNTIME_DOMAIN = "com.microsoft"
# Processors without VNNI add pairs of products in 16 bits, which a full 8-bit weight overflows.
LARGEST_WEIGHT = 64
LARGEST_TABLE_ENTRY = 127
# The runtime maps this file from disk, so all processes share it and unused words cost nothing.
WORD_TABLE_FILE = "words.bin"


class GraphBuilder:
    """Each method adds nodes and returns the name of their output."""

    def __init__(self, weights: Mapping[str, NDArray[np.float32]], norm_epsilon: float) -> None:
        self.weights = weights
        self.norm_epsilon = norm_epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self.word_table = b""

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, dtype=np.int64))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def look_up_words(self, name: str, ids: str) -> str:
        table = self.weights[f"{name}.weight"]
        levels, scales = _quantize(table, LARGEST_TABLE_ENTRY)
        rows = self.node("Gather", self.constant(levels), ids)
        self.word_table = self._constants[-1].raw_data
        set_external_data(self._constants[-1], WORD_TABLE_FILE)
        self._constants[-1].ClearField("raw_data")
        return self.node(
            "Mul",
            self.node("Cast", rows, to=TensorProto.FLOAT),
            self.node("Gather", self.constant(scales), ids),
        )

    def dense(self, name: str, source: str) -> str:
        levels, scales = _quantize(self.weights[f"{name}.weight"], LARGEST_WEIGHT)
        return self.node(
            "DynamicQuantizeMatMul",
            source,
            self.constant(levels.T),
            self.constant(scales[:, 0]),
            "",
            self.constant(self.weights[f"{name}.bias"]),
            domain=RUNTIME_DOMAIN,
        )

    def exact_dense(self, name: str, source: str) -> str:
        weight = self.constant(self.weights[f"{name}.weight"].T)
        bias = self.constant(self.weights[f"{name}.bias"])
        return self.node("Add", self.node("MatMul", source, weight), bias)

    def norm(self, name: str, source: str) -> str:
        return self.node(
            "LayerNormalization",
            source,
            self.constant(self.weights[f"{name}.weight"]),
            self.constant(self.weights[f"{name}.bias"]),
            epsilon=self.norm_epsilon,
        )

    def gelu(self, source: str) -> str:
        return self.node("Gelu", source, domain=RUNTIME_DOMAIN)

    def serialized(self, inputs: Mapping[str, type], outputs: Mapping[str, str]) -> bytes:
        """`inputs` gives each one's type of number, and `outputs` names the nodes to give out."""
        for name, node in outputs.items():
            self._nodes.append(helper.make_node("Identity", [node], [name]))
        types = {name: helper.np_dtype_to_tensor_dtype(np.dtype(t)) for name, t in inputs.items()}
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info(name, kind, None) for name, kind in types.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return bytes(model.SerializeToString())


def _quantize(
    rows: NDArray[np.float32], largest: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(rows).max(axis=-1, keepdims=True), 1e-12) / largest
    return np.rint(rows / scales).astype(np.int8), scales.astype(np.float32)
