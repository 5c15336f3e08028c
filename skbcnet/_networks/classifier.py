"""What every network classifier shares: input, labels, weights, seeds, prediction."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from math import isfinite
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from skbcnet._networks.encoding.table import FLOATS
from skbcnet._networks.training.rows import Rows, Sample, merge_repeats
from skbcnet._networks.training.validation import check_same_scale
from skbcnet._shared.any_rows import as_numbers
from skbcnet._shared.labels import check_no_missing_labels
from skbcnet._shared.look_alikes import look_alike_groups
from skbcnet._shared.patients import patient_codes
from skbcnet._shared.storage import StorableEstimator
from skbcnet._shared.weights import check_sample_weight, class_factors


class BaseClassifier(ClassifierMixin, StorableEstimator, ABC):
    """Subclasses train on checked rows, and give log probabilities.

    Every fitted attribute, private or not, ends in an underscore. Training replaces
    such attributes and never changes one in place.
    """

    # A patient on both sides of an inner split is a leak, so groups need no asking for.
    __metadata_request__fit: ClassVar = {"groups": True, "X_val": True, "y_val": True}
    _allow_nd = False

    class_weight: Any
    _class_totals_: np.ndarray

    @abstractmethod
    def _log_proba(self, X: np.ndarray) -> np.ndarray: ...

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        """Give the logarithm of each class's probability.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Columns follow `classes_`.
        """
        if not hasattr(self, "classes_"):
            check_is_fitted(self, "classes_")
        with np.errstate(over="ignore", invalid="ignore"):  # which the checks name
            return self._finite_log_proba(self._read(X, "X"))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Give each class's probability.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Columns follow `classes_`.
        """
        log_proba = self.predict_log_proba(X)
        return np.exp(log_proba, out=log_proba)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Give the most probable class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples,)
            Values of `classes_`.
        """
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    @contextmanager
    def _all_or_nothing(self, resume: bool) -> Iterator[None]:
        """Leave no half-trained model behind after an error or Ctrl-C.

        A resumed fit falls back to the model it had. A new one is left unfitted,
        because the steps before it in a Pipeline have already changed.
        """

        def take_fitted() -> dict[str, Any]:
            names = [name for name in self.__dict__ if name.endswith("_")]
            return {name: self.__dict__.pop(name) for name in names}

        previous = take_fitted()
        kept = previous if resume else {}
        self.__dict__.update(kept)
        try:
            with np.errstate(all="ignore"):  # divergence has its own error
                yield
        except BaseException:
            take_fitted()
            self.__dict__.update(kept)
            raise

    def _finite_log_proba(self, X: np.ndarray) -> np.ndarray:
        log_proba = self._log_proba(X)
        if not isfinite(log_proba.min()):
            row = np.isfinite(log_proba).all(axis=1).argmin()
            raise ValueError(
                f"Row {row} of X is too large for a finite prediction, or has a gap "
                "that this model cannot fill."
            )
        return log_proba

    def _read(self, X: Any, name: str, training: bool = False) -> np.ndarray:
        """An array of numbers, without text or gaps unless a subclass reads them."""
        options = {"ensure_all_finite": False, "allow_nd": self._allow_nd}
        try:
            reset = not hasattr(self, "n_features_in_")
            X = validate_data(self, X, reset=reset, dtype=FLOATS, **options)
        except ValueError as error:
            if isinstance(X, pd.DataFrame) and "could not convert" in str(error):
                text = X.select_dtypes(exclude=["number", "bool"]).columns.tolist()
                raise ValueError(
                    f"The columns {text} must be encoded or dropped: {error}."
                ) from error
            raise
        if np.isnan(X.sum()) and (gaps := np.isnan(X)).any():
            raise ValueError(
                f"Input {name} contains NaN {self._place(gaps)}. Fill missing values "
                "first, for example with SimpleImputer in a Pipeline."
            )
        return self._check_finite(X, name)

    def _is_plain_matrix(self, X: Any) -> bool:
        """scikit-learn's checks take longer than predicting a row; this passes them."""
        return (
            type(X) is np.ndarray
            and X.dtype in FLOATS
            and X.shape[1:] == (self.n_features_in_,)
            and len(X) > 0
            and not hasattr(self, "feature_names_in_")
        )

    def _check_columns(self, table: Any) -> None:
        """Note the columns of the first table, and hold later ones to them."""
        names = getattr(self, "feature_names_in_", None)
        if names is None or list(getattr(table, "columns", ())) != names.tolist():
            reset = not hasattr(self, "n_features_in_")
            validate_data(self, table, reset=reset, skip_check_array=True)

    def _column_names(self) -> Any:
        return getattr(self, "feature_names_in_", range(self.n_features_in_))

    def _check_finite(self, X: np.ndarray, name: str) -> np.ndarray:
        if not isfinite(X.sum()) and (infinite := np.isinf(X)).any():
            raise ValueError(f"Input {name} contains infinity {self._place(infinite)}.")
        return X

    def _place(self, mask: np.ndarray) -> str:
        row, column, *_ = np.unravel_index(mask.argmax(), mask.shape)
        return f"in row {row}, column {self._column_names()[column]!r}"

    def _encode(self, y: np.ndarray, name: str) -> np.ndarray:
        labels = pd.Index(self.classes_).get_indexer(y)
        if labels.min() < 0:
            row = labels.argmin()
            raise ValueError(
                f"Row {row} of {name} has the label {y[row : row + 1].tolist()[0]!r}, "
                f"which is not among the classes {self.classes_.tolist()}."
            )
        return labels

    def _training_sample(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        groups: Any,
        stream_classes: ArrayLike | None = None,
    ) -> Sample:
        """Check the arguments of a fit, and note the features and classes."""
        first = not hasattr(self, "classes_")
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        X = self._read(X, "X", training=True)
        y = _labels(y, X)
        if first:
            known = y if stream_classes is None else np.asarray(stream_classes)
            check_classification_targets(known)
            self.classes_ = np.unique(known)
            self._class_totals_ = np.zeros(len(self.classes_))

        weights = check_sample_weight(sample_weight, len(X))
        rows = Rows(
            np.arange(len(X)),
            self._encode(y, "y"),
            weights,
            None if groups is None else patient_codes(groups, len(X)),
        )
        rows = merge_repeats(X.reshape(len(X), -1), rows.take(weights > 0))
        totals = rows.class_totals(len(self.classes_))
        streamed = stream_classes is not None
        self._class_totals_ = totals + (self._class_totals_ if streamed else 0)
        factors = class_factors(self.class_weight, self.classes_, self._class_totals_)
        rows = rows._replace(weights=rows.weights * factors[rows.labels])
        if not factors.all():
            rows = rows.take(rows.weights > 0)

        present = self.classes_ if streamed else self.classes_[totals * factors > 0]
        if len(present) < 2:
            raise ValueError(
                "Training needs at least two classes with weight above zero; y has "
                f"one class or none: {present.tolist()}."
            )
        return Sample(X, rows)

    def _split(
        self,
        sample: Sample,
        X_val: Any,
        y_val: Any,
        fraction: float,
        rng: np.random.Generator,
    ) -> tuple[Sample, Sample | None]:
        """Training and validation rows: the caller's, or else a held-out fraction."""
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val must be given together.")
        if X_val is not None:
            try:
                X_val = self._read(X_val, "X_val")
                y_val = _labels(y_val, X_val)
            except ValueError as error:
                raise ValueError(f"In X_val and y_val: {error}") from error
            check_same_scale(sample.X, X_val)
            n = len(X_val)
            rows = Rows(np.arange(n), self._encode(y_val, "y_val"), np.ones(n), None)
            return sample, Sample(X_val, rows)
        if not fraction:
            return sample, None
        X, rows = sample
        if rows.groups is None:
            groups = look_alike_groups(as_numbers(X[rows.positions]))
            sample = Sample(X, rows._replace(groups=groups))
        held = self._held_out(sample, fraction, rng)
        if len(np.unique(sample.rows.labels[held])) < 2:
            raise ValueError(
                "Holding out validation rows needs two classes with at least two "
                "patients each. Pass X_val and y_val, or train without validation."
            )
        return Sample(X, rows.take(~held)), Sample(X, rows.take(held))

    def _held_out(
        self, sample: Sample, fraction: float, rng: np.random.Generator
    ) -> np.ndarray:
        return sample.rows.held_out(fraction, rng)


def _labels(y: Any, X: np.ndarray) -> np.ndarray:
    check_no_missing_labels(y)
    if type(y) is not np.ndarray or y.shape != (len(X),) or y.dtype.kind not in "biuU":
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_consistent_length(X, y)
    return y
