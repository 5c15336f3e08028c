"""What skl2onnx calls when it meets one of our estimators in a model of its own."""

from typing import Any

import numpy as np
from onnx import helper
from skl2onnx import update_registered_converter
from skl2onnx.common import data_types

from skbcnet._export.onnx.graph import Graph
from skbcnet._export.onnx.network import labels, predict
from skbcnet._export.onnx.table import joined_columns
from skbcnet._export.preparation.model import describe

_LEAST_OPSET = 14
_TYPES = {
    "O": data_types.StringTensorType,
    "i": data_types.Int64TensorType,
    "b": data_types.BooleanTensorType,
    "f": data_types.DoubleTensorType,
}


def register(kind: type) -> None:
    """skl2onnx takes options only for a class that is registered with them."""
    options = {"zipmap": [False], "nocl": [False], "raw_scores": [False]}
    alias = f"Skbcnet{kind.__name__}"

    def parse(scope: Any, model: Any, inputs: Any, custom_parsers: Any = None) -> Any:
        """As before it was registered: the probabilities stay a matrix."""
        operator = scope.declare_local_operator(alias, model)
        operator.inputs = inputs
        for name in ("label", "probabilities"):
            unknown = data_types.FloatTensorType()  # until `declare_outputs`
            operator.outputs.append(scope.declare_local_variable(name, unknown))
        return operator.outputs

    update_registered_converter(
        kind, alias, declare_outputs, convert, parser=parse, options=options
    )


def declare_outputs(operator: Any) -> None:
    model = describe(operator.raw_operator)
    widths = [variable.type.shape[1] for variable in operator.inputs]
    if None not in widths and sum(widths) != model.n_inputs:
        raise ValueError(
            f"{type(operator.raw_operator).__name__} takes {model.n_inputs} columns, "
            f"but the steps before it give {sum(widths)}."
        )
    is_double = _dtype(operator) == np.float64
    matrix = data_types.DoubleTensorType if is_double else data_types.FloatTensorType
    operator.outputs[0].type = _TYPES[labels(model).dtype.kind]([None])
    operator.outputs[1].type = matrix([None, len(model.network.classes)])


def convert(scope: Any, operator: Any, container: Any) -> None:
    if container.target_opset < _LEAST_OPSET:
        raise ValueError(f"target_opset must be at least {_LEAST_OPSET}.")
    model = describe(operator.raw_operator)
    add = Graph(container.target_opset, scope.get_unique_operator_name("skbcnet"))
    names = [variable.full_name for variable in operator.inputs]
    if len(names) == model.n_inputs:
        sources = joined_columns(add, model, names)
    elif any(field.is_text for field in model.inputs):
        raise ValueError("A model with text columns needs one input for each column.")
    else:
        sources = add.join([add.cast(name, float) for name in names])
    outputs = [variable.full_name for variable in operator.outputs]
    predict(add, model, sources, _dtype(operator), outputs)
    if add.functions:
        raise ValueError("The steps inside this model need skbcnet.to_onnx.")
    for node in add.nodes:
        container.add_node(
            node.op_type,
            list(node.input),
            list(node.output),
            op_domain=node.domain,
            name=node.name,
            **{a.name: helper.get_attribute_value(a) for a in node.attribute},
        )


def _dtype(operator: Any) -> type:
    kinds = {type(variable.type) for variable in operator.inputs}
    is_double = data_types.DoubleTensorType in kinds
    return np.float64 if is_double else np.float32
