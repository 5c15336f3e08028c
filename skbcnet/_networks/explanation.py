"""What each column contributes: to one prediction, and over the training rows."""

from math import comb

import numpy as np
from scipy.special import logsumexp

from skbcnet._networks.encoding.inputs import encode
from skbcnet._networks.maths.activations import ACTIVATIONS
from skbcnet._networks.maths.forward import after_first_layer, average_members
from skbcnet._shared.chunks import chunks
from skbcnet._shared.description import Description, Encoding, Layers
from skbcnet._shared.shapley import EXACT_COLUMNS, sampled_orders


def shapley_values(
    model: Description, cells: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """Each column's share `(rows, columns)` of the log-odds of each row's class.

    Each input comes from one column, so a mixture of two patients has first-layer sums
    that add up column by column, and only the later layers run for each mixture.
    """
    layers, n_columns = model.layers, cells.shape[1]
    members, _, units = layers.coefs[0].shape
    kernel = layers.coefs[0].swapaxes(0, 1).reshape(-1, members * units)
    if layers.linear is not None:
        kernel = np.c_[kernel, layers.linear]
    (typical,) = encode(model.encoding, model.typical[None])
    start = typical @ kernel
    by_column = np.argsort(model.encoding.sources, kind="stable")
    used, firsts = np.unique(model.encoding.sources[by_column], return_index=True)
    kernel = kernel[by_column]
    design = _Exact(n_columns) if n_columns <= EXACT_COLUMNS else _Sampled(n_columns)

    values = np.zeros(cells.shape)
    effects = np.zeros((n_columns, kernel.shape[1]))
    for part in chunks(len(cells), len(kernel)):
        changes = (encode(model.encoding, cells[part]) - typical)[:, by_column]
        for change, k, out in zip(changes, classes[part], values[part], strict=True):
            effects[used] = np.add.reduceat(change[:, None] * kernel, firsts)
            sums = design.mixtures(effects)
            sums += start
            out[:] = design.shares(_log_odds(layers, sums.T, k))
            out[~effects.any(axis=1)] = 0  # not a rounding error beside a typical value
    return values


def _log_odds(layers: Layers, sums: np.ndarray, target: int) -> np.ndarray:
    members, _, units = layers.coefs[0].shape
    first = sums[: members * units].reshape(members, units, -1)
    logits = after_first_layer(layers, np.ascontiguousarray(first))[-1]
    if layers.linear is not None:
        logits += sums[members * units :]
    log_p = average_members(logits).T
    others = np.delete(log_p, target, axis=0)
    return log_p[target] - (
        others[0] if len(others) == 1 else logsumexp(others, axis=0)
    )


class _Exact:
    """Every mixture of the patient's columns and the typical ones."""

    def __init__(self, n: int) -> None:
        own = np.arange(2**n)[:, None] >> np.arange(n) & 1
        # The share of orders in which just `k` others have turned before a column.
        chance = np.array([1 / (n * comb(n - 1, k)) for k in range(n)] + [0])
        sizes = own.sum(axis=1, keepdims=True)
        self._own = own.astype(float)
        self._weights = np.where(own, chance[sizes - 1], -chance[sizes])

    def mixtures(self, effects: np.ndarray) -> np.ndarray:
        return self._own @ effects

    def shares(self, log_odds: np.ndarray) -> np.ndarray:
        return log_odds @ self._weights


class _Sampled:
    """The mixtures met as the columns turn one by one, in a few orders."""

    def __init__(self, n: int) -> None:
        self._orders = sampled_orders(n)
        self._turns = self._orders.argsort(axis=1)

    def mixtures(self, effects: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(effects) + 1, len(self._orders), effects.shape[1]))
        for before, after, columns in zip(sums, sums[1:], self._orders.T, strict=False):
            np.add(before, effects[columns], out=after)  # quicker than `cumsum` here
        return sums.reshape(-1, effects.shape[1])

    def shares(self, log_odds: np.ndarray) -> np.ndarray:
        changes = np.diff(log_odds.reshape(-1, len(self._orders)), axis=0).T
        return np.take_along_axis(changes, self._turns, axis=1).mean(axis=0)


def mean_effects(
    encoding: Encoding, layers: Layers, inputs: np.ndarray, n_columns: int
) -> np.ndarray:
    """How far each column moves the logits of some rows, to first order.

    It is the gradient times the inputs' distance from their mean: for the logit of the
    likeliest class over the mean logit, averaged over the members.
    """
    *hidden, logits = after_first_layer(layers, layers.coefs[0].mT @ inputs.T)
    scores = logits.mean(axis=0)
    if layers.linear is not None:
        scores += layers.linear.T @ inputs.T
    direction = np.ones_like(scores)
    if len(scores) > 1:
        direction = (np.c_[: len(scores)] == scores.argmax(axis=0)) - 1 / len(scores)
    delta = direction
    for W, a in zip(layers.coefs[:0:-1], hidden[::-1], strict=True):
        delta = W @ delta
        ACTIVATIONS[layers.activation].chain(delta, a)
    gradient = (layers.coefs[0] @ delta).mean(axis=0)
    if layers.linear is not None:
        gradient += layers.linear @ direction
    means = np.zeros(inputs.shape[1])
    if not encoding.standardize:
        means[: len(encoding.mean)] = np.nan_to_num(encoding.mean)
    gradient *= (inputs - means).T
    slots = encoding.sources[:, None] * len(inputs) + np.arange(len(inputs))
    effects = np.bincount(slots.ravel(), gradient.ravel(), n_columns * len(inputs))
    return np.abs(effects).reshape(n_columns, -1).mean(axis=1)
