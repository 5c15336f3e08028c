"""The random draws of the mammogram loaders."""

from numbers import Integral

import numpy as np

from skbcnet._shared.checks import Seed, check_number


def frozen_rng(random_state: Seed) -> np.random.RandomState:
    """A RandomState, whose draws NumPy keeps fixed: a seed names the same data."""
    if isinstance(random_state, np.random.RandomState):
        return random_state
    return np.random.RandomState(
        check_number("random_state", random_state, Integral, "[0, 4294967296)", [None])
    )
