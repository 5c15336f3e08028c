"""Update rules, with Keras's constants, on one flat vector of weights.

Each overwrites the gradient, so that a step allocates nothing. A moving average
`m = beta * m + (1 - beta) * g` is kept as the sum `m = beta * m + g`, and the factor
`1 - beta` moves into the step size, which saves a pass over the vector.
"""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

BETA_1, BETA_2, RHO, EPSILON = 0.9, 0.999, 0.9, 1e-7
_BETA_1, _BETA_2, _RHO = (np.array(c, np.float32) for c in (BETA_1, BETA_2, RHO))

Moments = Sequence[np.ndarray]


def adam_correction(t: Any) -> Any:
    """The factor on the rate at step `t` that makes up for moments starting at zero."""
    return (1 - BETA_2**t) ** 0.5 / (1 - BETA_1**t)


def _sgd(w: np.ndarray, g: np.ndarray, moments: Moments, rate: float, t: int) -> None:
    g *= rate
    w -= g


def _rmsprop(
    w: np.ndarray, g: np.ndarray, moments: Moments, rate: float, t: int
) -> None:
    (v,) = moments
    v *= _RHO
    v += g * g
    g /= np.sqrt(v + EPSILON / (1 - RHO))
    g *= rate / sqrt(1 - RHO)
    w -= g


def _adam(w: np.ndarray, g: np.ndarray, moments: Moments, rate: float, t: int) -> None:
    m, v = moments
    m *= _BETA_1
    m += g
    v *= _BETA_2
    v += np.square(g, out=g)
    step = np.sqrt(v, out=g)
    step += EPSILON / sqrt(1 - BETA_2)
    np.divide(m, step, out=step)
    step *= rate * adam_correction(t) * (1 - BETA_1) / sqrt(1 - BETA_2)
    w -= step


class Optimizer(NamedTuple):
    """`update(weights, gradient, moments, rate, t)` takes step `t`, counted from 1."""

    update: Callable[[np.ndarray, np.ndarray, Moments, float, int], None]
    n_moments: int


OPTIMIZERS = {
    "adam": Optimizer(_adam, 2),
    "rmsprop": Optimizer(_rmsprop, 1),
    "sgd": Optimizer(_sgd, 0),
}
