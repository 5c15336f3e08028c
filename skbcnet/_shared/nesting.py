"""The one way to look inside Pipelines, searches and other wrappers, fitted or not."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline


class Threshold(NamedTuple):
    """A row is given `pos_label` if its score for that class is at least `value`."""

    value: float
    pos_label: Any


class Chain(NamedTuple):
    """A fitted model without its wrappers."""

    steps: list[tuple[str, Any]]  # with their names, in the order that they run
    threshold: Threshold | None  # on the last step's score


def is_estimator(value: Any) -> bool:
    is_instance = not isinstance(value, type)
    return is_instance and hasattr(value, "get_params") and hasattr(value, "fit")


def is_search(model: Any) -> bool:
    return {"estimator", "cv", "refit", "error_score"} <= vars(model).keys()


def unwrap(model: Any, name: str | None = None) -> Chain:
    """Open every fitted wrapper that only hands rows on to one model.

    Those that change or mix the scores, as calibration and voting do, stay one step.
    """
    name = name or type(model).__name__
    if isinstance(model, FrozenEstimator):
        return unwrap(model.estimator, name)
    if isinstance(model, Pipeline):
        chains = [unwrap(step, key) for key, step in model.steps if is_estimator(step)]
        steps = [step for chain in chains for step in chain.steps]
        return Chain(steps, chains[-1].threshold if chains else None)
    if hasattr(model, "best_estimator_"):
        return unwrap(model.best_estimator_, name)
    if all(hasattr(model, key) for key in ("estimator_", "threshold_", "pos_label_")):
        threshold = Threshold(model.threshold_, model.pos_label_)
        return Chain(unwrap(model.estimator_, name).steps, threshold)
    return Chain([(name, model)], None)


def members(model: Any) -> list[Any]:
    """List the estimators among a model's parameters, a search's candidates too."""
    return list(_estimators_in(model.get_params(deep=False)))


def walk(model: Any) -> Iterator[Any]:
    """Yield a model and its members at every depth."""
    yield model
    for member in members(model):
        yield from walk(member)


def holds_frozen_classifier(model: Any) -> bool:
    """Tell whether some classifier in a model is trained already, and stays so."""
    return any(
        isinstance(part, FrozenEstimator) and is_classifier(part.estimator)
        for part in walk(model)
    )


def holds_threshold(model: Any) -> bool:
    """Tell whether some part of a model promises a sensitivity."""
    return any("sensitivity" in vars(part) for part in walk(model))


def own_pos_label(model: Any, classes: NDArray) -> Any:
    """Find the class that a model was told to find, at any depth; None if none was."""
    labels = _pos_labels(model, classes.tolist())
    if len(labels) > 1:
        raise ValueError(
            f"The parts of this {type(model).__name__} have different positive "
            f"classes, {sorted(labels, key=str)}. Say which counts, with pos_label=."
        )
    return labels.pop() if labels else None


def _pos_labels(model: Any, classes: list[Any] | None) -> set[Any]:
    """Collect them. Without `classes`, the model is one that sees class numbers."""
    own = vars(model)
    # What a model concluded from class numbers says nothing about the classes.
    for key in ("pos_label_", "pos_label") if classes else ("pos_label",):
        if own.get(key) is not None:
            return {own[key]}
    if isinstance(model, Pipeline):
        inner = list(_estimators_in(model.steps[-1]))
    elif "best_estimator_" in own:
        inner = [model.best_estimator_]
    else:
        inner = members(model)
    if classes and isinstance(model, VotingClassifier | StackingClassifier):
        named = dict(enumerate(classes))
        return {named.get(k, k) for part in inner for k in _pos_labels(part, None)}
    return {label for part in inner for label in _pos_labels(part, classes)}


def _estimators_in(value: Any) -> Iterator[Any]:
    if is_estimator(value):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _estimators_in(item)
