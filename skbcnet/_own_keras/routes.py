"""Routed parameters, such as `model__units`: each is used or refused."""

from collections.abc import Iterable, Mapping
from typing import Any

_ROUTES = ("model", "optimizer", "loss", "metrics", "callbacks", "compile", "fit")
# The arguments of Keras's `fit` that still apply once the batches are ours.
_FIT_ARGUMENTS = (
    "callbacks",
    "epochs",
    "steps_per_epoch",
    "validation_freq",
    "validation_steps",
    "verbose",
)
_OUR_SPELLINGS = {
    "batch_size": "Set batch_size.",
    "class_weight": "Set class_weight.",
    "sample_weight": "Call fit(X, y, sample_weight=...).",
    "shuffle": "Each epoch is shuffled, as random_state decides.",
    "validation_batch_size": "Set batch_size, which serves for validation too.",
    "validation_data": "Call fit(X, y, X_val=..., y_val=...).",
    "validation_split": "Set validation_split.",
}


def is_routed(name: str) -> bool:
    return name.startswith(tuple(f"{route}__" for route in _ROUTES))


def check_routes(names: Iterable[str], params: dict[str, Any]) -> None:
    """Refuse the names that SciKeras would drop without a word."""
    for name in names:
        if not is_routed(name):
            raise ValueError(
                f"{name} is not a parameter of SciKerasClassifier. "
                + _OUR_SPELLINGS.get(
                    name, f"To pass it to the model function, name it model__{name}."
                )
            )
        route, key, *rest = name.split("__")
        if route == "fit" and key not in _FIT_ARGUMENTS:
            others = f"fit__ takes only {list(_FIT_ARGUMENTS)}."
            raise ValueError(f"{name} is not used. {_OUR_SPELLINGS.get(key, others)}")
        if route in ("callbacks", "metrics") and not _reaches(params[route], key, rest):
            raise ValueError(f"{name} matches nothing in {route}={params[route]!r}.")
        if route == "optimizer" and rest:
            raise ValueError(f"{name} is not used. Give optimizer__{key} as an object.")


def _reaches(items: Any, key: str, rest: list[str]) -> bool:
    if rest and isinstance(items, Mapping):
        return key in items
    if rest and isinstance(items, list | tuple):
        return key in map(str, range(len(items)))
    return bool(items)
