"""What a trained network keeps, shows and answers."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skbcnet._export import Skl2onnxHooks
from skbcnet._networks.classifier import BaseClassifier
from skbcnet._networks.encoding.inputs import encode
from skbcnet._networks.explanation import mean_effects, shapley_values
from skbcnet._networks.maths.penalty import feature_factors
from skbcnet._networks.migration import from_format_1
from skbcnet._networks.model import encoder_of
from skbcnet._networks.prediction import log_probabilities
from skbcnet._networks.reader import TableReader
from skbcnet._networks.training.fit import Result
from skbcnet._networks.training.history import History, extended
from skbcnet._networks.training.rows import Sample
from skbcnet._shared.chunks import evenly
from skbcnet._shared.description import Description, Encoding, Layers, Schema
from skbcnet._shared.keras_startup import start_keras
from skbcnet._shared.labels import positive_index

if TYPE_CHECKING:
    import keras

_EFFECT_ROWS, _EFFECT_CELLS = 256, 2**18  # on which the importances are measured


class FittedNetwork(Skl2onnxHooks, TableReader, BaseClassifier):
    """`_model_` is what training goes on from; the public attributes derive from it."""

    history_: History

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
        model = self._describe()
        index = X.index if isinstance(X, pd.DataFrame) else None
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

    def to_keras(self) -> "keras.Model":
        """Build an ordinary Keras model of the fitted network.

        Returns
        -------
        keras.Model
            It maps unscaled rows to the columns of `predict_proba`, in float32, and
            loads from a `.keras` file without skbcnet. A table of numbers goes in as
            one matrix. A table with text goes in as a dict of its columns, with "_"
            for any "/" in a name. A gap is NaN, or "" in text.
        """
        check_is_fitted(self)
        start_keras()
        from skbcnet._export import build_model

        return build_model(self)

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
            cells[j] = None if np.isnan(cells[j]) else names[int(cells[j])]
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

    def _keep(self, result: Result) -> None:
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
        if model.network.adaptive:
            factors = feature_factors(self.coefs_[0].mT).mean(axis=(0, 1))
            sources, n = encoding.sources, self.n_features_in_
            inputs = np.maximum(np.bincount(sources, minlength=n), 1)
            self.feature_penalties_ = (
                self.alpha_ * np.bincount(sources, factors, n) / inputs
            )

    def _keep_effects(self, sample: Sample, share: float) -> None:
        """Measure the importances on rows that are this share of all so far."""
        cells, rows = sample
        encoding, n_columns = encoder_of(self._model_).encoding, cells.shape[1]
        most = max(4, min(_EFFECT_CELLS // n_columns, _EFFECT_ROWS))
        inputs = encode(encoding, cells[evenly(rows.positions, most)])
        effects = mean_effects(encoding, self._layers(), inputs, n_columns)
        earlier = getattr(self, "_effects_", effects)
        self._effects_ = share * effects + (1 - share) * earlier

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        from_format_1(state)
