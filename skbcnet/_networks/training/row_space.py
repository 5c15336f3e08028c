"""Coordinates in the span of the training rows, for far more inputs than rows.

Plain descent from zero weights only ever adds multiples of training rows, and an L2
penalty removes all else from any first layer. An orthonormal basis of their span keeps
every inner product, so training needs only as many coordinates as there are rows.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy.special import chdtrc

from skbcnet._networks.encoding.inputs import Inputs
from skbcnet._networks.model import Path
from skbcnet._networks.training.rows import Rows, Sample
from skbcnet._networks.training.settings import Settings
from skbcnet._networks.training.trainer import State
from skbcnet._shared.chunks import chunks
from skbcnet._shared.description import Encoding

_WIDE = 500  # inputs; on fewer, the coordinates would save little time
_ROW_LENGTH = 5.0  # as of a row of 25 z-scores, for which the penalties are set
_FALSE_DISCOVERIES = 0.1
_LEAST_SURPRISE = 8  # nats, of all markers together, beyond the best that chance offers
_MOST_MARKERS = 50
_BLOCK = 2**19


class RowSpace:
    """The coordinates are the rows' own, times `scale`, and then any `markers`."""

    def __init__(
        self, X: np.ndarray, positions: np.ndarray, markers: np.ndarray | None
    ) -> None:
        """Without `markers`, plain descent takes exactly the same steps here."""
        self._X, self._positions = X, positions
        self._dtype = float if markers is None else X.dtype
        gram = sum(block @ block.T for _, block in self._blocks())
        squares, U = np.linalg.eigh(np.asarray(gram, float))
        lengths = np.sqrt(np.maximum(squares, 0))
        self._markers, self._scale = np.arange(0), 1.0
        if markers is not None:
            self._markers = markers
            self._scale = _ROW_LENGTH / np.sqrt(max(squares.mean(), 1))
        own = U * (lengths * self._scale)
        self.coordinates = np.c_[own, X[np.ix_(positions, self._markers)]]
        # The basis is `X.T @ self._mix`, less the directions that are only rounding.
        rounding = 8 * np.sqrt(np.finfo(self._dtype).eps) * lengths[-1]
        self._mix = self._scale * U / np.where(lengths > rounding, lengths, np.inf)

    @classmethod
    def suiting(
        cls, settings: Settings, encoding: Encoding, sample: Sample
    ) -> Self | None:
        cells, rows = sample
        n, width = len(rows.labels), len(encoding.sources)
        if settings.n_bins not in ("auto", 0):
            return None
        if not settings.is_plain and settings.standardize and width > max(_WIDE, 2 * n):
            X = Inputs(encoding, cells, True).take(rows.positions)[:, :-1]
            return cls(X, np.arange(n), _markers(X, rows))
        is_plain_descent = (
            settings.hidden_layer_sizes == ()
            and (settings.optimizer, settings.init) == ("sgd", "zeros")
            and settings.alpha != "auto"
            and not (settings.standardize or len(encoding.centres))
            and width == cells.shape[1] > 4 * n
        )
        return cls(cells, rows.positions, None) if is_plain_descent else None

    def expand(self, path: Path) -> Path:
        """The same function of the real inputs."""
        old, n = path.architecture, len(self._positions)
        new = old.with_inputs(self._X.shape[1])
        weights = np.empty(new.size, np.float32)
        weights[new.later_layers] = path.state.weights[old.later_layers]
        first, small = new.layers(weights)[0], old.layers(path.state.weights)[0]
        row_shares = (small[..., :n] @ self._mix.T).astype(self._dtype)
        for part, block in self._blocks():
            first[..., :-1][..., part] = row_shares @ block
        first[..., self._markers] += small[..., n:-1]
        first[..., -1] = small[..., -1]
        moments = np.zeros((len(path.state.moments), new.size), np.float32)
        # Layers can share out a scale, so the same prior is this penalty on each.
        alpha = path.alpha / self._scale ** (2 / len(old.shapes))
        state = State(weights, moments)
        return path._replace(architecture=new, state=state, alpha=float(alpha))

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        for part in chunks(self._X.shape[1], len(self._positions), _BLOCK):
            yield part, self._X[self._positions, part].astype(self._dtype, copy=False)


def _markers(X: np.ndarray, rows: Rows) -> np.ndarray:
    """The inputs that tell the classes apart by themselves, beyond chance.

    Among thousands, a few good ones would drown. Each is tested by the share of its
    variance that lies between the classes, under Benjamini and Hochberg's rule.
    """
    classes = (rows.labels == np.c_[np.unique(rows.labels)]).astype(np.float32)
    sizes, mean = classes.sum(axis=1), X.mean(axis=0)
    between = sizes @ np.square(classes @ X / sizes[:, None] - mean)
    total = np.einsum("ij,ij->j", X, X) - len(X) * mean**2
    patients = len(X) if rows.groups is None else len(np.unique(rows.groups))
    statistics = (patients - 1) * between / np.maximum(total, 1e-6)
    best = np.argsort(-statistics, kind="stable")[:_MOST_MARKERS]
    allowed = _FALSE_DISCOVERIES * np.arange(1, len(best) + 1) / X.shape[1]
    chances = np.maximum(chdtrc(len(sizes) - 1, statistics[best]), 1e-300)
    count = np.flatnonzero(chances <= allowed).max(initial=-1) + 1
    # A lone false marker would also fool the folds, which come after it.
    surprise = -np.log(np.minimum(chances[:count] * X.shape[1], 1)).sum()
    return best[: count if surprise >= _LEAST_SURPRISE else 0]
