"""The classifier that trains a model, and then sets its threshold."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, assert_all_finite, check_array, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skbcnet._export import Skl2onnxHooks
from skbcnet._shared.checks import Seed
from skbcnet._shared.fitting import fit_on_rows, take_rows
from skbcnet._shared.labelled_look_alikes import are_many
from skbcnet._shared.labels import check_labels, positive_index
from skbcnet._shared.nesting import own_pos_label
from skbcnet._shared.patients import count_patients
from skbcnet._shared.row_order import check_same_order
from skbcnet._shared.storage import StorableEstimator
from skbcnet._shared.weights import check_sample_weight
from skbcnet._threshold.holding_out import hold_out_patients
from skbcnet._threshold.promise import Promise


def _gives_probabilities(self: "SensitivityThresholdClassifier") -> bool:
    return hasattr(getattr(self, "estimator_", self.estimator), "predict_proba")


class SensitivityThresholdClassifier(
    Skl2onnxHooks, ClassifierMixin, MetaEstimatorMixin, StorableEstimator, public=True
):
    """A binary classifier whose threshold keeps a promised sensitivity.

    The estimator is trained on some of the patients. The others' scores give the
    highest threshold at which, by an exact binomial bound, the sensitivity on new
    patients is at least `sensitivity` with probability `confidence`. The estimator
    is not trained again afterwards: the bound would not hold for another model.

    Parameters
    ----------
    estimator : classifier
        A binary classifier or Pipeline with `predict_proba` or, failing that,
        `decision_function`. One inside a :class:`~sklearn.frozen.FrozenEstimator`
        is taken as trained: by default all rows then set the threshold, and they
        must be new to it.
    sensitivity : float, default=0.95
        The share of positive patients to find.
    confidence : float or None, default=0.95
        The probability that the promise holds. None takes the held-out sensitivity
        at face value, and promises nothing.
    pos_label : label, default=None
        The class to find. It may be left out for the labels 0 and 1, "B" and "M",
        or where one class is called "benign", "normal" or the like.
    cv : float, int, splitter, iterable or None, default=None
        The patients to hold out. None takes a third. It takes more, up to half, if
        the bound needs them, or if with them the threshold may pass over one more
        of the lowest-scoring positive patients. A float is their share. Of a number
        of folds, a splitter or a list of splits, only the first split is used.
    random_state : int, RandomState or None, default=None
        Seeds the choice of held-out patients.

    Attributes
    ----------
    estimator_ : classifier
        The trained estimator.
    threshold_ : float
        A row is positive if its score for `pos_label_` is at least this.
    pos_label_ : label
        The class to find.
    n_positives_ : int
        The number of held-out positive patients.
    classes_ : ndarray of shape (2,)
        The sorted labels.
    n_features_in_ : int
        The number of features, if the estimator records it.
    feature_names_in_ : ndarray of shape (n_features,)
        The names of the features, if the estimator records them.

    References
    ----------
    Tong, Feng and Li (2018), "Neyman-Pearson (NP) classification algorithms and NP
    receiver operating characteristics (NP-ROC)", arXiv:1608.03109.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from skbcnet import SensitivityThresholdClassifier
    >>> from skbcnet.datasets import load_wdbc
    >>> X, y = load_wdbc(return_X_y=True)
    >>> model = SensitivityThresholdClassifier(GaussianNB(), random_state=0).fit(X, y)
    >>> model.n_positives_, model.threshold_ < 0.5
    (93, True)
    """

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}

    def __init__(
        self,
        estimator: BaseEstimator,
        sensitivity: float = 0.95,
        confidence: float | None = 0.95,
        pos_label: Any = None,
        cv: Any = None,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.sensitivity = sensitivity
        self.confidence = confidence
        self.pos_label = pos_label
        self.cv = cv
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train the estimator, then set the threshold on held-out patients.

        Parameters
        ----------
        X : array-like of length n_samples
            Whatever the estimator takes.
        y : array-like of shape (n_samples,)
            Labels of two classes.
        sample_weight : array-like of shape (n_samples,), default=None
            Weights for training, and for the plain estimate of `confidence=None`.
            A weight is no evidence, so the bound counts each patient once. Rows
            of weight zero count for nothing.
        groups : array-like of shape (n_samples,), default=None
            The patient of each row, also handed on to the estimator. By default,
            rows that are copies or look-alikes of each other are one patient. A
            patient counts as found only if all her positive rows are flagged.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        promise = Promise(self.sensitivity, self.confidence)
        # Not `y`, which scikit-learn's permutation test shuffles with its index.
        check_same_order(X=X, groups=groups, sample_weight=sample_weight)
        y, classes = check_labels(y)
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported. y holds {len(classes)} "
                "classes: merge them into the one to find and the rest."
            )
        X, y = indexable(X, y)
        index = self._positive_index(classes)
        label = classes.tolist()[index]
        weights = check_sample_weight(sample_weight, len(y))
        positive = (y == label) & (weights > 0)
        patients, train, held_out = hold_out_patients(
            self, promise, X, y, groups, positive
        )
        rows = held_out[positive[held_out]]
        n_positives = count_patients(patients[rows])
        if n_positives < promise.needed:
            available = count_patients(patients[positive])
            note = (
                f"Its {positive.sum()} rows hold look-alikes, which count as one; if "
                "they are different patients, say so with groups=. "
            )
            raise ValueError(
                f"sensitivity={self.sensitivity} at confidence={self.confidence} needs "
                f"{promise.needed} held-out patients of class {label!r}, but "
                f"{n_positives} of {available} are held out. "
                f"{note if groups is None and available < positive.sum() else ''}"
                "Add patients, hold out a larger share with cv=, or lower sensitivity "
                "or confidence."
            )

        model, columns = self.estimator, None
        if not isinstance(model, FrozenEstimator):
            if get_tags(model).input_tags.pairwise:
                columns = train, len(y)
            known = patients if groups is None and are_many(patients) else groups
            given = None if sample_weight is None else weights
            model = fit_on_rows(model, X, y, train, groups=known, sample_weight=given)
        if model.classes_.tolist() != classes.tolist():
            raise ValueError(
                f"The estimator was trained on the classes {model.classes_.tolist()}, "
                f"but y holds {classes.tolist()}."
            )
        X = _trained_columns(take_rows(X, held_out), columns)
        scores = _scores(model, X, index)[positive[held_out]]
        if groups is None and self.confidence is None:
            # Copies add to a plain estimate, as weights do.
            patients = np.arange(len(y))
        self.threshold_ = promise.threshold(scores, weights[rows], patients[rows])
        self.estimator_, self.classes_, self.pos_label_ = model, classes, label
        self.n_positives_, self._kernel_columns = n_positives, columns
        return self

    def predict(self, X: Any) -> NDArray:
        """Give the positive label to each row whose score reaches the threshold.

        Parameters
        ----------
        X : array-like of length n_samples
            Whatever the estimator takes.

        Returns
        -------
        ndarray of shape (n_samples,)
            The labels.
        """
        is_second_class = self.decision_function(X) > 0
        return self.classes_[is_second_class.astype(int)]

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any) -> NDArray:
        """Return the estimator's probabilities, which the threshold leaves as they are.

        Parameters
        ----------
        X : array-like of length n_samples
            Whatever the estimator takes.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            A column for each of `classes_`.
        """
        check_is_fitted(self)
        return self.estimator_.predict_proba(_trained_columns(X, self._kernel_columns))

    def decision_function(self, X: Any) -> NDArray:
        """Return how far each row's score lies from the threshold.

        Parameters
        ----------
        X : array-like of length n_samples
            Whatever the estimator takes.

        Returns
        -------
        ndarray of shape (n_samples,)
            Above zero where `classes_[1]` is predicted.
        """
        check_is_fitted(self)
        index = positive_index(self.classes_, self.pos_label_)
        X = _trained_columns(X, self._kernel_columns)
        scores = _scores(self.estimator_, X, index).astype(float)
        if index == 0:
            return self.threshold_ - scores
        return scores - np.nextafter(self.threshold_, -np.inf)

    @property
    def n_features_in_(self) -> int:
        """The number of features that `fit` was given."""
        if self._kernel_columns is not None:
            return self._kernel_columns[1]
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> NDArray:
        """The names of the features that the estimator saw."""
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        if "estimator_" in state:
            state["_kernel_columns"] = None

    def _positive_index(self, classes: NDArray) -> int:
        stated = self.pos_label
        if stated is None:
            stated = own_pos_label(self.estimator, classes)
        return positive_index(classes, stated)


def _trained_columns(X: Any, columns: tuple[NDArray, int] | None) -> Any:
    """Of a precomputed kernel, keep the columns of the rows that were trained on."""
    if columns is None:
        return X
    train, width = columns
    X = check_array(X, accept_sparse="csr")
    if X.shape[1] != width:
        raise ValueError(
            f"X has {X.shape[1]} features, but the precomputed kernel is expecting "
            f"{width} features as input: one for each row that fit was given."
        )
    return X[:, train]


def _scores(model: Any, X: Any, index: int) -> NDArray:
    if hasattr(model, "predict_proba"):
        scores = model.predict_proba(X)[:, index]
    else:
        scores = model.decision_function(X) * (1 if index else -1)
    assert_all_finite(scores, input_name="score")
    return scores
