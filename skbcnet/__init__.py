"""Neural networks for breast-cancer data, as scikit-learn estimators.

Research software, not a medical device.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skbcnet import datasets, evaluation, plotting, recipes
    from skbcnet._keras_mlp import BreastCancerMLP
    from skbcnet._onnx import to_onnx
    from skbcnet._scikeras import SciKerasClassifier
    from skbcnet._scratch import ScratchNetClassifier
    from skbcnet._threshold import SensitivityThresholdClassifier
    from skbcnet._vectorizer import PGMImageVectorizer

__version__ = "0.1.0"

__all__ = [
    "BreastCancerMLP",
    "PGMImageVectorizer",
    "SciKerasClassifier",
    "ScratchNetClassifier",
    "SensitivityThresholdClassifier",
    "datasets",
    "evaluation",
    "plotting",
    "recipes",
    "to_onnx",
]

# Loaded on first use, so that a table model never pays for the image libraries.
_HOMES = {
    "BreastCancerMLP": "_keras_mlp",
    "PGMImageVectorizer": "_vectorizer",
    "SciKerasClassifier": "_scikeras",
    "ScratchNetClassifier": "_scratch",
    "SensitivityThresholdClassifier": "_threshold",
    "to_onnx": "_onnx",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
