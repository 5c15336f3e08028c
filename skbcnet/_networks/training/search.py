"""Choose, on held-out folds, what `alpha="auto"` leaves open.

Every fold trains with every penalty at once, as members of one architecture. Alpha is
the precision of a prior on the weights, so the best value carries over from fewer rows,
and from narrower layers, to the final fit.
"""

from dataclasses import replace
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from skbcnet._networks.encoding.encoder import Encoder
from skbcnet._networks.encoding.inputs import Inputs
from skbcnet._networks.encoding.ramps import slope_ramps, step_ramps
from skbcnet._networks.maths.architecture import Architecture, base_logits
from skbcnet._networks.maths.forward import member_logits
from skbcnet._networks.maths.losses import encode_targets, output_count
from skbcnet._networks.maths.penalty import Penalty
from skbcnet._networks.training import defaults
from skbcnet._networks.training.batches import BatchMaker, Table
from skbcnet._networks.training.evidence import (
    Outcomes,
    Verdict,
    weigh_penalties,
    weigh_shares,
)
from skbcnet._networks.training.loop import Loop
from skbcnet._networks.training.numpy_trainer import NumpyTrainer
from skbcnet._networks.training.rows import Sample
from skbcnet._networks.training.settings import Settings
from skbcnet._networks.training.trainer import Plan, State, Trainer
from skbcnet._shared.description import Layers
from skbcnet._shared.look_alikes import look_alike_groups

USUAL_ALPHA = 4.0
_RAMPED_ALPHA = 7.0  # ramps lengthen the rows, and so call for more
_NETWORK_ALPHAS = np.geomspace(0.1, 8, 4)  # times the usual one
_LINEAR_ALPHAS = np.geomspace(0.04, 125, 6)
_LINE_INPUTS = 30  # up to which the usual penalty suits a plain linear model
_FOLDS = 3
_MOST_ROWS = 4000
_MOST_COPIES = 10  # a larger group is no one patient seen again and again
_FEW_PATIENTS = 75  # on fewer, the usual penalties would leave nothing of a network
_MOST_CUT_COLUMNS = 500  # among more, chance alone offers good cuts
_SHORT_EFFORT = 0.5  # of the final fit's epochs: enough to rank the penalties
_CLEAR = 10  # nats: a difference in loss that is no luck
# Without ramps, the layers need longer to bend, and each step is cheaper.
_SMOOTH_EFFORT = 2.5
# Where weak penalties clearly win, the network has not yet learnt all it can.
_LONG_EFFORT, _LONG_ALPHA = 4, 1 / 8


class Choice(NamedTuple):
    """What one path is to be trained with, and how it then counts."""

    alpha: float
    adaptive: bool  # whether the penalty is heavier on inputs of little use
    temperature: float = 1.0
    share: float = 1.0
    effort: float = 1  # times the usual epochs


class Search:
    """A sample of the training rows, in folds of whole patients."""

    def __init__(
        self,
        settings: Settings,
        encoder: Encoder,
        sample: Sample,
        n_classes: int,
        rng: np.random.Generator,
    ) -> None:
        self._settings, self._rng, self._n_classes = settings, rng, n_classes
        self._cells, rows = sample
        self._n_all = len(rows.labels)
        if self._n_all > _MOST_ROWS:
            chosen = rows.held_out(_MOST_ROWS / self._n_all, rng)
            rows = rows.take(chosen) if chosen.any() else rows
        self._rows = rows
        if rows.groups is None:
            groups = look_alike_groups(self._inputs(encoder)[:, :-1])
            self._rows = rows = rows._replace(groups=groups)
        self._patients = len(rows.strata()[0])
        copies = min(len(rows.labels) / self._patients, _MOST_COPIES)
        self._unit = float(rows.weights.mean()) * copies  # the weight of a patient
        self.size = ceil(self._n_all / copies)  # what the rows are worth as patients
        self._folds = rows.folds(_FOLDS, rng)
        self._held = held = self._folds >= 0
        base = base_logits(rows.class_totals(n_classes)) * settings.fit_intercept
        self._outcomes = Outcomes(
            encode_targets(rows.labels[held], output_count(n_classes)),
            (rows.weights[held] / self._unit).astype(np.float32),
            base[:, None].astype(np.float32),
        )

    def alone(self, trainer: type[Trainer], encoder: Encoder) -> Choice:
        """Choose for a network with no other path."""
        return self._choice(self._try(trainer, self._settings, encoder), 1.0)

    def paths(
        self, trainer: type[Trainer], plain: Encoder, binned: Encoder
    ) -> list[tuple[Encoder, Choice]]:
        """Choose for the network, a sum of curves and a sum of straight lines.

        Each one's inputs begin with those of the next.
        """
        settings, positions = self._settings, self._rows.positions
        linear = defaults.linear_settings(settings, len(positions))
        lines = self._try(NumpyTrainer, linear, plain, adaptive=False)
        sloped = binned
        if self._may_cut(plain):
            slopes = slope_ramps(*self._labelled_numbers(plain))
            sloped = binned.with_ramps(slopes, self._cells, positions)
        curves = self._try(NumpyTrainer, linear, sloped)
        stepped = sloped
        if self._may_cut(plain):
            steps, tree_loss = step_ramps(*self._labelled_numbers(plain))
            if tree_loss < min(lines.loss, curves.loss):  # the cuts matter together
                stepped = sloped.with_ramps(steps, self._cells, positions)

        network, effort = self._try(trainer, settings, stepped), 1.0
        matters = network.loss + _CLEAR < min(curves.loss, lines.loss)
        # Where the columns act together, ramps may only be in the way.
        if matters:
            smooth = self._try(trainer, settings, plain, effort=_SMOOTH_EFFORT)
            if smooth.loss < network.loss:
                stepped = sloped = plain
                network, curves, effort = smooth, lines, _SMOOTH_EFFORT
        weakest, weak, strong, _ = network.losses
        is_underfit = min(weakest, weak) + _CLEAR < strong and weakest < strong
        if is_underfit and network.loss < curves.loss and settings.epochs == "auto":
            longer = self._try(trainer, settings, stepped, _LONG_EFFORT, _LONG_ALPHA)
            if longer.loss < network.loss:
                network, effort = longer, _LONG_EFFORT

        crowding = len(plain.encoding.sources) / self._patients
        _, *shares = weigh_shares(self._outcomes, [network, curves, lines], crowding)
        if matters:  # the network gains more than the sums from rows beyond the sample
            shares = [share * len(positions) / self._n_all for share in shares]
        return [
            (stepped, self._choice(network, 1 - sum(shares))._replace(effort=effort)),
            (sloped, self._choice(curves, shares[0])),
            (plain, self._choice(lines, shares[1])._replace(adaptive=False)),
        ]

    def _may_cut(self, encoder: Encoder) -> bool:
        settings, numbers = self._settings, len(encoder.encoding.number_columns)
        is_wanted = settings.n_bins != 0 and settings.standardize
        return is_wanted and numbers > 0 and self._cells.shape[1] <= _MOST_CUT_COLUMNS

    def _labelled_numbers(self, encoder: Encoder) -> tuple[np.ndarray, ...]:
        rows, numbers = self._rows, encoder.encoding.number_columns
        cells = self._cells[rows.positions]
        return cells, numbers, rows.labels, rows.weights / self._unit

    def _choice(self, verdict: Verdict, share: float) -> Choice:
        # The penalty shrinks less as the rows grow, so less is left to make up for.
        sampled = len(self._rows.labels) / self._n_all
        temperature = verdict.temperature**sampled
        return Choice(verdict.alpha * self._unit, True, temperature, share)

    def _try(
        self,
        trainer: type[Trainer],
        settings: Settings,
        encoder: Encoder,
        effort: float = 1,
        strength: float = 1,
        adaptive: bool = True,
    ) -> Verdict:
        """Weigh a few penalties around `strength` times the usual one."""
        inputs, n_ramps = self._inputs(encoder), len(encoder.encoding.ramp_columns)
        width = inputs.shape[1] - 1
        # The more inputs, the less each can matter; unless the penalty picks a few.
        excess = max(1, (width - n_ramps) / defaults.USUAL_INPUTS)
        crowding = sqrt(excess) if adaptive else max(1, width / _LINE_INPUTS)
        usual = strength * USUAL_ALPHA * crowding
        factors = _LINEAR_ALPHAS
        if settings.hidden_layer_sizes != ():
            usual *= min(1, self._patients / _FEW_PATIENTS)
            usual *= _RAMPED_ALPHA / USUAL_ALPHA if n_ramps else 1
            factors, effort = _NETWORK_ALPHAS, effort * _SHORT_EFFORT
        final = defaults.architecture(settings, self.size, width, self._n_classes)
        shape, alphas = _narrowed(final, len(factors) * _FOLDS), usual * factors
        plan = defaults.plan(settings, shape, len(inputs), effort)
        logits = self._held_out_logits(trainer, plan, inputs, alphas, adaptive)
        return weigh_penalties(self._outcomes, alphas, usual, logits)

    def _held_out_logits(
        self,
        trainer: type[Trainer],
        plan: Plan,
        inputs: np.ndarray,
        alphas: np.ndarray,
        adaptive: bool,
    ) -> np.ndarray:
        """Logits `(alphas, outputs, held rows)`, each from a member that lacked it."""
        rows, folds, rng = self._rows, self._folds, self._rng
        shape = plan.architecture
        trained = rows.weights / self._unit * (folds != np.c_[:_FOLDS])
        weights = np.tile(trained, (len(alphas), 1))
        strength = np.repeat(alphas, _FOLDS) / weights.sum(axis=1)
        state = State.new(shape, self._settings, rows, rng)
        table = Table(inputs, np.arange(len(inputs)), rows.labels, weights)
        maker = BatchMaker(table, plan, rng)
        Loop(trainer, maker, state, Penalty(strength, adaptive)).run()

        blocks = shape.layers(state.weights)
        logits = np.empty((len(alphas), shape.widths[-1], len(inputs)), np.float32)
        for fold in range(_FOLDS):
            coefs = [block[fold::_FOLDS, :, :-1].mT for block in blocks]
            intercepts = [block[fold::_FOLDS, :, -1] for block in blocks]
            layers = Layers(coefs, intercepts, shape.activation, None)
            held = folds == fold
            logits[..., held] = member_logits(layers, inputs[held, :-1])
        return logits[..., self._held]

    def _inputs(self, encoder: Encoder) -> np.ndarray:
        positions, one = self._rows.positions, self._settings.fit_intercept
        return Inputs(encoder.encoding, self._cells, one).take(positions)


def _narrowed(final: Architecture, members: int) -> Architecture:
    """Members at most half as wide as the final ones."""
    inputs, *hidden, outputs = final.widths
    hidden = [ceil(width / 2) for width in hidden]
    if hidden:
        affordable = defaults.CHEAP_WEIGHTS // (members * max(inputs, 1))
        hidden[0] = min(hidden[0], max(4, outputs, affordable))
    return replace(final, widths=(inputs, *hidden, outputs), members=members)
