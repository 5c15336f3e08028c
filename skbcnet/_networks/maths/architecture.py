"""The shape of the members of a network, and their starting weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import prod, sqrt
from typing import Self

import numpy as np

_INIT_LIMITS = {
    "glorot_uniform": lambda fan_in, fan_out: sqrt(6 / (fan_in + fan_out)),
    "he_uniform": lambda fan_in, fan_out: sqrt(6 / fan_in),
    "zeros": lambda fan_in, fan_out: 0.0,
}
INITS = ("auto", *_INIT_LIMITS)


@dataclass(frozen=True)
class Architecture:
    """Networks of one shape, whose weights share one flat vector.

    In that vector a layer is a block `(members, units, inputs + 1)`. Its last column
    is the intercept: the weight of an extra input that is always 1.
    """

    widths: tuple[int, ...]  # inputs, hidden layers, outputs
    members: int
    activation: str
    fit_intercept: bool

    @cached_property
    def shapes(self) -> list[tuple[int, int, int]]:
        return [(self.members, units, n + 1) for n, units in pairwise(self.widths)]

    @property
    def size(self) -> int:
        return sum(map(prod, self.shapes))

    @property
    def hidden_units(self) -> list[slice]:
        """Where each hidden layer lies when all their units are laid end to end."""
        return [slice(*ends) for ends in pairwise(np.cumsum([0, *self.widths[1:-1]]))]

    @property
    def later_layers(self) -> slice:
        """Where all layers but the first lie in a flat vector."""
        return slice(prod(self.shapes[0]), None)

    def with_inputs(self, n_inputs: int) -> Self:
        return replace(self, widths=(n_inputs, *self.widths[1:]))

    def layers(self, flat: np.ndarray) -> list[np.ndarray]:
        """Views of the blocks of a flat vector."""
        blocks, start = [], 0
        for shape in self.shapes:
            blocks.append(flat[start : start + prod(shape)].reshape(shape))
            start += prod(shape)
        return blocks

    def unpack(self, flat: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Coefficients `(members, inputs, units)` and intercepts `(members, units)`."""
        layers = self.layers(flat)
        return (
            [layer[..., :-1].mT.astype(np.float64, order="C") for layer in layers],
            [layer[..., -1].astype(np.float64) for layer in layers],
        )

    def pack(self, coefs: list[np.ndarray], intercepts: list[np.ndarray]) -> np.ndarray:
        flat = np.empty(self.size, np.float32)
        for layer, W, b in zip(self.layers(flat), coefs, intercepts, strict=True):
            layer[..., :-1], layer[..., -1] = W.mT, b
        return flat

    def initial_weights(
        self, init: str | float, class_totals: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        flat = np.zeros(self.size, np.float32)
        layers = self.layers(flat)
        for layer in layers:
            kernel = layer[..., :-1]
            if isinstance(init, str):
                rule = _INIT_LIMITS["glorot_uniform" if init == "auto" else init]
                limit = rule(kernel.shape[2], kernel.shape[1])
            else:
                limit = init
            if limit:
                kernel[...] = rng.uniform(-limit, limit, kernel.shape)
        if init == "auto" and self.fit_intercept:
            # Starting at the class frequencies spares a short fit from learning them.
            layers[-1][..., -1] = base_logits(class_totals)
        return flat


def base_logits(class_totals: np.ndarray) -> np.ndarray:
    """The outputs that give the class frequencies; zeros while a class is missing."""
    log_odds = np.zeros(len(class_totals))
    if class_totals.all():
        log_odds = np.log(class_totals / class_totals[0])
    return log_odds[1:] if len(log_odds) == 2 else log_odds - log_odds.mean()
