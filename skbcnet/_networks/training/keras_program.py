"""Keras's layers, loss and optimiser in one loop, compiled by XLA."""

from collections.abc import Callable
from math import prod

import keras
import numpy as np
import tensorflow as tf

from skbcnet._networks.maths.architecture import Architecture

_OPTIMIZERS = {
    "adam": keras.optimizers.Adam,
    "rmsprop": keras.optimizers.RMSprop,
    "sgd": keras.optimizers.SGD,
}


def compile_loop(
    architecture: Architecture,
    loss: str,
    optimizer: str,
    batch_shapes: list[tuple[int, ...]],
) -> Callable[..., list[np.ndarray]]:
    """Return `_Network.train` as a function of NumPy arrays.

    It has a graph and a session of its own because TensorFlow frees compiled code only
    with its session; in eager mode it never does.
    """
    with tf.Graph().as_default() as graph:
        network = _Network(architecture, loss, optimizer, rows=batch_shapes[0][2])
        flat = (architecture.size,)
        shapes = [flat, (len(network.moments), *flat), flat, *batch_shapes]
        arguments = [tf.compat.v1.placeholder(tf.int32, ()) for _ in range(3)]
        arguments += [tf.compat.v1.placeholder(tf.float32, shape) for shape in shapes]
        train = tf.function(network.train, jit_compile=True, autograph=False)
        # Called directly, it would obey `tf.config.run_functions_eagerly`.
        results = train.get_concrete_function(*arguments)(*arguments)
    session = tf.compat.v1.Session(graph=graph, config=_session_config())
    variables = [network.weights, *network.optimizer.variables]
    session.run([variable.value.initializer for variable in variables])
    return session.make_callable(results, arguments)


def _session_config() -> tf.compat.v1.ConfigProto | None:
    if tf.config.list_physical_devices("GPU"):
        return None  # which takes the user's device settings from `tf.config`
    threads = tf.config.threading
    config = tf.compat.v1.ConfigProto(
        intra_op_parallelism_threads=threads.get_intra_op_parallelism_threads(),
        inter_op_parallelism_threads=threads.get_inter_op_parallelism_threads(),
    )
    # XLA optimises the graph anyway, so this pass only delays the first fit.
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return config


class _Network:
    def __init__(
        self, architecture: Architecture, loss: str, optimizer: str, rows: int
    ) -> None:
        self.architecture, self.loss = architecture, loss
        self.layers: list[keras.Layer] = []
        for members, units, inputs in architecture.shapes:
            is_output = len(self.layers) == len(architecture.shapes) - 1
            layer = keras.layers.EinsumDense(
                "mir,mui->mur",  # members, inputs, rows, units
                output_shape=(units, rows),
                activation=None if is_output else architecture.activation,
                bias_axes="mu" if architecture.fit_intercept else None,
                kernel_initializer="zeros",
                dtype="float32",
            )
            layer.build((members, inputs - 1, rows))
            self.layers.append(layer)
        # The layers borrow their weights from one flat variable: a single update
        # compiles and runs faster than one for each kernel and bias.
        self.weights = keras.Variable(
            keras.initializers.Zeros(), (architecture.size,), "float32"
        )
        self.optimizer = _OPTIMIZERS[optimizer]()
        self.optimizer.build([self.weights])
        self.moments = self.optimizer.variables[2:]  # after the step count and the rate

    def logits(self, x: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        shapes, hidden = self.architecture.shapes, self.architecture.hidden_units
        blocks = tf.split(self.weights.value, [prod(shape) for shape in shapes])
        x = tf.transpose(x[:, :-1])
        x = tf.broadcast_to(x, (self.architecture.members, *x.shape))
        for i, layer in enumerate(self.layers):
            kernel, bias = tf.split(tf.reshape(blocks[i], shapes[i]), [-1, 1], axis=2)
            values = [kernel, bias]
            x, _ = layer.stateless_call(values[: len(layer.weights)], [], x)
            if i < len(hidden):
                x *= mask[hidden[i]]
        return x

    def row_losses(self, targets: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        targets, logits = map(tf.linalg.matrix_transpose, (targets, logits))
        targets, binary = tf.broadcast_to(targets, logits.shape), logits.shape[-1] == 1
        if self.loss == "squared_error":
            p = keras.ops.sigmoid(logits) if binary else keras.ops.softmax(logits)
            return keras.losses.mean_squared_error(targets, p)
        if binary:
            return keras.losses.binary_crossentropy(targets, logits, from_logits=True)
        return keras.losses.categorical_crossentropy(targets, logits, from_logits=True)

    def train(
        self,
        n_steps: tf.Tensor,
        n_masks: tf.Tensor,
        steps_so_far: tf.Tensor,
        weights: tf.Tensor,
        moments: tf.Tensor,
        decay: tf.Tensor,
        masks: tf.Tensor,
        *batches: tf.Tensor,
    ) -> list[tf.Tensor]:
        """Step through the first `n_steps` batches; return weights, moments, logits.

        All state, data, rates, penalties and dropout masks are arguments, so that one
        compiled loop serves every fit of its shape. The last of `n_masks` repeats.
        """
        self.weights.assign(weights)
        self.optimizer.iterations.assign(steps_so_far)
        for i, variable in enumerate(self.moments):
            variable.assign(moments[i])

        def step(
            i: tf.Tensor, seen: tf.TensorArray
        ) -> tuple[tf.Tensor, tf.TensorArray]:
            x, targets, shares, rate = (tf.gather(part, i) for part in batches)
            mask = tf.gather(masks, tf.minimum(i, n_masks - 1))
            with tf.GradientTape() as tape:
                logits = self.logits(x, mask)
                loss = tf.reduce_sum(self.row_losses(targets, logits) * shares)
            gradient = tape.gradient(loss, self.weights.value)
            self.optimizer.learning_rate = rate
            self.optimizer.apply(
                [gradient + decay * self.weights.value], [self.weights]
            )
            return i + 1, seen.write(i, logits)

        capacity, outputs, rows = batches[1].shape
        shape = (self.architecture.members, outputs, rows)
        seen = tf.TensorArray(tf.float32, capacity, element_shape=shape)
        _, seen = tf.while_loop(lambda i, _: i < n_steps, step, (0, seen))
        if self.moments:
            moments = tf.stack([variable.value for variable in self.moments])
        return [tf.identity(self.weights.value), moments, seen.stack()]
