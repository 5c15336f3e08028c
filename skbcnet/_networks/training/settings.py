"""The networks' parameters: what each allows, and what "auto" stands for."""

from dataclasses import dataclass
from math import ceil, sqrt
from numbers import Integral, Real
from typing import Any

import numpy as np

from skbcnet._networks.maths.activations import ACTIVATIONS
from skbcnet._networks.maths.architecture import INITS, Architecture
from skbcnet._networks.maths.losses import LOSSES, output_count
from skbcnet._networks.maths.optimizers import OPTIMIZERS
from skbcnet._networks.maths.schedules import SCHEDULES
from skbcnet._networks.training.trainer import Plan
from skbcnet._shared.checks import check_choice, check_flag, check_number

MAX_WEIGHTS = 500_000_000
CHEAP_STACK = 150_000  # first-layer weights, up to which members come at little cost
_PEAK_RATES = {"adam": 0.12, "rmsprop": 0.04, "sgd": 0.5}


@dataclass
class Settings:
    """The constructor's parameters that shape training, checked."""

    hidden_layer_sizes: Any
    activation: str
    dropout: float
    alpha: Any
    optimizer: str
    learning_rate: Any
    learning_rate_schedule: str
    loss: str
    init: Any
    fit_intercept: bool
    batch_size: Any
    epochs: Any
    n_estimators: Any
    standardize: bool
    early_stopping: bool
    validation_fraction: float
    patience: int
    warm_start: bool

    def __post_init__(self) -> None:
        check_choice("activation", self.activation, ACTIVATIONS)
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        check_choice("learning_rate_schedule", self.learning_rate_schedule, SCHEDULES)
        check_choice("loss", self.loss, LOSSES)
        for name in ("fit_intercept", "standardize", "early_stopping", "warm_start"):
            setattr(self, name, check_flag(name, getattr(self, name)))
        for name, kind, interval, words in [
            ("dropout", Real, "[0, 1)", ()),
            ("alpha", Real, "[0, inf)", ("auto",)),
            ("learning_rate", Real, "(0, inf)", ("auto",)),
            ("init", Real, "(0, inf)", INITS),
            ("batch_size", Integral, "[1, inf)", ("auto", None)),
            ("epochs", Integral, "[1, inf)", ("auto",)),
            ("n_estimators", Integral, "[1, inf)", ("auto",)),
            ("validation_fraction", Real, "(0, 1)", ()),
            ("patience", Integral, "[1, inf)", ()),
        ]:
            value = check_number(name, getattr(self, name), kind, interval, words)
            setattr(self, name, value)
        sizes = self.hidden_layer_sizes
        if not (isinstance(sizes, str) and sizes == "auto"):
            listed = np.iterable(sizes) and not isinstance(sizes, str)
            self.hidden_layer_sizes = tuple(
                check_number("hidden_layer_sizes", size, Integral, "[1, inf)")
                for size in (sizes if listed else [sizes])
            )

    def architecture(self, rows: int, features: int, classes: int) -> Architecture:
        hidden, members = self.hidden_layer_sizes, self.n_estimators
        if hidden == "auto":
            # More rows support more capacity, and no layer is narrower than the output.
            width, depth = (32, 1) if rows < 1000 else (32 if rows < 8000 else 64, 2)
            hidden = (max(width, 2 * classes),) * depth
        if members == "auto":
            # Averaging helps narrow networks most, and a linear model not at all.
            members = 1
            if hidden:
                affordable = CHEAP_STACK // (features * hidden[0])
                members = max(1, min(6, 384 // sum(hidden), affordable))
        architecture = Architecture(
            (features, *hidden, output_count(classes)),
            members,
            self.activation,
            self.fit_intercept,
        )
        if architecture.size > MAX_WEIGHTS:
            raise ValueError(
                f"hidden_layer_sizes={hidden} with n_estimators={members} on "
                f"{features} features makes {architecture.size:,} weights; the limit "
                f"is {MAX_WEIGHTS:,}."
            )
        return architecture

    def plan(self, architecture: Architecture, rows: int, stream: bool = False) -> Plan:
        batch_size, epochs, rate = (
            self.batch_size or rows,
            self.epochs,
            self.learning_rate,
        )
        if batch_size == "auto":
            batch_size = 128 if rows < 50_000 else 512
        per_epoch = ceil(rows / batch_size)
        if stream:
            epochs = 1
        elif epochs == "auto":
            # A small table needs enough steps, a large one only a few passes.
            epochs = max(ceil(120 / per_epoch), min(50, ceil(2e6 / rows)), 4)
        if rate == "auto":
            rate = self._auto_rate(architecture, None if stream else epochs * per_epoch)
        return Plan(
            architecture,
            self.loss,
            self.optimizer,
            self.dropout,
            rate,
            self.learning_rate_schedule,
            batch_size,
            self.batch_size == "auto",
            epochs,
        )

    def _auto_rate(self, architecture: Architecture, steps: int | None) -> float:
        features, *hidden, _ = architecture.widths
        # The steps of all the weights on a path add up, so the rate falls with depth
        # and with the number of inputs to a unit.
        fan_in = max(1, features / 100, max(hidden, default=0) / 32)
        rate = _PEAK_RATES[self.optimizer] / max(1, len(hidden))
        if self.optimizer == "sgd":
            return rate / fan_in
        rate /= sqrt(fan_in)
        # A high rate is safe only where it fades, and needed only in a short run.
        if self.learning_rate_schedule == "constant":
            rate /= 8
        return rate / (4 if steps is None else sqrt(max(1, steps / 400)))
