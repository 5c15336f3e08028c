"""A forest plot of one metric: by subgroup, by model, or as differences."""

from typing import Any, Self

import numpy as np
import pandas as pd

from skbcnet._shared.checks import check_choice, check_flag
from skbcnet.evaluation import interval_text
from skbcnet.plotting._axes import GREY, draw_legend, make_axes, model_colours

_IDEALS = {
    "calibration_slope": 1,
    "calibration_intercept": 0,
    "observed_over_expected": 1,
}


class ForestDisplay:
    """Estimates with their intervals, one above the other.

    Make one with :meth:`from_report`.

    Parameters
    ----------
    table : DataFrame
        A line per interval, with the columns `label`, `model`, `estimate`, `lower`
        and `upper`. Lines with the same label are drawn together.
    xlabel : str
        What the estimates are.
    reference : float, default=None
        Where to draw a vertical line.

    Attributes
    ----------
    ax_ : matplotlib Axes
        The plot.
    figure_ : matplotlib Figure
        The figure that holds it.

    Examples
    --------
    >>> from skbcnet.evaluation import diagnostic_report
    >>> from skbcnet.plotting import ForestDisplay
    >>> y, scores = [0, 1] * 30, [0.2, 0.7, 0.8, 0.9] * 15
    >>> report = diagnostic_report(y, scores, by=["north"] * 40 + ["south"] * 20)
    >>> ForestDisplay.from_report(report, "roc_auc").table.label.tolist()
    ['all (n = 60)', 'north (n = 40)', 'south (n = 20)']
    """

    def __init__(
        self, table: pd.DataFrame, *, xlabel: str, reference: float | None = None
    ) -> None:
        self.table = table
        self.xlabel = xlabel
        self.reference = reference

    @classmethod
    def from_report(
        cls,
        report: pd.DataFrame,
        metric: str = "roc_auc",
        *,
        difference: bool = False,
        ax: Any = None,
    ) -> Self:
        """Draw one metric for each subgroup, class and model of a report.

        Parameters
        ----------
        report : DataFrame
            A report or comparison from :mod:`skbcnet.evaluation`.
        metric : str, default="roc_auc"
            The row to draw.
        difference : bool, default=False
            Whether to draw a comparison's differences from its first model.
        ax : matplotlib Axes, default=None
            Where to draw; by default a new figure.

        Returns
        -------
        ForestDisplay
            The drawn display.
        """
        names = report.index.get_level_values(-1)
        check_choice("metric", metric, names.unique())
        lines = report[names == metric]
        keys = lines.index.to_frame(index=False).iloc[:, :-1]
        # A model keeps its colour, whichever others are drawn.
        models = pd.CategoricalDtype(keys.model.unique() if "model" in keys else [""])
        columns = ["estimate", "lower", "upper"]
        xlabel = "AUC" if metric == "roc_auc" else metric.replace("_", " ")
        reference = _IDEALS.get(metric)
        if check_flag("difference", difference):
            if "difference" not in lines or "model" not in keys:
                raise ValueError("difference=True needs a comparison of models.")
            is_other = lines.difference.notna().groupby(keys.model.to_numpy()).any()
            kept = keys.model.map(is_other).to_numpy(bool)
            if not kept.any():
                raise ValueError(f"No model's difference in {metric} is defined.")
            first = report.attrs.get("first_model", "the first model")
            xlabel, reference = f"Difference in {xlabel} from {first}", 0
            lines, keys = lines[kept], keys[kept]
            columns = ["difference", "difference_lower", "difference_upper"]
        elif reference is None and "subgroup" in keys and keys.shape[1] == 1:
            reference = lines.estimate.iloc[0]
        if confidence := report.attrs.get("confidence"):
            xlabel += f" ({100 * confidence:g}% interval)"
        table = pd.DataFrame(
            lines[columns].to_numpy(), columns=["estimate", "lower", "upper"]
        ).assign(
            label=_labels(keys, lines),
            model=pd.Categorical(keys.get("model", [""] * len(keys)), dtype=models),
        )
        xlabel = xlabel[0].upper() + xlabel[1:]
        return cls(table, xlabel=xlabel, reference=reference).plot(ax=ax)

    def plot(self, *, ax: Any = None) -> Self:
        """Draw the intervals, with their figures on the right.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; by default a new figure.

        Returns
        -------
        ForestDisplay
            This display.
        """
        table = self.table
        places, labels = pd.factorize(table.label)
        models = pd.Categorical(table.model)
        ranks = table.groupby("label", sort=False).cumcount().to_numpy()
        most = ranks.max() + 1
        heights = places + (ranks - (most - 1) / 2) * 0.8 / most
        size = 7.2, 1.0 + len(labels) * (0.08 + 0.22 * most)
        self.ax_ = ax = make_axes(ax, (1, 1), size)[0]
        self.figure_ = ax.figure
        entries = []
        colours = model_colours(len(models.categories))
        for number in np.unique(models.codes):
            own, y = table[models.codes == number], heights[models.codes == number]
            colour = colours[number]
            (points,) = ax.plot(own.estimate, y, "s", color=colour, markersize=5)
            ax.hlines(y, own.lower, own.upper, color=colour, lw=1.4)
            entries.append((points, str(models.categories[number])))
        if self.reference is not None:
            ax.axvline(self.reference, ls=":", color=GREY, lw=1)
        ax.set_yticks(np.arange(len(labels)), labels, parse_math=False)
        ax.set_ylim(len(labels) - 0.5, -0.5)
        ax.set_xlabel(self.xlabel, parse_math=False)
        for height, line in zip(heights, table.itertuples(), strict=True):
            text = interval_text(line.estimate, line.lower, line.upper, 3)
            ax.annotate(
                text or "not defined",
                (1.02, height),
                xycoords=ax.get_yaxis_transform(),
                va="center",
                size="small",
            )
        ax.spines[["top", "right", "left"]].set_visible(False)
        ax.tick_params(axis="y", length=0)
        if most > 1:
            place = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3}
            draw_legend(ax, entries, **place)
        return self


def _labels(keys: pd.DataFrame, lines: pd.DataFrame) -> list[str]:
    """Name each line by its subgroup and class, or else its model; add its size."""
    named = keys.drop(columns="model", errors="ignore") if keys.shape[1] > 1 else keys
    labels = [", ".join(map(str, key)) for key in named.to_numpy()]
    if "n_patients" not in lines:
        return labels
    return [
        f"{label} (n = {size:,}{f', {note}' if note else ''})"
        for label, size, note in zip(
            labels, lines.n_patients, lines.note.fillna(""), strict=True
        )
    ]
