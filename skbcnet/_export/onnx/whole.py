"""The ONNX model around the graph: inputs, outputs and metadata."""

import json
from typing import Any

import numpy as np
from onnx import ModelProto, ValueInfoProto, helper

from skbcnet._export.onnx.graph import Graph
from skbcnet._export.onnx.network import labels, predict
from skbcnet._export.onnx.table import joined_columns
from skbcnet._export.preparation.model import Model

_OUTPUTS = ["label", "probabilities"]
_PLAIN_OPSET, _FULL_OPSET = 17, 21  # the older one suits more runtimes


def build(model: Model, dtype: Any, named: bool) -> ModelProto:
    has_text = any(field.is_text for field in model.inputs)
    add = Graph(_FULL_OPSET if has_text or model.stages else _PLAIN_OPSET)
    if named or has_text:
        names = _input_names(model)
        inputs = [
            _tensor(name, object if field.is_text else dtype, 1)
            for field, name in zip(model.inputs, names, strict=True)
            if name
        ]
        sources = joined_columns(add, model, names)
    else:
        sources, inputs = "X", [_tensor("X", dtype, model.n_inputs)]
    predict(add, model, sources, dtype, _OUTPUTS)

    classes = labels(model)
    outputs = [
        _tensor(_OUTPUTS[0], classes.dtype),
        _tensor(_OUTPUTS[1], dtype, len(classes)),
    ]
    opsets = [helper.make_opsetid(*opset) for opset in add.opsets.items()]
    exported = helper.make_model(
        helper.make_graph(add.nodes, "skbcnet", inputs, outputs),
        producer_name="skbcnet",
        doc_string="Research software. It is not a medical device.",
        functions=list(add.functions.values()),
        opset_imports=opsets,
        ir_version=helper.find_min_ir_version_for(opsets, ignore_unknown=True),
    )
    helper.set_model_props(exported, _metadata(model))
    return exported


def _input_names(model: Model) -> list[str | None]:
    """Each used column's name, with underscores after one that ONNX cannot have."""
    taken = {field.name for field in model.inputs} | {"", *_OUTPUTS}
    names: list[str | None] = []
    for field in model.inputs:
        name = field.name
        if name in ("", *_OUTPUTS, *names):
            while name in taken:
                name += "_"
            taken.add(name)
        names.append(name if field.is_used else None)
    return names


def _tensor(name: str, dtype: Any, *width: int) -> ValueInfoProto:
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, kind, [None, *width])


def _metadata(model: Model) -> dict[str, str]:
    facts = {
        "feature_names": [field.name for field in model.inputs],
        "categories": {f.name: f.choices for f in model.inputs if f.choices},
        "classes": model.network.classes.tolist(),
    }
    if model.threshold is not None:
        facts["threshold"], facts["pos_label"] = model.threshold
    return {
        key: json.dumps(value, ensure_ascii=False, default=str)
        for key, value in facts.items()
    }
