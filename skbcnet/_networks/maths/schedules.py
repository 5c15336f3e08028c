"""The share of the learning rate that applies at each step."""

import numpy as np


def _constant(step: np.ndarray, total: int | None) -> np.ndarray:
    return np.ones(len(step))


def _cosine(step: np.ndarray, total: int | None) -> np.ndarray:
    if total is None:  # a stream has no last step to fade towards
        return 1 / np.sqrt(1 + step / 10)
    return (1 + np.cos(np.pi * step / total)) / 2


SCHEDULES = {"constant": _constant, "cosine": _cosine}
