"""Writing an int8 transformer as an ONNX graph, one layer at a time.

`onnx` is imported where it is used, because it is slow to load and only the first run needs it.
"""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from tingzhun.core.units import Floats

if TYPE_CHECKING:
    import onnx

# AVX2 adds pairs of 8-bit products in 16 bits, which overflows for weights beyond ±63.
_WEIGHT_LIMIT = 63
_ACTIVATION_LIMIT = 127
_INLINE_BYTES = 16_384
_MAPPING_ALIGNMENT = 65_536  # Windows maps files at this granularity
_CONTRIB = "com.microsoft"


class Graph:
    """Values are named by strings. Large constants go straight to disk, beside the graph."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data = path.with_suffix(".data")
        self._serial = itertools.count()
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, dtype: type[np.generic], rank: int) -> str:
        from onnx import helper

        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def constant(self, value: ArrayLike) -> str:
        from onnx import TensorProto, numpy_helper

        tensor = numpy_helper.from_array(np.asarray(value), f"c{next(self._serial)}")
        if np.asarray(value).nbytes > _INLINE_BYTES:
            with self._data.open("ab") as data:
                data.write(bytes(-data.tell() % _MAPPING_ALIGNMENT))
                offset = data.tell()
                length = data.write(tensor.raw_data)
            # A new message, because protobuf keeps the memory of a cleared field.
            tensor = TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type)
            tensor.data_location = TensorProto.EXTERNAL
            for key, entry in (
                ("location", self._data.name),
                ("offset", offset),
                ("length", length),
            ):
                tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return str(tensor.name)

    def ops(self, kind: str, count: int, *inputs: str | ArrayLike, **attributes: Any) -> list[str]:
        """Add a node with `count` outputs. Inputs that are not names become constants."""
        from onnx import helper

        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"v{next(self._serial)}" for _ in range(count)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def op(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def linear(self, rows: str, weight: Floats, bias: Floats | None = None) -> str:
        """Multiply [rows, in] by a weight of [out, in], in 8 bits.

        Each row has its own scale, so a row's result does not depend on the rest of its batch.
        """
        weight_scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(_WEIGHT_LIMIT)
        quantised = np.ascontiguousarray(np.rint(weight / weight_scale[:, None]).astype(np.int8).T)
        peak = self.op("ReduceMax", self.op("Abs", rows), axes=[1])
        step, zero = self.constant(np.float32(1 / _ACTIVATION_LIMIT)), self.constant(np.uint8(128))
        codes = self.op("QuantizeLinear", self.op("Div", rows, peak), step, zero)
        product = self.op(
            "MatMulIntegerToFloat", codes, quantised, step, weight_scale, zero, domain=_CONTRIB
        )
        scaled = self.op("Mul", product, peak)
        return scaled if bias is None else self.op("Add", scaled, bias)

    def layer_norm(self, rows: str, gain: Floats, bias: Floats, epsilon: float = 1e-5) -> str:
        return self.op("LayerNormalization", rows, gain, bias, axis=-1, epsilon=epsilon)

    def gelu(self, values: str) -> str:
        return self.op("Gelu", values, domain=_CONTRIB)

    def heads(self, rows: str, shape: str, *, transposed: bool = False) -> str:
        """Reshape rows to [batch, head, time, depth], or keys to [batch, head, depth, time].

        `shape` is [batch, time, head, depth].
        """
        order = [0, 2, 3, 1] if transposed else [0, 2, 1, 3]
        return self.op("Transpose", self.op("Reshape", rows, shape), perm=order)

    def attention(self, queries: str, keys: str, values: str, bias: str | None, width: int) -> str:
        """Attend with queries that are already scaled, and return rows of `width`."""
        scores = self.op("MatMul", queries, keys)
        if bias is not None:
            scores = self.op("Add", scores, bias)
        mixed = self.op("MatMul", self.op("Softmax", scores, axis=-1), values)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [-1, width])

    def save(self, *outputs: str) -> None:
        from onnx import helper

        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(
            self._nodes, self._path.stem, self._inputs, results, self._constants
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        self._path.write_bytes(model.SerializeToString())
