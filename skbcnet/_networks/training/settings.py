"""The networks' parameters: what each allows."""

from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np

from skbcnet._networks.maths.activations import ACTIVATIONS
from skbcnet._networks.maths.architecture import INITS
from skbcnet._networks.maths.losses import LOSSES
from skbcnet._networks.maths.optimizers import OPTIMIZERS
from skbcnet._networks.maths.schedules import SCHEDULES
from skbcnet._shared.checks import check_choice, check_flag, check_number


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
    n_bins: Any
    early_stopping: bool
    validation_fraction: float
    patience: int
    warm_start: bool
    verbose: Any
    # No parameter: the share of the usual steps that these inputs need.
    steps_needed: float = field(default=1, kw_only=True)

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
            ("n_bins", Integral, "[0, 256)", ("auto",)),
            ("validation_fraction", Real, "(0, 1)", ()),
            ("patience", Integral, "[1, inf)", ()),
        ]:
            value = check_number(name, getattr(self, name), kind, interval, words)
            setattr(self, name, value)
        if not isinstance(self.verbose, bool | np.bool_):
            check_number("verbose", self.verbose, Integral, "[0, inf)")
        sizes = self.hidden_layer_sizes
        if not (isinstance(sizes, str) and sizes == "auto"):
            listed = np.iterable(sizes) and not isinstance(sizes, str)
            self.hidden_layer_sizes = tuple(
                check_number("hidden_layer_sizes", size, Integral, "[1, inf)")
                for size in (sizes if listed else [sizes])
            )

    @property
    def is_plain(self) -> bool:
        """Whether they spell out a textbook network, with no linear path or steps."""
        return self.alpha != "auto" or self.hidden_layer_sizes == ()
