"""The L2 penalty on each weight."""

from typing import NamedTuple

import numpy as np

from skbcnet._networks.maths.architecture import Architecture

_FLOOR = 0.1  # of the average use; it caps an idle input's penalty at 3.3 times


class Penalty(NamedTuple):
    strength: float | np.ndarray  # for all members, or for each
    adaptive: bool  # heavier on the features that a member makes little use of

    def decay(self, architecture: Architecture, weights: np.ndarray) -> np.ndarray:
        """The strength for each of the flat weights; intercepts go free."""
        decay = np.zeros(architecture.size, np.float32)
        layers = architecture.layers(decay)
        for layer in layers:
            layer[..., :-1] = np.reshape(self.strength, (-1, 1, 1))
        if self.adaptive:
            first = architecture.layers(weights)[0][..., :-1]
            layers[0][..., :-1] *= feature_factors(first)
        return decay


def feature_factors(kernel: np.ndarray) -> np.ndarray:
    """The penalty on each feature of a kernel `(members, units, features)`.

    It is 1 for a feature in average use. Reweighting L2 by the inverse norm of a
    feature's weights descends a group lasso, smoothed here so that none is shut out.
    """
    use = np.square(kernel, dtype=float).sum(axis=1, keepdims=True)
    use += np.finfo(np.float32).tiny  # all-zero weights are in average use
    return np.sqrt((1 + _FLOOR) / (_FLOOR + use / use.mean(axis=2, keepdims=True)))
