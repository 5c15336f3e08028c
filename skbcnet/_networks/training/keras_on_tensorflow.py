"""Compile a training loop with TensorFlow's XLA."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from skbcnet._networks.training.keras_program import Program
from skbcnet._networks.training.trainer import is_small_step

v1 = tf.compat.v1


class CompiledLoop:
    """`Program.train` on these arrays, as they stand at each call.

    It has a graph and a session of its own because TensorFlow frees compiled code only
    with its session; in eager mode it never does.
    """

    def __init__(self, program: Program, arguments: list[np.ndarray]) -> None:
        shape = (program.table_rows, program.architecture.widths[0] + 1)
        train = partial(program.train, _gradient)
        with tf.Graph().as_default() as graph:
            self._given = v1.placeholder(tf.float32)
            self._stored = tf.Variable(self._given, shape=tf.TensorShape(None))
            self._table = tf.ensure_shape(self._stored, shape)
            places = [v1.placeholder(array.dtype, array.shape) for array in arguments]
            inputs = [self._table, *places]
            compiled = tf.function(train, jit_compile=True, autograph=False)
            # Called directly, it would obey `tf.config.run_functions_eagerly`.
            self._results = compiled.get_concrete_function(*inputs)(*inputs)
        self._feeds = dict(zip(places, arguments, strict=True))
        # With no config, a GPU gets the user's settings from `tf.config`.
        config = _cpu_config(program) if self.on_cpu() else None
        self._session = v1.Session(graph=graph, config=config)

    @staticmethod
    def on_cpu() -> bool:
        return not tf.config.list_physical_devices("GPU")

    def load(self, table: np.ndarray) -> None:
        if self.on_cpu():  # which reads it where it is
            self._feeds[self._table] = table
        else:
            self._session.run(self._stored.initializer, {self._given: table})

    def run(self) -> list[np.ndarray]:
        return self._session.run(self._results, self._feeds)


def _gradient(loss: Callable[..., Any], weights: list[tf.Tensor]) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(weights)
        value, logits = loss(weights)
    return tape.gradient(value, weights, unconnected_gradients="zero"), logits


def _cpu_config(program: Program) -> Any:
    is_small = is_small_step(program.architecture, program.rows)
    threads = tf.config.threading.get_intra_op_parallelism_threads()
    config = v1.ConfigProto(
        intra_op_parallelism_threads=1 if is_small else threads,
        inter_op_parallelism_threads=-1,  # the caller's: there is only one operation
    )
    # XLA optimises the graph anyway, so this pass only delays the first fit.
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return config
