"""Filling one preallocated matrix, a row per image, on threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import ceil
from pathlib import Path

import numpy as np
from joblib import effective_n_jobs
from tqdm import tqdm

_MAX_ROWS_PER_TASK = 16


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


def for_each_row(
    fill: Callable[[int], None], n_rows: int, n_jobs: int | None, verbose: bool
) -> None:
    """Call `fill` with each row number. The first row that fails stops the rest."""
    n_threads = min(effective_n_jobs(n_jobs), n_rows)
    per_task = min(_MAX_ROWS_PER_TASK, ceil(n_rows / (4 * n_threads)))

    def fill_from(start: int) -> int:
        rows = range(start, min(start + per_task, n_rows))
        for row in rows:
            fill(row)
        return len(rows)

    starts = range(0, n_rows, per_task)
    with ThreadPoolExecutor(n_threads) as pool:
        counts = (pool.map if n_threads > 1 else map)(fill_from, starts)
        try:
            with tqdm(total=n_rows, unit="image", disable=not verbose) as progress:
                for count in counts:
                    progress.update(count)
        finally:
            pool.shutdown(cancel_futures=True)
