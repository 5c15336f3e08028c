"""The limit on threads holds while anyone needs it, and no longer."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from skbcnet import ScratchNetClassifier
from skbcnet._networks.maths.backpropagation import Backpropagation
from skbcnet._networks.training.fit import Fit
from skbcnet._shared.threads import one_thread


def numpy_threads():
    pools = [pool for pool in threadpool_info() if "numpy" in pool["filepath"]]
    if not pools:
        pytest.skip("NumPy brings no BLAS of its own here")
    return pools[0]["num_threads"]


def test_fits_that_overlap_leave_the_threads_as_they_were():
    first, second = one_thread(), one_thread()
    with threadpool_limits(2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert numpy_threads() == 1
        second.__exit__(None, None, None)
        assert numpy_threads() == 2


def test_only_large_steps_are_shared_among_threads(monkeypatch):
    seen, backward = [], Backpropagation.backward

    def watched(*arguments):
        seen.append(numpy_threads())
        backward(*arguments)

    monkeypatch.setattr(Backpropagation, "backward", watched)
    X = np.random.default_rng(0).normal(size=(200, 5))
    with threadpool_limits(2):
        for layers in [(8,), (400, 400)]:
            net = ScratchNetClassifier(layers, alpha=1.0, batch_size=200, epochs=1)
            net.fit(X, X[:, 0] > 0)
        assert [*seen, numpy_threads()] == [1, 2, 2]


def test_a_default_fit_of_a_small_table_stays_on_one_thread(monkeypatch):
    seen, start = [], Fit.start

    def watched(fit):
        seen.append(numpy_threads())
        return start(fit)

    monkeypatch.setattr(Fit, "start", watched)
    X = np.random.default_rng(0).normal(size=(60, 5))
    with threadpool_limits(2):
        for layers in ["auto", (8,)]:
            ScratchNetClassifier(layers, alpha=1.0, epochs=1).fit(X, X[:, 0] > 0)
        assert [*seen, numpy_threads()] == [1, 2, 2]
