"""A network's weights in few bytes, each no finer than the probabilities need."""

from typing import Any

import numpy as np

from skbcnet._shared.description import Description

_LOGIT_ERROR = 1.5e-7  # the standard deviation that the first layers' rounding may add
_LATER_STEP = 2.0**-32  # which only makes zeros of what the penalty has left near zero


def compact(network: Description) -> dict[str, Any]:
    """Weights are `(units, inputs)`; all first layers and the linear path are one."""
    layers = network.layers
    first, *later = layers.coefs
    members, n_inputs, units = first.shape
    # How much each unit of a first layer moves the mean logit, if all after it are on.
    squares = np.ones(layers.intercepts[-1].shape) / members**2
    for W in reversed(later):
        squares = np.einsum("mij,mj->mi", W * W, squares)
    reach = np.sqrt(squares.ravel() * squares.size * _squared_length(network) / 12)
    steps = _LOGIT_ERROR / np.maximum(reach, _LOGIT_ERROR)

    linear = np.zeros((n_inputs, 0)) if layers.linear is None else layers.linear
    kernel = np.r_[first.mT.reshape(-1, n_inputs), linear.T]
    steps = np.r_[steps, np.zeros(linear.shape[1])]
    steps = np.maximum(steps, np.abs(kernel).max(axis=1) / 2**48 + 1e-300)
    counts = np.round(kernel / steps[:, None])
    live = np.flatnonzero(counts.any(axis=1))
    return {
        "first": _low_bytes_only(counts[live]),
        "steps": steps[live],
        "liveUnits": live,
        "width": members * units + layers.coefs[-1].shape[-1],
        "members": [
            {
                "weights": [_rounded(W[member].T, network) for W in later],
                "biases": [b[member] for b in layers.intercepts],
            }
            for member in range(members)
        ],
        "activation": layers.activation,
    }


def _squared_length(network: Description) -> float:
    """Of a patient's inputs, about."""
    encoding = network.encoding
    if encoding.standardize:
        return len(encoding.sources)
    largest = np.nan_to_num(np.abs(network.ranges).max(axis=0))
    return len(encoding.sources) + largest @ largest


def _rounded(weights: np.ndarray, network: Description) -> np.ndarray:
    if not network.encoding.standardize:  # then the units' values may be large
        return weights
    return np.round(weights / _LATER_STEP) * _LATER_STEP + 0.0


def _low_bytes_only(counts: np.ndarray) -> np.ndarray:
    """0, -1, 1, -2 as 0, 1, 2, 3; past 2**52 a float's last bytes are just that."""
    return 2.0**52 + 2 * np.abs(counts) - (counts < 0)
