"""What an expert would write in place of BreastCancerMLP, for two classes.

Each shuffles every epoch, trains with Adam under an L2 penalty, and keeps the loss.
Building one is cheap; its first `fit` compiles, and later ones start afresh and reuse.
"""

from itertools import pairwise
from math import ceil

import numpy as np

RATE, ALPHA = 0.001, 1e-4


def glorot(widths, rng):
    """Kernels and biases, in Keras's order."""
    for n, units in pairwise(widths):
        limit = (6 / (n + units)) ** 0.5
        yield rng.uniform(-limit, limit, (n, units)).astype("f4")
        yield np.zeros(units, "f4")


def keras_model(hidden, penalty=None):
    import keras

    layers = [*((units, "relu") for units in hidden), (1, "sigmoid")]
    return keras.Sequential(
        [keras.layers.Dense(*layer, kernel_regularizer=penalty) for layer in layers]
    )


class JaxLoop:
    """One `jax.lax.scan` over row numbers, with the table on the device."""

    def __init__(self, hidden, batch_size, epochs):
        import jax

        self.hidden, self.batch_size, self.epochs = hidden, batch_size, epochs
        self._train = jax.jit(self._scan)

    @staticmethod
    def _logits(weights, x):
        import jax

        for W, b in zip(weights[:-2:2], weights[1:-2:2], strict=True):
            x = jax.nn.relu(x @ W + b)
        return (x @ weights[-2] + weights[-1])[:, 0]

    def _scan(self, weights, X, y, order):
        import jax
        import jax.numpy as jnp
        from jax.tree import map as each

        def loss(weights, rows):
            z = self._logits(weights, X[rows])
            return jnp.mean(jax.nn.softplus(z) - y[rows] * z)

        def step(state, rows):
            w, m, v, t = state
            value, g = jax.value_and_grad(loss)(w, rows)
            g = each(lambda g, w: g + ALPHA / len(X) * w if w.ndim == 2 else g, g, w)
            m = each(lambda m, g: 0.9 * m + 0.1 * g, m, g)
            v = each(lambda v, g: 0.999 * v + 0.001 * g * g, v, g)
            rate = RATE * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
            w = each(lambda w, m, v: w - rate * m / (jnp.sqrt(v) + 1e-7), w, m, v)
            return (w, m, v, t + 1), value

        zeros = each(jnp.zeros_like, weights)
        state, losses = jax.lax.scan(step, (weights, zeros, zeros, 1.0), order)
        return state[0], losses

    def fit(self, X, y):
        import jax

        rng = np.random.default_rng(0)
        # Some rows come twice, to fill an epoch's last batch.
        padded = ceil(len(X) / self.batch_size) * self.batch_size
        order = np.tile(np.arange(padded) % len(X), (self.epochs, 1))
        order = rng.permuted(order, axis=1).reshape(-1, self.batch_size).astype("i4")
        weights = list(glorot([X.shape[1], *self.hidden, 1], rng))
        trained = self._train(weights, X.astype("f4"), y.astype("f4"), order)
        self.weights_, self.losses_ = jax.device_get(trained)
        return self

    def score(self, X, y):
        return np.mean((np.asarray(self._logits(self.weights_, X)) > 0) == y)


class TunedKeras:
    """Keras's `fit` with XLA, an epoch in each execution, and a reused model."""

    def __init__(self, hidden, batch_size, epochs):
        self.hidden, self.batch_size, self.epochs = hidden, batch_size, epochs
        self.model_ = None

    def _build(self, X):
        import keras

        model = keras_model(self.hidden, keras.regularizers.L2(ALPHA / len(X) / 2))
        model.build((None, X.shape[1]))
        model.compile(
            keras.optimizers.Adam(RATE),
            "binary_crossentropy",
            jit_compile=True,
            steps_per_execution=ceil(len(X) / self.batch_size),
        )
        model.optimizer.build(model.trainable_variables)
        self.model_ = model
        self._fresh = [variable.numpy() for variable in model.optimizer.variables]

    def fit(self, X, y):
        if self.model_ is None:
            self._build(X)
        widths, rng = [X.shape[1], *self.hidden, 1], np.random.default_rng(0)
        self.model_.set_weights(list(glorot(widths, rng)))
        self.model_.optimizer.set_weights(self._fresh)
        X, y = X.astype("f4"), y.astype("f4")
        self.model_.fit(X, y, self.batch_size, self.epochs, verbose=0)
        return self

    def score(self, X, y):
        return np.mean((np.asarray(self.model_(X))[:, 0] > 0.5) == y)
