"""From cells to labels and probabilities, in float64, because a ramp can be steep."""

from typing import Any

import numpy as np

from skbcnet._export.classes import lowered
from skbcnet._export.onnx.graph import Graph
from skbcnet._export.onnx.table import cells
from skbcnet._export.preparation.model import Model
from skbcnet._export.preparation.ranges import check_float32_suffices
from skbcnet._shared.description import CLIP, Z_LIMIT, Encoding, Layers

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
    inputs = _inputs(add, model.network.encoding, values)
    probabilities = _probabilities(add, model.network.layers, inputs)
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


def _inputs(add: Graph, encoding: Encoding, values: str) -> str:
    parts, flags = [], []
    if len(encoding.number_columns):
        z = add.columns(values, encoding.number_columns)
        z = add.fill(z, encoding.mean, z)
        if encoding.standardize:
            z = add("Div", add("Sub", z, encoding.mean), encoding.divisors)
            z = add("Clip", z, -Z_LIMIT, Z_LIMIT)
            damping = add("Add", add("Mul", add("Mul", z, z), CLIP**-2), 1)
            z = add("Div", z, add("Sqrt", damping))
        parts.append(z)
    if len(encoding.level_columns):
        codes = add.columns(values, encoding.level_columns)
        is_level = add.cast(add("Equal", codes, encoding.level_codes), float)
        flags.append(add("Where", add("Greater", codes, -0.5), is_level, np.nan))
    if len(encoding.gap_columns):
        is_gap = add("IsNaN", add.columns(values, encoding.gap_columns))
        flags.append(add.cast(is_gap, float))
    if len(encoding.ramp_columns):
        x, starts = add.columns(values, encoding.ramp_columns), encoding.ramp_starts
        rise = add("Div", add("Sub", x, starts), encoding.ramp_ends - starts)
        flags.append(add.fill(x, np.nan, add("Clip", rise, 0, 1)))
    if flags:
        centred = add("Sub", add.join(flags), encoding.centres)
        parts.append(add.fill(centred, 0, add("Mul", centred, encoding.scales)))
    return add.join(parts)


def _probabilities(add: Graph, layers: Layers, inputs: str) -> str:
    z = inputs
    for depth, (W, b) in enumerate(zip(layers.coefs, layers.intercepts, strict=True)):
        z = add(layers.activation.capitalize(), z) if depth else z
        z = add("Add", add("MatMul", z, W), b[:, None])
    if layers.linear is not None:
        z = add("Add", z, add("MatMul", inputs, layers.linear))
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
