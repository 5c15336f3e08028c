"""Diagnostic reports, with intervals that count patients."""

from skbcnet.evaluation._cross_validation import cross_val_report

# For the figures; not public.
from skbcnet.evaluation._inputs import one_against_rest as one_against_rest
from skbcnet.evaluation._proportions import proportion as proportion
from skbcnet.evaluation._report import diagnostic_report

__all__ = ["cross_val_report", "diagnostic_report"]
