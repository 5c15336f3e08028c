"""Weigh candidates by their out-of-fold log loss.

On a small table the single best candidate is mostly luck. So each choice is the mean
of the candidates under their likelihood and a broad prior: it stays near the usual
value until the rows show otherwise.
"""

from typing import NamedTuple

import numpy as np

from skbcnet._networks.maths.losses import LOSSES

_LOG_TEMPERATURES = np.linspace(-1.0, 1.0, 9)
# A penalty shrinks the logits, so the usual temperature is a little below 1.
_USUAL_LOG_TEMPERATURE, _LOG_TEMPERATURE_SPREAD = -0.05, 0.25
_LOG_ALPHA_SPREAD = 1.0
_SHARES = np.linspace(0, 1, 5)
_USUAL_SHARE, _SHARE_SPREAD = 0.35, 0.3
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
    partner_share: float
    distances: np.ndarray  # the held-out logits of this choice, less the base
    loss: float


def weigh(
    outcomes: Outcomes,
    alphas: np.ndarray,
    usual_alpha: float,
    logits: np.ndarray,
    partner: np.ndarray | None = None,
) -> Verdict:
    """Choose a penalty, a temperature and a share for the `partner`'s distances.

    `logits` are `(alphas, outputs, rows)`, and the alphas are evenly spaced in log.
    """
    distances, log_alphas = logits - outcomes.base, np.log(alphas)
    shares = np.zeros(1) if partner is None else _SHARES
    other = 0 if partner is None else partner
    gains = np.exp(-_LOG_TEMPERATURES, dtype=np.float32).reshape(-1, 1, 1, 1)
    losses = np.array(  # (shares, temperatures, alphas)
        [
            outcomes.loss(gains * ((1 - share) * distances + share * other))
            for share in shares.tolist()
        ]
    )
    fine = np.linspace(log_alphas[0], log_alphas[-1], _FINER * (len(alphas) - 1) + 1)
    # Surprise is twice the negative log posterior. The losses count half, because
    # rows that share a fold's model do not err independently.
    surprise = (
        LIK * losses @ _interpolation(log_alphas, fine).T
        + ((fine - np.log(usual_alpha)) / _LOG_ALPHA_SPREAD) ** 2
        + np.c_[(_LOG_TEMPERATURES - _USUAL_LOG_TEMPERATURE) / _LOG_TEMPERATURE_SPREAD]
        ** 2
        + ((shares[:, None, None] - _USUAL_SHARE) / _SHARE_SPREAD) ** 2
    )
    posterior = np.exp((surprise.min() - surprise) / 2)
    posterior /= posterior.sum()
    share = float(posterior.sum(axis=(1, 2)) @ shares)
    temperature = float(np.exp(posterior.sum(axis=(0, 2)) @ _LOG_TEMPERATURES))
    log_alpha = posterior.sum(axis=(0, 1)) @ fine

    mix = _interpolation(log_alphas, np.array([log_alpha]))[0].astype(np.float32)
    own = np.tensordot(mix, distances, 1)
    chosen = ((1 - share) * own + share * other) / temperature
    loss = float(outcomes.loss(chosen))
    return Verdict(float(np.exp(log_alpha)), temperature, share, chosen, loss)


LIK = 1.0


def _interpolation(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Weights `(wanted, known)` of straight lines between neighbours."""
    return np.maximum(1 - np.abs(wanted[:, None] - known) / (known[1] - known[0]), 0)
