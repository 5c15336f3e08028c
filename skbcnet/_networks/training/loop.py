"""The training loop: epochs, their scores, early stopping and divergence."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import TypeVar

import numpy as np

from skbcnet._networks.maths.losses import LOSSES, is_correct
from skbcnet._networks.maths.penalty import Penalty
from skbcnet._networks.training.batches import BatchMaker
from skbcnet._networks.training.history import Scores
from skbcnet._networks.training.trainer import Batches, Plan, State, Trainer
from skbcnet._shared.chunks import chunks

_REWEIGHTINGS = 6  # of an adaptive penalty, over one run
# Kept between fits: each new thread would leave its own pool of freed memory behind.
_MAKERS = ThreadPoolExecutor(thread_name_prefix="skbcnet")

T = TypeVar("T")


class Loop:
    """Drives a trainer through the batches of one run, changing `state`."""

    def __init__(
        self, trainer: type[Trainer], maker: BatchMaker, state: State, penalty: Penalty
    ) -> None:
        self.state = state
        self._trainer = trainer(maker.plan, maker.rows)
        self._maker, self._plan, self._penalty = maker, maker.plan, penalty

    def run(self) -> None:
        """Train to the end, keeping no scores."""
        for _ in self._calls(self._plan.epochs):
            pass

    def epochs(self) -> Iterator[Scores]:
        """Train to the end, yielding each epoch's loss and accuracy."""
        return self._scored_epochs(self._plan.epochs)

    def validated_epochs(
        self, validate: Callable[[np.ndarray], Scores], patience: int | None
    ) -> Iterator[Scores]:
        """Add validation scores and, given `patience`, end at the best of them."""
        best, best_loss, waited = self.state, np.inf, 0
        for scores in self._scored_epochs(at_once=1):
            scores |= validate(self.state.weights)
            yield scores
            if patience is not None:
                waited += 1
                if scores["val_loss"] < best_loss:
                    best, best_loss, waited = self.state.copy(), scores["val_loss"], 0
                if waited >= patience:
                    break
        self.state = best

    def _scored_epochs(self, at_once: int) -> Iterator[Scores]:
        per_epoch, sums = self._maker.per_epoch, np.empty((3, 0))
        for call in self._calls(at_once):
            sums = np.hstack([sums, _batch_sums(self._plan, *call)])
            epochs = sums.shape[1] // per_epoch
            whole, sums = sums[:, : epochs * per_epoch], sums[:, epochs * per_epoch :]
            *totals, weight = whole.reshape(3, epochs, per_epoch).sum(axis=2)
            for loss, accuracy in (totals / weight).T.tolist():
                yield {"loss": loss, "accuracy": accuracy}

    def _calls(self, at_once: int) -> Iterator[tuple[Batches, np.ndarray]]:
        """Train, yielding the batches and logits of each call of the trainer."""
        state, coming = self.state, self._batches(at_once)
        steps = self._plan.epochs * self._maker.per_epoch
        if self._trainer.frees_python and steps > self._trainer.capacity:
            coming = _made_ahead(coming)
        for _, stage in groupby(coming, itemgetter(0)):
            decay = self._penalty.decay(self._plan.architecture, state.weights)
            for _, batches in stage:
                logits = self._trainer.run(state, batches, decay)
                results = (logits, state.weights, state.moments)
                if not all(np.isfinite(values).all() for values in results):
                    raise ValueError(
                        "Training diverged: its numbers are no longer finite. Lower "
                        "learning_rate or alpha, or scale the features "
                        "(standardize=True)."
                    )
                yield batches, logits

    def _batches(self, at_once: int) -> Iterator[tuple[int, Batches]]:
        """Each call's batches, after the epoch at which their penalty is set."""
        epochs, maker, capacity = self._plan.epochs, self._maker, self._trainer.capacity
        at_once = max(1, min(at_once, capacity // maker.per_epoch))
        stage = ceil(epochs / (_REWEIGHTINGS if self._penalty.adaptive else 1))
        for start in range(0, epochs, stage):
            for left in range(min(stage, epochs - start), 0, -at_once):
                order = maker.shuffle(min(left, at_once))
                for part in chunks(len(order), 1, capacity):
                    yield start, self._trainer.prepare(maker.gather(order[part]))


def _made_ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, each made by another thread while the one before is in use."""
    item = next(items, None)
    while item is not None:
        coming = _MAKERS.submit(next, items, None)
        yield item
        item = coming.result()


def _batch_sums(plan: Plan, batches: Batches, logits: np.ndarray) -> np.ndarray:
    """Each batch's weighted loss, hits and total weight, averaged over members."""
    targets, shares = batches.targets[:, None], batches.weights[:, 0]
    losses = LOSSES[plan.loss].value(logits, targets)
    hits = is_correct(logits, targets).astype(np.float32)
    members = plan.architecture.members
    sums = [np.einsum("smr,sr->s", v, shares) / members for v in (losses, hits)]
    return np.array([*sums, np.einsum("sr->s", shares)]) * (shares > 0).sum(axis=1)
