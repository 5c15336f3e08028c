"""Output probabilities, the losses and their gradients.

Logits have the shape `(..., outputs, rows)`. Two classes share one sigmoid output;
more classes have a softmax output each.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit


def output_count(n_classes: int) -> int:
    return 1 if n_classes == 2 else n_classes


def encode_targets(labels: np.ndarray, outputs: int) -> np.ndarray:
    """The wanted outputs for class indices of shape `(..., rows)`."""
    classes = np.arange(outputs)[:, None] if outputs > 1 else 1
    return (labels[..., None, :] == classes).astype(np.float32)


def activate_outputs(logits: np.ndarray) -> np.ndarray:
    if logits.shape[-2] == 1:
        return expit(logits)
    p = np.exp(logits - logits.max(axis=-2, keepdims=True))
    p /= p.sum(axis=-2, keepdims=True)
    return p


def class_log_probabilities(logits: np.ndarray) -> np.ndarray:
    """One row for each class, finite where the probability itself underflows."""
    if logits.shape[-2] == 1:
        both = np.concatenate([-logits, logits], axis=-2)
        return both.clip(max=0) - np.log1p(np.exp(-np.abs(logits)))
    shifted = logits - logits.max(axis=-2, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-2, keepdims=True))


def is_correct(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    if logits.shape[-2] == 1:
        return ((logits > 0) == (targets > 0))[..., 0, :]
    return logits.argmax(axis=-2) == targets.argmax(axis=-2)


class Loss(NamedTuple):
    """Each row's loss and its gradient in the logits, from logits and targets."""

    value: Callable[[np.ndarray, np.ndarray], np.ndarray]
    gradient: Callable[[np.ndarray, np.ndarray], np.ndarray]


def _log_loss(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    if logits.shape[-2] == 1:
        z = (logits * (1 - 2 * targets))[..., 0, :]
        # `log1p` is several times slower, and its digits are lost in any sum of losses.
        return (z + np.abs(z)) / 2 + np.log(1 + np.exp(-np.abs(z)))
    return -(targets * class_log_probabilities(logits)).sum(axis=-2)


def _log_loss_gradient(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    delta = activate_outputs(logits)
    delta -= targets
    return delta


def _squared_error(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.square(activate_outputs(logits) - targets).mean(axis=-2)


def _squared_error_gradient(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    p = activate_outputs(logits)
    # Sigmoid and softmax share the Jacobian diag(p) - p p'.
    delta = (p - targets) * p
    delta -= p * (delta if p.shape[-2] == 1 else delta.sum(axis=-2, keepdims=True))
    delta *= 2 / p.shape[-2]
    return delta


LOSSES = {
    "log_loss": Loss(_log_loss, _log_loss_gradient),
    "squared_error": Loss(_squared_error, _squared_error_gradient),
}
