"""Shuffled batches and dropout masks, the same for both trainers."""

from math import ceil
from typing import NamedTuple

import numpy as np

from skbcnet._networks.encoding.inputs import Inputs
from skbcnet._networks.maths.losses import encode_targets
from skbcnet._networks.maths.schedules import SCHEDULES
from skbcnet._networks.training.trainer import Batches, Plan


class Table(NamedTuple):
    """Rows ready for a network."""

    inputs: np.ndarray | Inputs  # (any number, inputs + 1); the last column is constant
    positions: np.ndarray  # (rows,): in `inputs`
    labels: np.ndarray  # (rows,)
    weights: np.ndarray  # (members or 1, rows)


class BatchMaker:
    """Cuts a table into batches, in a new order for each epoch.

    `stream_step` is the number of steps so far of a run that has no end.
    """

    def __init__(
        self,
        table: Table,
        plan: Plan,
        rng: np.random.Generator,
        stream_step: int | None = None,
    ) -> None:
        n = len(table.labels)
        self.plan = plan
        self.per_epoch = ceil(n / plan.batch_size)
        self.rows = (
            ceil(n / self.per_epoch) if plan.even_batches else min(plan.batch_size, n)
        )
        self._table = table
        self._shuffler, self._dropper = rng.spawn(2)
        mean_weights = table.weights.mean(axis=1, keepdims=True)
        self._weights = (table.weights / mean_weights).astype(np.float32)
        self._step = stream_step or 0
        self._total = plan.epochs * self.per_epoch if stream_step is None else None

    def shuffle(self, epochs: int) -> np.ndarray:
        """The rows of each batch of some epochs; -1 pads an epoch's last batch."""
        n = len(self._table.labels)
        order = np.full((epochs, self.per_epoch * self.rows), -1)
        order[:, :n] = np.arange(n)
        if self.per_epoch > 1:
            self._shuffler.permuted(order[:, :n], axis=1, out=order[:, :n])
        return order.reshape(-1, self.rows)

    def gather(self, order: np.ndarray) -> Batches:
        """The next batches, which hold these rows."""
        plan, table = self.plan, self._table
        real, order = order >= 0, np.maximum(order, 0)
        shares = self._weights.take(order, axis=1)
        shares *= real / real.sum(axis=1, keepdims=True, dtype=np.float32)
        steps = self._step + np.arange(len(order))
        self._step += len(order)
        labels = table.labels.take(order)
        return Batches(
            inputs=table.inputs,
            order=table.positions.take(order),
            targets=encode_targets(labels, plan.architecture.widths[-1]),
            weights=shares.swapaxes(0, 1),
            masks=self._masks(len(order)) if plan.dropout else None,
            rates=plan.learning_rate * SCHEDULES[plan.schedule](steps, self._total),
        )

    def _masks(self, steps: int) -> np.ndarray:
        units, dropout = sum(self.plan.architecture.widths[1:-1]), self.plan.dropout
        # Four draws from each 64 random bits: several times faster than `random`.
        size = units * self.rows
        bits = self._dropper.bit_generator.random_raw((steps, ceil(size / 4)))
        keep = bits.view(np.uint16)[:, :size] >= int(dropout * 2**16)
        return keep.reshape(steps, units, self.rows) * np.float32(1 / (1 - dropout))
