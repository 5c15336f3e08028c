"""One fit, from checked rows to a model: encode, choose, train."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from skbcnet._networks.encoding.encoder import Encoder
from skbcnet._networks.encoding.inputs import Inputs
from skbcnet._networks.encoding.ramps import quantile_ramps
from skbcnet._networks.maths.architecture import base_logits
from skbcnet._networks.maths.penalty import Penalty
from skbcnet._networks.model import Model, Path
from skbcnet._networks.prediction import log_probabilities
from skbcnet._networks.training import defaults
from skbcnet._networks.training.batches import BatchMaker, Table
from skbcnet._networks.training.history import Scores, with_progress_bar
from skbcnet._networks.training.loop import Loop
from skbcnet._networks.training.numpy_trainer import NumpyTrainer
from skbcnet._networks.training.row_space import RowSpace
from skbcnet._networks.training.rows import Sample
from skbcnet._networks.training.search import USUAL_ALPHA, Choice, Search
from skbcnet._networks.training.settings import Settings
from skbcnet._networks.training.trainer import Plan, State, Trainer
from skbcnet._shared.description import Encoding, Schema

_UNCORRELATED_STEPS = 0.45  # Adam settles sooner on inputs at right angles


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
        network, alpha = model.network, self.settings.alpha
        if alpha != "auto":  # a temperature belongs to the penalty it was chosen with
            gain = network.gain if model.linear else 1.0
            network = network._replace(alpha=alpha, gain=gain)
        model = model._replace(network=network._replace(adaptive=alpha == "auto"))
        return self._train(model, effort=1)

    @property
    def _streams(self) -> bool:
        return self.stream_weight is not None

    @property
    def _linear_settings(self) -> Settings:
        return defaults.linear_settings(self.settings, len(self.sample.rows.labels))

    def _encoder(self, encoder: Encoder, frozen: bool) -> Encoder:
        cells, rows = self.sample
        grown = encoder.grown(self.schema, cells, rows.positions)
        return grown.updated(cells, rows.by_weight(), frozen)

    def _start_in(self, space: RowSpace, encoder: Encoder) -> Result:
        """Train on the rows' coordinates, and give the weights in the real inputs."""
        rows, width = self.sample.rows, len(encoder.encoding.sources)
        n = len(rows.labels)
        members = defaults.architecture(self.settings, n, width, self.n_classes).members
        settings = replace(self.settings, standardize=False, n_estimators=members)
        if not settings.is_plain:
            settings.steps_needed = _UNCORRELATED_STEPS
        inner = replace(
            self,
            settings=settings,
            schema=Schema({}, {}, []),
            sample=Sample(space.coordinates, rows._replace(positions=np.arange(n))),
        )
        blank = Encoder.blank(space.coordinates.shape[1], False, False)
        model, choice = inner._choose(inner._encoder(blank, frozen=False))
        model, plan, scores, _ = inner._train(model, choice.effort)
        network = space.expand(model.network)
        linear = list(map(space.expand, model.linear))
        return Result(Model(encoder, network, linear, model.base), plan, scores, choice)

    def _choose(self, encoder: Encoder) -> tuple[Model, Choice]:
        """An untrained model, with its ramps, penalties and gains settled."""
        settings, rows = self.settings, self.sample.rows
        size = len(rows.labels)
        if settings.alpha != "auto":
            chosen = [(self._with_bins(encoder, size), Choice(settings.alpha, False))]
        elif self._streams:  # which has no folds to choose on
            alpha = USUAL_ALPHA * float(rows.weights.mean())
            chosen = [(self._with_bins(encoder, size), Choice(alpha, True))]
        else:
            search = Search(settings, encoder, self.sample, self.n_classes, self.rng)
            size, binned = search.size, self._with_bins(encoder, search.size)
            if settings.is_plain:
                chosen = [(binned, search.alone(self.trainer, binned))]
            else:
                chosen = search.paths(self.trainer, encoder, binned)

        (encoder, choice), *others = chosen
        network = self._path(settings, size, encoder, choice)
        linear = [self._path(self._linear_settings, size, *other) for other in others]
        base = base_logits(rows.class_totals(self.n_classes)) * settings.fit_intercept
        return Model(encoder, network, linear, base), choice

    def _with_bins(self, encoder: Encoder, size: int) -> Encoder:
        cells, rows = self.sample
        numbers = encoder.encoding.number_columns
        n_bins = defaults.n_bins(self.settings, size, len(numbers))
        if n_bins < 2:
            return encoder
        ramps = quantile_ramps(cells[encoder.sample(rows.positions)], numbers, n_bins)
        return encoder.with_ramps(ramps, cells, rows.positions)

    def _path(
        self, settings: Settings, size: int, encoder: Encoder, choice: Choice
    ) -> Path:
        inputs = len(encoder.encoding.sources)
        shape = defaults.architecture(settings, size, inputs, self.n_classes)
        state = State.new(shape, settings, self.sample.rows, self.rng)
        gain = choice.share / choice.temperature
        return Path(shape, state, choice.alpha, choice.adaptive, gain)

    def _train(self, model: Model, effort: float) -> Result:
        settings, encoding = self.settings, model.encoder.encoding
        linear = [self._train_linear(path, encoding) for path in model.linear]
        model = model._replace(linear=linear)

        loop, plan = self._loop(self.trainer, settings, encoding, model.network, effort)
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

    def _train_linear(self, path: Path, encoding: Encoding) -> Path:
        """Such a path is too small to be worth compiling."""
        loop, _ = self._loop(NumpyTrainer, self._linear_settings, encoding, path, 1)
        loop.run()
        return path._replace(state=loop.state)

    def _loop(
        self,
        trainer: type[Trainer],
        settings: Settings,
        encoding: Encoding,
        path: Path,
        effort: float,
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
        inputs = Inputs(encoding, cells, settings.fit_intercept).kept_if_small()
        table = Table(inputs, rows.positions, rows.labels, rows.weights[None])
        maker = BatchMaker(
            table, plan, self.rng, state.steps if self._streams else None
        )
        strength = path.alpha / (self.stream_weight or rows.weights.sum())
        return Loop(trainer, maker, state, Penalty(strength, path.adaptive)), plan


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
