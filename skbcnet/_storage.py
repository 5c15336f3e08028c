"""What keeps a stored model readable after the code has been rearranged."""

from typing import Any

from sklearn.base import BaseEstimator

FORMAT_VERSION = 1


class StorableEstimator(BaseEstimator):
    """An estimator stored under its public name, with a format version.

    Subclasses keep only NumPy arrays and plain values in their attributes. A change
    to those attributes needs a new format version and a migration in `__setstate__`.
    """

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        import skbcnet

        if cls.__module__ == f"skbcnet.{skbcnet._HOMES.get(cls.__name__)}":
            cls.__module__ = "skbcnet"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("format_version")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was stored in format {version}, and this "
                f"skbcnet reads formats up to {FORMAT_VERSION}. Upgrade skbcnet."
            )
        self.__dict__.update(state)
