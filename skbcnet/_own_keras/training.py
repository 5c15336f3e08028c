"""Train, run and store a user's own Keras model."""

import logging
import random
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import keras
import numpy as np
from scikeras.wrappers import BaseWrapper
from sklearn.preprocessing import FunctionTransformer

from skbcnet._networks import Sample, class_log_probabilities, output_count

_SEEDING = Lock()


class _Wrapper(BaseWrapper):
    """SciKeras, handing Keras our batches in place of the arrays that it was given.

    Keras would shuffle arrays with TensorFlow's global generator.
    """

    @property
    def feature_encoder(self) -> FunctionTransformer:
        return FunctionTransformer(lambda X: self._batches)

    @property
    def target_encoder(self) -> FunctionTransformer:
        return FunctionTransformer(lambda y: None)


class _Batches(keras.utils.PyDataset):
    def __init__(
        self, sample: Sample, targets: np.ndarray, size: int, rng: np.random.Generator
    ) -> None:
        super().__init__()
        self.sample, self.targets, self.size, self.rng = sample, targets, size, rng
        self.weights = (sample.rows.weights / sample.rows.weights.mean()).astype("f4")
        self.on_epoch_end()

    def __len__(self) -> int:
        return ceil(len(self.order) / self.size)

    def __getitem__(self, index: int) -> tuple[np.ndarray, ...]:
        X, rows = self.sample
        batch = self.order[index * self.size : (index + 1) * self.size]
        inputs = X[rows.positions[batch]].astype(np.float32)
        return inputs, self.targets[rows.labels[batch]], self.weights[batch]

    def on_epoch_end(self) -> None:
        self.order = self.rng.permutation(len(self.sample.rows.labels))


@contextmanager
def _seeded_layers(seed: int) -> Iterator[None]:
    """New layers draw their seeds from Python's generator: lend them another."""
    with _SEEDING:
        saved = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(saved)


@contextmanager
def _without_retracing_warnings() -> Iterator[None]:
    """TensorFlow mistakes a search's many new models for one that keeps retracing."""

    def keep(record: logging.LogRecord) -> bool:
        return "retracing" not in record.getMessage()

    logger = logging.getLogger("tensorflow")
    logger.addFilter(keep)
    try:
        yield
    finally:
        logger.removeFilter(keep)


def train(
    params: dict[str, Any],
    sample: Sample,
    validation: Sample | None,
    classes: np.ndarray,
    rng: np.random.Generator,
) -> tuple[keras.Model, dict[str, list[float]], bool]:
    """Return the trained model, its history, and whether it gives logits."""
    X, y = sample.X, np.arange(len(sample.X)) % len(classes)
    wrapper = _Wrapper(**deepcopy(params), warm_start=True, shuffle=False)
    own = getattr(wrapper, "fit__callbacks", [])
    wrapper.set_params(fit__callbacks=[*own, keras.callbacks.TerminateOnNaN()])
    # SciKeras passes every fitted attribute on as `meta`.
    wrapper.classes_, wrapper.n_classes_, wrapper.n_outputs_ = classes, len(classes), 1
    with _seeded_layers(int(rng.integers(2**63))):
        model = wrapper.initialize(X, y).model_
        outputs = _count_outputs(model, X, len(classes))
    if not model.compiled and wrapper.loss is None:
        kind = "binary" if outputs == 1 else "sparse_categorical"
        wrapper.set_params(loss=f"{kind}_crossentropy")

    targets = _class_targets(model.loss if model.compiled else wrapper.loss, outputs)
    wrapper._batches = _Batches(sample, targets, wrapper.batch_size, rng)
    held = validation and _Batches(validation, targets, wrapper.batch_size, rng)
    with _without_retracing_warnings():
        wrapper.fit(X, y, validation_data=held, batch_size=None)

    history = {key: list(map(float, v)) for key, v in wrapper.history_.items()}
    if not all(np.isfinite(v).all() for v in (history["loss"], *model.get_weights())):
        raise ValueError(
            "Training diverged: its numbers are no longer finite. Lower the learning "
            "rate, or scale the features."
        )
    model.train_function = model.test_function = None  # their graphs are large
    loss = model.loss.get_config() if isinstance(model.loss, keras.Loss) else {}
    return model, history, loss.get("from_logits", False)


def _count_outputs(model: keras.Model, X: np.ndarray, n_classes: int) -> int:
    shape = np.shape(model(X[:1].astype(np.float32), training=False))
    if shape not in [(1, n_classes), (1, output_count(n_classes))]:
        raise ValueError(
            f"The model gives outputs of shape {shape[1:]}, but y has {n_classes} "
            "classes. End it in a unit for each class, or in one unit for two."
        )
    return shape[1]


def _class_targets(loss: Any, outputs: int) -> np.ndarray:
    """The target of each class, in the form that the loss takes."""
    if outputs == 1:
        return np.array([[0], [1]], np.float32)
    name = getattr(loss, "name", getattr(loss, "__name__", str(loss)))
    sparse = "sparse" in name.lower()
    return np.arange(outputs) if sparse else np.eye(outputs, dtype=np.float32)


def log_probabilities(model: keras.Model, X: np.ndarray, logits: bool) -> np.ndarray:
    # Batches of one fixed size round a row the same way alone as among others.
    size = 256 if X[0].size <= 1024 else 8
    batch, parts = np.zeros((size, *X.shape[1:]), np.float32), []
    for start in range(0, len(X), size):
        rows = X[start : start + size]
        batch[: len(rows)] = rows
        parts.append(np.asarray(model(batch, training=False), float)[: len(rows)])
    outputs = np.concatenate(parts)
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


def pack_model(model: keras.Model) -> tuple[bytes, dict[str, type]]:
    """The model's `.keras` file, and the user's layer classes that it needs."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.keras")
        model.save(path)
        return path.read_bytes(), _own_classes(model)


def unpack_model(file: bytes, classes: dict[str, type] | None) -> keras.Model:
    with TemporaryDirectory() as folder, _seeded_layers(0):
        path = Path(folder, "model.keras")
        path.write_bytes(file)
        # Safe mode refuses Lambda layers, and guards nothing inside a pickle.
        return keras.saving.load_model(path, classes, compile=False, safe_mode=False)


def _own_classes(layer: keras.Layer) -> dict[str, type]:
    kind = type(layer)
    found = {} if kind.__module__.startswith("keras.") else {kind.__name__: kind}
    for inner in getattr(layer, "layers", []):
        found |= _own_classes(inner)
    return found
