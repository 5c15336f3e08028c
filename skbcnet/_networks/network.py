"""The one model behind both network estimators; only their trainers differ."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skbcnet._export import Skl2onnxHooks
from skbcnet._networks.classifier import BaseClassifier
from skbcnet._networks.encoding.inputs import encode
from skbcnet._networks.encoding.table import as_table, learn_schema, read_cells
from skbcnet._networks.explanation import mean_effects, shapley_values
from skbcnet._networks.maths.penalty import feature_factors
from skbcnet._networks.migration import from_format_1
from skbcnet._networks.model import Model, encoder_of
from skbcnet._networks.prediction import log_probabilities
from skbcnet._networks.training.fit import Fit, Result
from skbcnet._networks.training.history import History, extended
from skbcnet._networks.training.rows import Sample
from skbcnet._networks.training.settings import Settings
from skbcnet._networks.training.trainer import Trainer
from skbcnet._networks.training.validation import HoldOut
from skbcnet._shared.checks import make_rng
from skbcnet._shared.chunks import evenly
from skbcnet._shared.description import Description, Encoding, Layers, Schema
from skbcnet._shared.labels import positive_index
from skbcnet._shared.weights import class_factors

_EFFECT_ROWS, _EFFECT_CELLS = 256, 2**20  # on which the importances are measured


class BaseNetwork(Skl2onnxHooks, BaseClassifier):
    """Subclasses name a trainer."""

    history_: History
    _schema_: dict[str, Any]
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

    def explain(self, X: Any, *, pos_label: Any = None) -> pd.DataFrame:
        """Share out each row's log-odds among the columns, as Shapley values.

        A row's values sum to its log-odds less those of `typical_patient_`. They are
        exact up to ten columns; beyond, they average 32 fixed orders of the columns.
        They describe the model, not what causes the disease.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows to explain.
        pos_label : label, default=None
            The class whose log-odds, against the rest, to explain. None is
            `classes_[1]` of two classes, and each row's predicted class of more.

        Returns
        -------
        DataFrame of shape (n_samples, n_features)
            With the index and columns of `X`. `columns.name` states the class.
        """
        model, index = (
            self._describe(),
            X.index if isinstance(X, pd.DataFrame) else None,
        )
        with np.errstate(over="ignore", invalid="ignore"):
            cells = self._read(X, "X")
            log_proba = self._finite_log_proba(np.r_[cells, model.typical[None]])[:-1]
        if pos_label is None and len(self.classes_) > 2:
            targets, name = log_proba.argmax(axis=1), "the predicted class"
        else:
            k = 1 if pos_label is None else positive_index(self.classes_, pos_label)
            targets, name = np.full(len(cells), k), self.classes_[k]
        names = X.columns if index is not None else self._column_names()
        columns = pd.Index(names).rename(f"log-odds of {name}")
        return pd.DataFrame(shapley_values(model, cells, targets), index, columns)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of how far the columns move the logits."""
        check_is_fitted(self)
        return self._effects_ / (self._effects_.sum() or 1)

    @property
    def categories_(self) -> list[np.ndarray | None]:
        """The categories of each column, or None for one of numbers."""
        check_is_fitted(self)
        found = (self._schema_["categories"].get(j) for j in range(self.n_features_in_))
        return [None if names is None else np.array(names, object) for names in found]

    @property
    def typical_patient_(self) -> pd.DataFrame:
        """One row of medians and commonest categories, which `explain` starts from."""
        cells = self._describe().typical.astype(object)
        for j, names in self._schema_["categories"].items():
            cells[j] = names[int(cells[j])] if names else None
        return pd.DataFrame([cells], columns=self._column_names()).infer_objects()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _describe(self) -> Description:
        check_is_fitted(self)
        encoder = encoder_of(self._model_)
        return Description(
            self.classes_,
            getattr(self, "feature_names_in_", None),
            Schema(**self._schema_),
            encoder.encoding,
            self._layers(),
            encoder.typical(),
            encoder.ranges(),
        )

    def _layers(self) -> Layers:
        return Layers(
            self.coefs_, self.intercepts_, self.activation_, self.linear_coef_
        )

    def _log_proba(self, X: np.ndarray) -> np.ndarray:
        encoding = Encoding(**self._model_["encoder"]["encoding"])
        return log_probabilities(encoding, self._layers(), X)

    def _read(self, X: Any, name: str, training: bool = False) -> np.ndarray:
        if not training and self._is_plain_matrix(X) and not self._schema_["codes"]:
            return self._check_finite(X, name)
        table = as_table(X)
        self._check_columns(X if hasattr(X, "columns") and table is X else table)
        names = self._column_names()
        if training:
            earlier = Schema(**self._schema_) if hasattr(self, "_schema_") else None
            schema = learn_schema(table, self.categorical_features, names, earlier)
            self._schema_ = schema._asdict()
        return self._check_finite(
            read_cells(table, Schema(**self._schema_), names), name
        )

    def _held_out(
        self, sample: Sample, fraction: float, rng: np.random.Generator
    ) -> np.ndarray:
        hold_out = HoldOut(**self._hold_out_).drawn(sample, fraction, rng)
        self._hold_out_ = hold_out._asdict()
        return hold_out.mask(sample)

    def _prepare(self) -> tuple[Settings, np.random.Generator]:
        settings = Settings(*(getattr(self, field.name) for field in fields(Settings)))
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
        if hasattr(self, "_model_"):
            model = Model.from_plain(self._model_)
            result = replace(fit, settings=_resuming(settings, model)).resume(model)
        else:
            result = fit.start()
        self._keep(result, settings)
        self._hold_out_ = HoldOut(**self._hold_out_).after(sample)._asdict()
        self._measure_effects(result.model, sample, stream_weight)

    def _keep(self, result: Result, settings: Settings) -> None:
        model, plan, scores, choice = result
        self._model_ = model.to_plain()
        self.coefs_, self.intercepts_, self.activation_, self.linear_coef_ = (
            model.layers()
        )
        shape, encoding = model.network.architecture, model.encoder.encoding
        self.hidden_layer_sizes_, self.n_estimators_ = shape.widths[1:-1], shape.members
        self.batch_size_, self.learning_rate_ = plan.batch_size, plan.learning_rate
        self.history_ = extended(self.history_, scores)
        self.n_iter_ = len(self.history_["loss"])
        self.alpha_ = model.network.alpha
        if choice is not None:
            self.linear_share_ = 1 - choice.share
        self.temperature_ = (1 - self.linear_share_) / model.network.gain

        self.mean_ = self.std_ = self.feature_penalties_ = None
        if encoding.standardize:
            self.mean_, self.std_ = np.full((2, self.n_features_in_), np.nan)
            self.mean_[encoding.number_columns] = encoding.mean
            self.std_[encoding.number_columns] = encoding.std
        if settings.alpha == "auto":
            factors = feature_factors(self.coefs_[0].mT).mean(axis=(0, 1))
            sources, n = encoding.sources, self.n_features_in_
            inputs = np.maximum(np.bincount(sources, minlength=n), 1)
            self.feature_penalties_ = (
                self.alpha_ * np.bincount(sources, factors, n) / inputs
            )

    def _measure_effects(
        self, model: Model, sample: Sample, stream_weight: float | None
    ) -> None:
        cells, rows = sample
        encoding = model.encoder.encoding
        most = max(4, min(_EFFECT_CELLS // cells.shape[1], _EFFECT_ROWS))
        inputs = encode(encoding, cells[evenly(rows.positions, most)])
        effects = mean_effects(self._layers(), inputs, encoding.sources, cells.shape[1])
        share = (
            1
            if stream_weight is None
            else min(1, 2 * rows.weights.sum() / stream_weight)
        )
        self._effects_ = share * effects + (1 - share) * getattr(
            self, "_effects_", effects
        )

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        from_format_1(state)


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
