"""Neural networks for breast-cancer data, as scikit-learn estimators.

Research software, not a medical device.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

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
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
