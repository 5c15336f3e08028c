"""What raised and lowered one patient's risk."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from skbcnet._export import describe, shown_class
from skbcnet._shared.checks import check_number
from skbcnet._shared.nesting import own_pos_label, unwrap
from skbcnet.plotting._axes import BLUE, GREY, ORANGE, make_axes

_LONGEST_TEXT = 28


class ExplanationDisplay:
    """Each column's share of one patient's log-odds, against a typical patient's.

    The shares describe the model, not what causes the disease.

    Parameters
    ----------
    contributions : Series
        The share of each column, as in a row of a network's `explain`.
    values : Series, default=None
        The patient's own value of each column, to write beside its name.
    pos_label : label, default=None
        The class whose log-odds they are.
    probability : float, default=None
        The patient's probability of that class.

    Attributes
    ----------
    ax_ : matplotlib Axes
        The panel.
    figure_ : matplotlib Figure
        The figure that holds it.

    Examples
    --------
    >>> from skbcnet import ScratchNetClassifier, datasets
    >>> from skbcnet.plotting import ExplanationDisplay
    >>> X, y = datasets.load_wdbc(return_X_y=True)
    >>> net = ScratchNetClassifier(random_state=0).fit(X[1:], y[1:])
    >>> display = ExplanationDisplay.from_estimator(net, X[:1])
    >>> len(display.contributions), display.pos_label
    (30, 1)
    """

    def __init__(
        self,
        contributions: pd.Series,
        *,
        values: pd.Series | None = None,
        pos_label: Any = None,
        probability: float | None = None,
    ) -> None:
        self.contributions = contributions
        self.values = values
        self.pos_label = pos_label
        self.probability = probability

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        *,
        pos_label: Any = None,
        max_features: int = 10,
        ax: Any = None,
    ) -> Self:
        """Explain a fitted network's prediction for one patient.

        Behind scalers, imputers and encoders, the shares are added up for each column
        of `X`. Behind a step that mixes columns, such as PCA, they belong to the
        columns that the network sees.

        Parameters
        ----------
        estimator : estimator
            A fitted network, or a Pipeline, search or threshold classifier around one.
        X : DataFrame, Series or array-like of one row
            The patient.
        pos_label : label, default=None
            The class to explain. Of two classes it is by default the threshold's, the
            disease if the labels make that plain, or else the second. Of more, it is
            the likeliest.
        max_features : int, default=10
            The most bars. The last then sums the smallest shares.
        ax : matplotlib Axes, default=None
            Where to draw; by default a new figure.

        Returns
        -------
        ExplanationDisplay
            The drawn display.
        """
        check_is_fitted(estimator)
        *steps, (_, network) = unwrap(estimator).steps
        if not hasattr(network, "explain"):
            raise TypeError(
                f"{type(network).__name__} gives no explanation. It takes a network "
                "whose probabilities no calibration or vote has changed."
            )
        X = _one_row(X)
        seen = Pipeline(steps).transform(X) if steps else X
        (probabilities,), classes = network.predict_proba(seen), network.classes_
        if pos_label is None:
            pos_label = own_pos_label(estimator, classes)
        index = shown_class(classes, pos_label)
        index = probabilities.argmax() if index is None else index
        label = classes.tolist()[index]
        shares = network.explain(seen, pos_label=label).iloc[0]
        shares, values = _by_column(estimator, steps, shares, X, seen)
        display = cls(
            shares, values=values, pos_label=label, probability=probabilities[index]
        )
        return display.plot(max_features=max_features, ax=ax)

    def plot(self, *, max_features: int = 10, ax: Any = None) -> Self:
        """Draw the bars, largest first.

        Parameters
        ----------
        max_features : int, default=10
            The most bars. The last then sums the smallest shares.
        ax : matplotlib Axes, default=None
            Where to draw; by default a new figure.

        Returns
        -------
        ExplanationDisplay
            This display.
        """
        most = check_number("max_features", max_features, Integral, "[2, inf)")
        shares = self.contributions.sort_values(key=abs, ascending=False, kind="stable")
        labels, widths = [self._label(name) for name in shares.index], list(shares)
        if len(widths) > most:
            labels[most - 1 :] = [f"{len(widths) - most + 1} other columns"]
            widths[most - 1 :] = [sum(widths[most - 1 :])]

        (self.ax_,) = make_axes(ax, (1, 1), (7.4, 1.3 + 0.3 * len(widths)))
        self.figure_, panel, rows = self.ax_.figure, self.ax_, range(len(widths))
        colours = [ORANGE if width > 0 else BLUE for width in widths]
        bars = panel.barh(rows, widths, height=0.65, color=colours)
        panel.bar_label(bars, [f"{w:+z.2f}" for w in widths], padding=3, size="small")
        panel.axvline(0, color=GREY, lw=0.8)
        panel.set_yticks(rows, labels, parse_math=False)
        panel.use_sticky_edges = False
        panel.margins(x=0.18)
        panel.set_ylim(len(widths) - 0.4, -0.6)
        panel.tick_params(axis="y", length=0)
        panel.spines[["top", "right", "left"]].set_visible(False)
        panel.set_xlabel("Change in log-odds from a typical patient")
        panel.set_title(self._title(), size="medium", loc="right", parse_math=False)
        return self

    def _label(self, name: Any) -> str:
        if self.values is None:
            return _shortened(name)
        value = self.values[name]
        if pd.isna(value):
            value = "unknown"
        elif isinstance(value, Real) and not isinstance(value, Integral):
            value = f"{value:.6g}"
        return f"{_shortened(name)} = {_shortened(value)}"

    def _title(self) -> str:
        label = self.pos_label
        name = label if isinstance(label, str) else f"class {label}"
        title = "Probability" if label is None else f"Probability of {name}"
        if self.probability is None:
            return "" if label is None else title
        return f"{title}: {self.probability:.1%}"


def _shortened(value: Any) -> str:
    text, half = str(value), _LONGEST_TEXT // 2
    return f"{text[:half]}…{text[-half:]}" if len(text) > _LONGEST_TEXT + 1 else text


def _one_row(X: Any) -> Any:
    if isinstance(X, pd.Series):
        return X.to_frame().T.infer_objects()
    if not hasattr(X, "shape"):
        X = np.array(X, object)
    X = X[None] if len(X.shape) == 1 else X
    if X.shape[0] != 1:
        raise ValueError(f"X must hold one patient, as X[:1] does; got {X.shape[0]}.")
    return X


def _by_column(
    estimator: Any, steps: list, shares: pd.Series, X: Any, seen: Any
) -> tuple[pd.Series, pd.Series]:
    """The shares and values of the user's columns, or failing that the network's."""
    try:
        model = describe(estimator)
    except ValueError:  # a step that cannot be followed
        model = None
    if model is None or model.stages:
        names = shares.index
        if all(hasattr(step, "get_feature_names_out") for _, step in steps):
            names = Pipeline(steps).get_feature_names_out()
        return shares.set_axis(names), pd.Series(_cells(seen), names)
    names = pd.Index([field.name for field in model.inputs])
    summed = shares.groupby([column.source for column in model.columns]).sum()
    used = names[summed.index]
    if set(used) <= set(getattr(X, "columns", ())):  # perhaps in another order
        return summed.set_axis(used), pd.Series(_cells(X[list(used)]), used)
    return summed.set_axis(used), pd.Series(_cells(X), names)[used]


def _cells(row: Any) -> np.ndarray:
    return np.asarray(row.toarray() if sparse.issparse(row) else row, object)[0]
