"""An estimator's stored state as plain arrays, which open without running any code."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from skbcnet._shared.storage import StorableEstimator


def save_arrays(estimator: StorableEstimator, path: str | Path) -> None:
    """Write an .npz file, whose entry "layout" says in JSON where each one belongs."""
    arrays: dict[str, Any] = {}

    def layout(value: Any) -> Any:
        if isinstance(value, StorableEstimator):
            return {type(value).__name__: layout(value.__getstate__())}
        if isinstance(value, np.ndarray | np.generic):
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        if isinstance(value, dict):
            return {"dict": [layout(list(item)) for item in value.items()]}
        if isinstance(value, tuple):
            return {"tuple": layout(list(value))}
        return list(map(layout, value)) if isinstance(value, list) else value

    arrays["layout"] = json.dumps(layout(estimator))
    np.savez_compressed(path, **arrays)


def load_arrays(path: Path, classes: list[type]) -> Any:
    """Read such a file. Each estimator brings an older format up to date itself."""
    with np.load(path, allow_pickle=False) as arrays:

        def build(tagged: dict[str, Any]) -> Any:
            ((tag, value),) = tagged.items()
            if tag == "array":
                return arrays[value][()]
            if tag in ("dict", "tuple"):
                return dict(value) if tag == "dict" else tuple(value)
            (kind,) = (kind for kind in classes if kind.__name__ == tag)
            estimator: Any = object.__new__(kind)
            estimator.__setstate__(value)
            return estimator

        return json.loads(arrays["layout"].item(), object_hook=build)
