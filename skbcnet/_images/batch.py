"""Filling one preallocated matrix, a row per image, on threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import ceil
from numbers import Integral
from pathlib import Path

import numpy as np
from joblib import effective_n_jobs
from tqdm import tqdm

from skbcnet._shared.checks import check_number


def allocate(n_rows: int, n_columns: int) -> np.ndarray:
    """An empty float32 matrix, refused now rather than killed when half filled."""
    n_bytes = 4 * n_rows * n_columns
    if n_bytes < _memory_limit():
        with suppress(MemoryError):
            return np.empty((n_rows, n_columns), np.float32)
    raise MemoryError(
        f"{n_rows:,} images of {n_columns:,} values need {n_bytes / 2**30:,.1f} GiB, "
        "more than fits in memory. Set a smaller size, such as size=(128, 128)."
    )


def _memory_limit() -> float:
    """The machine's memory, or the container's; Windows refuses by itself."""
    limit = float("inf")
    with suppress(AttributeError, ValueError):
        limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):
        limit = min(limit, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return limit


def check_n_jobs(n_jobs: int | None) -> None:
    if check_number("n_jobs", n_jobs, Integral, "(-inf, inf)", [None]) == 0:
        raise ValueError("n_jobs must not be 0; use None for one thread.")


def for_each_block(
    fill: Callable[[slice], None],
    n_rows: int,
    max_block: int,
    n_jobs: int | None,
    verbose: bool,
) -> None:
    """Call `fill` with slices that cover the rows. The first to fail stops the rest."""
    n_threads = min(effective_n_jobs(n_jobs), n_rows)
    step = min(max_block, ceil(n_rows / n_threads))
    blocks = [slice(i, min(i + step, n_rows)) for i in range(0, n_rows, step)]
    # joblib.Parallel polls every 10 ms, longer than it takes to resize ten films.
    with ThreadPoolExecutor(n_threads) as pool:
        done = (pool.map if n_threads > 1 else map)(fill, blocks)
        try:
            with tqdm(total=n_rows, unit="image", disable=not verbose) as progress:
                for block, _ in zip(blocks, done, strict=True):
                    progress.update(block.stop - block.start)
        finally:
            pool.shutdown(cancel_futures=True)
