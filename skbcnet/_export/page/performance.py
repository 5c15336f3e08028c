"""A report as a table for readers who are no statisticians."""

from typing import Any

import numpy as np
import pandas as pd

_PERCENT, _DECIMAL = "{:.1%}", "{:z.3f}"
_METRICS = {
    "sensitivity": ("Sensitivity", "of the positive cases are found", _PERCENT),
    "specificity": ("Specificity", "of the other cases are cleared", _PERCENT),
    "ppv": ("Positive predictive value", "of positive answers are right", _PERCENT),
    "npv": ("Negative predictive value", "of negative answers are right", _PERCENT),
    "accuracy": ("Accuracy", "of all answers are right", _PERCENT),
    "majority_baseline": (
        "Accuracy without a model",
        "by always giving the commonest answer",
        _PERCENT,
    ),
    "roc_auc": ("Area under the ROC curve", "0.5 is chance, 1 is perfect", _DECIMAL),
    "calibration_slope": (
        "Calibration slope",
        "1 is ideal; below it, the risks are too extreme",
        _DECIMAL,
    ),
}


def performance(report: Any, classes: dict[Any, str]) -> dict[str, Any]:
    """The main metrics, in a group for each subgroup and class of the report."""
    columns = ["estimate", "lower", "upper"]
    if not isinstance(report, pd.DataFrame) or not set(columns) <= set(report):
        raise ValueError(
            "report must be a DataFrame from diagnostic_report or cross_val_report."
        )
    levels = report.index.names[:-1]
    if "model" in levels:
        raise ValueError("report compares models. Pass one, as report.loc[name].")
    groups: dict[str, list[tuple[str, ...]]] = {}
    for key, estimate, lower, upper in report[columns].itertuples():
        *parts, metric = key if levels else [key]
        if metric in _METRICS and np.isfinite(estimate):
            name, meaning, form = _METRICS[metric]
            interval = f"{form} to {form}".format(lower, upper) * bool(lower <= upper)
            heading = ", ".join(
                classes.get(part, str(part)) if level == "positive class" else str(part)
                for level, part in zip(levels, parts, strict=True)
            )
            row = name, form.format(estimate), interval, meaning
            groups.setdefault(heading, []).append(row)
    if not groups:
        raise ValueError(f"report holds none of the metrics {list(_METRICS)}.")
    confidence = report.attrs.get("confidence")
    level = "Interval" if confidence is None else f"{100 * confidence:g}% interval"
    return {"groups": groups, "interval": level}
