"""skl2onnx converters for the networks and the sensitivity threshold."""

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, numpy_helper
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.common import data_types
from sklearn.pipeline import make_pipeline

from skbcnet._networks import (
    CLIP,
    Z_LIMIT,
    BaseNetwork,
    BreastCancerMLP,
    ScratchNetClassifier,
    divisors,
    softmax_layer,
)
from skbcnet._threshold import SensitivityThresholdClassifier

_OPSET = 17


def convert(steps: list[Any]) -> ModelProto:
    if not hasattr(steps[0], "n_features_in_"):
        raise ValueError("its input is not a table of numbers")
    X = data_types.FloatTensorType([None, steps[0].n_features_in_])
    return convert_sklearn(
        make_pipeline(*steps),
        "skbcnet",
        [("X", X)],
        target_opset={"": _OPSET, "ai.onnx.ml": 3},
    )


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


def _probabilities(add: _Graph, net: BaseNetwork, z: str, out: str) -> str:
    if net.mean_ is not None:
        z = add("Div", add("Sub", z, net.mean_), divisors(net.std_))
        z = add("Clip", z, -Z_LIMIT, Z_LIMIT)
        z = add(
            "Div", z, add("Sqrt", add("Add", add("Mul", add("Mul", z, z), CLIP**-2), 1))
        )
    *hidden, (W, b) = zip(net.coefs_, net.intercepts_, strict=True)
    for kernel, bias in hidden:
        z = add("Add", add("MatMul", z, kernel), bias[:, None])
        z = add(net.activation_.capitalize(), z)
    W, b = softmax_layer(W, b)
    members = add("Softmax", add("Add", add("MatMul", z, W), b[:, None]), axis=-1)
    return add("ReduceMean", members, axes=[0], keepdims=0, out=out)


def _thresholded_class(
    add: _Graph, model: SensitivityThresholdClassifier, probabilities: str
) -> str:
    positive = model.classes_.tolist().index(model.pos_label_)
    score = add("Gather", probabilities, add.constant(positive), axis=1)
    # The threshold is a positive patient's own score, which float32 must not lose.
    threshold = model.threshold_ * (1 - 5e-5 * (1 - model.threshold_) - 2e-7)
    second = add("GreaterOrEqual" if positive else "Less", score, threshold)
    return add("Cast", second, to=TensorProto.INT64)


def _labels(model: Any) -> np.ndarray:
    labels = np.array(model.classes_.tolist())
    return labels.astype(object) if labels.dtype.kind == "U" else labels


def _convert_classifier(scope: Any, operator: Any, container: Any) -> None:
    model, add = operator.raw_operator, _Graph(scope, container)
    label_name, matrix_name = (output.full_name for output in operator.outputs)
    net = getattr(model, "estimator_", model)
    probabilities = _probabilities(add, net, operator.inputs[0].full_name, matrix_name)
    if net is model:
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


for _kind in (ScratchNetClassifier, BreastCancerMLP, SensitivityThresholdClassifier):
    update_registered_converter(
        _kind, f"Skbcnet{_kind.__name__}", _declare_outputs, _convert_classifier
    )
