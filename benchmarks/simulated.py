"""Simulated patients, and models quick enough to fit a million times."""

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

SHARED_VARIANCE = 0.6  # Of a row's noise, the part that is the patient's.


def patients(rng, n_patients, most_rows, prevalence):
    """Draw each row's label and patient."""
    rows = rng.integers(most_rows, size=n_patients) + 1
    groups = np.repeat(np.arange(n_patients), rows)
    return (rng.random(n_patients) < prevalence)[groups], groups


def noise(rng, groups, *shape):
    """Draw standard normal values that are alike within a patient."""
    shared = np.sqrt(SHARED_VARIANCE) * rng.normal(size=(groups[-1] + 1, *shape))
    own = np.sqrt(1 - SHARED_VARIANCE) * rng.normal(size=(len(groups), *shape))
    return shared[groups] + own


def features(rng, y, groups, distance, count=10):
    """Draw features, of which the first tells the classes apart."""
    X = noise(rng, groups, count)
    X[:, 0] += distance * y
    return X


class QuickLogistic(ClassifierMixin, BaseEstimator):
    """Ridge logistic regression on some columns, in six unchecked Newton steps."""

    def __init__(self, alpha=1.0, columns=slice(None)):
        self.alpha = alpha
        self.columns = columns

    def fit(self, X, y):
        X = self._design(X)
        penalty = np.diag([0.0] + [self.alpha] * (X.shape[1] - 1))
        self.classes_, self.coef_ = np.array([False, True]), np.zeros(X.shape[1])
        for _ in range(6):
            p = expit(X @ self.coef_)
            gradient = (y - p) @ X - penalty @ self.coef_
            self.coef_ += np.linalg.solve((X.T * (p - p * p)) @ X + penalty, gradient)
        return self

    def predict_proba(self, X):
        p = expit(self._design(X) @ self.coef_)
        return np.column_stack([1 - p, p])

    def predict(self, X):
        return self._design(X) @ self.coef_ > 0

    def _design(self, X):
        return np.column_stack([np.ones(len(X)), X[:, self.columns]])


class QuickSearch(QuickLogistic):
    """Choose the penalty by accuracy on the last 30% of rows: an erratic search."""

    def fit(self, X, y):
        cut = int(0.7 * len(y))

        def accuracy(alpha):
            model = QuickLogistic(alpha).fit(X[:cut], y[:cut])
            return np.mean(model.predict(X[cut:]) == y[cut:])

        best = QuickLogistic(max([0.3, 3, 30], key=accuracy)).fit(X, y)
        self.classes_, self.coef_ = best.classes_, best.coef_
        return self
