"""Figures, as scikit-learn Display classes. Drawing them needs `skbcnet[plot]`."""

from skbcnet.plotting._diagnostic import DiagnosticDisplay
from skbcnet.plotting._explanation import ExplanationDisplay
from skbcnet.plotting._film import MammogramDisplay
from skbcnet.plotting._forest import ForestDisplay
from skbcnet.plotting._froc import FrocDisplay
from skbcnet.plotting._training import TrainingCurveDisplay

__all__ = [
    "DiagnosticDisplay",
    "ExplanationDisplay",
    "ForestDisplay",
    "FrocDisplay",
    "MammogramDisplay",
    "TrainingCurveDisplay",
]
