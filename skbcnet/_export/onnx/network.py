"""From cells to labels and probabilities. Cells are float64, as a ramp can be steep."""

from typing import Any

import numpy as np

from skbcnet._export.classes import lowered
from skbcnet._export.onnx.graph import Graph
from skbcnet._export.onnx.table import cells
from skbcnet._export.preparation.model import Model
from skbcnet._export.preparation.ranges import check_float32_suffices
from skbcnet._shared.description import CLIP, UNSEEN, Z_LIMIT, Encoding, Layers

_FLOAT32_REACH = 5e-5  # how far rounding the input may move the log-odds


def labels(model: Model) -> np.ndarray:
    found = np.array(model.network.classes.tolist())
    return found.astype(object) if found.dtype.kind == "U" else found


def predict(
    add: Graph, model: Model, sources: str, dtype: Any, outputs: list[str]
) -> None:
    if dtype == np.float32:
        check_float32_suffices(model, "Export with dtype=np.float64.")
    values, refused = cells(add, model, sources, dtype)
    encoding = model.network.encoding
    # Unscaled inputs may be large and cancel, which float32 cannot follow.
    precision = dtype if encoding.standardize else float
    inputs = _inputs(add, encoding, values, precision)
    probabilities = _probabilities(add, model.network.layers, inputs, precision)
    index, names = _decision(add, model, probabilities, dtype), labels(model)
    # ONNX cannot raise, but an index out of range stops the run, and names its node.
    index = add("Add", index, add("Mul", refused, add.constant(len(names))))
    add(
        "Gather",
        add.constant(names, names.dtype),
        index,
        out=outputs[0],
        name="a_row_holds_infinity_or_a_value_that_an_encoder_refuses",
    )
    add.cast(probabilities, dtype, out=outputs[1])


def _inputs(add: Graph, encoding: Encoding, values: str, dtype: Any) -> str:
    parts = []
    if len(encoding.number_columns):
        parts.append(add.cast(_numbers(add, encoding, values), dtype))
    ends = np.cumsum([len(encoding.level_columns), len(encoding.gap_columns)])
    kinds = zip(
        (_levels, _gaps, _ramps),
        np.split(encoding.centres, ends),
        np.split(encoding.scales, ends),
        strict=True,
    )
    for compute, centres, scales in kinds:
        if len(centres):
            flags, is_known = (
                add.cast(x, dtype) for x in compute(add, encoding, values)
            )
            centred = add("Sub", flags, add.constant(centres, dtype))
            scaled = add("Mul", centred, add.constant(scales, dtype))
            parts.append(add("Mul", scaled, is_known))  # far quicker than Where
    return add.join(parts)


def _numbers(add: Graph, encoding: Encoding, values: str) -> str:
    z = add.columns(values, encoding.number_columns)
    z = add.fill(z, encoding.mean, z)
    if not encoding.standardize:
        return z
    z = add("Mul", add("Sub", z, encoding.mean), 1 / encoding.divisors)
    z = add("Clip", z, -Z_LIMIT, Z_LIMIT)
    damping = add("Add", add("Mul", add("Mul", z, z), CLIP**-2), 1)
    return add("Div", z, add("Sqrt", damping))


def _levels(add: Graph, encoding: Encoding, values: str) -> tuple[str, str]:
    codes = add.cast(add.fill(values, UNSEEN, values), np.int32)
    codes = add.columns(codes, encoding.level_columns)
    is_level = add("Equal", codes, add.constant(encoding.level_codes, np.int32))
    return is_level, add("Greater", codes, add.constant(UNSEEN, np.int32))


def _gaps(add: Graph, encoding: Encoding, values: str) -> tuple[str, str]:
    return add("IsNaN", add.columns(values, encoding.gap_columns)), add.constant(1)


def _ramps(add: Graph, encoding: Encoding, values: str) -> tuple[str, str]:
    x, starts = add.columns(values, encoding.ramp_columns), encoding.ramp_starts
    rise = add("Div", add("Sub", x, starts), encoding.ramp_ends - starts)
    return add.fill(x, 0, add("Clip", rise, 0, 1)), add("Not", add("IsNaN", x))


def _probabilities(add: Graph, layers: Layers, inputs: str, dtype: Any) -> str:
    def times(values: str, weights: np.ndarray) -> str:
        return add("MatMul", values, add.constant(weights, dtype))

    z = inputs
    for depth, (W, b) in enumerate(zip(layers.coefs, layers.intercepts, strict=True)):
        z = add(layers.activation.capitalize(), z) if depth else z
        z = add("Add", times(z, W), add.constant(b[:, None], dtype))
    if layers.linear is not None:
        z = add("Add", z, times(inputs, layers.linear))
    z = add.cast(z, float)
    members, outputs = layers.intercepts[-1].shape
    if outputs == 1:  # the first of two classes has the logit 0
        z = add("Mul", z, [0, 1])
    return add("Div", add.sum(add("Softmax", z, axis=-1), 0), members)


def _decision(add: Graph, model: Model, probabilities: str, dtype: Any) -> str:
    if model.threshold is None:
        return add("ArgMax", probabilities, axis=1, keepdims=0)
    value, pos_label = model.threshold
    if dtype == np.float32:
        value = lowered(value, _FLOAT32_REACH)
    positive = model.network.classes.tolist().index(pos_label)
    is_negative = add("Less", add.columns(probabilities, positive), value)
    return add.cast(add("Not", is_negative) if positive else is_negative, np.int64)
