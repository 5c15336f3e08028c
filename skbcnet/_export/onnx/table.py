"""From the user's columns to the network's cells."""

from collections import defaultdict
from typing import Any

import numpy as np
from skl2onnx import to_onnx
from sklearn.impute import KNNImputer
from sklearn.preprocessing import PowerTransformer

from skbcnet._export.onnx.graph import Graph
from skbcnet._export.onnx.text import places
from skbcnet._export.preparation.columns import REFUSED, Column, Power
from skbcnet._export.preparation.model import Field, Model
from skbcnet._export.preparation.steps import Stage, refusal

_NEAR_ZERO = 1e-9  # an exponent for which the logarithm is the more exact


def joined_columns(add: Graph, model: Model, inputs: list[str | None]) -> str:
    """One matrix, in which text is its row of `Field.table`."""
    columns = [
        places(add, field, name) if field.is_text else add.cast(name, float)
        for field, name in zip(model.inputs, inputs, strict=True)
        if name and field.is_used
    ]
    # Whatever stands in the place of an unused column is never read.
    used = np.cumsum([field.is_used for field in model.inputs])
    return add.columns(add.join(columns), np.maximum(used - 1, 0))


def cells(add: Graph, model: Model, sources: str, dtype: Any) -> tuple[str, str]:
    """The network's cells, and for each row the count of values that a step refuses."""
    sources, checked = add.cast(sources, float), []
    for stage in model.stages:
        checked.append(_columns(add, model.fields, stage.columns, sources, dtype))
        outputs = _stage(add, stage, add.cast(checked[-1], dtype), dtype)
        sources = add.join([sources, add.cast(outputs, float)])
    found = _columns(add, model.fields, model.columns, sources, dtype)
    refused = add("IsInf", add.join([*checked, found]))
    return found, add.sum(add.cast(refused, np.int64), 1)


def _stage(add: Graph, stage: Stage, values: str, dtype: Any) -> str:
    if fault := _fault_in_skl2onnx(stage.step):
        raise refusal(stage.name, stage.step, fault)
    example = np.zeros((1, len(stage.columns)), dtype)
    opsets = {"": add.opsets[""], "ai.onnx.ml": 3}
    try:
        return add.inline(to_onnx(stage.step, example, target_opset=opsets), values)
    except Exception as error:
        reason = str(error).partition(". ")[0].rstrip(".")
        raise refusal(stage.name, stage.step, reason) from error


def _fault_in_skl2onnx(step: Any) -> str:
    """Why it would convert a step without complaint, and wrongly."""
    if isinstance(step, PowerTransformer):  # far off for a gap
        return "a column can take one power or logarithm, and this is its second"
    if isinstance(step, KNNImputer) and step.add_indicator:
        return "put a MissingIndicator beside it, in the place of add_indicator"
    if hasattr(step, "predict"):
        return "skl2onnx converts its predict, not its transform"
    return ""


def _columns(
    add: Graph, fields: list[Field], columns: list[Column], sources: str, dtype: Any
) -> str:
    curves: list[int] = []
    powers: list[int] = []
    tables: dict[int, list[int]] = defaultdict(list)
    for j, column in enumerate(columns):
        if fields[column.source].needs_table(column):
            tables[column.source].append(j)
        else:
            (powers if isinstance(column, Power) else curves).append(j)
    parts = []
    for own, compute in ((curves, _curves), (powers, _powers)):
        if own:
            x = add.columns(sources, [columns[j].source for j in own])
            parts.append(compute(add, [columns[j] for j in own], x, dtype))
    for source, own in tables.items():
        field, values = fields[source], add.columns(sources, source)
        if field.numbers is not None:
            values = _places(add, field.numbers.astype(dtype), values)
        table = np.transpose([field.table(columns[j]) for j in own])
        parts.append(add("Gather", table, add.cast(values, np.int64)))
    order = np.argsort([j for own in (curves, powers, *tables.values()) for j in own])
    return add.columns(add.join(parts), order)


def _curves(add: Graph, curves: list[Any], x: str, dtype: Any) -> str:
    _, slope, shift, low, high, gap, marker, _ = np.array(curves, float).T
    y = x
    if not all(curve.is_raw for curve in curves):
        y = add("Min", add("Max", add("Add", add("Mul", x, slope), shift), low), high)
        y = add("Where", add("IsInf", x), x, y)
    if not np.isnan(marker).all():
        y = add("Where", add("Equal", x, marker.astype(dtype)), gap, y)
    return y if y == x and np.isnan(gap).all() else add.fill(x, gap, y)


def _powers(add: Graph, powers: list[Any], x: str, dtype: Any) -> str:
    exponents, is_signed, befores, afters = map(list, zip(*powers, strict=True))
    x = _curves(add, befores, x, dtype)
    is_negative = add("Less", x, 0)
    exponent = add("Where", is_negative, np.subtract(2, exponents), exponents)
    log = add("Log", add("Add", add("Abs", x), is_signed))
    y = add("Div", add("Sub", add("Exp", add("Mul", exponent, log)), 1), exponent)
    y = add("Where", add("Less", add("Abs", exponent), _NEAR_ZERO), log, y)
    y = add("Where", is_negative, add("Neg", y), y)
    is_outside = add("LessOrEqual", x, np.where(is_signed, -np.inf, 0))
    y = add("Where", add("Or", is_outside, add("IsInf", x)), REFUSED, y)
    return _curves(add, afters, add.fill(x, x, y), float)


def _places(add: Graph, numbers: np.ndarray, values: str) -> str:
    """The row of `Field.table` for each number."""
    other = len(numbers) + 1
    # The NaN matches nothing, and keeps a column without categories from being empty.
    hits = add("Equal", add("Unsqueeze", values, add.constant([1])), [*numbers, np.nan])
    offsets = add("Where", hits, np.arange(other) - other, 0)
    return add.fill(values, other - 1, add("Add", add.sum(offsets, 1), other))
