"""Store a trained Keras model so that it gives the same outputs, or refuse to.

Keras's own file opens on any Python, but holds little of the user's code. A model that
it cannot bring back is built anew by the user's function, and given its weights.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import keras
import numpy as np

from skbcnet._own_keras.code import Unloaded, dump_code, load_code
from skbcnet._own_keras.outputs import raw_outputs
from skbcnet._own_keras.seeds import seeded_layers

Packed = dict[str, Any]
# The most that outputs may move: on this machine, and on another kind of processor.
_AT_DUMP, _AT_LOAD = 1e-5, 1e-2


def pack(model: keras.Model, build: Callable[[], Any], probe: np.ndarray) -> Packed:
    """Pack the model, and check on the rows of `probe` that it comes back."""
    outputs = raw_outputs(model, probe)
    repeats = _agree(raw_outputs(model, probe), outputs, _AT_DUMP)  # not with dropout
    packed: Packed = {
        "classes": dump_code(_own_classes(model)),
        "outputs": outputs if repeats else None,
    }
    for name in ("model.keras", "model.weights.h5"):
        try:
            with _temporary(name) as path:
                (model.save if name == "model.keras" else model.save_weights)(path)
                packed |= {"name": name, "file": path.read_bytes()}
            _unpack(packed, build, probe, _AT_DUMP)
        except Exception as error:  # the user's code may raise anything
            cause = error
        else:
            return packed
    raise ValueError(
        "This SciKerasClassifier cannot be stored: neither Keras's file nor the model "
        "function brings its model back. The function must build the same layers "
        f"each time, from values that have not changed since the fit. {cause}"
    ) from cause


def unpack(packed: Packed, build: Callable[[], Any], probe: np.ndarray) -> keras.Model:
    try:
        return _unpack(packed, build, probe, _AT_LOAD)
    except Exception as error:
        raise ValueError(
            "This SciKerasClassifier's model holds code of your own, which is missing "
            "here or has changed. Load it on the Python version that stored it, with "
            f"the same modules. {error}"
        ) from error


def _unpack(
    packed: Packed, build: Callable[[], Any], probe: np.ndarray, tolerance: float
) -> keras.Model:
    def checked(model: keras.Model) -> keras.Model:
        outputs, expected = raw_outputs(model, probe), packed["outputs"]
        if expected is not None and not _agree(outputs, expected, tolerance):
            raise ValueError("Its outputs differ from the trained model's.")
        return model

    with _temporary(packed["name"]) as path:
        path.write_bytes(packed["file"])
        if path.suffix == ".keras":
            try:
                return checked(_open(path, packed))
            except Exception:
                if "safe" in packed:  # format 1 has no other way
                    raise
        model = build()
        model(probe, training=False)
        model.load_weights(path)
        return checked(model)


def _open(path: Path, packed: Packed) -> keras.Model:
    classes = load_code(packed["classes"])
    classes = None if isinstance(classes, Unloaded) else classes
    # Safe mode refuses a lambda, which Keras stores as bytecode without its globals.
    safe = packed.get("safe", True)
    return keras.saving.load_model(path, classes, compile=False, safe_mode=safe)


@contextmanager
def _temporary(name: str) -> Iterator[Path]:
    # Keras's warnings here are guesses at what `_unpack` checks.
    quiet = warnings.catch_warnings(action="ignore")
    with TemporaryDirectory() as folder, seeded_layers(0), quiet:
        yield Path(folder, name)


def _agree(a: np.ndarray, b: np.ndarray, tolerance: float) -> bool:
    return a.shape == b.shape and np.allclose(a, b, tolerance, tolerance, True)


def _own_classes(layer: keras.Layer) -> dict[str, type]:
    kind = type(layer)
    found = {} if kind.__module__.startswith("keras.") else {kind.__name__: kind}
    for inner in getattr(layer, "layers", []):
        found |= _own_classes(inner)
    return found
