"""Which class an export speaks of, and from what score it gives it."""

from typing import Any

import numpy as np

from skbcnet._shared.labels import positive_index


def shown_class(classes: np.ndarray, pos_label: Any) -> int | None:
    """Its position, or None for each patient's likeliest of more than two.

    Where the labels do not say which is the disease, the second will do, since the
    class is named beside its probability.
    """
    try:
        return positive_index(classes, pos_label)
    except ValueError:
        if pos_label is not None:
            raise
        return 1 if len(classes) == 2 else None


def lowered(threshold: float, log_odds: float) -> float:
    """A threshold is a positive patient's own score, which rounding must not lose."""
    return threshold * (1 - log_odds * (1 - threshold))
