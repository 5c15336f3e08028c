"""Store the user's functions and classes, and say so where they cannot come back."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import cloudpickle

Stored = tuple[tuple[int, ...], bytes]  # the Python version, and a pickle


@dataclass(frozen=True, repr=False)
class Unloaded:
    """Stands for a value that cannot run here, and keeps it for the next dump."""

    stored: Stored

    def __repr__(self) -> str:
        return "<not loaded>"


def dump_code(value: Any) -> Stored:
    """By value where need be, as another process lacks this one's `__main__`."""
    if isinstance(value, Unloaded):
        return value.stored
    return tuple(sys.version_info[:2]), cloudpickle.dumps(value)


def load_code(stored: Stored) -> Any:
    python, pickled = stored
    holds_bytecode = b"cloudpickle" in pickled
    if python == sys.version_info[:2] or not holds_bytecode:
        with suppress(ImportError, AttributeError, TypeError, ValueError):
            return cloudpickle.loads(pickled)
    return Unloaded(stored)
