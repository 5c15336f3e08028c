"""Compile a training loop with JAX."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np

from skbcnet._networks.training.keras_program import Program


class CompiledLoop:
    """`Program.train` on these arrays, as they stand at each call."""

    def __init__(self, program: Program, arguments: list[np.ndarray]) -> None:
        self._train = jax.jit(partial(program.train, _gradient))
        self._arguments = arguments

    @staticmethod
    def on_cpu() -> bool:
        return jax.default_backend() == "cpu"

    def load(self, table: np.ndarray) -> None:
        self._table = jax.device_put(table)

    def run(self) -> list[np.ndarray]:
        return jax.device_get(self._train(self._table, *self._arguments))


def _gradient(loss: Callable[..., Any], weights: list[jax.Array]) -> Any:
    return jax.grad(loss, has_aux=True)(weights)
