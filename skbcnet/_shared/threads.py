"""Run small products on one thread.

Further threads gain nothing on them, and on a busy machine each waits for the others.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

CELLS_FOR_THREADS = 2**19  # a table of fewer has only small products


class _OneBlasThread:
    """BLAS has one setting for the whole process, so the last to leave restores it."""

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = _pools()["blas"].limit(limits=1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_ONE_BLAS_THREAD = _OneBlasThread()


@contextmanager
def one_thread(is_small: bool = True) -> Iterator[None]:
    if is_small:
        with _ONE_BLAS_THREAD, _pools()["openmp"].limit(limits=1):
            yield
    else:
        yield


@cache
def _pools() -> dict[str, Any]:
    found = ThreadpoolController()
    return {kind: found.select(user_api=kind) for kind in ("blas", "openmp")}
