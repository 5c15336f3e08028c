"""What "auto" stands for, where the size of the table decides it."""

from dataclasses import replace
from math import ceil, sqrt

from skbcnet._networks.maths.architecture import Architecture
from skbcnet._networks.maths.losses import output_count
from skbcnet._networks.training.settings import Settings
from skbcnet._networks.training.trainer import Plan

MAX_WEIGHTS = 500_000_000
CHEAP_WEIGHTS = 150_000  # in all first layers, up to which members come at little cost
USUAL_INPUTS = 100  # the rates and penalties suit this many, and adapt to more

_WIDTH = 32
_DEEP_ROWS, _WIDE_ROWS = 1000, 8000  # that support a second layer, and a double width
_MOST_MEMBERS = 6
# The hidden units and first-layer weights of all members together. Averaging helps
# narrow networks most, and less where a small table shares its say among paths.
_PLAIN_BUDGET, _MIXED_BUDGET = (384, CHEAP_WEIGHTS), (192, 60_000)
_BATCH, _LARGE_BATCH, _LARGE_ROWS = 128, 512, 50_000
_LINEAR_BATCH = 512
_EPOCHS, _FEWEST_EPOCHS = 50, 4
_FULL_ROWS, _FADE = 600, 0.7  # beyond these rows, a searched fit takes fewer epochs
_FADED_EPOCHS = 16
_FEWEST_STEPS = 120  # below this, Adam has not settled
_ROWS_SEEN = 2e6  # over all epochs; more changes little
_PEAK_RATES = {"adam": 0.12, "rmsprop": 0.04, "sgd": 0.5}
_SHORT_RUN = 400  # steps; a longer run does better at a lower rate
_RAMPS = 200  # of all columns together, since each costs as much time as a column
_ROWS_PER_BIN = 25
_USUAL_BINS, _MOST_BINS = 8, 24


def architecture(
    settings: Settings, rows: int, inputs: int, classes: int
) -> Architecture:
    hidden, members = settings.hidden_layer_sizes, settings.n_estimators
    if hidden == "auto":
        width = max(_WIDTH * (1 if rows < _WIDE_ROWS else 2), 2 * classes)
        hidden = (width,) * (1 if rows < _DEEP_ROWS else 2)
    if members == "auto" and not hidden:
        members = 1  # linear members would all be the same
    elif members == "auto":
        is_mixed = not settings.is_plain and rows < _WIDE_ROWS
        units, weights = _MIXED_BUDGET if is_mixed else _PLAIN_BUDGET
        affordable = weights // (max(inputs, 1) * hidden[0])
        members = max(1, min(_MOST_MEMBERS, units // sum(hidden), affordable))
    widths = (inputs, *hidden, output_count(classes))
    found = Architecture(widths, members, settings.activation, settings.fit_intercept)
    if found.size > MAX_WEIGHTS:
        raise ValueError(
            f"hidden_layer_sizes={hidden} with n_estimators={members} on {inputs} "
            f"inputs makes {found.size:,} weights; the limit is {MAX_WEIGHTS:,}."
        )
    return found


def plan(
    settings: Settings, shape: Architecture, rows: int, effort: float | None = 1
) -> Plan:
    """`effort` scales the epochs that "auto" takes; None is one piece of a stream."""
    batch_size = settings.batch_size or rows
    if batch_size == "auto":
        batch_size = _BATCH if rows < _LARGE_ROWS else _LARGE_BATCH
    per_epoch = ceil(rows / batch_size)
    epochs, rate = settings.epochs, settings.learning_rate
    if effort is None:
        epochs = 1
    elif epochs == "auto":
        epochs = ceil(
            effort * settings.steps_needed * _epochs(settings, rows, per_epoch)
        )
    elif effort < 1:
        epochs = ceil(effort * epochs)
    if rate == "auto":
        rate = _rate(settings, shape, None if effort is None else epochs * per_epoch)
    return Plan(
        shape,
        settings.loss,
        settings.optimizer,
        settings.dropout,
        rate,
        settings.learning_rate_schedule,
        batch_size,
        settings.batch_size == "auto",
        epochs,
    )


def linear_settings(settings: Settings, rows: int) -> Settings:
    """Those of a path without hidden layers, which settles in few steps."""
    per_epoch = max(min(ceil(rows / _BATCH), 10), ceil(rows / _LINEAR_BATCH))
    return replace(
        settings,
        hidden_layer_sizes=(),
        n_estimators=1,
        dropout=0.0,
        batch_size=ceil(rows / per_epoch),
        epochs=max(ceil(settings.steps_needed * _FEWEST_STEPS / per_epoch), 2),
    )


def n_bins(settings: Settings, rows: int, numbers: int) -> int:
    """The bins of each column of numbers: more where those are few and rows many."""
    if settings.n_bins != "auto":
        return settings.n_bins
    if settings.is_plain or not settings.standardize or not numbers:
        return 0
    wanted = min(max(_USUAL_BINS, 2 * _MOST_BINS // numbers), _MOST_BINS)
    return min(wanted, _RAMPS // numbers, rows // _ROWS_PER_BIN)


def _epochs(settings: Settings, rows: int, per_epoch: int) -> int:
    epochs = min(_EPOCHS, ceil(_ROWS_SEEN / rows))
    if settings.alpha == "auto":  # the search lengthens a run that needs it
        faded = ceil(_EPOCHS * (_FULL_ROWS / rows) ** _FADE)
        epochs = min(epochs, max(faded, _FADED_EPOCHS))
    return max(ceil(_FEWEST_STEPS / per_epoch), epochs, _FEWEST_EPOCHS)


def _rate(settings: Settings, shape: Architecture, steps: int | None) -> float:
    inputs, *hidden, _ = shape.widths
    # The steps of all the weights on a path add up, so the rate falls with depth and
    # with the number of inputs to a unit.
    fan_in = max(1, inputs / USUAL_INPUTS, max(hidden, default=0) / _WIDTH)
    rate = _PEAK_RATES[settings.optimizer] / max(1, len(hidden))
    if settings.optimizer == "sgd":
        return rate / fan_in
    rate /= sqrt(fan_in)
    # A high rate is safe only where it fades to zero, as a stream's never does.
    if settings.learning_rate_schedule == "constant":
        rate /= 8
    return rate / (4 if steps is None else sqrt(max(1, steps / _SHORT_RUN)))
