"""Checks whose errors name the parameter or row, and what is allowed."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np

Seed = int | np.random.RandomState | None


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"{name} must be one of {list(choices)}; got {value!r}.")


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def check_number(
    name: str, value: Any, kind: type, interval: str, words: Collection[Any] = ()
) -> Any:
    """Return one of `words`, or a plain number in an interval such as "[0, 1)"."""
    if isinstance(value, str | None) and value in words:
        return value
    low, high = map(float, interval[1:-1].split(","))
    if isinstance(value, kind) and not isinstance(value, bool):
        number: Any = value
        if low < number < high or (number == low and interval[0] == "["):
            return int(number) if kind is Integral else float(number)
    wanted = f"{'an integer' if kind is Integral else 'a number'} in {interval}"
    others = "".join(f" or {word!r}" for word in words)
    raise ValueError(f"{name} must be {wanted}{others}; got {value!r}.")


def make_rng(random_state: Seed, stream: int = 0) -> np.random.Generator:
    """A generator of our own, so that NumPy's global one is left alone."""
    seed: Any = random_state
    if isinstance(seed, np.random.RandomState | np.random.Generator):
        seed = int.from_bytes(seed.bytes(8))
    seed = check_number("random_state", seed, Integral, "[0, inf)", [None])
    return np.random.default_rng(None if seed is None else [seed, stream])
