"""The model as the page's script reads it: JSON, with its arrays packed apart."""

import json
import zlib
from base64 import a85encode
from typing import Any

import numpy as np

from skbcnet._export.classes import lowered
from skbcnet._export.page.weights import LOGIT_REACH, compact
from skbcnet._export.preparation.columns import Curve
from skbcnet._export.preparation.model import Model
from skbcnet._shared import cells
from skbcnet._shared.description import CLIP, Z_LIMIT
from skbcnet._shared.shapley import EXACT_COLUMNS, sampled_orders


def payload(
    model: Model, fields: list[dict[str, Any]], classes: list[str], positive: int | None
) -> dict[str, Any]:
    network, n_columns = model.network, len(model.columns)
    places = {field["source"]: place for place, field in enumerate(fields)}
    columns = []
    for column in model.columns:
        field = model.fields[column.source]
        entry: dict[str, Any] = {"field": places[column.source]}
        if isinstance(column, Curve) and not field.is_text:
            entry["curve"] = np.array(column[1:-1], float)
        else:
            entry["table"] = field.table(column)
        columns.append(entry)
    encoding = network.encoding
    plain = {
        "classes": classes,
        "positive": positive,
        "threshold": model.threshold and lowered(model.threshold.value, LOGIT_REACH),
        "fields": [field | _reading(model, field["source"]) for field in fields],
        "columns": columns,
        "words": {
            "noCategory": sorted(cells.NO_CATEGORY),
            "noNumber": sorted(cells.NO_NUMBER),
            "truths": list(cells.TRUTHS.items()),
        },
        "encoding": encoding._asdict()
        | {"std": encoding.divisors, "sources": encoding.sources}
        | {"standardize": bool(encoding.standardize), "clip": CLIP, "limit": Z_LIMIT},
        "network": compact(network),
        "typical": network.typical,
        "orders": None if n_columns <= EXACT_COLUMNS else sampled_orders(n_columns),
    }
    arrays: list[np.ndarray] = []
    text = json.dumps(_set_aside(plain, arrays), allow_nan=False)
    # All first bytes, then all second ones and so on, which compresses far better.
    planes = np.concatenate(arrays).astype("<f8").view(np.uint8).reshape(-1, 8).T
    return {
        "model": _packed(text.encode()),
        "arrays": _packed(planes.tobytes(), zlib.Z_RLE),
    }


def _reading(model: Model, source: int) -> dict[str, Any]:
    field = model.fields[source]
    return {
        "numbers": field.numbers,
        "spellings": list(field.spellings.items()),
        "ignoresCase": field.ignores_case,
    }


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
