"""What the training loop and a trainer hand each other."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from skbcnet._networks.encoding.inputs import Inputs
from skbcnet._networks.maths.architecture import Architecture
from skbcnet._networks.maths.optimizers import OPTIMIZERS
from skbcnet._networks.training.rows import Rows
from skbcnet._networks.training.settings import Settings

_PRODUCTS_PER_CALL = 2**31  # about a tenth of a second, so that Ctrl-C is heard
_ROWS_PER_UPDATE = 50  # the optimiser's step costs as much as this many more rows
_STEPS_PER_CALL = 4096  # beyond which a call's fixed cost no longer shows
_PRODUCTS_FOR_THREADS = 2_000_000  # in one step's forward pass


@dataclass(frozen=True)
class Plan:
    """The settings of one run of training, with nothing left on "auto"."""

    architecture: Architecture
    loss: str
    optimizer: str
    dropout: float
    learning_rate: float
    schedule: str
    batch_size: int
    even_batches: bool  # share the rows out evenly, leaving no short last batch
    epochs: int


@dataclass
class State:
    """All that training changes."""

    weights: np.ndarray  # flat
    moments: np.ndarray  # the optimiser's, a flat row each
    steps: int = 0

    @classmethod
    def starting_at(cls, weights: np.ndarray, optimizer: str) -> "State":
        shape = (OPTIMIZERS[optimizer].n_moments, len(weights))
        return cls(weights, np.zeros(shape, np.float32))

    @classmethod
    def new(
        cls,
        shape: Architecture,
        settings: Settings,
        rows: Rows,
        rng: np.random.Generator,
    ) -> "State":
        totals = rows.class_totals(max(2, shape.widths[-1]))
        weights = shape.initial_weights(settings.init, totals, rng)
        return cls.starting_at(weights, settings.optimizer)

    def copy(self) -> "State":
        return State(self.weights.copy(), self.moments.copy(), self.steps)


class Batches(NamedTuple):
    """Consecutive batches of equal width; a short one is padded with zero weights."""

    inputs: np.ndarray | Inputs  # (table rows, inputs + 1): the same for a whole run
    order: np.ndarray  # (steps, rows): which rows of `inputs` each batch holds
    targets: np.ndarray  # (steps, outputs, rows)
    weights: np.ndarray  # (steps, members or 1, rows): each row's share of the loss
    masks: np.ndarray | None  # (steps, hidden units, rows): 0, or 1 / (1 - dropout)
    rates: np.ndarray  # (steps,)


class Trainer(Protocol):
    """Takes optimiser steps. The loop around it decides everything else."""

    capacity: int  # the most batches that one call of `run` takes
    frees_python: bool  # whether another thread can work meanwhile

    def __init__(self, plan: Plan, rows: int) -> None:
        """Get ready for batches that are `rows` wide."""

    def prepare(self, batches: Batches) -> Batches:
        """Put their inputs as `run` takes them, perhaps while it is at work."""

    def run(self, state: State, batches: Batches, decay: np.ndarray) -> np.ndarray:
        """Take a step on each batch, with the penalty `sum(decay * weights**2) / 2`.

        Returns the logits met on the way: `(steps, members, outputs, rows)`.
        """


def is_small_step(architecture: Architecture, rows: int) -> bool:
    """Whether threads would spend longer meeting than they save."""
    return rows * architecture.size < _PRODUCTS_FOR_THREADS


def steps_per_call(
    architecture: Architecture, rows: int, dropout: float, values: int
) -> int:
    """How many batches fit in `values` numbers and in a moment's arithmetic."""
    inputs, *hidden, outputs = architecture.widths
    masks = sum(hidden) if dropout else 0
    by_memory = values // (rows * (inputs + masks + architecture.members * outputs))
    by_time = _PRODUCTS_PER_CALL // ((rows + _ROWS_PER_UPDATE) * architecture.size)
    return max(1, min(by_memory, by_time, _STEPS_PER_CALL))
