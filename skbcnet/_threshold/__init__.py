"""A decision threshold that keeps a promised sensitivity."""

from skbcnet._threshold.classifier import SensitivityThresholdClassifier

__all__ = ["SensitivityThresholdClassifier"]
