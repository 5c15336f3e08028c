"""Coordinates in the span of the training rows, for far more columns than rows.

From zero weights, plain descent only ever adds multiples of training rows. An
orthonormal basis of their span keeps every inner product, so the same steps can be
taken in at most as many coordinates as there are rows.
"""

from collections.abc import Iterator

import numpy as np

from skbcnet._networks.training.rows import Sample
from skbcnet._networks.training.settings import Settings
from skbcnet._shared.chunks import chunks


class RowSpace:
    def __init__(self, X: np.ndarray, positions: np.ndarray) -> None:
        self._X, self._positions = X, positions
        gram = sum(block @ block.T for _, block in self._blocks())
        squares, U = np.linalg.eigh(gram)
        lengths = np.sqrt(np.maximum(squares, 0))
        self.coordinates = U * lengths
        # The basis is `X.T @ self._mix`, less the directions that are only rounding.
        self._mix = U / np.where(lengths > 1e-7 * lengths[-1], lengths, np.inf)

    @staticmethod
    def suits(settings: Settings, sample: Sample) -> bool:
        return (
            sample.X.shape[1] > 4 * len(sample.rows.labels)
            and settings.hidden_layer_sizes == ()
            and (settings.optimizer, settings.init) == ("sgd", "zeros")
            and settings.alpha != "auto"
            and not settings.standardize
        )

    def expand(self, coefs: np.ndarray) -> np.ndarray:
        """Turn `(members, coordinates, units)` into `(members, columns, units)`."""
        row_shares = self._mix @ coefs
        expanded = np.empty((len(coefs), self._X.shape[1], coefs.shape[2]))
        for part, block in self._blocks():
            expanded[:, part] = block.T @ row_shares
        return expanded

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        for part in chunks(self._X.shape[1], len(self._positions), 2**19):
            yield part, self._X[self._positions, part].astype(np.float64)
