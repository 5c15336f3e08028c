"""Fit batches of any size into a compiled loop, and reuse it between fits."""

import gc
from functools import lru_cache
from math import prod
from threading import Lock

import numpy as np

from skbcnet._networks.maths.architecture import Architecture
from skbcnet._networks.training.keras_program import compile_loop
from skbcnet._networks.training.trainer import Batches, Plan, State, steps_per_call

_COMPILING = Lock()
_KEPT_PROGRAMS = 24


class KerasTrainer:
    def __init__(self, plan: Plan, rows: int) -> None:
        # A table smaller than its batch is padded, or each row count would compile.
        width = min(plan.batch_size, max(256, 1 << (rows - 1).bit_length()))
        with _COMPILING:
            self._program = _cached_program(
                plan.architecture, plan.loss, plan.optimizer, width
            )
        self.capacity = self._program.capacity

    def run(self, state: State, batches: Batches, decay: np.ndarray) -> np.ndarray:
        return self._program.run(state, batches, decay)


class _Program:
    """A compiled loop, with buffers of the shapes that it was compiled for."""

    def __init__(
        self, architecture: Architecture, loss: str, optimizer: str, rows: int
    ) -> None:
        if _cached_program.cache_info().currsize == _KEPT_PROGRAMS:
            gc.collect()  # a dropped graph is all cycles, which Python gets to too late
        self.capacity = steps = steps_per_call(architecture, rows, 2**22)
        features, *hidden, outputs = architecture.widths
        shapes = [
            (steps, sum(hidden), rows),
            (steps, rows, features + 1),
            (steps, outputs, rows),
            (steps, architecture.members, rows),
            (steps,),
        ]
        self._buffers = [_aligned_zeros(shape) for shape in shapes]
        self._train = compile_loop(architecture, loss, optimizer, shapes)
        self._lock = Lock()

    def run(self, state: State, batches: Batches, decay: np.ndarray) -> np.ndarray:
        steps, rows, _ = batches.inputs.shape
        masks, inputs, targets, shares, rates = self._buffers
        with self._lock:
            inputs[:steps, :rows], inputs[:steps, rows:] = batches.inputs, 0
            shares[:steps, :, :rows], shares[:steps, :, rows:] = batches.weights, 0
            targets[:steps, :, :rows] = batches.targets
            rates[:steps] = batches.rates
            n_masks = 1 if batches.masks is None else steps
            masks[:n_masks, :, :rows] = 1 if batches.masks is None else batches.masks
            state.weights, state.moments, logits = self._train(
                steps,
                n_masks,
                state.steps,
                state.weights,
                state.moments,
                decay,
                *self._buffers,
            )
        state.steps += steps
        return logits[:steps, ..., :rows]


_cached_program = lru_cache(maxsize=_KEPT_PROGRAMS)(_Program)


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """TensorFlow reads an array in place only if it starts on a 64-byte boundary."""
    memory = np.zeros(prod(shape) + 16, np.float32)
    start = -memory.ctypes.data % 64 // memory.itemsize
    return memory[start : start + prod(shape)].reshape(shape)
