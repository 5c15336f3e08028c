"""The parameters and fits of both networks; only their trainers differ."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skbcnet._networks.fitted import FittedNetwork
from skbcnet._networks.model import Model
from skbcnet._networks.training.fit import Fit
from skbcnet._networks.training.rows import Sample
from skbcnet._networks.training.settings import Settings
from skbcnet._networks.training.trainer import Trainer
from skbcnet._networks.training.validation import HoldOut
from skbcnet._shared.checks import make_rng
from skbcnet._shared.description import Schema
from skbcnet._shared.threads import CELLS_FOR_THREADS, one_thread
from skbcnet._shared.weights import class_factors


class BaseNetwork(FittedNetwork):
    """Subclasses name a trainer."""

    _hold_out_: dict[str, Any]

    def __init__(
        self,
        hidden_layer_sizes: Iterable[int] | int | str = "auto",
        *,
        activation: str = "relu",
        dropout: float = 0.0,
        alpha: float | str = "auto",
        optimizer: str = "adam",
        learning_rate: float | str = "auto",
        learning_rate_schedule: str = "cosine",
        loss: str = "log_loss",
        init: str | float = "auto",
        fit_intercept: bool = True,
        batch_size: int | str | None = "auto",
        epochs: int | str = "auto",
        n_estimators: int | str = "auto",
        standardize: bool = True,
        n_bins: int | str = "auto",
        categorical_features: ArrayLike | str | None = "from_dtype",
        early_stopping: bool = False,
        validation_fraction: float = 0.15,
        patience: int = 10,
        class_weight: dict[Any, float] | str | None = None,
        warm_start: bool = False,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.dropout = dropout
        self.alpha = alpha
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.learning_rate_schedule = learning_rate_schedule
        self.loss = loss
        self.init = init
        self.fit_intercept = fit_intercept
        self.batch_size = batch_size
        self.epochs = epochs
        self.n_estimators = n_estimators
        self.standardize = standardize
        self.n_bins = n_bins
        self.categorical_features = categorical_features
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.random_state = random_state
        self.verbose = verbose

    @abstractmethod
    def _trainer(self) -> type[Trainer]: ...

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        X_val: Any = None,
        y_val: ArrayLike | None = None,
    ) -> Self:
        """Train the network.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Training rows, which may hold text and gaps.
        y : array-like of shape (n_samples,)
            Labels of any type.
        sample_weight : array-like of shape (n_samples,), default=None
            How many rows each row counts for.
        groups : array-like of shape (n_samples,), default=None
            The patient of each row. No inner split separates a patient's rows.
        X_val : array-like of shape (n_val, n_features), default=None
            Validation rows, scored after each epoch and watched by early stopping.
        y_val : array-like of shape (n_val,), default=None
            Their labels.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._all_or_nothing(resume=bool(self.warm_start)):
            settings, rng = self._prepare()
            sample = self._training_sample(X, y, sample_weight, groups)
            fraction = settings.validation_fraction if settings.early_stopping else 0
            sample, validation = self._split(sample, X_val, y_val, fraction, rng)
            self._train(settings, sample, validation, None, rng)
        return self

    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train for one epoch on one piece of a stream.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Training rows, which may hold text and gaps.
        y : array-like of shape (n_samples,)
            Their labels.
        classes : array-like of shape (n_classes,), default=None
            Every label of the stream. The first call needs it.
        sample_weight : array-like of shape (n_samples,), default=None
            How many rows each row counts for.

        Returns
        -------
        self
            The fitted estimator.
        """
        known = getattr(self, "classes_", classes)
        if known is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        if classes is not None and set(np.ravel(classes)) != set(np.ravel(known)):
            raise ValueError(f"classes={classes} is not the same as before: {known}.")
        with self._all_or_nothing(resume=True):
            settings, rng = self._prepare()
            sample = self._training_sample(X, y, sample_weight, None, known)
            totals = self._class_totals_
            weight = totals @ class_factors(self.class_weight, self.classes_, totals)
            self._train(settings, sample, None, float(weight), rng)
        return self

    def _held_out(
        self, sample: Sample, fraction: float, rng: np.random.Generator
    ) -> np.ndarray:
        hold_out = HoldOut(**self._hold_out_).drawn(sample, fraction, rng)
        self._hold_out_ = hold_out._asdict()
        return hold_out.mask(sample)

    def _prepare(self) -> tuple[Settings, np.random.Generator]:
        names = [field.name for field in fields(Settings) if not field.kw_only]
        settings = Settings(*(getattr(self, name) for name in names))
        if not hasattr(self, "_model_"):
            self.history_, self.n_iter_ = {"loss": [], "accuracy": []}, 0
            self._hold_out_ = HoldOut()._asdict()
        return settings, make_rng(self.random_state, self.n_iter_)

    def _train(
        self,
        settings: Settings,
        sample: Sample,
        validation: Sample | None,
        stream_weight: float | None,
        rng: np.random.Generator,
    ) -> None:
        schema, n_classes = Schema(**self._schema_), len(self.classes_)
        fit = Fit(
            self._trainer(),
            settings,
            schema,
            sample,
            validation,
            n_classes,
            stream_weight,
            rng,
        )
        has_usual_layers = settings.hidden_layer_sizes == "auto"
        with one_thread(has_usual_layers and sample.X.size < CELLS_FOR_THREADS):
            if hasattr(self, "_model_"):
                model = Model.from_plain(self._model_)
                result = replace(fit, settings=_resuming(settings, model)).resume(model)
            else:
                result = fit.start()
            self._keep(result)
            weight = sample.rows.weights.sum()
            self._keep_effects(sample, min(1, weight / (stream_weight or weight)))
        self._hold_out_ = HoldOut(**self._hold_out_).after(sample)._asdict()


def _resuming(settings: Settings, model: Model) -> Settings:
    """The settings that a trained model fixes, which the others must not contradict."""
    shape = model.network.architecture
    fitted: dict[str, Any] = {
        "hidden_layer_sizes": shape.widths[1:-1],
        "n_estimators": shape.members,
        "activation": shape.activation,
        "standardize": model.encoder.encoding.standardize,
        "fit_intercept": shape.fit_intercept,
    }
    for name, value in fitted.items():
        if (wanted := getattr(settings, name)) not in ("auto", value):
            raise ValueError(
                f"{name}={wanted!r} cannot resume a network that was trained "
                f"with {value!r}. Clone the estimator to start again."
            )
    return replace(settings, **fitted)
