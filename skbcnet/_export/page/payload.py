"""The model as the page's script reads it: JSON, with its arrays packed apart."""

import json
import zlib
from base64 import a85encode
from typing import Any

import numpy as np

from skbcnet._export.classes import lowered
from skbcnet._export.page.projections import components
from skbcnet._export.page.weights import LOGIT_REACH, compact
from skbcnet._export.preparation.columns import Column, Power
from skbcnet._export.preparation.model import Field, Model
from skbcnet._shared import cells
from skbcnet._shared.description import CLIP, Z_LIMIT
from skbcnet._shared.shapley import EXACT_COLUMNS, sampled_orders

# What pandas.read_csv makes a gap of by default, so that no model sees it as text.
_PANDAS_GAPS = [
    "#N/A",
    "#N/A N/A",
    "#NA",
    "-1.#IND",
    "-1.#QNAN",
    "-NaN",
    "-nan",
    "1.#IND",
    "1.#QNAN",
    "<NA>",
    "N/A",
    "NA",
    "NULL",
    "NaN",
    "None",
    "n/a",
    "nan",
    "null",
]


def payload(
    model: Model, fields: list[dict[str, Any]], classes: list[str], positive: int | None
) -> dict[str, Any]:
    network = model.network
    # The script's sources are the fields, then the outputs of each PCA.
    sources = [field["source"] for field in fields]
    sources += range(model.n_inputs, len(model.fields))
    places = {source: place for place, source in enumerate(sources)}

    def entries(columns: list[Column]) -> list[dict[str, Any]]:
        return [
            {"source": places[c.source]} | _function(c, model.fields[c.source])
            for c in columns
        ]

    n_players = len(fields if model.stages else model.columns)  # of an explanation
    encoding = network.encoding
    plain = {
        "classes": classes,
        "positive": positive,
        "threshold": model.threshold and lowered(model.threshold.value, LOGIT_REACH),
        "fields": fields,
        "projections": [
            {
                "columns": entries(stage.columns),
                "means": stage.step.mean_,
                "components": list(components(stage.step)),
            }
            for stage in model.stages
        ],
        "columns": entries(model.columns),
        "words": {
            "noCategory": sorted(cells.NO_CATEGORY),
            "noNumber": sorted(cells.NO_NUMBER),
            "gapUnlessMet": sorted(cells.GAP_UNLESS_MET),
            "pandasGaps": _PANDAS_GAPS,
            "truths": list(cells.TRUTHS.items()),
        },
        "encoding": encoding._asdict()
        | {"std": encoding.divisors, "sources": encoding.sources}
        | {"standardize": bool(encoding.standardize), "clip": CLIP, "limit": Z_LIMIT},
        "network": compact(network),
        "typical": network.typical,
        "orders": None if n_players <= EXACT_COLUMNS else sampled_orders(n_players),
    }
    arrays: list[np.ndarray] = []
    text = json.dumps(_set_aside(plain, arrays), allow_nan=False)
    # All first bytes, then all second ones and so on, which compresses far better.
    planes = np.concatenate(arrays).astype("<f8").view(np.uint8).reshape(-1, 8).T
    return {
        "model": _packed(text.encode()),
        "arrays": _packed(planes.tobytes(), zlib.Z_RLE),
    }


def _function(column: Column, field: Field) -> dict[str, Any]:
    def numbers(curve: Any) -> np.ndarray:
        return np.array(curve[1:-1], float)

    if field.needs_table(column):
        return {"table": field.table(column)}
    if isinstance(column, Power):
        exponent, is_signed, before, after = column
        power = {"exponent": exponent, "isSigned": is_signed, "after": numbers(after)}
        return {"curve": numbers(before), "power": power}
    return {"curve": numbers(column)}


def _set_aside(value: Any, arrays: list[np.ndarray]) -> Any:
    """Put its size in the place of each array, whose NaN JSON could not hold."""
    if isinstance(value, np.ndarray):
        arrays.append(value.ravel())
        return {"arraySize": value.size}
    if isinstance(value, dict):
        return {key: _set_aside(item, arrays) for key, item in value.items()}
    if isinstance(value, list):
        return [_set_aside(item, arrays) for item in value]
    return value


def _packed(data: bytes, strategy: int = zlib.Z_DEFAULT_STRATEGY) -> str:
    packer = zlib.compressobj(9, strategy=strategy)
    packed = packer.compress(data) + packer.flush()
    # Ascii85 is shorter than Base64. Without "<", nothing in it can end its element.
    return a85encode(packed).decode().replace("<", "~")
