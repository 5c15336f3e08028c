"""The form's fields: their labels, choices, hints, and the limits of the plausible."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from skbcnet._export.preparation.columns import Lookup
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
    units, ranges = _by_source("units", units, model), field_ranges(model)
    fields = []
    for source in used:
        field = model.fields[source]
        own = {j: c for j, c in enumerate(model.columns) if c.source == source}
        is_choice = bool(field.choices) and source not in ranges
        entry = {
            "source": source,
            "name": field.name,
            "label": labels.get(source, field.name),
            "unit": units.get(source, ""),
            "choices": [_choice_text(choice) for choice in field.choices],
            "isChoice": is_choice,
            "isRequired": any(np.isinf(column(np.nan)) for column in own.values()),
            "takesOthers": not any(
                isinstance(column, Lookup) and np.isinf(field.table(column)[-1])
                for column in own.values()
            ),
            "hint": "",
            "isUnchecked": False,
            "limits": np.full(4, np.nan),
            "typical": _typical_choice(model, field, own) if is_choice else "",
        }
        if source in ranges:
            entry |= _number_facts(ranges[source].quantiles)
        fields.append(entry)
    return fields


def _by_source(name: str, given: Mapping[Any, str], model: Model) -> dict[int, str]:
    places: dict[Any, int] = {field.name: j for j, field in enumerate(model.inputs)}
    places |= {j: j for j in range(model.n_inputs)}
    if strays := [key for key in given if key not in places]:
        raise ValueError(f"{name} names {strays}, which the model has no column for.")
    return {places[key]: str(text) for key, text in given.items()}


def _choice_text(choice: Any) -> str:
    text = str(choice)
    return text.removesuffix(".0") if text[:-2].lstrip("-").isdigit() else text


def _typical_choice(model: Model, field: Field, columns: dict[int, Any]) -> str:
    """The choice whose cells are nearest to the typical ones, then to the means."""
    network = model.network
    cells = np.array([field.table(column)[:-2] for column in columns.values()])
    means = network.typical.copy()
    means[network.encoding.number_columns] = network.encoding.mean
    distances = [
        np.square(cells - centre[list(columns), None]).sum(axis=0).round(9)
        for centre in (means, network.typical)
    ]
    return _choice_text(field.choices[np.lexsort(distances)[0]])


def _number_facts(quantiles: np.ndarray) -> dict[str, Any]:
    least, low, median, high, most = quantiles
    width = np.nan_to_num(np.fmax.reduce(quantiles) - np.fmin.reduce(quantiles))
    if not low < high:  # nearly always one value
        low, high = least, most
    # Three digits of the usual range, and the extremes rounded outwards.
    scale = np.fmax(high - low, 0) or width or np.fmax(abs(median), 0) or 1
    decimals = max(0, 2 - int(np.floor(np.log10(scale))))
    step = 10.0**-decimals
    seen = np.floor(least / step + 1e-6) * step, np.ceil(most / step - 1e-6) * step

    # Implausible is as far again beyond an extreme as that is from the median. But
    # what was never negative stays so, and what was never near zero does not go there.
    floor = seen[0] - np.fmax(median - least, width / 8)
    ceiling = seen[1] + np.fmax(most - median, width / 2)
    if least >= 0:
        floor = max(floor, seen[0] / 4 if least > scale / 10 else 0)
    low_text, high_text = (_text(round(end, decimals)) for end in (low, high))
    hint = f"Usually {low_text} to {high_text}" if low < high else f"Usually {low_text}"
    return {
        "hint": "" if np.isnan(low + high) else hint,
        "isUnchecked": bool(np.isnan(floor) and np.isnan(ceiling)),
        "limits": np.array([floor, *np.round(seen, decimals), ceiling]),
        "typical": "" if np.isnan(median) else _text(round(median, decimals + 3)),
    }


def _text(value: float) -> str:
    return np.format_float_positional(value + 0.0, trim="-")
