"""Seed new Keras layers without touching any global generator."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

_SEEDING = RLock()


@contextmanager
def seeded_layers(seed: int) -> Iterator[None]:
    """New layers draw their seeds from Python's generator: lend them another."""
    with _SEEDING:
        saved = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(saved)
