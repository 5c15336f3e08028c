"""The forward pass of fitted weights, shared by both estimators."""

import numpy as np

from skbcnet._networks.maths.activations import ACTIVATIONS
from skbcnet._networks.maths.losses import activate_outputs, class_log_probabilities
from skbcnet._shared.description import Layers

# Within these, a probability keeps all its digits; the second is far beyond the first.
_SMALLEST, _LARGEST_LOGIT = 1e-200, 700


def member_logits(layers: Layers, inputs: np.ndarray) -> np.ndarray:
    """Logits `(members, outputs, rows)` of inputs `(rows, inputs)`."""
    logits = after_first_layer(layers, layers.coefs[0].mT @ inputs.T)[-1]
    if layers.linear is not None:
        logits += layers.linear.T @ inputs.T
    return logits


def after_first_layer(layers: Layers, z: np.ndarray) -> list[np.ndarray]:
    """Each layer's output `(members, units, rows)`; overwrites the first's sums `z`."""
    z += layers.intercepts[0][..., None]
    outputs = [z]
    for W, b in zip(layers.coefs[1:], layers.intercepts[1:], strict=True):
        ACTIVATIONS[layers.activation].apply(z, np.zeros(z.shape[-1], z.dtype))
        z = W.mT @ z
        z += b[..., None]
        outputs.append(z)
    return outputs


def average_members(logits: np.ndarray) -> np.ndarray:
    """The log of the members' mean probabilities, of shape `(rows, classes)`."""
    if len(logits) == 1:
        return class_log_probabilities(logits[0]).T
    p = _class_probabilities(logits).mean(axis=0)
    if p.min() > _SMALLEST:
        return np.log(p).T
    log_p = class_log_probabilities(logits)  # several times slower
    top = log_p.max(axis=0)
    return (top + np.log(np.exp(log_p - top).mean(axis=0))).T


def _class_probabilities(logits: np.ndarray) -> np.ndarray:
    if logits.shape[-2] > 1:
        return activate_outputs(logits)
    odds = np.exp(logits.clip(max=_LARGEST_LOGIT))
    return np.concatenate([np.ones_like(odds), odds], axis=-2) / (1 + odds)
