"""Weigh candidates by their out-of-fold log loss.

On a small table the single best candidate is mostly luck. So each choice is the mean
of the candidates under their likelihood and a broad prior: it stays near the usual
value until the rows show otherwise.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from skbcnet._networks.maths.losses import LOSSES

_LOG_TEMPERATURES = np.linspace(-0.6, 0.6, 13)
# A penalty shrinks the logits, so the usual temperature is a little below 1.
_USUAL_LOG_TEMPERATURE, _LOG_TEMPERATURE_SPREAD = -0.07, 0.14
_LOG_ALPHA_SPREAD = 0.7
_SHARES = np.array([(a, b, 8 - a - b) for a in range(9) for b in range(9 - a)]) / 8
_USUAL_SHARES, _SHARE_SPREAD = np.array([0.5, 0.2, 0.3]), 0.4
# With as many inputs as patients, a flexible path seldom wins but by chance.
_CROWDED_SHARES, _CROWDED_SPREAD = np.array([0.1, 0.0, 0.9]), 0.22
_FINER = 4  # penalties weighed for each one trained


class Outcomes(NamedTuple):
    """What the held-out rows should be predicted as."""

    targets: np.ndarray  # (outputs, rows)
    weights: np.ndarray  # (rows,): 1 for a whole patient
    base: np.ndarray  # (outputs, 1): the logits of the class frequencies

    def loss(self, distances: np.ndarray) -> np.ndarray:
        """The summed loss of logits `(..., outputs, rows)`, given less `base`."""
        logits = distances + self.base
        return LOSSES["log_loss"].value(logits, self.targets) @ self.weights


class Verdict(NamedTuple):
    alpha: float
    temperature: float
    distances: np.ndarray  # the held-out logits of this choice, less the base
    loss: float
    losses: np.ndarray  # of each penalty tried


def weigh_penalties(
    outcomes: Outcomes, alphas: np.ndarray, usual_alpha: float, logits: np.ndarray
) -> Verdict:
    """Choose a penalty, and a temperature that makes up for its shrinking.

    `logits` are `(alphas, outputs, rows)`, and the alphas are evenly spaced in log.
    """
    distances, tried = logits - outcomes.base, np.log(alphas)
    gains = np.exp(-_LOG_TEMPERATURES).tolist()
    losses = np.array([outcomes.loss(gain * distances) for gain in gains])
    fine = np.linspace(tried[0], tried[-1], _FINER * (len(alphas) - 1) + 1)
    temperatures = np.c_[_LOG_TEMPERATURES]
    posterior = _posterior(
        losses @ _interpolation(tried, fine).T,
        (fine - np.log(usual_alpha)) / _LOG_ALPHA_SPREAD,
        (temperatures - _USUAL_LOG_TEMPERATURE) / _LOG_TEMPERATURE_SPREAD,
    )
    log_alpha = posterior.sum(axis=0) @ fine
    temperature = float(np.exp(posterior.sum(axis=1) @ _LOG_TEMPERATURES))
    (mix,) = _interpolation(tried, np.array([log_alpha]))
    chosen = np.tensordot(mix, distances, 1) / temperature
    loss, alpha = float(outcomes.loss(chosen)), float(np.exp(log_alpha))
    return Verdict(alpha, temperature, chosen, loss, losses.min(axis=0))


def weigh_shares(
    outcomes: Outcomes, verdicts: list[Verdict], inputs_per_patient: float
) -> list[float]:
    """Share the logits among the network, the curves and the straight lines."""
    crowding = min(inputs_per_patient, 1)
    usual = (1 - crowding) * _USUAL_SHARES + crowding * _CROWDED_SHARES
    spread = (1 - crowding) * _SHARE_SPREAD + crowding * _CROWDED_SPREAD
    distances = np.array([verdict.distances for verdict in verdicts], np.float32)
    losses = outcomes.loss(np.tensordot(_SHARES.astype(np.float32), distances, 1))
    z_scores = (_SHARES - usual).T / spread
    return (_posterior(losses, *z_scores) @ _SHARES).tolist()


def _posterior(losses: np.ndarray, *z_scores: np.ndarray) -> np.ndarray:
    """Losses count half, as rows that share a fold's model err together."""
    return softmax(-(losses + sum(z**2 for z in z_scores)) / 2)


def _interpolation(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Weights `(wanted, known)` of straight lines between neighbours."""
    return np.maximum(1 - np.abs(wanted[:, None] - known) / (known[1] - known[0]), 0)
