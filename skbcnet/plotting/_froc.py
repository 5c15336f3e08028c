"""The curve of lesions found against false marks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skbcnet.evaluation import froc_report
from skbcnet.plotting._axes import make_axes, model_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RATES = tuple(2 ** (np.arange(-24, 17) / 8))  # from an eighth to four
_STYLES = list(zip(model_colours(4), ["-", "--", "-.", ":"], strict=True))


class FrocDisplay:
    """Plot the share of lesions found against false marks a film, with its interval.

    Create it with :meth:`from_marks`. Draw several on one `ax` to compare detectors.

    Parameters
    ----------
    report : DataFrame
        What :func:`~skbcnet.evaluation.froc_report` returned.
    name : str, default=None
        The curve's name in the legend.

    Attributes
    ----------
    figure_ : matplotlib Figure
        The figure.
    ax_ : matplotlib Axes
        The axes.
    line_ : matplotlib Line2D
        The curve.
    band_ : matplotlib PolyCollection
        The interval at each rate of false marks.

    Examples
    --------
    >>> from skbcnet import LesionDetector
    >>> from skbcnet.datasets import make_mammograms
    >>> from skbcnet.plotting import FrocDisplay
    >>> films = make_mammograms(n_patients=2, random_state=0)
    >>> marks = LesionDetector.pretrained().detect(films.images)
    >>> display = FrocDisplay.from_marks(films.regions, marks, groups=films.patients)
    >>> display.ax_.get_xlabel()
    'False marks a film'
    """

    def __init__(self, report: pd.DataFrame, *, name: str | None = None) -> None:
        self.report = report
        self.name = name

    @classmethod
    def from_marks(
        cls,
        regions: Sequence[ArrayLike],
        marks: pd.DataFrame,
        *,
        name: str | None = None,
        ax: "Axes | None" = None,
        **options: Any,
    ) -> Self:
        """Plot a detector's marks against the true lesions.

        Parameters
        ----------
        regions : list of ndarray of shape (n_lesions, 3)
            The lesions on each film.
        marks : DataFrame
            What ``LesionDetector.detect`` returned for these films.
        name : str, default=None
            The curve's name in the legend.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.
        **options
            Passed to :func:`~skbcnet.evaluation.froc_report`; above all, `groups`.

        Returns
        -------
        display : FrocDisplay
            The plotted display.
        """
        options.setdefault("false_marks", _RATES)
        return cls(froc_report(regions, marks, **options), name=name).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw the curve.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        display : FrocDisplay
            This display, with its artists as attributes.
        """
        (ax,) = make_axes(ax, (1, 1), (5, 4))
        self.ax_, self.figure_ = ax, ax.figure
        report = self.report.sort_index()
        colour, dashes = _STYLES[len(ax.lines) % len(_STYLES)]
        (self.line_,) = ax.plot(
            report.estimate, color=colour, ls=dashes, label=self.name
        )
        self.band_ = ax.fill_between(
            report.index, report.lower, report.upper, color=colour, alpha=0.15, lw=0
        )
        ax.set_xscale("log", base=2)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.set(
            xlabel="False marks a film", ylabel="Share of lesions found", ylim=(0, 1.02)
        )
        ax.grid(True, alpha=0.3)
        if self.name:
            for text in ax.legend(loc="lower right").get_texts():
                text.set_parse_math(False)
        return self
