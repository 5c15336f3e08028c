"""skl2onnx converters for the networks and the sensitivity threshold."""

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, numpy_helper
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.common import data_types
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline

from skbcnet._shared.description import CLIP, Z_LIMIT, Description, Encoding
from skbcnet._shared.nesting import Threshold

_OPSET = 17


def convert(steps: list[Any], threshold: Threshold | None) -> ModelProto:
    if not hasattr(steps[0], "n_features_in_"):
        raise ValueError("its input is not a table of numbers")
    X = data_types.FloatTensorType([None, steps[0].n_features_in_])
    if hasattr(steps[-1], "_describe"):
        steps = [*steps[:-1], _Network(steps[-1]._describe(), threshold)]
    return convert_sklearn(
        make_pipeline(*steps),
        "skbcnet",
        [("X", X)],
        target_opset={"": _OPSET, "ai.onnx.ml": 3},
    )


class _Network(ClassifierMixin, BaseEstimator):
    def __init__(self, network: Description, threshold: Threshold | None) -> None:
        self.network, self.threshold = network, threshold
        self.classes_, self.n_features_in_ = network.classes, len(network.typical)


class _Graph:
    """Adds nodes to skl2onnx's container; arrays and numbers become constants."""

    def __init__(self, scope: Any, container: Any) -> None:
        self._scope, self._container = scope, container

    def __call__(self, op: str, *inputs: Any, out: str = "", **attributes: Any) -> str:
        names = [
            x if isinstance(x, str) else self.constant(np.float32(x)) for x in inputs
        ]
        out = out or self._scope.get_unique_variable_name(op)
        node = self._scope.get_unique_operator_name(op)
        self._container.add_node(
            op, names, out, name=node, op_version=_OPSET, **attributes
        )
        return out

    def constant(self, values: Any) -> str:
        return self("Constant", value=numpy_helper.from_array(np.asarray(values)))


def _inputs(add: _Graph, encoding: Encoding, cells: str) -> str:
    def columns(positions: np.ndarray) -> str:
        return add("Gather", cells, add.constant(positions), axis=1)

    z = columns(encoding.number_columns)
    z = add("Where", add("IsNaN", z), encoding.mean, z)
    if encoding.standardize:
        z = add("Div", add("Sub", z, encoding.mean), encoding.divisors)
        z = add("Clip", z, -Z_LIMIT, Z_LIMIT)
        damping = add("Add", add("Mul", add("Mul", z, z), CLIP**-2), 1)
        z = add("Div", z, add("Sqrt", damping))
    gaps = add(
        "Cast", add("IsNaN", columns(encoding.gap_columns)), to=TensorProto.FLOAT
    )
    values, starts = columns(encoding.ramp_columns), encoding.ramp_starts
    rise = add("Div", add("Sub", values, starts), encoding.ramp_ends - starts)
    rise = add("Where", add("IsNaN", values), values, add("Clip", rise, 0, 1))
    flags = add("Sub", add("Concat", gaps, rise, axis=1), encoding.centres)
    flags = add("Where", add("IsNaN", flags), 0, add("Mul", flags, encoding.scales))
    return add("Concat", z, flags, axis=1)


def _probabilities(add: _Graph, network: Description, cells: str, out: str) -> str:
    if network.schema.categories:
        raise ValueError("it has columns of categories")
    layers = network.layers
    z = inputs = _inputs(add, network.encoding, cells)
    for depth, (W, b) in enumerate(zip(layers.coefs, layers.intercepts, strict=True)):
        z = add(layers.activation.capitalize(), z) if depth else z
        z = add("Add", add("MatMul", z, W), b[:, None])
    if layers.linear is not None:
        z = add("Add", z, add("MatMul", inputs, layers.linear))
    if len(network.classes) == 2:
        z = add("Mul", z, [0, 1])
    return add("ReduceMean", add("Softmax", z, axis=-1), axes=[0], keepdims=0, out=out)


def _thresholded_class(add: _Graph, model: Any, probabilities: str) -> str:
    value, pos_label = model.threshold
    positive = model.classes_.tolist().index(pos_label)
    score = add("Gather", probabilities, add.constant(positive), axis=1)
    # The threshold is a positive patient's own score, which float32 must not lose.
    threshold = value * (1 - 5e-5 * (1 - value) - 2e-7)
    second = add("GreaterOrEqual" if positive else "Less", score, threshold)
    return add("Cast", second, to=TensorProto.INT64)


def _labels(model: Any) -> np.ndarray:
    labels = np.array(model.classes_.tolist())
    return labels.astype(object) if labels.dtype.kind == "U" else labels


def _convert_classifier(scope: Any, operator: Any, container: Any) -> None:
    model, add = operator.raw_operator, _Graph(scope, container)
    label_name, matrix_name = (output.full_name for output in operator.outputs)
    cells = operator.inputs[0].full_name
    probabilities = _probabilities(add, model.network, cells, matrix_name)
    if model.threshold is None:
        index = add("ArgMax", probabilities, axis=1, keepdims=0)
    else:
        index = _thresholded_class(add, model, probabilities)
    add("Gather", add.constant(_labels(model)), index, out=label_name)


def _declare_outputs(operator: Any) -> None:
    model, width = operator.raw_operator, operator.inputs[0].type.shape[1]
    if width not in (None, model.n_features_in_):
        raise ValueError(
            f"it takes {model.n_features_in_} columns, but the exported steps before "
            f"it give {width}"
        )
    label_type = {
        "O": data_types.StringTensorType,
        "i": data_types.Int64TensorType,
        "b": data_types.BooleanTensorType,
        "f": data_types.DoubleTensorType,
    }[_labels(model).dtype.kind]
    operator.outputs[0].type = label_type([None])
    operator.outputs[1].type = data_types.FloatTensorType([None, len(model.classes_)])


update_registered_converter(_Network, "Skbcnet", _declare_outputs, _convert_classifier)
