"""What keeps a stored model readable after the code has been rearranged."""

from typing import Any

from sklearn import config_context
from sklearn.base import BaseEstimator

FORMAT_VERSION = 2


class StorableEstimator(BaseEstimator):
    """An estimator stored under its public name, with a format version.

    Subclasses keep only NumPy arrays and plain values in their attributes. A change
    to those attributes needs a new format version and a step in `_migrate`.
    """

    def __init_subclass__(cls, public: bool = False, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if public:
            cls.__module__ = "skbcnet"

    def __getstate__(self) -> dict[str, Any]:
        state = {**self.__dict__, "format_version": FORMAT_VERSION}
        # `set_fit_request` and its kin leave an object of a private class here.
        if (routing := state.pop("_metadata_request", None)) is not None:
            state["requests"] = {
                method: dict(getattr(routing, method).requests)
                for method in ("fit", "partial_fit", "score")
                if hasattr(self, f"set_{method}_request")
            }
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version, requests = state.pop("format_version"), state.pop("requests", {})
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was stored in format {version}, and this "
                f"skbcnet reads formats up to {FORMAT_VERSION}. Upgrade skbcnet."
            )
        if version < FORMAT_VERSION:
            self._migrate(state, version)
        self.__dict__.update(state)
        with config_context(enable_metadata_routing=True):
            for method, wanted in requests.items():
                getattr(self, f"set_{method}_request")(**wanted)

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        """Bring the attributes of an older format up to date, in place."""
