"""Compile a training loop with TensorFlow's XLA."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from skbcnet._networks.training.keras_program import Program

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
            given = v1.placeholder(tf.float32)
            table = tf.Variable(given, shape=tf.TensorShape(None))
            places = [v1.placeholder(array.dtype, array.shape) for array in arguments]
            inputs = [tf.ensure_shape(table, shape), *places]
            compiled = tf.function(train, jit_compile=True, autograph=False)
            # Called directly, it would obey `tf.config.run_functions_eagerly`.
            results = compiled.get_concrete_function(*inputs)(*inputs)
        session = v1.Session(graph=graph, config=_session_config())
        self.load = session.make_callable(table.initializer, [given])
        self.run = partial(session.make_callable(results, places), *arguments)


def _gradient(loss: Callable[..., Any], weights: list[tf.Tensor]) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(weights)
        value, logits = loss(weights)
    return tape.gradient(value, weights, unconnected_gradients="zero"), logits


def _session_config() -> Any:
    if tf.config.list_physical_devices("GPU"):
        return None  # which takes the user's device settings from `tf.config`
    config = v1.ConfigProto(
        intra_op_parallelism_threads=tf.config.threading.get_intra_op_parallelism_threads(),
        inter_op_parallelism_threads=-1,  # the caller's: there is only one operation
    )
    # XLA optimises the graph anyway, so this pass only delays the first fit.
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return config
