"""A report as the text of a paper's table."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
import pandas as pd

from skbcnet._shared.checks import check_choice, check_number


def format_report(
    report: pd.DataFrame, metrics: Sequence[str] | None = None, *, digits: int = 2
) -> pd.DataFrame:
    """Write each estimate and its interval as one cell of text.

    Parameters
    ----------
    report : DataFrame
        Any report or comparison of this module.
    metrics : sequence of str, default=None
        The rows to keep; by default all.
    digits : int, default=2
        The number of decimals. Counts get none.

    Returns
    -------
    DataFrame
        Text for `to_html`, `to_excel` or `to_latex(escape=True)`. What is not defined
        is left empty.

    Examples
    --------
    >>> from skbcnet.evaluation import diagnostic_report, format_report
    >>> report = diagnostic_report([1] * 20 + [0] * 30, [0.9] * 23 + [0.2] * 27)
    >>> format_report(report, ["false_positives", "specificity"])
                         estimate (95% CI)
    positive class: 1
    false_positives             3 (1 to 8)
    specificity        0.90 (0.74 to 0.97)
    """
    digits = check_number("digits", digits, Integral, "[0, 16)")
    if metrics is not None:
        metrics = [metrics] if isinstance(metrics, str) else list(metrics)
        names = report.index.get_level_values(-1)
        for metric in metrics:
            check_choice("metrics", metric, names.unique())
        report = report[names.isin(metrics)]
    decimals = [
        0 if str(name).startswith(("true_", "false_")) else digits
        for name in report.index.get_level_values(-1)
    ]
    confidence = report.attrs.get("confidence")
    level = "CI" if confidence is None else f"{100 * confidence:g}% CI"
    table = report.filter(["n_rows", "n_patients", "n_positives"])
    for name, prefix in ("estimate", ""), ("difference", "difference_"):
        if name in report:
            columns = report[name], report[f"{prefix}lower"], report[f"{prefix}upper"]
            table = table.assign(
                **{f"{name} ({level})": [*map(interval_text, *columns, decimals)]}
            )
    if "p_value" in report:
        table = table.assign(p=[*map(_p_text, report.p_value)])
    return table.assign(**report.filter(["note"]))


def interval_text(estimate: float, lower: float, upper: float, digits: int) -> str:
    """Give "0.74 (0.71 to 0.77)", or as much of it as is defined."""
    if np.isnan(estimate):
        return ""
    text = f"{estimate:z.{digits}f}"
    if np.isnan(lower):
        return text
    # A limit keeps its sign, which says whether the interval holds zero.
    return f"{text} ({lower:.{digits}f} to {upper:.{digits}f})"


def _p_text(p_value: float) -> str:
    if np.isnan(p_value):
        return ""
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
