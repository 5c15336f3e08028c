"""Hidden activations and their derivatives, all in place."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Activation(NamedTuple):
    """A function `a = f(z)` and the chain rule through it.

    `apply(z, zeros)` turns `z` into `a`. `chain(delta, a)` multiplies `delta` by
    `f'(z)`, written in terms of `a`, which it may overwrite.
    """

    apply: Callable[[np.ndarray, np.ndarray], None]
    chain: Callable[[np.ndarray, np.ndarray], None]


# NumPy converts a Python number anew in each call, which takes longer than the
# arithmetic on a small layer.
_ZERO, _HALF, _ONE = (np.array(value, np.float32) for value in (0, 0.5, 1))


def _relu(z: np.ndarray, zeros: np.ndarray) -> None:
    np.maximum(z, zeros, out=z)  # vectorised against an array, but not against 0


def _relu_chain(delta: np.ndarray, a: np.ndarray) -> None:
    delta *= a > _ZERO


def _tanh(z: np.ndarray, zeros: np.ndarray) -> None:
    np.tanh(z, out=z)


def _tanh_chain(delta: np.ndarray, a: np.ndarray) -> None:
    a *= a
    delta *= np.subtract(_ONE, a, out=a)


def _sigmoid(z: np.ndarray, zeros: np.ndarray) -> None:
    # (1 + tanh(z / 2)) / 2 cannot overflow, and is faster than exp.
    z *= _HALF
    np.tanh(z, out=z)
    z *= _HALF
    z += _HALF


def _sigmoid_chain(delta: np.ndarray, a: np.ndarray) -> None:
    delta *= a
    delta *= np.subtract(_ONE, a, out=a)


ACTIVATIONS = {
    "relu": Activation(_relu, _relu_chain),
    "tanh": Activation(_tanh, _tanh_chain),
    "sigmoid": Activation(_sigmoid, _sigmoid_chain),
}
