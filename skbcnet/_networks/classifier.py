"""What every network classifier shares: input, labels, weights, seeds, prediction."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from skbcnet._networks.training.rows import Rows, Sample, merge_repeats
from skbcnet._shared.labels import check_no_missing_labels
from skbcnet._shared.patients import patient_codes
from skbcnet._shared.storage import StorableEstimator
from skbcnet._shared.weights import check_sample_weight, class_factors

_FLOATS = [np.float64, np.float32]


class BaseClassifier(ClassifierMixin, StorableEstimator, ABC):
    """Subclasses train on checked rows, and give log probabilities.

    Every fitted attribute, private or not, ends in an underscore. Training replaces
    such attributes and never changes one in place.
    """

    # A patient on both sides of an inner split is a leak, so groups need no asking for.
    __metadata_request__fit: ClassVar = {"groups": True}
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
        with np.errstate(over="ignore", invalid="ignore"):
            log_proba = self._log_proba(self._check_rows(X))
            if not np.isfinite(log_proba.min()):
                row = np.isfinite(log_proba).all(axis=1).argmin()
                raise ValueError(
                    f"Row {row} of X is too large for a finite prediction."
                )
        return log_proba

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

    def _check_rows(self, X: Any) -> np.ndarray:
        # scikit-learn's checks take longer than predicting a row, and this passes them.
        plain = (
            type(X) is np.ndarray
            and X.dtype in _FLOATS
            and X.shape[1:] == (self.n_features_in_,)
            and len(X) > 0
            and not hasattr(self, "feature_names_in_")
        )
        if not plain:
            X = self._validate_arrays(X)
        return self._check_finite(X, "X")

    def _validate_arrays(self, X: Any, *y: Any, reset: bool = False) -> Any:
        options = {"ensure_all_finite": False, "allow_nd": self._allow_nd}
        try:
            return validate_data(self, X, *y, reset=reset, dtype=_FLOATS, **options)
        except ValueError as error:
            if isinstance(X, pd.DataFrame) and "could not convert" in str(error):
                text = X.select_dtypes(exclude=["number", "bool"]).columns.tolist()
                raise ValueError(
                    f"The columns {text} must be encoded or dropped: {error}."
                ) from error
            raise

    def _check_finite(self, X: np.ndarray, name: str) -> np.ndarray:
        if not np.isfinite(X.sum()) and not (finite := np.isfinite(X)).all():
            place = np.unravel_index(finite.argmin(), X.shape)
            names = getattr(self, "feature_names_in_", range(X.shape[1]))
            where = f"in row {place[0]}, column {names[place[1]]!r}"
            if np.isnan(X[place]):
                raise ValueError(
                    f"Input {name} contains NaN {where}. Fill missing values first, "
                    "for example with SimpleImputer in a Pipeline."
                )
            raise ValueError(f"Input {name} contains infinity {where}.")
        return X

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
        check_no_missing_labels(y)
        X, y = self._validate_arrays(X, y, reset=first)
        self._check_finite(X, "X")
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
                X_val, y_val = self._validate_arrays(X_val, y_val)
            except ValueError as error:
                raise ValueError(f"In X_val and y_val: {error}") from error
            n = len(self._check_finite(X_val, "X_val"))
            rows = Rows(np.arange(n), self._encode(y_val, "y_val"), np.ones(n), None)
            return sample, Sample(X_val, rows)
        if not fraction:
            return sample, None
        held = sample.rows.held_out(fraction, rng)
        if len(np.unique(sample.rows.labels[held])) < 2:
            raise ValueError(
                "Holding out validation rows needs two classes with at least two "
                "patients each. Pass X_val and y_val, or train without validation."
            )
        X, rows = sample
        return Sample(X, rows.take(~held)), Sample(X, rows.take(held))
