"""Timing and table printing for the benchmarks."""

import time
from statistics import median

import pandas as pd


def seconds(work, *args, **kwargs):
    start = time.perf_counter()
    work(*args, **kwargs)
    return time.perf_counter() - start


def side_by_side(peer, ours, repeats):
    """Median times of two jobs that take turns, so that both meet the same noise."""
    times = [(seconds(peer), seconds(ours)) for _ in range(repeats)]
    return tuple(map(median, zip(*times, strict=True)))


def show(title, table, digits=3):
    print(f"\n{title}\n{pd.DataFrame(table).round(digits).to_string()}", flush=True)
