"""Start Keras's backend once: quietly, modestly, and never in a forked copy of it."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock

_BACKENDS = ("tensorflow", "jax")
_WITHOUT_KERAS = "use ScratchNetClassifier, which is BreastCancerMLP without Keras"
_LOCK = Lock()
_forked = False


def start_keras() -> None:
    """Call this before importing or running Keras."""
    if _forked:
        raise RuntimeError(
            "This process was forked from one in which Keras had run, so Keras would "
            "hang here. Start processes with multiprocessing.get_context('spawn'), or "
            f"with joblib or n_jobs; or {_WITHOUT_KERAS}."
        )
    with _LOCK:
        _start()


@cache
def _start() -> None:
    if "keras" not in sys.modules:
        _check_backend(os.environ.get("KERAS_BACKEND") or "tensorflow")
    with _environment(_settings()), _only_real_problems():
        try:
            import keras
        except ModuleNotFoundError as error:
            if error.name not in _BACKENDS:
                raise
            raise ImportError(
                f"Keras is set to run on {error.name}, which is not installed. "
                "TensorFlow has no release for Intel Macs or for Windows on ARM, so "
                f"skbcnet installs without it there. Install {error.name}, or "
                f"{_WITHOUT_KERAS}."
            ) from None
        _check_backend(keras.backend.backend())
        keras.ops.add(keras.ops.zeros(1), 1)  # the devices start, and read the settings


def _check_backend(backend: str) -> None:
    if backend not in _BACKENDS:
        raise RuntimeError(
            f"skbcnet trains Keras models on TensorFlow or JAX, but Keras is set to "
            f"{backend!r}. Set KERAS_BACKEND=tensorflow or KERAS_BACKEND=jax before "
            f"Keras is imported, or {_WITHOUT_KERAS}."
        )


def _settings() -> dict[str, str]:
    settings = {
        "TF_CPP_MIN_LOG_LEVEL": "1",  # warnings and errors
        # Without this, all sessions share the threads that the first one asked for.
        "TF_OVERRIDE_GLOBAL_THREADPOOL": "true",
        # Either backend would reserve most of a GPU, leaving none for other workers.
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    }
    # joblib and Dask give each worker its share of the cores here, which both ignore.
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        settings |= {"TF_NUM_INTRAOP_THREADS": threads, "PJRT_NPROC": threads}
    return settings


@contextmanager
def _environment(defaults: dict[str, str]) -> Iterator[None]:
    """Add what the user has not set, and afterwards leave all as it was found."""
    found = dict(os.environ)
    os.environ.update({name: defaults[name] for name in defaults.keys() - found.keys()})
    try:
        yield
    finally:
        for name in os.environ.keys() - found.keys():
            del os.environ[name]
        os.environ.update(found.items() - os.environ.items())


@contextmanager
def _only_real_problems() -> Iterator[None]:
    """Hold back what the backend's C++ writes, then show what is not routine."""
    if os.environ["TF_CPP_MIN_LOG_LEVEL"] == "0":
        yield
        return
    with TemporaryFile() as log:
        stderr = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
            log.seek(0)
            os.write(2, _routine_lines().sub(b"", log.read()))


def _routine_lines() -> re.Pattern[bytes]:
    lines = [
        rb"WARNING: All log messages before absl::InitializeLog",
        rb".*when one has already been registered",
        rb".*computation placer already registered",
        rb".*oneDNN custom operations are on",
        rb".*because the TF_FORCE_GPU_ALLOW_GROWTH",
    ]
    expects_gpu = (
        os.environ.get("CUDA_VISIBLE_DEVICES", "") not in ("", "-1")
        or Path("/proc/driver/nvidia").exists()
        or find_spec("nvidia")  # CUDA's libraries, as pip installs them
    )
    if not expects_gpu:  # TensorFlow calls it an error that there is no CUDA driver
        lines.append(rb".*cuInit.*\(303\)(\n=== Source Location.*\n(.+\.cc:\d+\n)*)?")
    return re.compile(rb"^(%b).*\n" % b"|".join(lines), re.MULTILINE)


def _note_fork() -> None:
    """A fork copies a running backend without its threads, whoever started it."""
    global _forked
    eager = sys.modules.get("tensorflow.python.eager.context")
    _forked = bool(
        _LOCK.locked()
        or _start.cache_info().currsize
        or getattr(getattr(eager, "_context", None), "_initialized", False)
    )


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
