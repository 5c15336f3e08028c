"""What every network classifier offers, and the steps that each `fit` takes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf, isfinite
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from skbcnet._networks.reader import ArrayReader
from skbcnet._networks.training.arguments import all_rows, checked_labels
from skbcnet._networks.training.rows import Sample, merge_repeats
from skbcnet._networks.training.validation import check_same_scale
from skbcnet._shared.any_rows import as_numbers
from skbcnet._shared.labels import classes_of
from skbcnet._shared.look_alikes import look_alike_groups
from skbcnet._shared.row_order import check_same_order
from skbcnet._shared.storage import StorableEstimator
from skbcnet._shared.weights import class_factors


class BaseClassifier(ArrayReader, ClassifierMixin, StorableEstimator, ABC):
    """Subclasses train on checked rows, and give log probabilities.

    Every fitted attribute, private or not, ends in an underscore. Training replaces
    such attributes and never changes one in place.
    """

    # A patient on both sides of an inner split is a leak, so groups need no asking for.
    __metadata_request__fit: ClassVar = {"groups": True, "X_val": True, "y_val": True}

    class_weight: Any
    _class_totals_: np.ndarray

    @abstractmethod
    def _log_proba(self, X: np.ndarray) -> np.ndarray: ...

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """Give the logarithm of each class's probability.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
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

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give each class's probability.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Columns follow `classes_`.
        """
        log_proba = self.predict_log_proba(X)
        return np.exp(log_proba, out=log_proba)

    def predict(self, X: Any) -> np.ndarray:
        """Give the most probable class.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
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

    def _training_sample(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        groups: Any,
        stream_classes: ArrayLike | None = None,
    ) -> Sample:
        """Check the arguments of a fit, and note the features and classes."""
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        check_same_order(X=X, groups=groups, sample_weight=sample_weight)
        X = self._read(X, "X", training=True)
        y, streamed = checked_labels(y, X), stream_classes is not None
        if not hasattr(self, "classes_"):
            known = np.asarray(stream_classes) if streamed else y
            self.classes_ = classes_of(known, inf if streamed else len(y))
            self._class_totals_ = np.zeros(len(self.classes_))

        rows = all_rows(y, self.classes_, "y", sample_weight, groups)
        rows = merge_repeats(X.reshape(len(X), -1), rows.take(rows.weights > 0))
        totals = rows.class_totals(len(self.classes_))
        self._class_totals_ = totals + (self._class_totals_ if streamed else 0)
        factors = class_factors(self.class_weight, self.classes_, self._class_totals_)
        present = self.classes_ if streamed else self.classes_[totals * factors > 0]
        if len(present) < 2:
            raise ValueError(
                "Training needs at least two classes with weight above zero; y has "
                f"one class or none: {present.tolist()}."
            )
        return Sample(X, rows.weighted_by_class(factors))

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
                y_val = checked_labels(y_val, X_val)
            except ValueError as error:
                raise ValueError(f"In X_val and y_val: {error}") from error
            check_same_scale(sample.X, X_val)
            return sample, Sample(X_val, all_rows(y_val, self.classes_, "y_val"))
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
