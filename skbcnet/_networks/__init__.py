"""One network with two trainers."""

from skbcnet._networks.classifier import BaseClassifier
from skbcnet._networks.keras_mlp import BreastCancerMLP
from skbcnet._networks.maths.losses import class_log_probabilities, output_count
from skbcnet._networks.scratch import ScratchNetClassifier
from skbcnet._networks.training.rows import Sample

__all__ = [
    "BaseClassifier",
    "BreastCancerMLP",
    "Sample",
    "ScratchNetClassifier",
    "class_log_probabilities",
    "output_count",
]
