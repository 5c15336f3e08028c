"""One fit, from checked rows to a model: encode, choose, train."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from skbcnet._networks.encoding.encoder import Encoder
from skbcnet._networks.encoding.inputs import Inputs
from skbcnet._networks.encoding.ramps import quantile_ramps
from skbcnet._networks.maths.architecture import base_logits
from skbcnet._networks.maths.penalty import Penalty
from skbcnet._networks.model import Model, Path
from skbcnet._networks.prediction import log_probabilities
from skbcnet._networks.training import defaults
from skbcnet._networks.training import search as _s
from skbcnet._networks.training.batches import BatchMaker, Table
from skbcnet._networks.training.history import Scores, with_progress_bar
from skbcnet._networks.training.loop import Loop
from skbcnet._networks.training.numpy_trainer import NumpyTrainer
from skbcnet._networks.training.row_space import RowSpace
from skbcnet._networks.training.rows import Sample
from skbcnet._networks.training.search import (
    USUAL_ALPHA,
    Choice,
    Search,
    linear_settings,
)
from skbcnet._networks.training.settings import Settings
from skbcnet._networks.training.trainer import Plan, State, Trainer
from skbcnet._shared.description import Encoding, Schema


class Result(NamedTuple):
    model: Model
    plan: Plan
    scores: list[Scores]
    choice: Choice | None = None  # of a new model


@dataclass(frozen=True)
class Fit:
    trainer: type[Trainer]
    settings: Settings
    schema: Schema
    sample: Sample
    validation: Sample | None
    n_classes: int
    stream_weight: float | None  # in a stream, the weight of all its rows so far
    rng: np.random.Generator

    def start(self) -> Result:
        """Train a new model."""
        settings, n_columns = self.settings, self.sample.X.shape[1]
        blank = Encoder.blank(n_columns, settings.standardize, self._streams)
        encoder = self._encoder(blank, frozen=False)
        if self.validation is None and not self._streams:
            space = RowSpace.suiting(settings, encoder.encoding, self.sample)
            if space is not None:
                return self._start_in(space, encoder)
        model, choice = self._choose(encoder)
        return self._train(model, choice.effort)._replace(choice=choice)

    def resume(self, model: Model) -> Result:
        """Go on training. A stream's encoder follows its rows; a warm start's stays."""
        encoder = self._encoder(model.encoder, frozen=not self._streams)
        model = model.with_encoder(encoder)
        if self.settings.alpha != "auto" and model.linear is None:
            model = model._replace(network=model.network._replace(gain=1.0))
        if self.settings.alpha != "auto":
            network = model.network._replace(alpha=self.settings.alpha)
            model = model._replace(network=network)
        return self._train(model, effort=1)

    @property
    def _streams(self) -> bool:
        return self.stream_weight is not None

    def _encoder(self, encoder: Encoder, frozen: bool) -> Encoder:
        cells, rows = self.sample
        grown = encoder.grown(self.schema, cells, rows.positions)
        return grown.updated(cells, rows.positions, frozen)

    def _start_in(self, space: RowSpace, encoder: Encoder) -> Result:
        """Train on the rows' coordinates, and give the weights in the real inputs."""
        rows = self.sample.rows
        in_order = rows._replace(positions=np.arange(len(rows.labels)))
        inner = replace(
            self,
            settings=replace(self.settings, standardize=False),
            schema=Schema({}, {}, []),
            sample=Sample(space.coordinates, in_order),
        )
        blank = Encoder.blank(space.coordinates.shape[1], False, False)
        model, choice = inner._choose(inner._encoder(blank, frozen=False))
        model, plan, scores, _ = inner._train(model, choice.effort)
        network = space.expand(model.network)
        linear = model.linear and space.expand(model.linear)
        return Result(Model(encoder, network, linear, model.base), plan, scores, choice)

    def _choose(self, encoder: Encoder) -> tuple[Model, Choice]:
        """An untrained model, with its ramps, penalties and gains settled."""
        settings, rows, linear = self.settings, self.sample.rows, None
        if settings.alpha != "auto":
            encoder, choice = self._with_bins(encoder), Choice(settings.alpha)
        elif self._streams:  # which has no folds to choose on
            usual = USUAL_ALPHA * float(rows.weights.mean())
            encoder, choice = self._with_bins(encoder), Choice(usual)
        else:
            search = Search(settings, encoder, self.sample, self.n_classes, self.rng)
            if not settings.is_plain:
                encoder, own = search.linear_path(encoder)
                own_settings, gain = linear_settings(settings), 1 / own.temperature
                linear = self._path(own_settings, encoder, own.alpha, gain)
            encoder = self._with_bins(encoder)
            choice = search.network(self.trainer, encoder)

        share, temperature = choice.linear_share, choice.temperature
        network = self._path(settings, encoder, choice.alpha, (1 - share) / temperature)
        if linear is not None:
            linear = linear._replace(gain=linear.gain * share / temperature)
        base = base_logits(rows.class_totals(self.n_classes)) * settings.fit_intercept
        return Model(encoder, network, linear, base), choice

    def _with_bins(self, encoder: Encoder) -> Encoder:
        cells, rows = self.sample
        numbers = encoder.encoding.number_columns
        n_bins = defaults.n_bins(self.settings, len(rows.labels), len(numbers))
        if n_bins < 2:
            return encoder
        ramps = quantile_ramps(cells[encoder.sample(rows.positions)], numbers, n_bins)
        return encoder.with_ramps(ramps, cells, rows.positions)

    def _path(
        self, settings: Settings, encoder: Encoder, alpha: float, gain: float
    ) -> Path:
        rows, inputs = self.sample.rows, len(encoder.encoding.sources)
        n = len(rows.labels)
        shape = defaults.architecture(settings, n, inputs, self.n_classes)
        state = State.new(
            defaults.plan(settings, shape, n), settings.init, rows, self.rng
        )
        return Path(shape, state, alpha, gain)

    def _train(self, model: Model, effort: float) -> Result:
        settings, encoding = self.settings, model.encoder.encoding
        if model.linear is not None:
            own = linear_settings(settings)
            loop, _ = self._loop(
                NumpyTrainer, own, encoding, model.linear, 1, _s.LIN_ADAPT
            )
            loop.run()
            model = model._replace(linear=model.linear._replace(state=loop.state))

        adaptive = settings.alpha == "auto"
        loop, plan = self._loop(
            self.trainer, settings, encoding, model.network, effort, adaptive
        )
        if self.validation is None:
            epochs = loop.epochs()
        else:
            patience = settings.patience if settings.early_stopping else None
            validate = partial(_validate, model, self.validation)
            epochs = loop.validated_epochs(validate, patience)
        if settings.verbose:
            epochs = with_progress_bar(epochs, plan.epochs)
        scores = list(epochs)
        network = model.network._replace(state=loop.state)
        return Result(model._replace(network=network), plan, scores)

    def _loop(
        self,
        trainer: type[Trainer],
        settings: Settings,
        encoding: Encoding,
        path: Path,
        effort: float,
        adaptive: bool,
    ) -> tuple[Loop, Plan]:
        cells, rows = self.sample
        shape, state = path.architecture, path.state
        plan = defaults.plan(
            settings, shape, len(rows.labels), None if self._streams else effort
        )
        fresh = State.starting_at(state.weights, plan.optimizer)
        if len(fresh.moments) != len(state.moments):  # the optimiser has changed
            state = fresh
        encoding = _first_inputs(encoding, shape.widths[0])
        inputs: Any = Inputs(encoding, cells, rows.positions, settings.fit_intercept)
        table = Table(inputs.kept_if_small(), rows.labels, rows.weights[None])
        maker = BatchMaker(
            table, plan, self.rng, state.steps if self._streams else None
        )
        strength = path.alpha / (self.stream_weight or rows.weights.sum())
        return Loop(trainer, maker, state, Penalty(strength, adaptive)), plan


def _first_inputs(encoding: Encoding, n_inputs: int) -> Encoding:
    """The encoding without as many of its last ramps as leaves this many inputs."""
    surplus = len(encoding.sources) - n_inputs
    names = ("ramp_columns", "ramp_starts", "ramp_ends", "centres", "scales")
    cut = {name: getattr(encoding, name)[: -surplus or None] for name in names}
    return encoding._replace(**cut)


def _validate(model: Model, validation: Sample, weights: np.ndarray) -> Scores:
    cells, rows = validation
    state = replace(model.network.state, weights=weights)
    layers = model._replace(network=model.network._replace(state=state)).layers()
    log_proba = log_probabilities(model.encoder.encoding, layers, cells[rows.positions])
    losses = -log_proba[np.arange(len(log_proba)), rows.labels]
    hits = log_proba.argmax(axis=1) == rows.labels
    shares = rows.weights / rows.weights.sum()
    return {"val_loss": float(shares @ losses), "val_accuracy": float(shares @ hits)}
