"""Load Keras on TensorFlow: quietly, and within a worker's share of the cores."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

_LOCK = Lock()


def start_keras() -> None:
    with _LOCK:
        if "keras" not in sys.modules:
            _require_tensorflow(os.environ.get("KERAS_BACKEND") or "tensorflow")
        if "tensorflow" not in sys.modules:
            # joblib and Dask give each worker its share here, which TensorFlow ignores.
            if threads := os.environ.get("OMP_NUM_THREADS"):
                os.environ.setdefault("TF_NUM_INTRAOP_THREADS", threads)
            with _without_banner():
                import tensorflow  # noqa: F401
        import keras

        _require_tensorflow(keras.backend.backend())


def _require_tensorflow(backend: str) -> None:
    if backend != "tensorflow":
        raise RuntimeError(
            f"skbcnet trains Keras models on TensorFlow, but Keras is set to "
            f"{backend!r}. Set KERAS_BACKEND=tensorflow before Keras is imported, or "
            "use ScratchNetClassifier, which is the same model without Keras."
        )


@contextmanager
def _without_banner() -> Iterator[None]:
    """Hide TensorFlow's start-up notes, unless the user has asked for its log."""
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3":
        yield
        return
    # Its first lines are written from C++ before it reads that setting.
    stderr, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(nowhere)
