"""Diagnostic reports and comparisons, with intervals that count patients."""

from skbcnet.evaluation._cross_validation import cross_val_comparison, cross_val_report
from skbcnet.evaluation._format import format_report
from skbcnet.evaluation._froc import froc_report
from skbcnet.evaluation._report import comparison_report, diagnostic_report

# isort: split
# For the figures; not public.
from skbcnet.evaluation._calibration import calibration_band as calibration_band
from skbcnet.evaluation._format import interval_text as interval_text
from skbcnet.evaluation._inputs import shared_pos_label as shared_pos_label
from skbcnet.evaluation._proportions import proportion as proportion
from skbcnet.evaluation._study import Study as Study

__all__ = [
    "comparison_report",
    "cross_val_comparison",
    "cross_val_report",
    "diagnostic_report",
    "format_report",
    "froc_report",
]
