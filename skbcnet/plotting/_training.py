"""Training and validation curves."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from skbcnet._shared.nesting import unwrap
from skbcnet.plotting._axes import BLUE, ORANGE, make_axes


class TrainingCurveDisplay:
    """Loss and accuracy by epoch, on the training rows and any validation rows.

    Parameters
    ----------
    history : dict of lists
        A value per epoch under "loss" and, where known, "accuracy", "val_loss" and
        "val_accuracy".

    Attributes
    ----------
    ax_ : ndarray of matplotlib Axes
        The loss panel and any accuracy panel.
    figure_ : matplotlib Figure
        The figure that holds them.

    Examples
    --------
    >>> from skbcnet.plotting import TrainingCurveDisplay
    >>> history = {"loss": [0.6, 0.3, 0.2], "accuracy": [0.7, 0.9, 0.95]}
    >>> display = TrainingCurveDisplay(history).plot()
    >>> [ax.get_ylabel() for ax in display.ax_]
    ['Loss', 'Accuracy']
    """

    def __init__(self, history: Mapping[str, Sequence[float]]) -> None:
        self.history = history

    @classmethod
    def from_estimator(cls, estimator: BaseEstimator, *, ax: Any = None) -> Self:
        """Draw the `history_` of a fitted network.

        Parameters
        ----------
        estimator : estimator
            A fitted network, or a Pipeline, search or threshold classifier around one.
        ax : matplotlib Axes for each panel, default=None
            Where to draw; by default a new figure.

        Returns
        -------
        TrainingCurveDisplay
            The drawn display.
        """
        return cls(_history(estimator)).plot(ax=ax)

    def plot(self, *, ax: Any = None) -> Self:
        """Draw the curves.

        Parameters
        ----------
        ax : matplotlib Axes for each panel, default=None
            Where to draw; by default a new figure.

        Returns
        -------
        TrainingCurveDisplay
            This display.
        """
        if "loss" not in self.history:
            raise ValueError("history lacks 'loss'.")
        metrics = [name for name in ("loss", "accuracy") if name in self.history]
        self.ax_ = make_axes(ax, (1, len(metrics)), (3.6 * len(metrics), 3.0))
        self.figure_ = self.ax_[0].figure
        for panel, metric in zip(self.ax_, metrics, strict=True):
            for key, style in (
                (metric, {"label": "Training", "color": BLUE}),
                (f"val_{metric}", {"label": "Validation", "color": ORANGE, "ls": "--"}),
            ):
                if values := list(self.history.get(key, [])):
                    marker = "o" if len(values) == 1 else None
                    panel.plot(
                        range(1, len(values) + 1), values, marker=marker, **style
                    )
            panel.set(xlabel="Epoch", ylabel=metric.capitalize())
            panel.locator_params(axis="x", integer=True, min_n_ticks=1, nbins=6)
            panel.spines[["top", "right"]].set_visible(False)
        self.ax_[0].set_ylim(bottom=0)
        self.ax_[0].legend(frameon=False)
        return self


def _history(estimator: Any) -> Mapping[str, Sequence[float]]:
    check_is_fitted(estimator)
    _, model = unwrap(estimator).steps[-1]
    if hasattr(model, "history_"):
        return model.history_
    if hasattr(model, "estimator_"):  # such as scikit-learn's tuned threshold
        return _history(model.estimator_)
    raise TypeError(f"{type(model).__name__} keeps no history_ of its training.")
