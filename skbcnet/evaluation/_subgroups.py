"""The subgroups of a study, and what a table says of their size."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skbcnet._shared.patients import count_patients
from skbcnet.evaluation._inputs import as_columns
from skbcnet.evaluation._metric import FEW_PATIENTS
from skbcnet.evaluation._outcomes import Outcome

POOLED = "all"
_MOST_SUBGROUPS = 500


def subgroup_rows(by: Any, n_rows: int) -> dict[Any, NDArray]:
    """List the rows of each subgroup, after those of the whole study."""
    subgroups = {POOLED: np.arange(n_rows)}
    if by is None:
        return subgroups
    by = as_columns(by)
    for variable, values in by.items() if isinstance(by, Mapping) else [(None, by)]:
        for value, rows in _split(values, n_rows).items():
            name = value if variable is None else f"{variable}: {value}"
            if name in subgroups:
                raise ValueError(
                    f"by gives the name {name!r} to two lines of the table: "
                    f"{POOLED!r} stands for every row. Rename that subgroup."
                )
            subgroups[name] = rows
    return subgroups


def sizes(outcome: Outcome, rows: NDArray, patients: NDArray) -> dict[str, Any]:
    """Count a subgroup's tested rows, and say if they are too few to rely on."""
    truth = outcome.truth
    by_class = [count_patients(patients[truth == value]) for value in np.unique(truth)]
    if len(by_class) < 2:
        note = "one class" if by_class else "not tested"
    else:
        note = "small" if min(by_class) < FEW_PATIENTS else ""
    return {
        "n_rows": len(np.unique(rows)),
        "n_patients": count_patients(patients),
        "n_positives": len(np.unique(rows[truth])) if truth.dtype == bool else np.nan,
        "note": note,
    }


def _split(values: Any, n_rows: int) -> dict[Any, NDArray]:
    if np.shape(values) != (n_rows,):
        raise ValueError(
            f"by must give a subgroup for each of the {n_rows} rows, as frame['site'] "
            f"does, but has shape {np.shape(values)}."
        )
    if not isinstance(values, pd.Series | pd.Categorical | list):
        values = np.asarray(values)
    # Whole numbers stay whole beside a gap.
    codes, levels = pd.factorize(pd.Series(values).convert_dtypes(), sort=True)
    if len(levels) > _MOST_SUBGROUPS:
        raise ValueError(
            f"by has {len(levels)} different values; the limit is {_MOST_SUBGROUPS}. "
            "Cut a measurement into bands first, with pandas.cut."
        )
    # pandas would not look these kinds up as plain names.
    as_text = pd.Interval | bool
    names = [
        str(name) if isinstance(name, as_text) else name for name in levels.tolist()
    ]
    if codes.min() < 0:  # A gap is a subgroup too.
        names += [] if "missing" in names else ["missing"]
        codes = np.where(codes < 0, names.index("missing"), codes)
    return {name: np.flatnonzero(codes == code) for code, name in enumerate(names)}
