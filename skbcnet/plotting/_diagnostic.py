"""One figure for diagnostic models: counts, ROC, calibration and net benefit."""

from collections.abc import Collection, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skbcnet._shared.labels import check_labels, positive_index
from skbcnet._shared.patients import study_patients
from skbcnet._shared.row_order import check_same_order
from skbcnet.evaluation import Study, shared_pos_label
from skbcnet.plotting._axes import make_axes
from skbcnet.plotting._panels import Drawn, draw_panels, drawn_on


class DiagnosticDisplay:
    """Confusion heat map, ROC curve, calibration plot and decision curve.

    Make one with :meth:`from_estimator` or :meth:`from_predictions`.

    Parameters
    ----------
    truth : ndarray of bool
        Whether each row is positive.
    scores : ndarray of float, or dict
        Each row's probability of being positive, or those of each model by name.
    flagged : ndarray of bool, or dict
        Whether the model, or each model, calls each row positive; None if unknown.
    display_labels : pair of str
        The names of the negative and the positive class.
    groups : array-like, default=None
        The patient of each row, for the calibration plot's 95% intervals.
    markers : collection, default=()
        The names of the models whose scores are no probabilities; None is the name
        of a lone model.

    Attributes
    ----------
    ax_ : ndarray of four matplotlib Axes
        The panels, in reading order.
    figure_ : matplotlib Figure
        The figure that holds them.

    Examples
    --------
    >>> from skbcnet.plotting import DiagnosticDisplay
    >>> display = DiagnosticDisplay.from_predictions(list("BBMM"), [0.1, 0.6, 0.4, 0.9])
    >>> display.display_labels
    ('B', 'M')
    """

    def __init__(
        self,
        *,
        truth: NDArray,
        scores: Any,
        flagged: Any,
        display_labels: tuple[str, str],
        groups: ArrayLike | None = None,
        markers: Collection[Any] = (),
    ) -> None:
        self.truth = truth
        self.scores = scores
        self.flagged = flagged
        self.display_labels = display_labels
        self.groups = groups
        self.markers = markers

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: ArrayLike, **options: Any
    ) -> Self:
        """Draw how fitted classifiers do on rows that they have not seen.

        Parameters
        ----------
        estimator : classifier or dict
            A fitted classifier or Pipeline with `predict_proba`, or several by name.
            Its `predict` gives the operating point, unless `threshold` is an option.
        X : array-like of length n_samples
            Whatever the estimator takes.
        y : array-like of shape (n_samples,)
            The true labels.
        **options : dict
            The keyword arguments of :meth:`from_predictions`.

        Returns
        -------
        DiagnosticDisplay
            The drawn display.
        """
        check_same_order(X=X, y=y)
        name = options.pop("name", None)
        models = estimator if isinstance(estimator, Mapping) else {name: estimator}
        y_score = {name: model.predict_proba(X) for name, model in models.items()}
        classes = check_labels(y)[1]
        for name, model in models.items():
            if classes.tolist() != model.classes_.tolist():
                raise ValueError(
                    f"y holds the classes {classes.tolist()}, but "
                    f"{'the estimator' if name is None else repr(name)} was trained on "
                    f"{model.classes_.tolist()}."
                )
        if options.get("pos_label") is None:
            options["pos_label"] = shared_pos_label(models, classes)
        threshold = options.get("threshold")
        options["y_pred"] = {
            name: model.predict(X)
            for name, model in models.items()
            if (threshold.get(name) if isinstance(threshold, Mapping) else threshold)
            is None
        }
        return cls.from_predictions(y, y_score, **options)

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: Any,
        *,
        name: str | None = None,
        pos_label: Any = None,
        threshold: Any = None,
        y_pred: Any = None,
        marker: Any = None,
        groups: ArrayLike | None = None,
        display_labels: tuple[str, str] | None = None,
        ax: Any = None,
    ) -> Self:
        """Draw how well scores diagnose one class against the rest.

        Parameters
        ----------
        y_true : array-like of shape (n_samples,)
            The true labels.
        y_score : array-like of shape (n_samples,) or (n_samples, n_classes), or dict
            The probability of the positive class, or of each class in sorted order,
            or a marker. A dict holds those of several models by name.
        name : str, default=None
            The name of a lone model, for the legends.
        pos_label : label, default=None
            The disease, as in :func:`~skbcnet.evaluation.diagnostic_report`. It is
            needed with more than two classes.
        threshold : float or dict, default=None
            The operating point: the least score that is flagged; by default 0.5 for
            a probability. A dict gives it by name.
        y_pred : array-like of shape (n_samples,) or dict, default=None
            The models' own decisions, to use in place of `threshold`.
        marker : bool or dict, default=None
            Whether scores are no probabilities; by default, whether any lies outside
            0 to 1. A marker has no calibration.
        groups : array-like of shape (n_samples,), default=None
            The patient of each row, for the calibration plot's intervals.
        display_labels : pair of str, default=None
            Names for the negative and the positive class; by default the labels.
        ax : four matplotlib Axes, default=None
            Where to draw; by default a new figure. Models that are there already stay.

        Returns
        -------
        DiagnosticDisplay
            The drawn display.
        """
        if not isinstance(y_score, Mapping):
            y_score, y_pred = {name: y_score}, {name: y_pred}
        if not y_score:
            raise ValueError("y_score names no model.")
        check_same_order(y_true=y_true, y_score=y_score, y_pred=y_pred, groups=groups)
        study = Study(y_true, pos_label=pos_label, groups=groups)
        positive = study.codes == positive_index(study.classes, study.pos_label)
        outcomes = study.given_outcomes(y_score, y_pred, threshold, marker)
        models: dict = {key: own[study.pos_label] for key, own in outcomes.items()}
        scores = {key: model.scores for key, model in models.items()}
        flagged = {key: model.flagged for key, model in models.items()}
        if display_labels is None:
            rest = np.unique(study.y[~positive])
            negative = str(rest[0]) if len(rest) == 1 else "other"
            display_labels = negative, str(study.pos_label)
        return cls(
            truth=positive,
            scores=scores.get(None, scores),
            flagged=flagged.get(None, flagged),
            display_labels=display_labels,
            groups=groups,
            markers=[key for key, model in models.items() if model.marker],
        ).plot(ax=ax)

    def plot(self, *, ax: Any = None) -> Self:
        """Draw the four panels.

        Parameters
        ----------
        ax : four matplotlib Axes, default=None
            Where to draw; by default a new figure. Models that are there already stay.

        Returns
        -------
        DiagnosticDisplay
            This display.
        """
        if len(self.display_labels) != 2:
            raise ValueError(
                "display_labels must name the negative and positive class."
            )
        patients = study_patients(self.groups, len(self.truth))
        scores, flagged = self.scores, self.flagged
        if not isinstance(scores, Mapping):
            scores, flagged = {None: scores}, {None: flagged}
        models = [
            Drawn(name, self.truth, own, flagged[name], name in self.markers, patients)
            for name, own in scores.items()
        ]
        self.ax_ = make_axes(ax, (2, 2), (7.6, 7.7))
        self.figure_ = self.ax_[0].figure
        if earlier := drawn_on(self.ax_):
            for panel in self.ax_:
                panel.clear()
        draw_panels(self.ax_, earlier + models, self.display_labels)
        return self
