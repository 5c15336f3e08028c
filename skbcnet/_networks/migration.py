"""The attributes of networks that earlier releases stored."""

from typing import Any

import numpy as np

from skbcnet._networks.encoding.encoder import Encoder
from skbcnet._networks.explanation import mean_effects
from skbcnet._networks.maths.architecture import Architecture
from skbcnet._networks.model import Model, Path
from skbcnet._networks.training.trainer import State
from skbcnet._networks.training.validation import HoldOut
from skbcnet._shared.description import Layers, Schema

_IMAGINED_CELLS = 2**13


def from_format_1(state: dict[str, Any]) -> None:
    """Format 1 had numbers only, without gaps, ramps or a linear path."""
    state |= {"n_bins": "auto", "categorical_features": "from_dtype"}
    if "coefs_" not in state:
        return
    coefs, intercepts = state["coefs_"], state["intercepts_"]
    n, temperature = state["n_features_in_"], state["temperature_"]
    shape = Architecture(
        (n, *(b.shape[1] for b in intercepts)),
        state["n_estimators_"],
        state["activation_"],
        state.pop("_fit_intercept_"),
    )
    weights = shape.pack(
        [*coefs[:-1], coefs[-1] * temperature],
        [*intercepts[:-1], intercepts[-1] * temperature],
    )
    moments = np.reshape(state.pop("_moments_"), (-1, shape.size))
    trained = State(weights, moments, state.pop("_steps_"))
    network = Path(
        shape, trained, state["alpha_"], state["alpha"] == "auto", 1 / temperature
    )
    model = Model(_encoder(state), network, [], np.zeros(shape.widths[-1]))

    # It kept no importances, so they are measured on imagined z-scores.
    inputs = np.random.default_rng(0).normal(size=(4 + _IMAGINED_CELLS // n, n))
    layers = Layers(coefs, intercepts, shape.activation, None)
    state |= {
        "_model_": model.to_plain(),
        "_schema_": Schema({}, {}, [])._asdict(),
        "_hold_out_": HoldOut()._asdict(),
        "_effects_": mean_effects(model.encoder.encoding, layers, inputs, n),
        "linear_coef_": None,
        "linear_share_": 0.0,
    }


def _encoder(state: dict[str, Any]) -> Encoder:
    """Without `standardize` it knows no mean, and so cannot fill a gap."""
    n, rows = state["n_features_in_"], state.pop("_rows_scaled_", 0)
    mean, std = (
        (state["mean_"], state["std_"]) if rows else (np.full(n, np.nan), np.zeros(n))
    )
    blank = Encoder.blank(n, standardize=bool(rows), stream=False)
    blank.quantiles[:, 2] = mean
    encoding = blank.encoding._replace(number_columns=np.arange(n), mean=mean, std=std)
    return blank._replace(encoding=encoding, rows=rows, counts=np.full(n, rows))
