"""Checks on X that name the row and column at fault."""

from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import validate_data

from skbcnet._networks.encoding.table import (
    FLOATS,
    as_table,
    learn_schema,
    read_cells,
    warn_of_other_codes,
)
from skbcnet._shared.description import Schema

_ROWS_TO_JUDGE = 10


class ArrayReader:
    """For an estimator that takes finite numbers only."""

    _allow_nd = False
    n_features_in_: int

    def _read(self, X: Any, name: str, training: bool = False) -> np.ndarray:
        options = {"ensure_all_finite": False, "allow_nd": self._allow_nd}
        try:
            reset = not hasattr(self, "n_features_in_")
            X = validate_data(self, X, reset=reset, dtype=FLOATS, **options)
        except ValueError as error:
            if isinstance(X, pd.DataFrame) and "could not convert" in str(error):
                text = X.select_dtypes(exclude=["number", "bool"]).columns.tolist()
                raise ValueError(
                    f"The columns {text} must be encoded or dropped: {error}."
                ) from error
            raise
        if np.isnan(X.sum()) and (gaps := np.isnan(X)).any():
            raise ValueError(
                f"Input {name} contains NaN {self._place(gaps)}. Fill missing values "
                "first, for example with SimpleImputer in a Pipeline."
            )
        return self._check_finite(X, name)

    def _column_names(self) -> Any:
        return getattr(self, "feature_names_in_", range(self.n_features_in_))

    def _check_finite(self, X: np.ndarray, name: str) -> np.ndarray:
        if not isfinite(X.sum()) and (infinite := np.isinf(X)).any():
            raise ValueError(f"Input {name} contains infinity {self._place(infinite)}.")
        return X

    def _place(self, mask: np.ndarray) -> str:
        row, column, *_ = np.unravel_index(mask.argmax(), mask.shape)
        return f"in row {row}, column {self._column_names()[column]!r}"


class TableReader(ArrayReader):
    """For one that also takes text, categories and gaps, and keeps their schema."""

    categorical_features: Any
    _schema_: dict[str, Any]

    def _read(self, X: Any, name: str, training: bool = False) -> np.ndarray:
        if not training and self._is_plain_matrix(X) and not self._schema_["codes"]:
            return self._check_finite(X, name)
        table = as_table(X)
        self._check_columns(table)
        names = self._column_names()
        if training:
            earlier = Schema(**self._schema_) if hasattr(self, "_schema_") else None
            schema = learn_schema(table, self.categorical_features, names, earlier)
            self._schema_ = schema._asdict()
        schema = Schema(**self._schema_)
        cells = read_cells(table, schema, names)
        if schema.codes and len(cells) >= _ROWS_TO_JUDGE:
            warn_of_other_codes(table, cells, schema, names)
        return self._check_finite(cells, name)

    def _is_plain_matrix(self, X: Any) -> bool:
        """scikit-learn's checks take longer than predicting a row; this passes them."""
        return (
            type(X) is np.ndarray
            and X.dtype in FLOATS
            and X.shape[1:] == (self.n_features_in_,)
            and len(X) > 0
            and not hasattr(self, "feature_names_in_")
        )

    def _check_columns(self, table: Any) -> None:
        """Note the columns of the first table, and hold later ones to them."""
        names = getattr(self, "feature_names_in_", None)
        if names is None or list(getattr(table, "columns", ())) != names.tolist():
            reset = not hasattr(self, "n_features_in_")
            validate_data(self, table, reset=reset, skip_check_array=True)
