"""Measuring films on threads, and each only once, however many fits a search makes."""

import hashlib
from collections.abc import Callable
from threading import Lock
from typing import Any

import numpy as np

from skbcnet._images.batch import for_each_block
from skbcnet._images.detection.candidates import Candidates
from skbcnet._images.read import File, contents, naming, read_pixels
from skbcnet._shared.threads import one_thread

MAX_FILMS = 2500  # of about 0.2 MB each

_remembered: dict[tuple, Candidates] = {}
_lock = Lock()

# Once glibc has freed a block this large, it keeps freed memory for reuse. That saves
# a quarter of the time, which would go on asking the system for each film's arrays.
np.empty(30 * 2**20, np.uint8)


def for_each_film(
    sources: Any,
    use: Callable[[Candidates], Any],
    n_jobs: int | None,
    verbose: bool,
    remember: bool = False,
    skip: bool = False,
) -> list[Any]:
    """Measure the films one by one, keeping only what `use` makes of each.

    With `skip`, a film that cannot be used gives its message in place of that.
    """
    results: list[Any] = [None] * len(sources)

    def fill(one: slice) -> None:
        try:
            with naming(sources[one.start], one.start):
                film = measure(sources[one.start], remember)
        except (OSError, ValueError) as error:
            if not skip:
                raise
            results[one.start] = str(error)
        else:
            results[one.start] = use(film)

    # The products are small, and idle BLAS threads would spin on the other cores.
    with one_thread():
        for_each_block(fill, len(sources), 1, n_jobs, verbose)
    return results


def measure(source: object, remember: bool) -> Candidates:
    """A film's candidates. It is known by its contents, so no answer goes stale."""
    film = contents(source) if isinstance(source, File) else read_pixels(source)[0]
    key = _key(film) if remember or _remembered else ()
    candidates = _remembered.get(key) or Candidates.of(read_pixels(film)[0])
    if remember:
        with _lock:
            _remembered.pop(key, None)  # the least recently used come first
            _remembered[key] = candidates
            if len(_remembered) > MAX_FILMS:
                del _remembered[next(iter(_remembered))]
    return candidates


def _key(film: bytes | np.ndarray) -> tuple:
    if isinstance(film, bytes):
        return (hashlib.sha256(film).digest(),)
    return *_key(film.tobytes()), film.shape, film.dtype.str
