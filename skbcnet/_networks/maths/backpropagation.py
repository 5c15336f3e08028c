"""The gradient of the loss in every weight, derived by hand."""

from typing import NamedTuple

import numpy as np

from skbcnet._networks.maths.activations import ACTIVATIONS
from skbcnet._networks.maths.architecture import Architecture


class _Hidden(NamedTuple):
    """A hidden layer's working arrays, each `(members, units, rows)`."""

    a: np.ndarray  # activations
    kept: np.ndarray  # what dropout leaves of them; `a` itself where that can be
    output: np.ndarray  # `kept` with one more row, of ones, for the next intercept
    delta: np.ndarray  # the gradient of the loss in this layer
    zeros: np.ndarray
    units: slice  # its part of the dropout mask


class Backpropagation:
    """Forward and backward passes over batches of a fixed number of rows.

    Data rows are columns here, so a layer is `a = f(W @ inputs)`. Every array has a
    leading axis of members, which `matmul` works through in one call. The members
    share their inputs, so their first layers are stacked into one larger product.
    """

    def __init__(
        self, architecture: Architecture, weights: np.ndarray, rows: int, dropout: bool
    ) -> None:
        self.gradient = np.empty_like(weights)
        self._activation = ACTIVATIONS[architecture.activation]
        self._W = architecture.layers(weights)
        self._dW = architecture.layers(self.gradient)
        self._W_transposed = [W[..., :-1].mT for W in self._W]
        inputs = architecture.widths[0] + 1
        self._W_first = self._W[0].reshape(-1, inputs)
        self._dW_first = self._dW[0].reshape(-1, inputs)
        self._hidden: list[_Hidden] = []
        for W, units in zip(self._W, architecture.hidden_units, strict=False):
            shape = (len(W), W.shape[1] + 1, rows)
            output = np.full(shape, architecture.fit_intercept, weights.dtype)
            kept = output[:, :-1]
            stacked = not self._hidden and len(W) > 1  # so it must be contiguous
            a = kept.copy() if dropout or stacked else kept
            delta, zeros = np.zeros((2, *a.shape), weights.dtype)
            self._hidden.append(_Hidden(a, kept, output, delta, zeros, units))

    def forward(self, x: np.ndarray, mask: np.ndarray | None, out: np.ndarray) -> None:
        """Write the logits of the batch `x` to `out`, which must be contiguous."""
        first = self._hidden[0].a if self._hidden else out
        np.matmul(self._W_first, x, out=first.reshape(-1, x.shape[1]))
        for i, layer in enumerate(self._hidden, start=1):
            self._activation.apply(layer.a, layer.zeros)
            if mask is not None:
                np.multiply(layer.a, mask[layer.units], out=layer.kept)
            elif layer.kept is not layer.a:
                layer.kept[...] = layer.a
            above = self._hidden[i].a if i < len(self._hidden) else out
            np.matmul(self._W[i], layer.output, out=above)

    def backward(
        self, x: np.ndarray, mask: np.ndarray | None, delta: np.ndarray
    ) -> None:
        """Fill `gradient`, given the gradient `delta` of the loss in the logits."""
        for i in range(len(self._hidden), 0, -1):
            below = self._hidden[i - 1]
            np.matmul(delta, below.output.mT, out=self._dW[i])
            # From a single unit the product is an outer one, where matmul is slow.
            product = np.multiply if delta.shape[1] == 1 else np.matmul
            delta = product(self._W_transposed[i], delta, out=below.delta)
            if mask is not None:
                delta *= mask[below.units]
            self._activation.chain(delta, below.a)
        np.matmul(delta.reshape(-1, x.shape[1]), x.T, out=self._dW_first)
