"""Choose, on held-out folds, what `alpha="auto"` leaves open.

Every fold trains with every penalty at once, as members of one architecture. Alpha is
the precision of a prior on the weights, so the best value carries over from fewer rows,
and from narrower layers, to the final fit.
"""

from dataclasses import replace
from math import ceil, sqrt
from typing import Any, NamedTuple

import numpy as np

from skbcnet._networks.encoding.encoder import Encoder
from skbcnet._networks.encoding.inputs import Inputs
from skbcnet._networks.encoding.ramps import step_ramps
from skbcnet._networks.maths.architecture import Architecture, base_logits
from skbcnet._networks.maths.forward import member_logits
from skbcnet._networks.maths.losses import encode_targets, output_count
from skbcnet._networks.maths.penalty import Penalty
from skbcnet._networks.training import defaults
from skbcnet._networks.training.batches import BatchMaker, Table
from skbcnet._networks.training.evidence import Outcomes, Verdict, weigh
from skbcnet._networks.training.loop import Loop
from skbcnet._networks.training.numpy_trainer import NumpyTrainer
from skbcnet._networks.training.rows import Sample
from skbcnet._networks.training.settings import Settings
from skbcnet._networks.training.trainer import State, Trainer
from skbcnet._shared.description import Layers
from skbcnet._shared.look_alikes import look_alike_groups

USUAL_ALPHA = 3.0
_USUAL_NETWORK_ALPHA = 5.0
_NETWORK_ALPHAS = np.array([0.6, 2.4, 9.6, 38.4])
_LINEAR_ALPHAS = np.array([0.12, 0.6, 3, 15, 75, 375])
_FOLDS = 3
_MOST_ROWS = 4000
_MOST_COPIES = 10  # a larger group is no one patient seen again and again
_FEW_PATIENTS = 75  # on fewer, the usual penalties would leave nothing of a network
_COST_OF_STEP = 3.0  # nats; its place was chosen on the rows that then score it
_MOST_STEPPED_COLUMNS = 500  # among more, chance alone offers good cuts
_LONG_EFFORT, _LONG_ALPHA = 4, 1 / 16
LIN_ADAPT = False
SEARCH_EFFORT = 0.5


class Choice(NamedTuple):
    alpha: float
    temperature: float = 1.0
    linear_share: float = 0.0
    effort: float = 1  # times the usual epochs


def linear_settings(settings: Settings) -> Settings:
    """Those of the linear path: the user's, less what is about the hidden layers."""
    auto: Any = dict.fromkeys(["batch_size", "epochs", "n_estimators"], "auto")
    return replace(settings, hidden_layer_sizes=(), dropout=0.0, **auto)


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
        self._folds = rows.folds(_FOLDS, rng)
        self._held = held = self._folds >= 0
        base = base_logits(rows.class_totals(n_classes)) * settings.fit_intercept
        self._outcomes = Outcomes(
            encode_targets(rows.labels[held], output_count(n_classes)),
            (rows.weights[held] / self._unit).astype(np.float32),
            base[:, None].astype(np.float32),
        )
        self._linear: Verdict | None = None

    def linear_path(self, encoder: Encoder) -> tuple[Encoder, Choice]:
        """Choose for the linear path, and add steps if they earn their keep there."""
        settings, rows = linear_settings(self._settings), self._rows
        best = self._try(NumpyTrainer, settings, encoder)
        numbers = encoder.encoding.number_columns
        may_step = settings.n_bins != 0 and settings.standardize
        if may_step and len(numbers) and self._cells.shape[1] <= _MOST_STEPPED_COLUMNS:
            cells, weights = self._cells[rows.positions], rows.weights / self._unit
            steps = step_ramps(cells, numbers, rows.labels, weights)
            cost = _COST_OF_STEP * len(steps.columns)
            if 0 < cost < best.loss:
                stepped = encoder.with_ramps(steps, self._cells, rows.positions)
                other = self._try(NumpyTrainer, settings, stepped)
                if other.loss + cost < best.loss:
                    encoder, best = stepped, other
        self._linear = best
        return encoder, self._choice(best)

    def network(self, trainer: type[Trainer], encoder: Encoder) -> Choice:
        """Choose for the network, beside the linear path if there is one."""
        best = self._try(trainer, self._settings, encoder)
        if self._wants_more:
            longer = self._try(trainer, self._settings, encoder, long=True)
            if longer.loss < best.loss:
                return self._choice(longer, _LONG_EFFORT)
        return self._choice(best)

    def _choice(self, verdict: Verdict, effort: float = 1) -> Choice:
        # The penalty shrinks less as the rows grow, so less is left to make up for.
        sampled = len(self._rows.labels) / self._n_all
        temperature = verdict.temperature**sampled
        return Choice(
            verdict.alpha * self._unit, temperature, verdict.partner_share, effort
        )

    def _try(
        self,
        trainer: type[Trainer],
        settings: Settings,
        encoder: Encoder,
        long: bool = False,
    ) -> Verdict:
        inputs, is_linear = self._inputs(encoder), settings.hidden_layer_sizes == ()
        width = inputs.shape[1] - 1
        plain_width = width - len(encoder.encoding.ramp_columns)
        # Chance correlations grow with the root of the inputs, and so must the penalty.
        scale = sqrt(max(1, plain_width / defaults.USUAL_INPUTS))
        if is_linear:
            alphas, usual = _LINEAR_ALPHAS * scale, USUAL_ALPHA * scale
        else:
            scale *= min(1, self._patients / _FEW_PATIENTS) * (
                _LONG_ALPHA if long else 1
            )
            alphas, usual = _NETWORK_ALPHAS * scale, _USUAL_NETWORK_ALPHA * scale
        final = defaults.architecture(settings, self._n_all, width, self._n_classes)
        shape = _narrowed(final, len(alphas) * _FOLDS)
        effort = (1 if is_linear else SEARCH_EFFORT) * (_LONG_EFFORT if long else 1)
        logits = self._held_out_logits(trainer, settings, shape, effort, inputs, alphas)
        partner = None if is_linear or not self._linear else self._linear.distances
        verdict = weigh(self._outcomes, alphas, usual, logits, partner)
        losses = self._outcomes.loss(logits - self._outcomes.base)
        # No sign of overfitting: the weakest penalties beat the usual one clearly.
        is_clear = losses[:2].min() + WANT < losses[2] and losses[0] < losses[2]
        self._wants_more = not is_linear and is_clear and verdict.partner_share < 0.25
        return verdict

    def _held_out_logits(
        self,
        trainer: type[Trainer],
        settings: Settings,
        shape: Architecture,
        effort: float,
        inputs: np.ndarray,
        alphas: np.ndarray,
    ) -> np.ndarray:
        """Logits `(alphas, outputs, held rows)`, each from a member that lacked it."""
        rows, folds, rng = self._rows, self._folds, self._rng
        plan = defaults.plan(settings, shape, len(inputs), effort)
        trained = rows.weights / self._unit * (folds != np.c_[:_FOLDS])
        weights = np.tile(trained, (len(alphas), 1))
        strength = np.repeat(alphas, _FOLDS) / weights.sum(axis=1)
        state = State.new(plan, settings.init, rows, rng)
        maker = BatchMaker(Table(inputs, rows.labels, weights), plan, rng)
        adaptive = (
            self._settings.hidden_layer_sizes == settings.hidden_layer_sizes
            or LIN_ADAPT
        )
        Loop(trainer, maker, state, Penalty(strength, adaptive)).run()

        blocks = shape.layers(state.weights)
        logits = np.empty((len(alphas), shape.widths[-1], len(inputs)), np.float32)
        for fold in range(_FOLDS):
            coefs = [block[fold::_FOLDS, :, :-1].mT for block in blocks]
            intercepts = [block[fold::_FOLDS, :, -1] for block in blocks]
            layers, held = (
                Layers(coefs, intercepts, shape.activation, None),
                folds == fold,
            )
            logits[..., held] = member_logits(layers, inputs[held, :-1])
        return logits[..., self._held]

    def _inputs(self, encoder: Encoder) -> np.ndarray:
        positions, one = self._rows.positions, self._settings.fit_intercept
        return Inputs(encoder.encoding, self._cells, positions, one).array()


WANT = 10


def _narrowed(final: Architecture, members: int) -> Architecture:
    """Members at most half as wide as the final ones."""
    inputs, *hidden, outputs = final.widths
    hidden = [ceil(width / 2) for width in hidden]
    if hidden:
        affordable = defaults.CHEAP_WEIGHTS // (members * max(inputs, 1))
        hidden[0] = min(hidden[0], max(4, outputs, affordable))
    return replace(final, widths=(inputs, *hidden, outputs), members=members)
