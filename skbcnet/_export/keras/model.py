"""A fitted network as an ordinary Keras model."""

from typing import Any

import keras
import numpy as np
from keras import ops

from skbcnet._export.keras.table import FLOAT, inputs_and_cells
from skbcnet._export.preparation.model import describe
from skbcnet._export.preparation.ranges import check_float32_suffices
from skbcnet._shared.description import CLIP, Z_LIMIT, Encoding, Layers


def build_model(fitted: Any) -> keras.Model:
    model = describe(fitted)
    check_float32_suffices(model, "Subtract a round number from it before training.")
    table, cells = inputs_and_cells(model)
    inputs = _inputs(model.network.encoding, cells)
    return keras.Model(table, _probabilities(model.network.layers, inputs))


def _inputs(encoding: Encoding, cells: Any) -> Any:
    def columns(positions: np.ndarray) -> Any:
        return ops.take(cells, positions.tolist(), axis=1)

    def known(values: Any) -> Any:
        return ops.where(ops.isnan(values), 0.0, values)

    parts, flags = [], []
    if len(encoding.number_columns):
        z = columns(encoding.number_columns)
        if encoding.standardize:
            z = known(_scaled(z, encoding.mean, 1 / encoding.divisors))
            z = ops.clip(z, -Z_LIMIT, Z_LIMIT)
            parts.append(z / ops.sqrt(1 + ops.square(z / CLIP)))
        else:
            parts.append(ops.where(ops.isnan(z), encoding.mean.astype(FLOAT), z))
    if len(encoding.level_columns):
        codes = columns(encoding.level_columns)
        is_level = ops.equal(codes, encoding.level_codes.astype(FLOAT))
        flags.append(ops.where(codes >= 0, ops.cast(is_level, FLOAT), np.nan))
    if len(encoding.gap_columns):
        flags.append(ops.cast(ops.isnan(columns(encoding.gap_columns)), FLOAT))
    if len(encoding.ramp_columns):
        values, starts = columns(encoding.ramp_columns), encoding.ramp_starts
        rise = ops.clip(
            _scaled(values, starts, 1 / (encoding.ramp_ends - starts)), 0, 1
        )
        flags.append(ops.where(ops.isnan(values), values, rise))
    if flags:
        joined = ops.concatenate(flags, axis=1)
        parts.append(known(_scaled(joined, encoding.centres, encoding.scales)))
    return ops.concatenate(parts, axis=1)


def _scaled(values: Any, origins: np.ndarray, factors: np.ndarray) -> Any:
    """Take off each origin in two parts, so that float32 loses none of its digits."""
    rounded = origins.astype(FLOAT)
    rest = (origins - rounded).astype(FLOAT)
    return (values - rounded - rest) * factors.astype(FLOAT)


def _probabilities(layers: Layers, inputs: Any) -> Any:
    members = []
    for member in range(len(layers.coefs[0])):
        *hidden, (W, b) = (
            (W[member], b[member])
            for W, b in zip(layers.coefs, layers.intercepts, strict=True)
        )
        a = inputs
        for kernel, bias in hidden:
            a = _dense(a, kernel, bias, layers.activation)
        if layers.linear is not None:
            a, W = ops.concatenate([a, inputs], axis=1), np.r_[W, layers.linear]
        if len(b) == 1:  # the first of two classes has the logit 0
            W, b = np.c_[np.zeros(len(W)), W], np.r_[0, b]
        members.append(_dense(a, W, b, "softmax"))
    return keras.layers.Average(dtype=FLOAT)(members) if members[1:] else members[0]


def _dense(x: Any, W: np.ndarray, b: np.ndarray, activation: str) -> Any:
    # A random initialiser would draw its seed from Python's global generator.
    layer = keras.layers.Dense(
        len(b), activation, kernel_initializer="zeros", dtype=FLOAT
    )
    y = layer(x)
    layer.set_weights([W, b])
    return y
