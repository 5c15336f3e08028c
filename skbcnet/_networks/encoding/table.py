"""From a frame, an array or a sparse matrix to a matrix of cells."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from skbcnet._networks.encoding.column import Column
from skbcnet._shared.cells import code_of
from skbcnet._shared.description import UNSEEN, Schema

MAX_SPARSE_CELLS = 2**30  # 4 GiB, once dense

FLOATS = [np.float64, np.float32]
_NUMBERS = (float, int, np.floating, np.integer, np.bool_)
_NAMELESS = ("Unnamed: 0", "")  # as pandas and polars read a saved index
_FEW_ROWS = 160  # up to here, going cell by cell beats fetching each of pandas' columns


def as_table(X: Any) -> Any:
    """A pandas or polars frame, or else a checked 2-D array."""
    if type(X) is np.ndarray and X.dtype in FLOATS and X.ndim == 2 and X.size:
        return X  # the checks below take as long as some whole fits
    if hasattr(X, "column_names"):  # pyarrow
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame) or hasattr(X, "get_columns"):
        return X if all(X.shape) else check_array(np.empty(X.shape))  # which refuses
    if sparse.issparse(X):
        X = check_array(X, accept_sparse="csr", dtype=FLOATS, ensure_all_finite=False)
        if X.shape[0] * X.shape[1] > MAX_SPARSE_CELLS:
            raise ValueError(
                f"X is a sparse matrix of {X.shape[0]:,} by {X.shape[1]:,}; the limit "
                f"is {MAX_SPARSE_CELLS:,} cells. Pass the categories unencoded."
            )
        small = X.astype(np.float32)
        return (small if np.array_equal(small.data, X.data) else X).toarray()
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
        X = np.array(X, object)  # or its numbers would become text
    return check_array(X, dtype=None, ensure_all_finite=False)


def read_cells(table: Any, schema: Schema, names: Sequence[Any]) -> np.ndarray:
    """The cells of a table, read as the training table's were."""
    if len(table) <= _FEW_ROWS and schema.codes and isinstance(table, pd.DataFrame):
        is_one = len(table) == 1
        rows = [table.iloc[0].tolist()] if is_one else table.to_numpy(object).tolist()
        if (cells := _few_cells(rows, schema.codes)) is not None:
            return cells
    if not schema.codes and (cells := _plain_numbers(table)) is not None:
        return cells
    cells = np.empty(table.shape)
    for j, (values, _) in enumerate(_columns(table)):
        if j in schema.codes:
            cells[:, j] = Column(names[j], values).codes(schema.codes[j])
        elif _is_numeric(values):
            cells[:, j] = _floats(values)
        else:
            column = Column(names[j], values)
            comma = j in schema.comma_columns or column.has_decimal_comma()
            cells[:, j] = column.numbers(comma)
    return cells


def warn_of_other_codes(
    table: Any, cells: np.ndarray, schema: Schema, names: Sequence[Any]
) -> None:
    """One new category is usual; a column of nothing else was likely coded anew."""
    highest = np.fmax.reduce(cells)
    strange = [j for j, known in schema.codes.items() if known and highest[j] == UNSEEN]
    for j, (values, _) in enumerate(_columns(table) if strange else ()):
        if j in strange and len(pd.factorize(values)[1]) > 1:
            warn(
                f"Column {names[j]!r} holds none of the categories of training, such "
                f"as {schema.categories[j][:3]}, so the predictions ignore it.",
                stacklevel=2,
            )


def learn_schema(
    table: Any, declared: Any, names: Sequence[Any], earlier: Schema | None
) -> Schema:
    """Tell categories from numbers, and add any new ones to an `earlier` schema.

    A column with no value yet has categories, but none: it ignores whatever comes, and
    a later piece of a stream may still decide what it is.
    """
    named = _named_columns(declared, names)
    first = earlier or Schema({}, {}, [], _truth_columns(table))
    categories, codes, commas, truths = deepcopy(first)
    ignores_first = 0 not in named and _starts_with_index(table, names)
    if not (named or codes or ignores_first) and _is_full_of_numbers(table):
        return Schema({}, {}, commas, truths)
    for j, (values, has_category_dtype) in enumerate(_columns(table)):
        if earlier and j not in codes:
            continue
        if j == 0 and ignores_first:  # in a sorted file, it would give the class away
            categories[j], codes[j] = [], {}
            continue
        known = categories.pop(j, []), codes.pop(j, {})
        by_dtype = has_category_dtype and declared is not None
        is_open = not (known[0] or j in named or by_dtype)
        if is_open and _is_numeric(values) and not pd.isna(values).all():
            continue
        column = Column(names[j], values)
        if is_open and column.holds_numbers():
            commas += [j] * column.has_decimal_comma()
            continue
        if not (known[0] or j in named):
            column.refuse_unless_categories()
        categories[j], codes[j] = column.add_categories(*known)
    return Schema(categories, codes, commas, truths)


def _starts_with_index(table: Any, names: Sequence[Any]) -> bool:
    if names[0] not in _NAMELESS:
        return False
    values, _ = next(_columns(table))
    return values.dtype.kind in "iu" and len(pd.unique(values)) == len(values)


def _truth_columns(table: Any) -> list[int]:
    """The columns of booleans. With gaps, pandas keeps them as objects."""
    if isinstance(table, np.ndarray) or all(
        getattr(dtype, "kind", "O") in "iuf" for dtype in set(table.dtypes)
    ):
        return []
    kinds = (pd.api.types.infer_dtype(values) for values, _ in _columns(table))
    return [j for j, kind in enumerate(kinds) if kind == "boolean"]


def _named_columns(declared: Any, names: Sequence[Any]) -> set[int]:
    """The positions that `categorical_features` lists."""
    if declared is None or (isinstance(declared, str) and declared == "from_dtype"):
        return set()
    listed = np.asarray(declared)
    if listed.dtype == bool and listed.shape == (len(names),):
        return set(np.flatnonzero(listed).tolist())
    if listed.ndim == 1 and listed.dtype != bool:
        among = range(len(names)) if listed.dtype.kind in "iu" else list(names)
        if not (strays := [item for item in listed.tolist() if item not in among]):
            return {among.index(item) for item in listed.tolist()}
        raise ValueError(f"categorical_features lists {strays}, which X does not have.")
    raise ValueError(
        "categorical_features must be 'from_dtype', None, a list of names or "
        f"positions, or a mask of {len(names)} booleans; got {declared!r}."
    )


def _columns(table: Any) -> Iterator[tuple[Any, bool]]:
    """Each column's values, and whether its type says that they are categories."""
    if isinstance(table, np.ndarray):
        yield from ((values, False) for values in table.T)
    elif isinstance(table, pd.DataFrame):
        for _, column in table.items():
            values = column.array  # quicker to read than the Series
            if type(values) is pd.arrays.NumpyExtensionArray:  # pandas 2 warns of it
                values = np.asarray(values)
            yield values, isinstance(values.dtype, pd.CategoricalDtype)
    else:
        for values in table.get_columns():
            kind = values.dtype.base_type().__name__
            yield values.to_numpy(), kind in ("Categorical", "Enum")


def _is_numeric(values: Any) -> bool:
    return values.dtype.kind in "biuf"


def _floats(values: Any) -> np.ndarray:
    if isinstance(values, np.ndarray):
        return values
    return values.to_numpy(float, na_value=np.nan)


def _plain_numbers(table: Any) -> np.ndarray | None:
    """The table itself, uncopied if it can be, where it has only NumPy's numbers."""
    kinds = {table.dtype} if isinstance(table, np.ndarray) else set(table.dtypes)
    if all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in kinds):
        return np.asarray(table, np.float32 if kinds == {np.dtype("f4")} else float)
    return None


def _is_full_of_numbers(table: Any) -> bool:
    """A quick answer for wide tables, whose columns are too many to visit."""
    first = _plain_numbers(getattr(table, "iloc", table)[:1])
    if first is None or not (gaps := np.isnan(first[0])).any():
        return first is not None
    return not np.isnan(np.asarray(table, float)[:, gaps]).all(axis=0).any()


def _few_cells(
    rows: list[list[Any]], codes: dict[int, dict[str, int]]
) -> np.ndarray | None:
    """None unless each cell is plainly what its column needs."""
    for row in rows:
        for j, cell in enumerate(row):
            is_number = isinstance(cell, _NUMBERS)
            if j in codes and (is_number or isinstance(cell, str)):
                row[j] = code_of(cell, codes[j])
            elif not is_number:
                return None
    return np.array(rows, float)
