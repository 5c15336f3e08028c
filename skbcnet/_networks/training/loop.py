"""The training loop: epochs, their scores, early stopping and divergence."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np

from skbcnet._networks.maths.losses import LOSSES, is_correct
from skbcnet._networks.maths.penalty import Penalty
from skbcnet._networks.training.batches import BatchMaker
from skbcnet._networks.training.history import Scores
from skbcnet._networks.training.trainer import (
    Batches,
    Plan,
    State,
    Trainer,
    steps_per_call,
)
from skbcnet._shared.chunks import chunks

_REWEIGHTINGS = 6  # of an adaptive penalty, over one run
_SCORED_VALUES = 2**21  # short epochs go to the trainer together, up to this size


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
        for epochs, decay in self._stretches(self._plan.epochs):
            for _ in self._steps(epochs, decay):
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
        for epochs, decay in self._stretches(at_once):
            sums = [
                _batch_sums(self._plan, *call) for call in self._steps(epochs, decay)
            ]
            loss, hits, weight = np.hstack(sums).reshape(3, epochs, -1).sum(axis=2)
            means = zip((loss / weight).tolist(), (hits / weight).tolist(), strict=True)
            yield from ({"loss": loss, "accuracy": hits} for loss, hits in means)

    def _stretches(self, at_once: int) -> Iterator[tuple[int, np.ndarray]]:
        """Numbers of epochs to take in one go, each with its weight decay."""
        plan, maker = self._plan, self._maker
        quick = (
            steps_per_call(plan.architecture, maker.rows, _SCORED_VALUES)
            // maker.per_epoch
        )
        at_once = max(1, min(at_once, quick))
        stage = ceil(plan.epochs / (_REWEIGHTINGS if self._penalty.adaptive else 1))
        for start in range(0, plan.epochs, stage):
            decay = self._penalty.decay(plan.architecture, self.state.weights)
            for left in range(min(stage, plan.epochs - start), 0, -at_once):
                yield min(left, at_once), decay

    def _steps(
        self, epochs: int, decay: np.ndarray
    ) -> Iterator[tuple[Batches, np.ndarray]]:
        order = self._maker.shuffle(epochs)
        for part in chunks(len(order), 1, self._trainer.capacity):
            batches = self._maker.gather(order[part])
            logits = self._trainer.run(self.state, batches, decay)
            results = (logits, self.state.weights, self.state.moments)
            if not all(np.isfinite(values).all() for values in results):
                raise ValueError(
                    "Training diverged: its numbers are no longer finite. Lower "
                    "learning_rate or alpha, or scale the features (standardize=True)."
                )
            yield batches, logits


def _batch_sums(plan: Plan, batches: Batches, logits: np.ndarray) -> np.ndarray:
    """Each batch's weighted loss, hits and total weight, averaged over members."""
    targets, shares = batches.targets[:, None], batches.weights[:, 0]
    losses = LOSSES[plan.loss].value(logits, targets)
    hits = is_correct(logits, targets).astype(np.float32)
    members = plan.architecture.members
    sums = [np.einsum("smr,sr->s", v, shares) / members for v in (losses, hits)]
    return np.array([*sums, np.einsum("sr->s", shares)]) * (shares > 0).sum(axis=1)
