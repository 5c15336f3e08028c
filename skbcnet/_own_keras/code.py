"""Store the user's functions and classes, and say so where they cannot come back."""

import io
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


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Keras pickles a loss by name, and cannot find one of the user's own again.
        is_loss = isinstance(value, getattr(sys.modules.get("keras"), "Loss", ()))
        if is_loss and not type(value).__module__.startswith("keras."):
            return object.__new__, (type(value),), vars(value)
        return super().reducer_override(value)


def dump_code(value: Any) -> Stored:
    """By value where need be, as another process lacks this one's `__main__`."""
    if isinstance(value, Unloaded):
        return value.stored
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return tuple(sys.version_info[:2]), file.getvalue()


def load_code(stored: Stored) -> Any:
    python, pickled = stored
    holds_bytecode = b"cloudpickle" in pickled
    if python == sys.version_info[:2] or not holds_bytecode:
        with suppress(ImportError, AttributeError, TypeError, ValueError):
            return cloudpickle.loads(pickled)
    return Unloaded(stored)


def dump_each(values: dict[str, Any]) -> dict[str, Stored]:
    """One by one, so that a value that cannot be loaded takes no other with it."""
    return {name: dump_code(value) for name, value in values.items()}


def load_each(stored: dict[str, Stored]) -> dict[str, Any]:
    return {name: load_code(value) for name, value in stored.items()}
