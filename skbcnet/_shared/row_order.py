"""Rows are matched by position, so pandas inputs must not be in different orders."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import pandas as pd
from scipy.sparse import issparse


def check_same_order(**inputs: Any) -> None:
    """Refuse two inputs with the same index in other orders. Dicts are looked into."""
    named: dict[str, Any] = {}
    for name, value in inputs.items():
        if isinstance(value, Mapping) and not issparse(value):  # one format is a dict
            named |= {name if k is None else f"{name}[{k!r}]": value[k] for k in value}
        else:
            named[name] = value
    indexes: dict[str, pd.Index] = {}
    for name, value in named.items():
        is_pandas = isinstance(value, pd.Series | pd.DataFrame)
        if is_pandas and not any(map(value.index.equals, indexes.values())):
            indexes[name] = value.index
    for (name, index), (other, its) in combinations(indexes.items(), 2):
        if len(index) == len(its) and _holds(index, its) and _holds(its, index):
            raise ValueError(
                f"{name} and {other} have the same index in different orders, and rows "
                f"are matched by position. Line them up, with {other}.loc[{name}.index]"
                f"; or pass {other}.to_numpy() if the positions match already."
            )


def _holds(index: pd.Index, other: pd.Index) -> bool:
    return index.nlevels == other.nlevels and bool(other.isin(index).all())
