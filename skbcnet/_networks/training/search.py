"""Choose the penalty and the temperature on out-of-fold loss."""

from dataclasses import replace
from math import ceil, sqrt

import numpy as np

from skbcnet._networks.maths.architecture import Architecture
from skbcnet._networks.maths.forward import member_logits
from skbcnet._networks.maths.losses import LOSSES, encode_targets
from skbcnet._networks.maths.penalty import Penalty
from skbcnet._networks.training.batches import BatchMaker, Table
from skbcnet._networks.training.loop import Loop
from skbcnet._networks.training.rows import Rows
from skbcnet._networks.training.settings import CHEAP_STACK, Settings
from skbcnet._networks.training.trainer import Plan, State, Trainer

_USUAL_ALPHA = 3.0
_ALPHAS = np.array([0.3, 1.5, 7.5, 37.5])
_LOG_TEMPERATURES = np.linspace(-1.0, 1.0, 11)
_FOLDS = 3
_MAX_ROWS = 4000

# The cubic through the tried log alphas, read off on a finer grid.
_LOG_ALPHAS = np.log(np.geomspace(_ALPHAS[0], _ALPHAS[-1], 25))
_INTERPOLATE = np.vander(_LOG_ALPHAS, 4) @ np.linalg.inv(np.vander(np.log(_ALPHAS)))


def usual_penalty(rows: Rows) -> tuple[float, float]:
    """Alpha and the temperature where there is nothing to choose them on."""
    return _USUAL_ALPHA * float(rows.weights.mean()), 1.0


def choose_penalty(
    trainer: type[Trainer],
    settings: Settings,
    final: Plan,
    inputs: np.ndarray,
    rows: Rows,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Return alpha and the temperature that makes up for its shrinking of the logits.

    Every fold trains with every candidate in one stack. Alpha is the precision of a
    prior on the weights, so the best value carries over from fewer rows, and from
    narrower layers, to the final fit.
    """
    n_all, unit = len(inputs), rows.weights.mean()
    if n_all > _MAX_ROWS:
        sample = rows.held_out(_MAX_ROWS / n_all, rng)
        if sample.any():
            inputs, rows = inputs[sample], rows.take(sample)
    folds = rows.folds(_FOLDS, rng)
    stack = _narrow_stack(final.architecture)
    # Chance correlations grow with the root of the features, and so must the penalty;
    # but on a handful of rows the largest would leave nothing of the network.
    scale = sqrt(max(1, stack.widths[0] / 100)) * min(1, len(inputs) / 2 / _ALPHAS[-1])
    weights = rows.weights / unit

    plan = settings.plan(stack, len(inputs))
    plan = replace(plan, epochs=ceil(plan.epochs / 2))
    fold_weights = np.tile(weights * (folds != np.c_[:_FOLDS]), (len(_ALPHAS), 1))
    strength = np.repeat(_ALPHAS * scale, _FOLDS) / fold_weights.sum(axis=1)
    state = State.new(plan, settings.init, rows, rng)
    maker = BatchMaker(Table(inputs, rows.labels, fold_weights), plan, rng)
    Loop(trainer, maker, state, Penalty(strength, adaptive=True)).run()

    losses = _out_of_fold_losses(stack, state, inputs, rows.labels, weights, folds)
    log_alpha, log_temperature = _posterior_mean(losses)
    # The penalty shrinks less as the rows grow, so less is left to make up for.
    log_temperature *= len(inputs) / n_all
    return float(np.exp(log_alpha) * scale * unit), float(np.exp(log_temperature))


def _narrow_stack(final: Architecture) -> Architecture:
    """A member for each candidate and fold, at most half as wide as the final ones."""
    features, *hidden, outputs = final.widths
    members = len(_ALPHAS) * _FOLDS
    hidden = [ceil(width / 2) for width in hidden]
    if hidden:
        hidden[0] = min(hidden[0], max(4, outputs, CHEAP_STACK // (members * features)))
    return replace(final, widths=(features, *hidden, outputs), members=members)


def _out_of_fold_losses(
    stack: Architecture,
    state: State,
    inputs: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
) -> np.ndarray:
    """The summed log loss of each candidate at each temperature."""
    layers = stack.layers(state.weights)
    sharpen = np.exp(-_LOG_TEMPERATURES, dtype=np.float32).reshape(-1, 1, 1)
    losses = np.zeros((len(_ALPHAS), len(sharpen)))
    for fold in range(_FOLDS):
        held = folds == fold
        coefs = [layer[fold::_FOLDS, :, :-1].mT for layer in layers]
        intercepts = [layer[fold::_FOLDS, :, -1] for layer in layers]
        logits = member_logits(inputs[held, :-1], coefs, intercepts, stack.activation)
        targets = encode_targets(labels[held], stack.widths[-1])
        row_losses = LOSSES["log_loss"].value(logits[:, None] * sharpen, targets)
        losses += row_losses @ weights[held]
    return losses


def _posterior_mean(losses: np.ndarray) -> tuple[float, float]:
    """Average the candidates by their evidence, under a broad prior.

    The single best candidate is mostly noise on a small table. The average stays near
    the usual values until the rows show otherwise; the evidence is halved because
    rows that share a fold model do not err independently.
    """
    surprise = (
        _INTERPOLATE @ losses
        + (_LOG_ALPHAS[:, None] - np.log(_USUAL_ALPHA)) ** 2
        + ((_LOG_TEMPERATURES + 0.1) / 0.25) ** 2
    )
    posterior = np.exp((surprise.min() - surprise) / 2)
    posterior /= posterior.sum()
    by_alpha, by_temperature = posterior.sum(axis=1), posterior.sum(axis=0)
    return by_alpha @ _LOG_ALPHAS, by_temperature @ _LOG_TEMPERATURES
