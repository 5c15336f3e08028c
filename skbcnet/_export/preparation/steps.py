"""Follow each column through scikit-learn's fitted transformers."""

import warnings
from collections.abc import Iterator
from math import inf, log, nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import preprocessing as pre
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import FeatureUnion
from sklearn.utils import get_tags

from skbcnet._export.preparation.columns import (
    REFUSED,
    STRANGER,
    Column,
    Curve,
    Lookup,
    Power,
    looked_up,
)
from skbcnet._shared.nesting import is_estimator, unwrap

_SCALERS = pre.StandardScaler, pre.MinMaxScaler, pre.MaxAbsScaler, pre.RobustScaler
_ENCODERS = pre.OneHotEncoder, pre.OrdinalEncoder, pre.TargetEncoder
_LOGARITHMS = {
    np.log: Power(0),
    np.log1p: Power(0, before=Curve(0, shift=1)),
    np.log2: Power(0, after=Curve(0, 1 / log(2))),
    np.log10: Power(0, after=Curve(0, 1 / log(10))),
}


class Stage(NamedTuple):
    """A step that no `Column` can stand for. Its outputs are further sources."""

    name: str
    step: Any
    columns: list[Column]
    outputs: range


def refusal(name: str, step: Any, reason: str) -> ValueError:
    return ValueError(
        f"Step {name!r} ({type(step).__name__}) cannot be exported: {reason}."
    )


class Tracer:
    """Collects the stages that it meets on the way."""

    def __init__(self, n_sources: int) -> None:
        self.stages: list[Stage] = []
        self._n_sources = n_sources

    def through(
        self, steps: list[tuple[str, Any]], columns: list[Column]
    ) -> list[Column]:
        for name, step in steps:
            try:
                columns = self._step(step, columns)
            except NotImplementedError:
                columns = self._stage(name, step, columns)
        return columns

    def _step(self, step: Any, columns: list[Column]) -> list[Column]:
        kind = type(step)  # a subclass may transform in another way
        if kind in _SCALERS:
            return [c.then(s) for c, s in zip(columns, _scalings(step), strict=True)]
        if kind is pre.PowerTransformer:
            return [c.then(p) for c, p in zip(columns, _powers(step), strict=True)]
        if kind is SimpleImputer:
            return _imputed(step, columns)
        if kind is MissingIndicator:
            return _indicators(step, columns)
        if kind in _ENCODERS:
            return [looked_up(columns[j], lookup) for j, lookup in _lookups(step)]
        if kind in (ColumnTransformer, FeatureUnion):
            return list(self._side_by_side(step, columns))
        if isinstance(step, SelectorMixin):
            return [columns[j] for j in step.get_support(indices=True)]
        if kind is pre.FunctionTransformer and step.func is None:
            return columns
        if kind is pre.FunctionTransformer and step.func in list(_LOGARITHMS):
            return [column.then(_LOGARITHMS[step.func]) for column in columns]
        raise NotImplementedError

    def _side_by_side(self, step: Any, columns: list[Column]) -> Iterator[Column]:
        for name, branch, positions in _branches(step, len(columns)):
            if branch == "drop" or not len(positions):
                continue
            steps = unwrap(branch, name).steps if is_estimator(branch) else []
            weight = Curve(0, (step.transformer_weights or {}).get(name, 1))
            for column in self.through(steps, [columns[j] for j in positions]):
                yield column.then(weight)

    def _stage(self, name: str, step: Any, columns: list[Column]) -> list[Column]:
        # A user's own step may take gaps, and not say so in its tags.
        is_sklearns = type(step).__module__.startswith("sklearn.")
        if is_sklearns and not get_tags(step).input_tags.allow_nan:
            columns = [column.then(Curve(0, gap=REFUSED)) for column in columns]
        start = self._n_sources
        self._n_sources += _output_count(name, step, len(columns))
        self.stages.append(Stage(name, step, columns, range(start, self._n_sources)))
        return [Curve(source) for source in self.stages[-1].outputs]


def _output_count(name: str, step: Any, n_columns: int) -> int:
    if hasattr(step, "get_feature_names_out"):
        return len(step.get_feature_names_out())
    try:
        with warnings.catch_warnings(action="ignore"):  # of feature names
            return step.transform(np.ones((1, n_columns))).shape[1]
    except Exception as error:
        reason = "it takes no plain numbers. Apply it beforehand, outside the Pipeline"
        raise refusal(name, step, reason) from error


def _branches(step: Any, n_columns: int) -> Iterator[tuple[str, Any, np.ndarray]]:
    everything = np.arange(n_columns)
    if isinstance(step, FeatureUnion):
        yield from ((name, part, everything) for name, part in step.transformer_list)
        return
    by_name = pd.Series(everything, getattr(step, "feature_names_in_", None))
    for name, part, chosen in step.transformers_:
        if isinstance(chosen, slice):
            keys = [chosen.start, chosen.stop]
        else:
            # scikit-learn 1.6 warns that it may come to list the remainder by name.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                chosen = keys = [chosen] if np.isscalar(chosen) else list(chosen)
        is_named = any(isinstance(key, str) for key in keys)
        yield name, part, np.asarray((by_name.loc if is_named else everything)[chosen])


def _scalings(scaler: Any) -> list[Curve]:
    ones = np.ones(scaler.n_features_in_)
    if isinstance(scaler, pre.MinMaxScaler):
        slopes, shifts, limits = scaler.scale_, scaler.min_, scaler.feature_range
    else:
        centres = getattr(scaler, "center_", None)
        if getattr(scaler, "with_mean", False):
            centres = scaler.mean_
        slopes = ones if scaler.scale_ is None else ones / scaler.scale_
        shifts, limits = -slopes * (0 if centres is None else centres), (-1, 1)
    low, high = limits if getattr(scaler, "clip", False) else (-inf, inf)
    pairs = zip(slopes.tolist(), shifts.tolist(), strict=True)
    return [Curve(0, slope, shift, low, high) for slope, shift in pairs]


def _powers(step: pre.PowerTransformer) -> list[Power]:
    powers = [Power(x, step.method == "yeo-johnson") for x in step.lambdas_.tolist()]
    if not step.standardize:
        return powers
    return [p.then(s) for p, s in zip(powers, _scalings(step._scaler), strict=True)]


def _marker(step: Any) -> Any:
    return nan if pd.isna(step.missing_values) else step.missing_values


def _imputed(imputer: SimpleImputer, columns: list[Column]) -> list[Column]:
    fill = Curve(0, marker=_marker(imputer))
    fill = fill._replace(gap_is_made_up=imputer.strategy == "constant")
    filled = [
        column.then(fill._replace(gap=value))
        for column, value in zip(columns, imputer.statistics_.tolist(), strict=True)
        if value == value or imputer.keep_empty_features
    ]
    if imputer.add_indicator:
        filled += _indicators(imputer.indicator_, columns)
    return filled


def _indicators(indicator: MissingIndicator, columns: list[Column]) -> list[Column]:
    is_missing = Curve(0, slope=0, gap=1, marker=_marker(indicator))
    return [columns[j].then(is_missing) for j in indicator.features_]


def _lookups(encoder: Any) -> Iterator[tuple[int, Lookup]]:
    """Each output and its input's position. The encoder itself gives the values."""
    start = 0
    for j, categories in enumerate(encoder.categories_):
        values = categories.tolist()
        choices = [value for value in values if not pd.isna(value)]
        is_text = any(isinstance(choice, str) for choice in choices)
        stranger = max(map(str, choices)) + "+" if is_text else max([0, *choices]) + 1
        gap = values[-1] if len(choices) < len(values) else nan
        answers = np.vstack(
            [_answers(encoder, j, asked) for asked in (choices, [gap], [stranger])]
        )
        end = start + _width(encoder, j)
        for *known, for_gap, for_stranger in answers[:, start:end].T.tolist():
            table = dict(zip(choices, known, strict=True)) | {STRANGER: for_stranger}
            yield j, _lookup(choices, table, for_gap)
        start = end


def _lookup(choices: list[Any], table: dict[Any, float], gap: float) -> Lookup:
    return Lookup(
        0, choices, lambda v: gap if pd.isna(v) else table.get(v, table[STRANGER])
    )


def _answers(encoder: Any, j: int, values: list[Any]) -> np.ndarray:
    rows = np.array([[found[0] for found in encoder.categories_]] * len(values), object)
    try:
        rows[:, j] = values
        if all(found.dtype.kind in "biuf" for found in encoder.categories_):
            rows = rows.astype(np.result_type(np.float32, *encoder.categories_))
        with warnings.catch_warnings(action="ignore"):  # of names, and of strangers
            answers = encoder.transform(rows)
    except (ValueError, IndexError):  # an unknown value, or nothing to ask
        return np.full((len(values), len(encoder.get_feature_names_out())), REFUSED)
    return np.asarray(answers.toarray() if sparse.issparse(answers) else answers, float)


def _width(encoder: Any, j: int) -> int:
    if not isinstance(encoder, pre.OneHotEncoder):
        return len(encoder.get_feature_names_out()) // encoder.n_features_in_
    width = len(encoder.categories_[j])
    rare = getattr(encoder, "infrequent_categories_", None)
    if rare is not None and rare[j] is not None:
        width -= len(rare[j]) - 1
    return width - (encoder.drop_idx_ is not None and encoder.drop_idx_[j] is not None)
