"""A fitted network as an ordinary Keras model."""

import keras
import numpy as np

from skbcnet._networks import CLIP, Z_LIMIT, divisors, softmax_layer


def build_model(
    coefs: list[np.ndarray],
    intercepts: list[np.ndarray],
    activation: str,
    mean: np.ndarray | None,
    std: np.ndarray,
) -> keras.Model:
    inputs = z = keras.Input(coefs[0].shape[1:2])
    if mean is not None:
        scale = 1 / divisors(std)
        z = keras.layers.Rescaling(scale.tolist(), (-mean * scale).tolist())(z)
        z = keras.ops.clip(z, -Z_LIMIT, Z_LIMIT)
        z = z / keras.ops.sqrt(1 + keras.ops.square(z / CLIP))

    members = []
    for member in range(len(coefs[0])):
        a = z
        for W, b in zip(coefs[:-1], intercepts[:-1], strict=True):
            a = _dense(a, W[member], b[member], activation)
        W, b = softmax_layer(coefs[-1][member], intercepts[-1][member])
        members.append(_dense(a, W, b, "softmax"))
    outputs = keras.layers.Average()(members) if len(members) > 1 else members[0]
    return keras.Model(inputs, outputs)


def _dense(
    x: keras.KerasTensor, W: np.ndarray, b: np.ndarray, activation: str
) -> keras.KerasTensor:
    # A random initialiser would draw its seed from Python's global generator.
    layer = keras.layers.Dense(len(b), activation, kernel_initializer="zeros")
    y = layer(x)
    layer.set_weights([W, b])
    return y
