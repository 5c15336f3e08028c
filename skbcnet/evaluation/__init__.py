"""Diagnostic reports, with intervals that count patients."""

from skbcnet.evaluation._cross_validation import cross_val_report
from skbcnet.evaluation._report import diagnostic_report

__all__ = ["cross_val_report", "diagnostic_report"]
