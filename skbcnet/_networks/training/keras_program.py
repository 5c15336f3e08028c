"""Many training steps as one function, in Keras's operations, for any backend."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np
from keras import ops

from skbcnet._networks.maths.architecture import Architecture
from skbcnet._networks.maths.optimizers import BETA_1, BETA_2, EPSILON, RHO

Tensor = Any
_ACTIVATIONS = {"relu": ops.relu, "tanh": ops.tanh, "sigmoid": ops.sigmoid}
# In units. XLA is quickest with the longer side of a batch along the last axis.
_WIDE = 128


@dataclass(frozen=True)
class Program:
    """All that is fixed when a loop is compiled.

    Weights, data, rates, penalties and dropout masks are arguments of `train`, so that
    one compiled loop serves many fits. A batch is `(members, units, rows)`, but inside
    a wide network the last two axes of batches and weights change places.
    """

    architecture: Architecture
    loss: str
    optimizer: str
    dropout: bool
    steps: int  # the most in one call
    rows: int  # in a batch
    table_rows: int

    @property
    def _is_wide(self) -> bool:
        return max(self.architecture.widths[1:]) >= _WIDE

    def _flipped(self, tensor: Tensor) -> Tensor:
        """Between our usual order of axes and that of a wide network."""
        return ops.swapaxes(tensor, -1, -2) if self._is_wide else tensor

    def _split(self, flat: Tensor) -> list[Tensor]:
        """The layers that lie end to end along the last axis."""
        shapes = self.architecture.shapes
        ends = np.cumsum([0, *map(prod, shapes)]).tolist()
        return [
            self._flipped(ops.reshape(flat[..., start:end], (*flat.shape[:-1], *shape)))
            for (start, end), shape in zip(pairwise(ends), shapes, strict=True)
        ]

    def logits(self, weights: list[Tensor], x: Tensor, mask: Tensor) -> Tensor:
        architecture, (first, *others) = self.architecture, weights
        ones = ops.full(
            (architecture.members, 1, self.rows), architecture.fit_intercept, "float32"
        )
        if self._is_wide:
            z = ops.matmul(x[None], first)
        else:  # the members share their inputs, so their first layers are one product
            z = ops.matmul(ops.reshape(first, (-1, x.shape[1])), ops.transpose(x))
            z = ops.reshape(z, (architecture.members, -1, self.rows))
        for W, units in zip(others, architecture.hidden_units, strict=True):
            a = _ACTIVATIONS[architecture.activation](z)
            if self.dropout:
                a *= self._flipped(mask[units])
            a = ops.concatenate([a, self._flipped(ones)], 2 if self._is_wide else 1)
            z = ops.matmul(a, W) if self._is_wide else ops.matmul(W, a)
        return self._flipped(z)

    def row_losses(self, logits: Tensor, targets: Tensor) -> Tensor:
        binary = logits.shape[1] == 1
        if self.loss == "squared_error":
            p = ops.sigmoid(logits) if binary else ops.softmax(logits, axis=1)
            return ops.mean(ops.square(p - targets), axis=1)
        if binary:
            return ops.squeeze(ops.softplus(logits) - targets * logits, axis=1)
        return -ops.sum(targets * ops.log_softmax(logits, axis=1), axis=1)

    def train(
        self,
        gradient: Callable[..., tuple[Tensor, Tensor]],
        table: Tensor,
        n_steps: Tensor,
        state: Tensor,
        decay: Tensor,
        *batches: Tensor,
    ) -> list[Tensor]:
        """Take `n_steps` steps from `state`, whose rows are the weights and moments.

        Returns the new state, and the logits met on the way.
        """
        decays = self._split(decay)

        def step(i: Tensor, parts: list[Any], seen: Tensor) -> tuple[Any, ...]:
            order, targets, shares, rate, *mask = (_item(part, i) for part in batches)
            x = ops.take(table, order, axis=0)

            def loss(weights: list[Tensor]) -> tuple[Tensor, Tensor]:
                logits = self.logits(weights, x, mask[0] if mask else None)
                return ops.sum(self.row_losses(logits, targets) * shares), logits

            gradients, logits = gradient(loss, [part[0] for part in parts])
            parts = [
                _UPDATES[self.optimizer](g + strength * part[0], rate, *part)
                for g, strength, part in zip(gradients, decays, parts, strict=True)
            ]
            return i + 1, parts, ops.slice_update(seen, _corner(i, 4), logits[None])

        members, outputs, _ = self.architecture.shapes[-1]
        seen = ops.zeros((self.steps, members, outputs, self.rows), "float32")
        # Each array beside its moments. One flat update is up to twice as slow.
        parts = [ops.unstack(part) for part in self._split(state)]
        start = (ops.zeros((), "int32"), parts, seen)
        _, parts, seen = ops.while_loop(lambda i, *_: i < n_steps, step, start)
        layers = [self._flipped(ops.stack(part)) for part in parts]
        flat = [ops.reshape(layer, (layer.shape[0], -1)) for layer in layers]
        return [ops.concatenate(flat, axis=1), seen]


def _corner(i: Tensor, axes: int) -> Tensor:
    return ops.stack([i, *[ops.zeros_like(i)] * (axes - 1)])


def _item(array: Tensor, i: Tensor) -> Tensor:
    """`array[i]`, without the checks for a negative `i`."""
    shape = tuple(array.shape)
    return ops.reshape(
        ops.slice(array, _corner(i, len(shape)), (1, *shape[1:])), shape[1:]
    )


# Keras's optimisers step on variables, which JAX and TensorFlow treat differently.
# These are the same rules on values; Adam's `rate` comes with its bias corrected.
def _sgd(g: Tensor, rate: Tensor, w: Tensor) -> list[Tensor]:
    return [w - rate * g]


def _rmsprop(g: Tensor, rate: Tensor, w: Tensor, v: Tensor) -> list[Tensor]:
    v = RHO * v + (1 - RHO) * g * g
    return [w - rate * g / ops.sqrt(v + EPSILON), v]


def _adam(g: Tensor, rate: Tensor, w: Tensor, m: Tensor, v: Tensor) -> list[Tensor]:
    m = m + (1 - BETA_1) * (g - m)
    v = v + (1 - BETA_2) * (g * g - v)
    return [w - rate * m / (ops.sqrt(v) + EPSILON), m, v]


_UPDATES: dict[str, Callable[..., list[Tensor]]] = {
    "adam": _adam,
    "rmsprop": _rmsprop,
    "sgd": _sgd,
}
