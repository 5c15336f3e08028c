"""What a user's Keras model gives, and the targets that its loss takes."""

from math import prod
from typing import Any

import keras
import numpy as np

from skbcnet._networks import class_log_probabilities, output_count


def raw_outputs(model: keras.Model, X: np.ndarray) -> np.ndarray:
    size = _batch_size(model, X)
    batch, parts = np.zeros((size, *X.shape[1:]), np.float32), []
    for start in range(0, len(X), size):
        rows = X[start : start + size]
        batch[: len(rows)] = rows
        parts.append(np.asarray(model(batch, training=False), float)[: len(rows)])
    return np.concatenate(parts)


def _batch_size(model: keras.Model, X: np.ndarray) -> int:
    """One size for each model, so that a row rounds the same alone as among others.

    A single row pays for a whole batch, so only a small model gets a large one.
    """
    if X[0].size > 1024:
        return 8
    n_weights = sum(prod(weights.shape) for weights in model.weights)
    return 2048 if X.ndim == 2 and n_weights <= 20_000 else 256


def log_probabilities(model: keras.Model, X: np.ndarray, logits: bool) -> np.ndarray:
    outputs = raw_outputs(model, X)
    if logits:
        return class_log_probabilities(outputs.T).T
    p = np.c_[1 - outputs, outputs] if outputs.shape[1] == 1 else outputs
    total = p.sum(axis=1, keepdims=True)
    if (p < 0).any() or (np.abs(total - 1) > 0.01).any():
        raise ValueError(
            "The model's outputs are not probabilities. End it in a sigmoid or "
            "softmax, or give it a loss object with from_logits=True."
        )
    return np.log(np.maximum(p / total, np.finfo(np.float32).tiny))


def count_outputs(model: keras.Model, x: np.ndarray, n_classes: int) -> int:
    """Build the model on the batch `x`, and check that its outputs fit the classes."""
    outputs = np.asarray(model(x, training=False))
    if outputs.shape[1:] not in [(n_classes,), (output_count(n_classes),)]:
        raise ValueError(
            f"The model gives outputs of shape {outputs.shape[1:]}, but y has "
            f"{n_classes} classes. End it in a unit for each class, or in one unit "
            "for two."
        )
    if (outputs == 1).all():
        zeros = [0 * w.value for w in model.trainable_variables]
        if (_with_weights(model, zeros, x) == 1).all():
            raise ValueError(
                "The model's output is always 1, as a softmax of one unit is. End it "
                "in one sigmoid unit, or in two softmax units."
            )
    return outputs.shape[1]


def gives_logits(model: keras.Model, loss: Any, x: np.ndarray) -> bool:
    """Whether the loss takes logits, and the model has not activated them already."""
    losses = [part for part in keras.tree.flatten(loss) if isinstance(part, keras.Loss)]
    if not any(
        getattr(part, "from_logits", part.get_config().get("from_logits"))
        for part in losses
    ):
        return False
    if not _is_activated(model, x):
        return True
    # On TensorFlow, Keras's losses find the logits behind an activation by this mark.
    marked = hasattr(model(x, training=False), "_keras_logits")
    if not (marked and keras.backend.backend() == "tensorflow"):
        raise ValueError(
            "The loss has from_logits=True, but the model's outputs are probabilities "
            "already. Set from_logits=False, or remove the last activation."
        )
    return False


def _is_activated(model: keras.Model, x: np.ndarray) -> bool:
    """However a sigmoid or softmax is written, no weights take it outside 0 to 1."""
    weights = [w.value for w in model.trainable_variables]
    for first in (-1, 0):  # the last bias; all, in case they stand in another order
        for shift in (-10, 10):
            moved = weights[:first] + [w + shift for w in weights[first:]]
            outputs = _with_weights(model, moved, x)
            if ((outputs < 0) | (outputs > 1)).any():
                return False
    return True


def _with_weights(model: keras.Model, weights: list[Any], x: np.ndarray) -> np.ndarray:
    others = [w.value for w in model.non_trainable_variables]
    return np.asarray(model.stateless_call(weights, others, x, training=False)[0])


def class_targets(model: keras.Model, x: np.ndarray) -> np.ndarray:
    """The target of each class, in the first form that the compiled loss accepts."""
    outputs = model(x, training=False)
    n = outputs.shape[1]
    forms = (
        [np.eye(n, dtype="f4"), np.arange(n)] if n > 1 else [np.array([[0], [1]], "f4")]
    )
    # A loss of the user's own may run on either form, so its name has the first word.
    if "sparse" in str(getattr(model.loss, "name", model.loss)).lower():
        forms.reverse()
    for targets in forms:
        y = keras.ops.convert_to_tensor(targets[np.arange(len(x)) % len(targets)])
        try:
            model.compute_loss(x, y, outputs)
        except Exception as error:  # each backend has its own kinds
            cause = error
            continue
        try:
            model.compute_metrics(x, y, outputs)
        except Exception as error:
            raise ValueError(
                f"The metrics do not fit outputs of shape {outputs.shape[1:]} and this "
                "loss. Leave compiling to SciKerasClassifier, whose metrics= gives "
                f"AUC, Precision, F1Score and their kin what they need: {error}"
            ) from error
        return targets
    raise ValueError(f"loss={model.loss!r} cannot take {n} units: {cause}") from cause
