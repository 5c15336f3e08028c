"""Build and train a user's own Keras model."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from math import ceil
from typing import Any

import keras
import numpy as np
from scikeras.wrappers import BaseWrapper
from sklearn.preprocessing import FunctionTransformer

from skbcnet._networks import Sample
from skbcnet._own_keras.metrics import adapt_metrics
from skbcnet._own_keras.outputs import class_targets, count_outputs, gives_logits
from skbcnet._own_keras.seeds import seeded_layers

# Between two returns to Python. It saves time, and changes no weight.
_STEPS_AT_ONCE = 64
_STEP_HOOKS = ("_batch_begin", "_batch_end")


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
) -> tuple[keras.Model, dict[str, list[Any]], bool]:
    """Return the trained model, its history, and whether it gives logits."""
    X, y = sample.X, np.arange(len(sample.X)) % len(classes)
    x = X[:1].astype(np.float32)
    with seeded_layers(int(rng.integers(2**63))):
        wrapper = _initialized(params, X.shape, classes)
        model = wrapper.model_
        outputs = count_outputs(model, x, len(classes))
    if model.compiled:
        logits = gives_logits(model, model.loss, x)
    else:
        logits = _compile(wrapper, outputs, x)

    targets = class_targets(model, x)
    wrapper._batches = _Batches(sample, targets, wrapper.batch_size, rng)
    held = validation and _Batches(validation, targets, wrapper.batch_size, rng)
    if model.steps_per_execution == 1 and not _watches_steps(wrapper):
        model.steps_per_execution = _STEPS_AT_ONCE
    with _without_retracing_warnings():
        wrapper.fit(X, y, validation_data=held, batch_size=None)

    history = {k: np.array(v, float).tolist() for k, v in model.history.history.items()}
    if not all(np.isfinite(v).all() for v in (history["loss"], *model.get_weights())):
        raise ValueError(
            "Training diverged: its numbers are no longer finite. Lower the learning "
            "rate, or scale the features."
        )
    model.train_function = model.test_function = None  # their graphs are large
    return model, history, logits


def _watches_steps(wrapper: _Wrapper) -> bool:
    """Whether a setting or a callback of the user's needs each step by itself."""
    if {"fit__steps_per_epoch", "fit__validation_steps"} & vars(wrapper).keys():
        return True
    hooks = [
        name for name in vars(keras.callbacks.Callback) if name.endswith(_STEP_HOOKS)
    ]
    return any(
        getattr(getattr(callback, hook), "__func__", None)
        is not getattr(keras.callbacks.Callback, hook)
        for callback in keras.tree.flatten(wrapper._fit_callbacks)
        if not isinstance(callback, keras.callbacks.TerminateOnNaN)
        for hook in hooks
    )


def build(
    params: dict[str, Any], shape: tuple[int, ...], classes: np.ndarray
) -> keras.Model:
    """A new model, as `train` would make it for an `X` of this shape."""
    return _initialized(params, shape, classes).model_


def _initialized(
    params: dict[str, Any], shape: tuple[int, ...], classes: np.ndarray
) -> _Wrapper:
    # SciKeras calls plain functions and partials only. Neither those nor a loss holds
    # anything that training changes, so they need no copy.
    shared = {"model": partial(params["model"]), "loss": params["loss"]}
    # Keras copies a metric or an optimiser by the name of its class.
    items = [v for v in keras.tree.flatten(params) if hasattr(v, "get_config")]
    kinds = {type(item).__name__: type(item) for item in items}
    with keras.saving.custom_object_scope(kinds):
        own = deepcopy({name: params[name] for name in params if name not in shared})
    wrapper = _Wrapper(**shared, **own, warm_start=True, shuffle=False)
    callbacks = getattr(wrapper, "fit__callbacks", [])
    wrapper.set_params(fit__callbacks=[*callbacks, keras.callbacks.TerminateOnNaN()])
    # SciKeras passes every fitted attribute on as `meta`, and needs no real rows.
    wrapper.classes_, wrapper.n_classes_, wrapper.n_outputs_ = classes, len(classes), 1
    X = np.broadcast_to(np.zeros(()), shape)
    return wrapper.initialize(X, np.arange(len(X)) % len(classes))


def _compile(wrapper: _Wrapper, outputs: int, x: np.ndarray) -> bool:
    """Compile the model with the user's settings; return whether it gives logits."""
    if wrapper.loss is None:
        kind = "binary" if outputs == 1 else "sparse_categorical"
        wrapper.set_params(loss=f"{kind}_crossentropy")
    settings = wrapper._get_compile_kwargs()
    logits = gives_logits(wrapper.model_, settings["loss"], x)
    for name in settings.keys() & {"metrics", "weighted_metrics"}:
        given = getattr(wrapper, f"compile__{name}", getattr(wrapper, name, None))
        settings[name] = adapt_metrics(settings[name], given, logits)
    wrapper.model_.compile(**settings)
    wrapper.loss = None  # or SciKeras compares names, and knows only the usual ones
    return logits
