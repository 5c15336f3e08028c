"""One figure for a diagnostic model: counts, ROC, calibration and net benefit."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics import auc, confusion_matrix, roc_curve

from skbcnet._shared.labels import check_labels
from skbcnet._shared.patients import patient_codes
from skbcnet.evaluation import one_against_rest, proportion
from skbcnet.plotting._axes import BLUE, GREY, ORANGE, make_axes

_UNIT = (-0.02, 1.02)


class DiagnosticDisplay:
    """Confusion heat map, ROC curve, calibration plot and decision curve.

    Make one with :meth:`from_estimator` or :meth:`from_predictions`.

    Parameters
    ----------
    truth : ndarray of bool
        Whether each row is positive.
    scores : ndarray of float
        Each row's probability of being positive.
    flagged : ndarray of bool
        Whether the model calls each row positive.
    display_labels : pair of str
        The names of the negative and the positive class.
    groups : array-like, default=None
        The patient of each row, for the calibration plot's 95% intervals.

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
        scores: NDArray,
        flagged: NDArray,
        display_labels: tuple[str, str],
        groups: ArrayLike | None = None,
    ) -> None:
        self.truth = truth
        self.scores = scores
        self.flagged = flagged
        self.display_labels = display_labels
        self.groups = groups

    @classmethod
    def from_estimator(
        cls, estimator: BaseEstimator, X: Any, y: ArrayLike, **options: Any
    ) -> Self:
        """Draw how a fitted classifier does on rows that it has not seen.

        Parameters
        ----------
        estimator : classifier
            A fitted classifier or Pipeline with `predict_proba`. Its `predict` gives
            the operating point, unless `threshold` is among the options.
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
        y_score = estimator.predict_proba(X)
        if (found := check_labels(y)[1].tolist()) != estimator.classes_.tolist():
            raise ValueError(
                f"y holds the classes {found}, but the estimator was trained on "
                f"{estimator.classes_.tolist()}."
            )
        options.setdefault("pos_label", getattr(estimator, "pos_label_", None))
        if "threshold" not in options:
            options["y_pred"] = estimator.predict(X)
        return cls.from_predictions(y, y_score, **options)

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        pos_label: Any = None,
        threshold: float = 0.5,
        y_pred: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        display_labels: tuple[str, str] | None = None,
        ax: Any = None,
    ) -> Self:
        """Draw how well probabilities diagnose one class against the rest.

        Parameters
        ----------
        y_true : array-like of shape (n_samples,)
            The true labels.
        y_score : array-like of shape (n_samples,) or (n_samples, n_classes)
            The probability of the positive class, or of each class in sorted order.
        pos_label : label, default=None
            The disease, as in :func:`~skbcnet.evaluation.diagnostic_report`. It is
            needed with more than two classes.
        threshold : float, default=0.5
            The operating point: the least probability that is flagged.
        y_pred : array-like of shape (n_samples,), default=None
            The model's own decisions, to use in place of `threshold`.
        groups : array-like of shape (n_samples,), default=None
            The patient of each row, for the calibration plot's intervals.
        display_labels : pair of str, default=None
            Names for the negative and the positive class; by default the labels.
        ax : four matplotlib Axes, default=None
            Where to draw; by default a new figure.

        Returns
        -------
        DiagnosticDisplay
            The drawn display.
        """
        label, truth, scores, flagged = one_against_rest(
            y_true, y_score, pos_label=pos_label, threshold=threshold, y_pred=y_pred
        )
        if display_labels is None:
            rest = np.unique(np.ravel(y_true)[~truth])
            display_labels = str(rest[0]) if len(rest) == 1 else "other", str(label)
        return cls(
            truth=truth,
            scores=scores,
            flagged=flagged,
            display_labels=display_labels,
            groups=groups,
        ).plot(ax=ax)

    def plot(self, *, ax: Any = None) -> Self:
        """Draw the four panels.

        Parameters
        ----------
        ax : four matplotlib Axes, default=None
            Where to draw; by default a new figure.

        Returns
        -------
        DiagnosticDisplay
            This display.
        """
        if len(self.display_labels) != 2:
            raise ValueError(
                "display_labels must name the negative and positive class."
            )
        patients = patient_codes(self.groups, len(self.truth))
        self.ax_ = make_axes(ax, (2, 2), (7.2, 7.3))
        self.figure_ = self.ax_[0].figure
        self._draw_counts(self.ax_[0])
        self._draw_roc(self.ax_[1])
        self._draw_calibration(self.ax_[2], patients)
        self._draw_net_benefit(self.ax_[3])
        titles = (
            "A  Confusion matrix",
            "B  ROC curve",
            "C  Calibration",
            "D  Decision curve",
        )
        for panel, title in zip(self.ax_, titles, strict=True):
            panel.set_title(title, loc="left", fontsize="medium", fontweight="bold")
            panel.set_box_aspect(1)
            panel.spines[["top", "right"]].set_visible(False)
        return self

    def _draw_counts(self, ax: Any) -> None:
        counts = confusion_matrix(self.truth, self.flagged)
        shares = counts / counts.sum(axis=1, keepdims=True)
        ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            text = f"{counts[row, column]:,}\n({share:.1%})"
            colour = "white" if share > 0.6 else "black"
            ax.text(column, row, text, ha="center", va="center", color=colour)
        ax.set_xticks([0, 1], self.display_labels, parse_math=False)
        ax.set_yticks(
            [0, 1], self.display_labels, parse_math=False, rotation=90, va="center"
        )
        ax.set(xlabel="Predicted class", ylabel="True class")
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)

    def _draw_roc(self, ax: Any) -> None:
        alarms, found, _ = roc_curve(self.truth, self.scores)
        ax.plot(alarms, found, color=BLUE, label=f"AUC {auc(alarms, found):.3f}")
        x, y = self.flagged[~self.truth].mean(), self.flagged[self.truth].mean()
        label = f"Sensitivity {y:.1%},\nspecificity {1 - x:.1%}"
        ax.plot(x, y, "o", color=ORANGE, label=label, clip_on=False)
        ax.plot([0, 1], [0, 1], ":", color=GREY, lw=1)
        ax.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
        ax.set(xlim=_UNIT, ylim=_UNIT)
        ax.legend(loc="lower right", frameon=False, fontsize="small")

    def _draw_calibration(self, ax: Any, patients: NDArray) -> None:
        # Bins of equal width: a good model's quantiles all sit at the two ends.
        n_bins = 5 if len(self.truth) < 1000 else 10
        bins = np.minimum((self.scores * n_bins).astype(int), n_bins - 1)
        members = [bins == index for index in np.unique(bins)]
        predicted = [self.scores[rows].mean() for rows in members]
        observed, lower, upper = np.transpose(
            [proportion(self.truth[rows], patients[rows], 0.95) for rows in members]
        )
        ax.plot(predicted, observed, "o", color=BLUE, markersize=5, clip_on=False)
        ax.vlines(predicted, lower, upper, color=BLUE, lw=1)
        ax.plot([0, 1], [0, 1], ":", color=GREY, lw=1)
        name = self.display_labels[1]
        ax.set_xlabel(f"Predicted probability of {name}", parse_math=False)
        ax.set(ylabel="Observed share (95% interval)", xlim=_UNIT, ylim=_UNIT)

    def _draw_net_benefit(self, ax: Any) -> None:
        risks = np.arange(1, 100) / 100
        odds, prevalence = risks / (1 - risks), self.truth.mean()
        found, alarms = (
            (len(scores) - np.searchsorted(np.sort(scores), risks)) / len(self.truth)
            for scores in (self.scores[self.truth], self.scores[~self.truth])
        )
        ax.plot(risks, found - odds * alarms, color=BLUE, label="Model")
        everyone = prevalence - odds * (1 - prevalence)
        ax.plot(risks, everyone, "--", color=ORANGE, lw=1, label="Refer all")
        ax.plot([0, 1], [0, 0], ":", color=GREY, lw=1, label="Refer none")
        ax.set(xlabel="Threshold probability", ylabel="Net benefit", xlim=_UNIT)
        ax.set_ylim(-0.1 * prevalence, 1.2 * prevalence)
        ax.legend(
            loc="upper center",
            ncols=3,
            frameon=False,
            fontsize="small",
            columnspacing=0.8,
            handlelength=1.4,
            handletextpad=0.4,
        )
