"""The forward pass of fitted weights, shared by both estimators."""

import numpy as np

from skbcnet._networks.maths.activations import ACTIVATIONS
from skbcnet._networks.maths.losses import class_log_probabilities


def member_logits(
    X: np.ndarray,
    coefs: list[np.ndarray],
    intercepts: list[np.ndarray],
    activation: str,
) -> np.ndarray:
    """Logits of shape `(members, outputs, rows)`."""
    z = coefs[0].mT @ X.T
    z += intercepts[0][..., None]
    for W, b in zip(coefs[1:], intercepts[1:], strict=True):
        ACTIVATIONS[activation].apply(z, np.zeros(z.shape[1:], z.dtype))
        z = W.mT @ z
        z += b[..., None]
    return z


def average_members(logits: np.ndarray) -> np.ndarray:
    """The log of the members' mean probabilities, of shape `(rows, classes)`."""
    log_p = class_log_probabilities(logits)
    if len(log_p) == 1:
        return log_p[0].T
    top = log_p.max(axis=0)
    return (top + np.log(np.exp(log_p - top).mean(axis=0))).T


def softmax_layer(W: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An output layer with a unit per class: a sigmoid is the softmax of 0 and z."""
    if b.shape[-1] > 1:
        return W, b
    return np.concatenate([0 * W, W], axis=-1), np.concatenate([0 * b, b], axis=-1)
