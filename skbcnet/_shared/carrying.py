"""Carrying patients and weights down through any nesting of estimators.

Metadata routing alone cannot do it: it needs a request from every part, skips the
splitters of stacking and calibration, and leaves `cv=3` blind to patients. So one level
is fitted at a time. Its `cv` becomes a list of splits of whole patients, and each of
its members is put in a `_Carrier`, which is handed the metadata of whatever rows it is
fitted on and repeats this one level down. No trace of either is left after the fit.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from inspect import isroutine, signature
from typing import Any, Self

from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from skbcnet._shared.nesting import is_estimator, is_search, members, walk
from skbcnet._shared.splits import inner_splits

Metadata = dict[str, NDArray]

# Metadata travels under names of our own, which no splitter or scorer on the way takes.
_CARRIED = {"groups": "row_groups", "sample_weight": "row_weights"}


def fit_with(model: Any, X: Any, y: Any, given: Metadata) -> Any:
    """Fit a model, giving `groups` and `sample_weight` to every part that uses them."""
    if not given or isinstance(model, FrozenEstimator):
        return model.fit(X, y)
    with ExitStack() as stack:
        params, routed = _keywords(model, given), False
        if not _handles_patients(model):
            if "groups" in given:
                stack.enter_context(_patient_folds(model, X, y, given["groups"]))
            if carried := _wanted_below(model, given):
                stack.enter_context(_members_in_carriers(model))
                params, routed = _route(model, given, carried)
        with config_context(enable_metadata_routing=routed):
            model.fit(X, y, **params)
    return model


class _Carrier:
    """Stands in for a member of a wrapper, and takes the metadata of its rows."""

    def __init__(self, carried: Any) -> None:
        self.carried = carried

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        row_groups: Any = None,
        row_weights: Any = None,
    ) -> Self:
        # A wrapper may have weights of its own making, as bagging does.
        weights = row_weights if sample_weight is None else sample_weight
        given = {"groups": row_groups, "sample_weight": weights}
        fit_with(self.carried, X, y, {k: v for k, v in given.items() if v is not None})
        return self

    def set_params(self, **params: Any) -> Self:
        self.carried.set_params(**params)
        return self

    def get_metadata_routing(self) -> Any:
        request = BaseEstimator().get_metadata_routing()
        for name in ("sample_weight", *_CARRIED.values()):
            request.fit.add_request(param=name, alias=True)
        return request

    def __getattr__(self, name: str) -> Any:
        if name == "carried" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.carried, name)

    def __getitem__(self, key: Any) -> Any:
        return self.carried[key]

    def __repr__(self) -> str:
        return repr(self.carried)

    def __sklearn_clone__(self) -> "_Carrier":
        return _Carrier(clone(self.carried))

    def __sklearn_is_fitted__(self) -> bool:
        check_is_fitted(self.carried)
        return True

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.carried)


def _keywords(model: Any, given: Metadata) -> Metadata:
    """Name the metadata as a model's own `fit` takes it, heeding its requests."""
    # Weights go even where no signature names them, so as never to be lost quietly.
    sources = {"sample_weight": "sample_weight"}
    if _handles_patients(model):
        sources["groups"] = "groups"
    sources |= _requests(model)
    return {key: given[name] for key, name in sources.items() if name in given}


def _requests(model: Any) -> dict[str, Any]:
    """Map keywords of a model's own `fit` to the metadata it asks for, or to False."""
    if not isinstance(model, BaseEstimator) or isinstance(model, RFECV):
        return {}  # RFECV has none of its own, and raises if asked.
    # Not the model's own method: a wrapper's covers its members, and some fail.
    stated = BaseEstimator.get_metadata_routing(model).fit.requests
    return {k: k if v is True else v for k, v in stated.items() if v is not None}


def _can_route(model: Any, names: list[str]) -> bool:
    try:
        return get_routing_for_object(model).consumes("fit", names) == set(names)
    except NotImplementedError:  # AdaBoost
        return False


def _handles_patients(model: Any) -> bool:
    # RFECV takes groups in some versions, but only for a splitter that asks for them.
    return has_fit_parameter(model, "groups") and not isinstance(model, RFECV)


def _predicts(model: Any) -> bool:
    return is_classifier(model) or is_regressor(model)


def _splits_rows(model: Any) -> bool:
    params = model.get_params(deep=False)
    # An encoder's `cv` can only be a number.
    fits_models = "estimator" in params or _predicts(model)
    return fits_models and not isinstance(params.get("cv", "prefit"), str)


def _trainable(model: Any) -> list[Any]:
    return [part for part in members(model) if not isinstance(part, FrozenEstimator)]


def _uses_patients(model: Any) -> bool:
    asks = has_fit_parameter(model, "groups") or _splits_rows(model)
    asks = asks or "groups" in _requests(model).values()
    return asks or any(map(_uses_patients, _trainable(model)))


def _wanted_below(model: Any, given: Metadata) -> list[str]:
    """Name the metadata that a model's members are to be handed."""
    below = _trainable(model)
    # Boosting and bagging have their own use for weights.
    hands_weights_on = not has_fit_parameter(model, "sample_weight") or isinstance(
        model, CalibratedClassifierCV | StackingClassifier | VotingClassifier
    )
    return [
        name
        for name in given
        if (any(map(_uses_patients, below)) if name == "groups" else hands_weights_on)
        if below
    ]


def _asked_beside(model: Any, names: list[str]) -> set[str]:
    """Name the metadata that a model's transformers or scorers were set to request."""
    if isinstance(model, Pipeline):
        early = [step for step in members(model) if _is_early(step, model)]
        parts = (part for step in early for part in walk(step))
        return {name for part in parts for name in _requests(part).values()} & {*names}
    scoring = vars(model).get("scoring")
    scorers = scoring.values() if isinstance(scoring, dict) else [scoring]
    routings = map(get_routing_for_object, scorers)
    return {name for routing in routings for name in routing.consumes("score", names)}


def _route(model: Any, given: Metadata, names: list[str]) -> tuple[Metadata, bool]:
    """Return the keywords that reach a model's carriers, and whether by routing."""
    params = {_CARRIED[name]: given[name] for name in names}
    requested = {name: given[name] for name in _asked_beside(model, list(given))}
    if requested:
        return params | requested, True
    if isinstance(model, Pipeline):
        return {f"{model.steps[-1][0]}__{key}": params[key] for key in params}, False

    weights = {name: given[name] for name in given.keys() - {"groups"}}
    if is_search(model):  # It warns if given weights that its scoring cannot take.
        score = model.scoring or getattr(model.estimator, "score", None)
        if isroutine(score) and "sample_weight" not in signature(score).parameters:
            weights = {}
    if is_search(model) or isinstance(model, CalibratedClassifierCV):
        return params | weights, False
    if not _can_route(model, list(params)):
        raise ValueError(
            f"{type(model).__name__} cannot hand {' and '.join(names)} on to the "
            "estimators inside it. Use them without it, or in a wrapper that supports "
            "scikit-learn's metadata routing."
        )
    return (params if "sample_weight" in names else params | weights), True


@contextmanager
def _replaced(model: Any, name: str, value: Any) -> Iterator[None]:
    original = getattr(model, name)
    setattr(model, name, value)
    try:
        yield
    finally:
        setattr(model, name, original)


@contextmanager
def _patient_folds(model: Any, X: Any, y: Any, groups: NDArray) -> Iterator[None]:
    """Split by patient in a model, and in the transformers that see all its rows."""
    with ExitStack() as stack:
        if _splits_rows(model):
            seed = getattr(model, "random_state", None)
            splits = inner_splits(model.cv, X, y, groups, seed)
            stack.enter_context(_replaced(model, "cv", splits))
        else:
            for part in _trainable(model):
                is_carried = _predicts(model) and not _is_early(part, model)
                if not is_carried and not _handles_patients(part):
                    stack.enter_context(_patient_folds(part, X, y, groups))
        yield


def _is_early(part: Any, model: Any) -> bool:
    return isinstance(model, Pipeline) and part is not model.steps[-1][1]


@contextmanager
def _members_in_carriers(model: Any) -> Iterator[None]:
    with ExitStack() as stack:
        if isinstance(model, Pipeline):
            name, last = model.steps[-1]
            model.steps = [*model.steps[:-1], (name, _Carrier(last))]
        else:
            params = model.get_params(deep=False)
            if is_search(model):  # Its candidates are set inside this one.
                params = {"estimator": model.estimator}
            if params.get("final_estimator", True) is None:  # Stacking's default.
                params["final_estimator"] = LogisticRegression()
            for name, value in params.items():
                changed = _mapped(value, _into_carrier)
                if changed is not value:
                    stack.enter_context(_replaced(model, name, changed))
        yield
    _out_of_carriers(model)


def _into_carrier(value: Any) -> Any:
    return _Carrier(value) if is_estimator(value) else value


def _out_of_carriers(holder: Any) -> None:
    """Replace the carriers among an object's attributes, and in its helper objects."""

    def unpack(value: Any) -> Any:
        if isinstance(value, _Carrier):
            return value.carried
        # Calibrated members and a search's scorer keep an estimator of their own.
        attributes = getattr(value, "__dict__", {})
        if any(isinstance(item, _Carrier) for item in attributes.values()):
            _out_of_carriers(value)
        return value

    vars(holder).update(_mapped(vars(holder), unpack))


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """Apply `change` inside lists, tuples and dicts; copy only those that it alters."""
    if isinstance(value, dict):
        items = _mapped(old := list(value.values()), change)
        keyed = zip(value, items, strict=True)
        return value if items is old else type(value)(**dict(keyed))
    if isinstance(value, list | tuple):
        items = [_mapped(item, change) for item in value]
        is_same = all(a is b for a, b in zip(items, value, strict=True))
        return value if is_same else type(value)(items)
    return change(value)
