"""The four panels of the diagnostic figure, for one model or several."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import auc, roc_curve

from skbcnet.evaluation import calibration_band, proportion
from skbcnet.plotting._axes import GREY, ORANGE, draw_legend, model_colours

_UNIT = (-0.02, 1.02)
_TITLES = "A  Confusion matrix", "B  ROC curve", "C  Calibration", "D  Decision curve"
# The histogram of risks stands below the calibration curve, between these heights.
_FLOOR, _CEILING = -0.26, -0.07


class Drawn(NamedTuple):
    """One model in the figure."""

    name: Any
    truth: NDArray
    scores: NDArray
    flagged: NDArray | None
    marker: bool
    patients: NDArray
    colour: Any = None


def drawn_on(axes: NDArray) -> list[Drawn]:
    """List the models that the panels show already."""
    return [line.model for line in axes[1].lines if hasattr(line, "model")]


def draw_panels(axes: NDArray, models: list[Drawn], labels: tuple[str, str]) -> None:
    """Give each model a colour, and a name if there are several, and draw them."""
    models = [
        model._replace(colour=colour)
        for model, colour in zip(models, model_colours(len(models)), strict=True)
    ]
    if len(models) > 1:
        models = [
            model._replace(name=f"Model {number}") if model.name is None else model
            for number, model in enumerate(models, 1)
        ]
    _draw_counts(axes[0], models, labels)
    _draw_roc(axes[1], models)
    _draw_calibration(axes[2], models, labels[1])
    _draw_net_benefit(axes[3], models)
    for panel, title in zip(axes, _TITLES, strict=True):
        panel.set_title(title, loc="left", fontsize="medium", fontweight="bold")
        panel.set_box_aspect(1)
        panel.spines[["top", "right"]].set_visible(False)


def _draw_counts(ax: Any, models: list[Drawn], labels: tuple[str, str]) -> None:
    deciding = [model for model in models if model.flagged is not None]
    for line, model in enumerate(deciding):
        counts = np.bincount(2 * model.truth + model.flagged, minlength=4).reshape(2, 2)
        shares = counts / counts.sum(axis=1, keepdims=True)
        if alone := len(models) == 1:
            ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        offset = (line - (len(deciding) - 1) / 2) * min(0.18, 0.9 / len(deciding))
        for (row, column), share in np.ndenumerate(shares):
            shade = "white" if share > 0.6 else "black"
            text = f"{counts[row, column]:,}" + ("\n" if alone else " ")
            ax.text(
                column,
                row + offset,
                f"{text}({share:.1%})",
                color=shade if alone else model.colour,
                ha="center",
                va="center",
            )
    if not deciding:
        _explain(ax, "A marker needs\na threshold")
    elif len(models) > 1:
        ax.axhline(0.5, color=GREY, lw=0.5)
        ax.axvline(0.5, color=GREY, lw=0.5)
    ax.set_xticks([0, 1], labels, parse_math=False)
    ax.set_yticks([0, 1], labels, parse_math=False, rotation=90, va="center")
    ax.set(xlabel="Predicted class", xlim=(-0.5, 1.5))
    ax.set(ylabel="True class", ylim=(1.5, -0.5))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def _draw_roc(ax: Any, models: list[Drawn]) -> None:
    entries = []
    for model in models:
        alarms, found, _ = roc_curve(model.truth, model.scores)
        label = f"AUC {auc(alarms, found):.3f}"
        label = label if model.name is None else f"{model.name}: {label}"
        (curve,) = ax.plot(alarms, found, color=model.colour, label=label)
        curve.model = model  # So that a later call can add to this figure.
        entries.append((curve, label))
        if model.flagged is None:
            continue
        x, y = model.flagged[~model.truth].mean(), model.flagged[model.truth].mean()
        (point,) = ax.plot(x, y, "o", color=model.colour, clip_on=False)
        if len(models) == 1:
            point.set(
                color=ORANGE, label=f"Sensitivity {y:.1%},\nspecificity {1 - x:.1%}"
            )
            entries.append((point, point.get_label()))
    ax.plot([0, 1], [0, 1], ":", color=GREY, lw=1)
    ax.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
    ax.set(xlim=_UNIT, ylim=_UNIT)
    draw_legend(ax, entries, loc="lower right", handlelength=1.2)


def _draw_calibration(ax: Any, models: list[Drawn], positive: str) -> None:
    with_risks = [model for model in models if not model.marker]
    for model in with_risks:
        risks, curve, lower, upper = calibration_band(
            model.truth, model.scores, model.patients, 0.95
        )
        if len(with_risks) == 1 or not len(risks):
            _draw_bins(ax, model)
        ax.plot(risks, curve, color=model.colour, label=model.name)
        ax.fill_between(risks, lower, upper, color=model.colour, alpha=0.15, lw=0)
    if with_risks:
        _draw_histograms(ax, with_risks)
        ax.plot([0, 1], [0, 1], ":", color=GREY, lw=1)
    else:
        _explain(ax, "A marker gives\nno probabilities")
    ax.set_xlabel(f"Predicted probability of {positive}", parse_math=False)
    ax.set(ylabel="Observed share (95% interval)", yticks=np.linspace(0, 1, 6))
    ax.set(xlim=_UNIT, ylim=(_FLOOR, _UNIT[1]))
    ax.spines["left"].set_bounds(0, 1)


def _draw_bins(ax: Any, model: Drawn) -> None:
    # Bins of equal width: a good model's quantiles all sit at the two ends.
    n_bins = 5 if len(model.truth) < 1000 else 10
    bins = np.minimum((model.scores * n_bins).astype(int), n_bins - 1)
    members = [bins == index for index in np.unique(bins)]
    predicted = [model.scores[rows].mean() for rows in members]
    observed, lower, upper = np.transpose(
        [proportion(model.truth[rows], model.patients[rows], 0.95) for rows in members]
    )
    ax.plot(predicted, observed, "o", color=model.colour, markersize=4, clip_on=False)
    ax.vlines(predicted, lower, upper, color=model.colour, lw=0.8)


def _draw_histograms(ax: Any, models: list[Drawn]) -> None:
    edges = np.linspace(0, 1, 41)
    counts = np.array([np.histogram(model.scores, edges)[0] for model in models])
    heights = _FLOOR + (_CEILING - _FLOOR) * counts / counts.max()
    for model, own in zip(models, heights, strict=True):
        style = {"fill": True, "alpha": 0.5} if len(models) == 1 else {"lw": 1}
        ax.stairs(own, edges, baseline=_FLOOR, color=model.colour, **style)
    label = f"Rows at each risk (tallest bar: {counts.max():,})"
    ax.text(
        0.5, _CEILING / 2, label, ha="center", va="center", color=GREY, size="x-small"
    )


def _draw_net_benefit(ax: Any, models: list[Drawn]) -> None:
    risks = np.arange(1, 100) / 100
    odds = risks / (1 - risks)
    entries = []
    for model in models:
        # A marker with a threshold is a test whose result is the same at any risk.
        if (scores := model.flagged if model.marker else model.scores) is None:
            continue
        found, alarms = (
            (len(own) - np.searchsorted(np.sort(own), risks)) / len(scores)
            for own in (scores[model.truth], scores[~model.truth])
        )
        label = "Model" if model.name is None else str(model.name)
        (line,) = ax.plot(risks, found - odds * alarms, color=model.colour, label=label)
        entries.append((line, label))
    prevalences = {model.truth.mean(): model.colour for model in models}
    for prevalence, colour in prevalences.items():
        colour = colour if len(prevalences) > 1 else GREY
        everyone = prevalence - odds * (1 - prevalence)
        (line,) = ax.plot(risks, everyone, "--", color=colour, lw=1, label="Refer all")
    (none,) = ax.plot([0, 1], [0, 0], ":", color=GREY, lw=1, label="Refer none")
    entries += [(line, "Refer all"), (none, "Refer none")]
    ax.set(xlabel="Threshold probability", ylabel="Net benefit", xlim=_UNIT)
    # No curve rises above the prevalence, so the legend has the space above it.
    headroom = 1.1 + 0.1 * ((len(entries) + 1) // 2)
    ax.set_ylim(-0.1 * max(prevalences), headroom * max(prevalences))
    draw_legend(
        ax, entries, loc="upper right", ncols=2, columnspacing=0.8, handlelength=1.4
    )


def _explain(ax: Any, text: str) -> None:
    ax.text(0.5, 0.5, text, transform=ax.transAxes, ha="center", color=GREY)
