"""The user's own Keras model, trained by SciKeras."""

import sys
from collections.abc import Callable
from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skbcnet._networks import BaseClassifier
from skbcnet._own_keras.code import Stored, Unloaded, dump_each, load_each
from skbcnet._own_keras.routes import check_routes, is_routed
from skbcnet._shared.checks import check_number, make_rng
from skbcnet._shared.keras_startup import start_keras

# What may, like any routed parameter, hold the user's own functions and classes.
_CODE = ("model", "optimizer", "loss", "metrics", "callbacks")


class SciKerasClassifier(BaseClassifier, public=True):
    """Your own Keras architecture, optimiser and callbacks as a classifier.

    SciKeras builds, compiles and trains the model. `X` may have any number of axes,
    so images need no flattening.

    Parameters
    ----------
    model : callable
        Returns a new `keras.Model`, compiled or not. It ends in a softmax unit for
        each class or, for two classes, one sigmoid unit; or in logits, if its loss is
        an object with `from_logits=True`. An argument named `meta` receives a dict
        with `n_features_in_`, `X_shape_`, `n_classes_` and `classes_`.
    optimizer : str, class or keras.optimizers.Optimizer, default="adam"
        For a model that is not compiled.
    loss : str, class, callable or keras.losses.Loss, default=None
        For a model that is not compiled. None is the cross-entropy of its outputs.
    metrics : list, default=None
        For a model that is not compiled; they appear in `history_`. With two classes,
        `AUC`, `Precision` and their kin describe the second of `classes_`.
    callbacks : list or dict of keras.callbacks.Callback, default=None
        Each fit works on its own copies.
    epochs : int, default=50
        Passes over the rows.
    batch_size : int, default=32
        Rows in each step.
    validation_split : float, default=0.0
        The share of patients held out, stratified, for the "val_loss" that callbacks
        watch when there is no `X_val`.
    class_weight : dict or "balanced", default=None
        A factor on the sample weights of each class.
    random_state : int, RandomState or None, default=None
        The seed of the layers, the batches and the validation split. Global
        generators are left as they were.
    verbose : int, default=0
        Keras's level of progress output.
    **routed : dict
        SciKeras's routed parameters, such as `model__units=16`,
        `optimizer__learning_rate=0.01` or `callbacks__0__patience=5`. A search may
        also set ones that were not given here.

    Attributes
    ----------
    model_ : keras.Model
        The trained model.
    history_ : dict of list
        Keras's scores for each epoch.
    n_iter_ : int
        The epochs run.
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    n_features_in_ : int
        The length of the second axis of `X`.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names, where `X` had them.

    Examples
    --------
    >>> from skbcnet import SciKerasClassifier, datasets
    >>> def build(units):
    ...     import keras
    ...     hidden = keras.layers.Dense(units, "relu")
    ...     return keras.Sequential([hidden, keras.layers.Dense(1, "sigmoid")])
    >>> X, y = datasets.load_wdbc(return_X_y=True)
    >>> net = SciKerasClassifier(build, model__units=8, epochs=2, random_state=0)
    >>> net.fit(X / X.max(), y).predict_proba(X[:1] / X.max()).shape
    (1, 2)
    """

    _allow_nd = True

    def __init__(
        self,
        model: Callable[..., Any],
        *,
        optimizer: Any = "adam",
        loss: Any = None,
        metrics: Any = None,
        callbacks: Any = None,
        epochs: int = 50,
        batch_size: int = 32,
        validation_split: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
        **routed: Any,
    ) -> None:
        self.model = model
        self.optimizer = optimizer
        self.loss = loss
        self.metrics = metrics
        self.callbacks = callbacks
        self.epochs = epochs
        self.batch_size = batch_size
        self.validation_split = validation_split
        self.class_weight = class_weight
        self.random_state = random_state
        self.verbose = verbose
        self._routed = routed

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the parameters, routed ones included.

        Parameters
        ----------
        deep : bool, default=True
            Without effect: no parameter is an estimator.

        Returns
        -------
        dict
            Values by name.
        """
        return super().get_params(deep=False) | self._routed

    def set_params(self, **params: Any) -> Self:
        """Set parameters, routed ones included.

        Parameters
        ----------
        **params : dict
            Values by name.

        Returns
        -------
        self
            The estimator.
        """
        routed = {k: v for k, v in params.items() if is_routed(k) or k in self._routed}
        self._routed = self._routed | routed
        return super().set_params(**{k: params[k] for k in params if k not in routed})

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
    ) -> Self:
        """Build a new model and train it.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features, ...)
            Training rows.
        y : array-like of shape (n_samples,)
            Labels of any type.
        sample_weight : array-like of shape (n_samples,), default=None
            How many rows each row counts for.
        groups : array-like of shape (n_samples,), default=None
            The patient of each row, whom `validation_split` keeps whole.
        X_val : array-like of shape (n_val, n_features, ...), default=None
            Validation rows.
        y_val : array-like of shape (n_val,), default=None
            Their labels.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._all_or_nothing(resume=False):
            params, rng = self._scikeras_params(), make_rng(self.random_state)
            share = check_number(
                "validation_split", self.validation_split, Real, "[0, 1)"
            )
            sample = self._training_sample(X, y, sample_weight, groups)
            sample, validation = self._split(sample, X_val, y_val, share, rng)
            start_keras()
            from skbcnet._own_keras.training import train

            self.model_, self.history_, self._gives_logits_ = train(
                params, sample, validation, self.classes_, rng
            )
            X = sample.X
            self._row_shape_ = X.shape[1:]
            # For storage: how to build the model again, and where to check it.
            self._trained_with_: dict[str, Any] = params | {"callbacks": None}
            self._n_rows_ = len(X)
            self._range_ = _usual_range(X)
            self.n_iter_ = len(self.history_["loss"])
            self._log_proba(X[:32])  # outputs that are no probabilities fail now
        return self

    def _scikeras_params(self) -> dict[str, Any]:
        given = self.get_params()
        if lost := [name for name in given if isinstance(given[name], Unloaded)]:
            raise ValueError(
                f"The values of {lost} could not be loaded with this model: they hold "
                "code from another Python version, a missing module or a class that "
                "Keras cannot find. Set them again with set_params before a new fit."
            )
        check_routes(self._routed, given)
        if not callable(self.model) or hasattr(self.model, "weights"):
            raise ValueError(
                "model must be a function that returns a new keras.Model, so that no "
                f"fit starts from the weights of another; got {self.model!r}."
            )
        params = {name: getattr(self, name) for name in (*_CODE, "verbose")}
        for name in ("epochs", "batch_size"):
            params[name] = check_number(name, getattr(self, name), Integral, "[1, inf)")
        # A random search gives NumPy scalars, which Keras's layers refuse.
        return params | {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self._routed.items()
        }

    def _log_proba(self, X: np.ndarray) -> np.ndarray:
        start_keras()
        from skbcnet._own_keras.outputs import log_probabilities

        if X.shape[1:] != self._row_shape_:
            raise ValueError(
                f"X has rows of shape {X.shape[1:]}, but the model was trained on "
                f"{self._row_shape_}."
            )
        return log_probabilities(self.model_, X, self._gives_logits_)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        state |= dump_each({name: state[name] for name in _CODE})
        state["_routed"] = dump_each(self._routed)
        if "model_" in state:
            from skbcnet._own_keras.storage import pack

            state["_trained_with_"] = stored = dump_each(self._trained_with_)
            rebuild = partial(self._rebuild, stored)
            state["model_"] = pack(self.model_, rebuild, self._probe())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "model_" in state:
            start_keras()
        super().__setstate__(state)
        state = self.__dict__
        state |= load_each({name: state[name] for name in _CODE})
        state["_routed"] = load_each(self._routed)
        if "model_" in state:
            from skbcnet._own_keras.storage import unpack

            rebuild = partial(self._rebuild, self._trained_with_)
            self.model_ = unpack(self.model_, rebuild, self._probe())
            self._trained_with_ = load_each(self._trained_with_)

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        super()._migrate(state, version)
        python = state.pop("python")
        code = {name: (python, state[name]) for name in _CODE}
        state |= code | {"_routed": dump_each(state["_routed"])}
        if "model_" in state:
            state["model_"] = {
                "name": "model.keras",
                "file": state["model_"],
                "classes": (python, state.pop("layer_classes")),
                "outputs": None,
                "safe": python != sys.version_info[:2],
            }
            # Guesses, which only a later dump uses, and checks.
            state["_trained_with_"] = code | state["_routed"]
            state["_n_rows_"], state["_range_"] = 2, np.array([[0.0], [1.0]])

    def _rebuild(self, stored: dict[str, Stored]) -> Any:
        from skbcnet._own_keras.training import build

        params = load_each(stored)
        if isinstance(params["model"], Unloaded):
            raise ValueError("The model function could not be loaded.")
        return build(params, (self._n_rows_, *self._row_shape_), self.classes_)

    def _probe(self) -> np.ndarray:
        """Made-up rows in the usual range of the training data, the same each time."""
        shares = np.random.RandomState(0).uniform(size=(8, *self._row_shape_))
        low, high = self._range_
        return (low + shares * (high - low)).astype(np.float32)


def _usual_range(X: np.ndarray) -> np.ndarray:
    """Each feature's quartiles. Far outside them, any two models may say 0 or 1."""
    some = X[:: 1 + X.size // 100_000]
    return np.quantile(some, [0.25, 0.75], axis=tuple(range(X.ndim - 1)))
