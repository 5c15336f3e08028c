"""The one model behind both network estimators; only their trainers differ."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skbcnet._networks.classifier import BaseClassifier
from skbcnet._networks.maths import scaling
from skbcnet._networks.maths.architecture import Architecture
from skbcnet._networks.maths.forward import average_members, member_logits
from skbcnet._networks.maths.penalty import Penalty, feature_factors
from skbcnet._networks.training.batches import BatchMaker, Table
from skbcnet._networks.training.history import (
    History,
    Scores,
    extended,
    with_progress_bar,
)
from skbcnet._networks.training.loop import Loop
from skbcnet._networks.training.row_space import RowSpace
from skbcnet._networks.training.rows import Rows, Sample
from skbcnet._networks.training.search import choose_penalty, usual_penalty
from skbcnet._networks.training.settings import Settings
from skbcnet._networks.training.trainer import Plan, State, Trainer
from skbcnet._shared.checks import check_number, make_rng
from skbcnet._shared.chunks import chunks
from skbcnet._shared.weights import class_factors


class BaseNetwork(BaseClassifier):
    """Subclasses name a trainer."""

    coefs_: list[np.ndarray]
    intercepts_: list[np.ndarray]
    history_: History
    mean_: Any
    std_: Any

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
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
    ) -> Self:
        """Train the network.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Training rows.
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
            self._train(settings, sample, validation, rng, stream=False)
        return self

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train for one epoch on one piece of a stream.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Training rows.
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
            self._train(settings, sample, None, rng, stream=True)
        return self

    def _prepare(self) -> tuple[Settings, np.random.Generator]:
        settings = Settings(*(getattr(self, field.name) for field in fields(Settings)))
        if not isinstance(self.verbose, bool | np.bool_):
            check_number("verbose", self.verbose, Integral, "[0, inf)")
        return settings, make_rng(self.random_state, getattr(self, "n_iter_", 0))

    def _train(
        self,
        settings: Settings,
        sample: Sample,
        validation: Sample | None,
        rng: np.random.Generator,
        stream: bool,
    ) -> None:
        X, rows = sample
        n, resume = len(rows.labels), hasattr(self, "coefs_")
        if resume:
            settings = self._resumed_settings(settings)
        architecture = settings.architecture(n, X.shape[1], len(self.classes_))
        plan = settings.plan(architecture, n, stream)
        self._learn_scaling(settings, sample, resume, stream)

        space = None
        if not resume and validation is None and RowSpace.suits(settings, sample):
            space = RowSpace(X, rows.positions)
            X, rows = space.coordinates, rows._replace(positions=np.arange(n))
            architecture = replace(architecture, widths=(n, architecture.widths[1]))
            plan = replace(plan, architecture=architecture)
        inputs = self._inputs(X, rows.positions, settings.fit_intercept)

        if resume:
            state = self._resumed_state(plan)
        else:
            state = State.new(plan, settings.init, rows, rng)
            self.history_ = {"loss": [], "accuracy": []}
        if settings.alpha != "auto":
            self.alpha_, self.temperature_ = settings.alpha, 1.0
        elif not resume:
            self.alpha_, self.temperature_ = (
                usual_penalty(rows)
                if stream
                else choose_penalty(self._trainer(), settings, plan, inputs, rows, rng)
            )

        table = Table(inputs, rows.labels, rows.weights[None])
        maker = BatchMaker(table, plan, rng, state.steps if stream else None)
        strength = self.alpha_ / self._total_weight(rows, stream)
        penalty = Penalty(strength, adaptive=settings.alpha == "auto")
        loop = Loop(self._trainer(), maker, state, penalty)
        self._run(loop, plan, settings, validation)
        self._keep(plan, loop.state, penalty)
        if space is not None:
            self.coefs_ = [space.expand(self.coefs_[0])]

    def _resumed_settings(self, settings: Settings) -> Settings:
        fitted: dict[str, Any] = {
            "hidden_layer_sizes": self.hidden_layer_sizes_,
            "n_estimators": self.n_estimators_,
            "activation": self.activation_,
            "standardize": self.mean_ is not None,
            "fit_intercept": self._fit_intercept_,
        }
        for name, value in fitted.items():
            if (wanted := getattr(settings, name)) not in ("auto", value):
                raise ValueError(
                    f"{name}={wanted!r} cannot resume a network that was trained "
                    f"with {value!r}. Clone the estimator to start again."
                )
        return replace(settings, **fitted)

    def _learn_scaling(
        self, settings: Settings, sample: Sample, resume: bool, stream: bool
    ) -> None:
        X, rows = sample
        if not settings.standardize:
            self.mean_ = self.std_ = None
        elif not resume:
            self._rows_scaled_ = len(rows.labels)
            self.mean_, self.std_ = scaling.robust_moments(X, rows.positions)
        elif stream:
            self._rows_scaled_ += len(rows.labels)
            self.mean_, self.std_ = scaling.pool_moments(
                (self.mean_, self.std_),
                scaling.robust_moments(X, rows.positions),
                len(rows.labels) / self._rows_scaled_,
            )

    def _scale(self, X: np.ndarray) -> np.ndarray:
        if self.mean_ is None:
            return X
        return scaling.standardize(X, self.mean_, self.std_)

    def _inputs(self, X: np.ndarray, positions: np.ndarray, one: bool) -> np.ndarray:
        inputs = np.empty((len(positions), X.shape[1] + 1), np.float32)
        for part in chunks(len(positions), X.shape[1]):
            inputs[part, :-1] = self._scale(X[positions[part]])
            inputs[part, -1] = one
        return inputs

    def _total_weight(self, rows: Rows, stream: bool) -> float:
        """The weight of the rows that share the penalty: in a stream, all so far."""
        if not stream:
            return rows.weights.sum()
        totals = self._class_totals_
        return float(totals @ class_factors(self.class_weight, self.classes_, totals))

    def _run(
        self, loop: Loop, plan: Plan, settings: Settings, validation: Sample | None
    ) -> None:
        if validation is None:
            epochs = loop.epochs()
        else:
            validate = partial(self._validate, plan.architecture, validation)
            patience = settings.patience if settings.early_stopping else None
            epochs = loop.validated_epochs(validate, patience)
        if self.verbose:
            epochs = with_progress_bar(epochs, plan.epochs)
        self.history_ = extended(self.history_, list(epochs))
        self.n_iter_ = len(self.history_["loss"])

    def _validate(
        self, architecture: Architecture, validation: Sample, weights: np.ndarray
    ) -> Scores:
        X, rows = validation
        self._set_weights(architecture, weights)
        log_proba = self._log_proba(X[rows.positions])
        losses = -log_proba[np.arange(len(log_proba)), rows.labels]
        hits = log_proba.argmax(axis=1) == rows.labels
        shares = rows.weights / rows.weights.sum()
        return {
            "val_loss": float(shares @ losses),
            "val_accuracy": float(shares @ hits),
        }

    def _set_weights(self, architecture: Architecture, weights: np.ndarray) -> None:
        self.activation_ = architecture.activation
        self.coefs_, self.intercepts_ = architecture.unpack(weights)
        self.coefs_[-1] /= self.temperature_
        self.intercepts_[-1] /= self.temperature_

    def _keep(self, plan: Plan, state: State, penalty: Penalty) -> None:
        self._set_weights(plan.architecture, state.weights)
        self._moments_, self._steps_ = state.moments, state.steps
        self.hidden_layer_sizes_ = plan.architecture.widths[1:-1]
        self._fit_intercept_ = plan.architecture.fit_intercept
        self.n_estimators_ = plan.architecture.members
        self.batch_size_, self.learning_rate_ = plan.batch_size, plan.learning_rate
        self.feature_penalties_ = None
        if penalty.adaptive:
            factors = feature_factors(self.coefs_[0].mT)
            self.feature_penalties_ = self.alpha_ * factors.mean(axis=(0, 1))

    def _resumed_state(self, plan: Plan) -> State:
        weights = plan.architecture.pack(
            [*self.coefs_[:-1], self.coefs_[-1] * self.temperature_],
            [*self.intercepts_[:-1], self.intercepts_[-1] * self.temperature_],
        )
        state = State.starting_at(weights, plan.optimizer)
        if len(state.moments) == len(self._moments_):  # else the optimiser has changed
            state.steps = self._steps_
            state.moments[:] = self._moments_.reshape(state.moments.shape)
        return state

    def _log_proba(self, X: np.ndarray) -> np.ndarray:
        log_proba = np.empty((len(X), len(self.classes_)))
        width = X.shape[1] + sum(b.size for b in self.intercepts_)
        for part in chunks(len(X), width, max(2**18, self.coefs_[0].size)):
            logits = member_logits(
                self._scale(X[part]), self.coefs_, self.intercepts_, self.activation_
            )
            log_proba[part] = average_members(logits)
        return log_proba
