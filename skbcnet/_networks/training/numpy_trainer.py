"""Gradient descent written out in NumPy."""

import numpy as np

from skbcnet._networks.maths.backpropagation import Backpropagation
from skbcnet._networks.maths.losses import LOSSES
from skbcnet._networks.maths.optimizers import OPTIMIZERS
from skbcnet._networks.training.trainer import (
    Batches,
    Plan,
    State,
    is_small_step,
    steps_per_call,
)
from skbcnet._shared.threads import one_thread

_VALUES = 2**20  # in a call's batches, so that they stay in the processor's cache
_NEGLIGIBLE = 1e-30


class NumpyTrainer:
    frees_python = False

    def __init__(self, plan: Plan, rows: int) -> None:
        architecture = plan.architecture
        self.capacity = steps_per_call(architecture, rows, plan.dropout, _VALUES)
        self._plan = plan
        self._is_small = is_small_step(architecture, rows)
        self._logits_shape = (architecture.members, architecture.widths[-1], rows)
        self._weights = np.empty(architecture.size, np.float32)
        self._network = Backpropagation(
            architecture, self._weights, rows, dropout=plan.dropout > 0
        )

    def prepare(self, batches: Batches) -> Batches:
        return batches

    def run(self, state: State, batches: Batches, decay: np.ndarray) -> np.ndarray:
        with one_thread(self._is_small):
            return self._steps(state, batches, decay)

    def _steps(self, state: State, batches: Batches, decay: np.ndarray) -> np.ndarray:
        network, weights, moments = self._network, self._weights, list(state.moments)
        loss_gradient = LOSSES[self._plan.loss].gradient
        update = OPTIMIZERS[self._plan.optimizer].update
        penalised = decay.any()
        n_steps = len(batches.rates)
        all_logits = np.empty((n_steps, *self._logits_shape), np.float32)

        weights[:] = state.weights
        for x, targets, shares, mask, rate, logits in zip(
            batches.inputs.take(batches.order, axis=0).mT,
            batches.targets[:, None],
            batches.weights[:, :, None],
            [None] * n_steps if batches.masks is None else batches.masks,
            batches.rates.tolist(),
            all_logits,
            strict=True,
        ):
            network.forward(x, mask, out=logits)
            delta = loss_gradient(logits, targets)
            delta *= shares
            network.backward(x, mask, delta)
            if penalised:
                network.gradient += decay * weights
            state.steps += 1
            update(weights, network.gradient, moments, rate, state.steps)
        state.weights[:] = weights

        # What belongs to a dead unit fades into subnormal numbers, on which many
        # processors are a hundred times slower.
        for values in (state.weights, state.moments):
            values[np.abs(values) < _NEGLIGIBLE] = 0
        return all_logits
