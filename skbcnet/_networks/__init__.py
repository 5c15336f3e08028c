"""One network with two trainers."""

from skbcnet._networks.classifier import BaseClassifier
from skbcnet._networks.keras_mlp import BreastCancerMLP
from skbcnet._networks.maths.forward import softmax_layer
from skbcnet._networks.maths.losses import class_log_probabilities, output_count
from skbcnet._networks.maths.scaling import CLIP, Z_LIMIT, divisors
from skbcnet._networks.network import BaseNetwork
from skbcnet._networks.scratch import ScratchNetClassifier
from skbcnet._networks.training.rows import Sample

__all__ = [
    "CLIP",
    "Z_LIMIT",
    "BaseClassifier",
    "BaseNetwork",
    "BreastCancerMLP",
    "Sample",
    "ScratchNetClassifier",
    "class_log_probabilities",
    "divisors",
    "output_count",
    "softmax_layer",
]
