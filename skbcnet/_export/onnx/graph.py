"""An ONNX graph, written as one would write array code."""

from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, compose, helper, numpy_helper


class Graph:
    """Calling it adds a node and gives its output's name. Numbers become doubles."""

    def __init__(self, opset: int, prefix: str = "skbcnet") -> None:
        self.nodes: list[NodeProto] = []
        self.functions: dict[str, Any] = {}
        self.opsets = {"": opset}
        self._prefix = prefix

    def __call__(self, op: str, *inputs: Any, out: str = "", **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self.constant(x, float) for x in inputs]
        name = f"{self._prefix}_{len(self.nodes)}_{attributes.pop('name', op)}"
        self.nodes.append(
            helper.make_node(op, names, [out or name], name, **attributes)
        )
        return out or name

    def constant(self, values: Any, dtype: Any = np.int64) -> str:
        return self(
            "Constant", value=numpy_helper.from_array(np.asarray(values, dtype))
        )

    def cast(self, values: str, dtype: Any, out: str = "") -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return self("Cast", values, to=kind, out=out)

    def columns(self, matrix: str, positions: Any) -> str:
        """A run of neighbours is sliced, which is far quicker than gathering it."""
        if np.ndim(positions) and (np.diff(positions) == 1).all():
            ends = [positions[0]], [positions[-1] + 1]
            return self("Slice", matrix, *map(self.constant, [*ends, [1]]))
        return self("Gather", matrix, self.constant(positions), axis=1)

    def join(self, matrices: list[str]) -> str:
        return self("Concat", *matrices, axis=1) if matrices[1:] else matrices[0]

    def sum(self, values: str, axis: int) -> str:
        return self("ReduceSum", values, self.constant([axis]), keepdims=0)

    def unique(self, values: str) -> tuple[str, str]:
        """The different values, and the place of each value among them."""
        distinct = self("Unique", values)
        self.nodes[-1].output.extend([f"{distinct}_firsts", f"{distinct}_places"])
        return distinct, f"{distinct}_places"

    def fill(self, gaps_of: str, value: Any, otherwise: str) -> str:
        return self("Where", self("IsNaN", gaps_of), value, otherwise)

    def inline(self, model: ModelProto, values: str) -> str:
        """Run another model, of one input and one output."""
        prefix = f"{self._prefix}_{len(self.nodes)}_"
        graph = compose.add_prefix_graph(model.graph, prefix)
        self("Identity", values, out=graph.input[0].name)
        for tensor in graph.initializer:
            self("Constant", value=tensor, out=tensor.name)
        self.nodes += graph.node
        self.functions |= {function.name: function for function in model.functions}
        self.opsets = {o.domain: o.version for o in model.opset_import} | self.opsets
        return graph.output[0].name
