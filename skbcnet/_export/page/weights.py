"""A network's weights in few bytes, each no finer than the probabilities need."""

from typing import Any

import numpy as np

from skbcnet._shared.description import Description

# The standard deviation that rounding one layer may add to a logit. A probability moves
# by a quarter of that at most, and by less as many units are off or flat.
_LOGIT_ERROR = 2.5e-7
LOGIT_REACH = 16 * _LOGIT_ERROR
_ALWAYS_ON = 8  # so much finer are the outputs, which have no such slack
_MARGIN = 4  # on the units' squared values, whose inputs tend to move together


def compact(network: Description) -> dict[str, Any]:
    """All first layers and the linear path as one matrix, then each member's others."""
    layers = network.layers
    steps = _steps(network)
    first, first_steps = np.hstack(list(layers.coefs[0])), steps[0].ravel()
    linear = layers.linear
    if linear is None:
        linear = np.zeros((len(first), layers.coefs[-1].shape[-1]))
    linear_steps = np.full(linear.shape[1], _step(_input_squares(network).sum()))
    linear_steps /= _ALWAYS_ON
    later = list(zip(layers.coefs[1:], steps[1:], strict=True))
    return {
        "first": _matrix(np.c_[first, linear], np.r_[first_steps, linear_steps]),
        "members": [
            {
                "weights": [_matrix(W[member], step[member]) for W, step in later],
                "biases": [b[member] for b in layers.intercepts],
            }
            for member in range(len(layers.coefs[0]))
        ],
        "activation": layers.activation,
    }


def _steps(network: Description) -> list[np.ndarray]:
    """For each layer `(members, units)`, what to round a unit's weights to."""
    layers = network.layers
    members, outputs = layers.intercepts[-1].shape
    # Forwards: the squares of each layer's inputs, for a patient, about.
    squares = [np.tile(_input_squares(network), (members, 1))]
    for W, b in zip(layers.coefs, layers.intercepts, strict=True):
        sums = np.einsum("mi,mij->mj", squares[-1], W * W) + b * b
        squares.append(_MARGIN * sums + 1)
    # Backwards: the square of each unit's pull on a mean logit, if all units are on.
    pulls = np.full((members, outputs), 1 / members**2 / outputs)
    steps = []
    for W, inputs in zip(layers.coefs[::-1], squares[-2::-1], strict=True):
        steps.append(_step(pulls * pulls.size * inputs.sum(axis=1, keepdims=True)))
        pulls = np.einsum("mij,mj->mi", W * W, pulls)
    steps[0] /= _ALWAYS_ON
    return steps[::-1]


def _step(gain: np.ndarray) -> np.ndarray:
    """Rounding to a step has a twelfth of its square as variance."""
    return _LOGIT_ERROR / np.maximum(np.sqrt(gain / 12), _LOGIT_ERROR)


def _input_squares(network: Description) -> np.ndarray:
    encoding = network.encoding
    squares = np.ones(len(encoding.sources))
    if not encoding.standardize:
        largest = np.abs(network.ranges[:, encoding.number_columns]).max(axis=0)
        squares[: len(largest)] += np.nan_to_num(largest) ** 2
    return squares


def _matrix(weights: np.ndarray, steps: np.ndarray) -> dict[str, Any]:
    """Each unit's weights as counts of its step, less the units that have only 0."""
    steps = np.maximum(steps, np.abs(weights).max(axis=0, initial=0) / 2**48)
    counts = np.round(weights / steps).T
    sizes = np.abs(counts).sum(axis=1)
    live = sizes.argsort()[np.sum(sizes == 0) :]  # like beside like compresses best
    # 0, -1, 1, -2 become 0, 1, 2, 3, and those a float's last bytes.
    codes = 2.0**52 + 2 * np.abs(counts[live]) - (counts[live] < 0)
    return {"codes": codes, "steps": steps[live], "live": live, "units": len(steps)}
