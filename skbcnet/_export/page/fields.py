"""The form's fields: their labels and choices, and how to read what is typed."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from skbcnet._export.page.limits import number_facts
from skbcnet._export.page.projections import only_means
from skbcnet._export.preparation.columns import Column, Lookup
from skbcnet._export.preparation.model import Field, Model
from skbcnet._export.preparation.ranges import field_ranges

MAX_FIELDS = 1000


def form_fields(
    model: Model, labels: Mapping[Any, str], units: Mapping[Any, str]
) -> list[dict[str, Any]]:
    """One entry for each column that the model uses."""
    used = [source for source, field in enumerate(model.inputs) if field.is_used]
    if len(used) > MAX_FIELDS:
        raise ValueError(
            f"The model uses {len(used):,} columns; a page takes up to {MAX_FIELDS:,}. "
            "Select features first, or use to_onnx."
        )
    labels = _by_source("labels", labels, model)
    units, ranges = _by_source("units", units, model), field_ranges(model, only_means)
    centres, uses = _centres(model), defaultdict[int, dict[int, Column]](dict)
    for j, column in enumerate(model.all_columns):
        uses[column.source][j] = column
    truths = set(model.network.schema.truth_columns)
    fields = []
    for source in used:
        field, own = model.fields[source], uses[source]
        entry = {
            "source": source,
            "name": field.name,
            "label": labels.get(source, field.name),
            "unit": units.get(source, ""),
        } | _reading(field, list(own.values()))
        if source in ranges:
            entry |= number_facts(ranges[source].quantiles)
        elif field.choices:
            entry |= {"isChoice": True, "typical": _typical(field, own, centres)}
        if own.keys() <= truths and source in ranges:
            entry |= _truth_facts(ranges[source].quantiles)
        fields.append(entry)
    return fields


def _reading(field: Field, columns: list[Column]) -> dict[str, Any]:
    """How to read what is typed, for a field of which no more is known."""
    lookups = [column for column in columns if isinstance(column, Lookup)]
    return {
        "choices": [_choice_text(choice) for choice in field.choices],
        "numbers": field.numbers,
        "spellings": list(field.spellings.items()),
        "ignoresCase": field.ignores_case,
        "isRequired": any(np.isinf(column(np.nan)) for column in columns),
        "takesOthers": not any(np.isinf(field.table(own)[-1]) for own in lookups),
        "isChoice": False,
        "isUnchecked": False,
        "hint": "",
        "limits": np.full(4, np.nan),
        "typical": "",
    }


def _by_source(name: str, given: Mapping[Any, str], model: Model) -> dict[int, str]:
    places: dict[Any, int] = {field.name: j for j, field in enumerate(model.inputs)}
    places |= {j: j for j in range(model.n_inputs)}
    if strays := [key for key in given if key not in places]:
        raise ValueError(f"{name} names {strays}, which the model has no column for.")
    return {places[key]: str(text) for key, text in given.items()}


def _choice_text(choice: Any) -> str:
    text = str(choice)
    return text.removesuffix(".0") if text[:-2].lstrip("-").isdigit() else text


def _centres(model: Model) -> np.ndarray:
    """For each of `all_columns`, its mean and its typical cell."""
    network = model.network
    means = network.typical.copy()
    means[network.encoding.number_columns] = network.encoding.mean
    projected = [[stage.step.mean_] * 2 for stage in model.stages]
    return np.hstack([[means, network.typical], *projected])


def _typical(field: Field, columns: dict[int, Column], centres: np.ndarray) -> str:
    """The choice whose cells are nearest to the typical ones, then to the means."""
    if np.isnan(centres[1, list(columns)]).all():  # a tick, or else left blank
        return ""
    cells = np.array([field.table(column)[:-2] for column in columns.values()])
    distances = np.square(cells - centres[:, list(columns), None]).sum(axis=1).round(9)
    return _choice_text(field.choices[np.lexsort(distances)[0]])


def _truth_facts(quantiles: np.ndarray) -> dict[str, Any]:
    choices = ["False", "True"]
    return {
        "choices": choices,
        "numbers": np.array([0.0, 1.0]),
        "takesOthers": False,
        "isChoice": True,
        "hint": "",
        "typical": choices[bool(quantiles[2] > 0.5)],
    }
