"""Fit tables and batches of any size into a compiled loop, and reuse it."""

import gc
from collections.abc import Callable
from functools import lru_cache
from math import prod
from threading import Lock
from typing import Any

import keras
import numpy as np

from skbcnet._networks.maths.optimizers import OPTIMIZERS, adam_correction
from skbcnet._networks.training.keras_program import Program
from skbcnet._networks.training.trainer import Batches, Plan, State, steps_per_call

_COMPILING = Lock()
_KEPT_LOOPS = 24
# Numbers in a call's batches, and in the largest table that stays in a CPU's cache.
# Each call costs about a millisecond.
_VALUES = 2**22
_SMALLEST_FULL_BATCH = 256
_ALIGNMENT = 64  # bytes: XLA reads an array in place only if it starts at a multiple
_NO_TABLE = np.zeros(0, np.float32)


class KerasTrainer:
    """Sizes are rounded up and padded with zeros, or each fold would compile anew."""

    frees_python = True

    def __init__(self, plan: Plan, rows: int) -> None:
        features = plan.architecture.widths[0]
        self._width = _round_up(features + 1, per_doubling=4, at_least=8)
        self._architecture = plan.architecture.with_inputs(self._width - 1)
        self._rows = min(plan.batch_size, _round_up(rows, 1, _SMALLEST_FULL_BATCH))
        self.capacity = steps_per_call(
            self._architecture, self._rows, plan.dropout, _VALUES
        )
        self._plan, self._table = plan, _NO_TABLE
        self._usual_rows = _VALUES // self._width
        # Where each weight stands among those of the padded network.
        first, *rest = self._architecture.layers(np.arange(self._architecture.size))
        self._places = np.concatenate([first[..., : features + 1], *rest], axis=None)
        self._last: tuple[_Loop, np.ndarray] | None = None

    def prepare(self, batches: Batches) -> Batches:
        inputs, order = batches.inputs, batches.order
        # On a CPU, the loop would wait for each row of a large table.
        if not isinstance(inputs, np.ndarray) or (
            len(inputs) > self._usual_rows and _compiler().on_cpu()
        ):
            table = self._padded(inputs.take(order.ravel(), axis=0))
            order = np.arange(order.size).reshape(order.shape)
            return batches._replace(inputs=table, order=order)
        if self._table is _NO_TABLE:
            self._table = self._padded(inputs)
        return batches._replace(inputs=self._table)

    def run(self, state: State, batches: Batches, decay: np.ndarray) -> np.ndarray:
        plan, table = self._plan, np.asarray(batches.inputs)
        program = Program(
            self._architecture,
            plan.loss,
            plan.optimizer,
            plan.dropout > 0,
            self.capacity,
            self._rows,
            len(table),
        )
        with _COMPILING:
            loop = _cached_loop(program)
        self._last = loop, table
        if plan.optimizer == "adam":
            steps = state.steps + 1 + np.arange(len(batches.rates))
            batches = batches._replace(rates=batches.rates * adam_correction(steps))
        return loop.run(table, self._places, state, batches, decay)

    def _padded(self, inputs: np.ndarray) -> np.ndarray:
        n, width = inputs.shape
        # Rows past the last are never read, so they take no memory either.
        rows = self._usual_rows if n <= self._usual_rows else _round_up(n, 1, 1)
        table = _aligned(np.empty, (rows, self._width))
        table[:n, :width], table[:n, width:] = inputs, 0
        return table

    def __del__(self) -> None:
        if self._last is not None:
            loop, table = self._last
            loop.release(table)


class _Loop:
    """A compiled loop, the arrays that it reads, and the table on its device."""

    def __init__(self, program: Program) -> None:
        if _cached_loop.cache_info().currsize == _KEPT_LOOPS:
            gc.collect()  # a dropped graph is all cycles, which Python gets to too late
        architecture, steps, rows = program.architecture, program.steps, program.rows
        _, *hidden, outputs = architecture.widths
        moments = OPTIMIZERS[program.optimizer].n_moments
        self._arguments = [
            _aligned(np.zeros, (), np.int32),
            _aligned(np.zeros, (1 + moments, architecture.size)),
            _aligned(np.zeros, (architecture.size,)),
            _aligned(np.zeros, (steps, rows), np.int32),
            _aligned(np.zeros, (steps, outputs, rows)),
            _aligned(np.zeros, (steps, architecture.members, rows)),
            _aligned(np.zeros, (steps,)),
        ]
        if program.dropout:
            self._arguments.append(_aligned(np.zeros, (steps, sum(hidden), rows)))
        self._compiled = _compiler()(program, self._arguments)
        self._lock, self._loaded = Lock(), _NO_TABLE

    def run(
        self,
        table: np.ndarray,
        places: np.ndarray,
        state: State,
        batches: Batches,
        decay: np.ndarray,
    ) -> np.ndarray:
        steps, rows = batches.order.shape
        n_steps, start, decays, order, targets, shares, rates, *masks = self._arguments
        with self._lock:
            self._load(table)
            n_steps[...], start[:], decays[:] = steps, 0, 0
            for row, values in zip(
                (decays, *start), (decay, state.weights, *state.moments), strict=True
            ):
                row[places] = values
            order[:steps, :rows] = batches.order
            order[:steps, rows:] = batches.order[0, 0]  # any row that is in use
            shares[:steps, :, :rows], shares[:steps, :, rows:] = batches.weights, 0
            targets[:steps, :, :rows], rates[:steps] = batches.targets, batches.rates
            for mask in masks:
                mask[:steps, :, :rows] = batches.masks
            end, logits = self._compiled.run()
        end = end.take(places, axis=1)
        state.weights, state.moments, state.steps = end[0], end[1:], state.steps + steps
        return logits[:steps, ..., :rows]

    def release(self, table: np.ndarray) -> None:
        """Free the table, unless another fit has taken the loop over."""
        if self._lock.acquire(blocking=False):
            try:
                if self._loaded is table:
                    self._load(_NO_TABLE)
            finally:
                self._lock.release()

    def _load(self, table: np.ndarray) -> None:
        if self._loaded is not table:
            self._compiled.load(table)
            self._loaded = table


_cached_loop = lru_cache(maxsize=_KEPT_LOOPS)(_Loop)


def _compiler() -> Any:
    if keras.backend.backend() == "jax":
        from skbcnet._networks.training import keras_on_jax

        return keras_on_jax.CompiledLoop
    from skbcnet._networks.training import keras_on_tensorflow

    return keras_on_tensorflow.CompiledLoop


def _round_up(n: int, per_doubling: int, at_least: int) -> int:
    step = max(at_least, (1 << (n - 1).bit_length()) // (2 * per_doubling))
    return -(-n // step) * step


def _aligned(
    make: Callable[..., np.ndarray], shape: tuple[int, ...], dtype: type = np.float32
) -> np.ndarray:
    memory = make(prod(shape) + _ALIGNMENT, dtype)
    start = -memory.ctypes.data % _ALIGNMENT // memory.itemsize
    return memory[start : start + prod(shape)].reshape(shape)
