"""Timing and table printing for the benchmarks."""

import time
from statistics import median

import pandas as pd


def seconds(work, *args, **kwargs):
    start = time.perf_counter()
    work(*args, **kwargs)
    return time.perf_counter() - start


def rested(work, *args):
    """Time a job once the last one's idle threads, which spin, have gone to sleep."""
    time.sleep(0.2)
    return seconds(work, *args)


def side_by_side(peer, ours, repeats, timer=seconds):
    """Median times of two jobs that take turns, so that both meet the same noise."""
    times = [(timer(peer), timer(ours)) for _ in range(repeats)]
    return tuple(map(median, zip(*times, strict=True)))


def show(title, table, digits=3):
    print(f"\n{title}\n{pd.DataFrame(table).round(digits).to_string()}", flush=True)
