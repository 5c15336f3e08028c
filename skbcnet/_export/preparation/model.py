"""A whole fitted model as plain data: its fields, its steps and its network."""

from collections import defaultdict
from functools import partial
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from skbcnet._export.preparation.columns import (
    STRANGER,
    Column,
    Curve,
    Lookup,
    looked_up,
)
from skbcnet._export.preparation.steps import Stage, Tracer, refusal
from skbcnet._shared.cells import GAP_UNLESS_MET, NO_CATEGORY, code_of, number
from skbcnet._shared.description import Description
from skbcnet._shared.nesting import Threshold, unwrap


class Field(NamedTuple):
    """A column as the user has it, or one that a stage gives."""

    name: str
    is_used: bool
    choices: list[Any]  # those that some lookup lists
    numbers: np.ndarray | None  # the value of each choice; None if the field is text
    spellings: dict[str, int]  # the place of each among the choices
    ignores_case: bool  # and spaces

    @property
    def is_text(self) -> bool:
        return self.numbers is None

    @property
    def gaps(self) -> list[str]:
        """The words that are gaps, unless they are among the spellings."""
        return sorted(NO_CATEGORY | (GAP_UNLESS_MET if self.ignores_case else set()))

    def table(self, column: Column) -> np.ndarray:
        """What a column makes of each choice, then of a gap, then of anything else."""
        return np.array([column(v) for v in [*self.choices, nan, STRANGER]], float)

    def needs_table(self, column: Column) -> bool:
        return self.is_text or isinstance(column, Lookup)


class Model(NamedTuple):
    """The sources are the `n_inputs` columns of the table, then the stages' outputs."""

    fields: list[Field]  # one for each source
    n_inputs: int
    stages: list[Stage]
    columns: list[Column]  # the network's cells
    network: Description
    threshold: Threshold | None

    @property
    def all_columns(self) -> list[Column]:
        """The network's, then each stage's."""
        return self.columns + [c for stage in self.stages for c in stage.columns]

    @property
    def inputs(self) -> list[Field]:
        return self.fields[: self.n_inputs]


def describe(fitted: Any) -> Model:
    check_is_fitted(fitted)
    (*steps, (name, last)), threshold = unwrap(fitted)
    if not hasattr(last, "_describe"):
        reason = "the last step must be a ScratchNetClassifier or a BreastCancerMLP"
        raise refusal(name, last, reason)
    steps = [step for step in steps if not hasattr(step[1], "fit_resample")]
    first_name, first = [*steps, (name, last)][0]
    if not hasattr(first, "n_features_in_"):
        reason = "its input is not a table. Export the steps after it, as model[1:]"
        raise refusal(first_name, first, reason)

    network, n_inputs = last._describe(), first.n_features_in_
    tracer = Tracer(n_inputs)
    columns = tracer.through(steps, [Curve(source) for source in range(n_inputs)])
    try:
        columns = [_cell(network, j, column) for j, column in enumerate(columns)]
    except NotImplementedError:
        reason = "it takes scaled numbers for categories; leave those columns unscaled"
        raise refusal(name, last, reason) from None

    uses = defaultdict(list)
    for column in columns + [c for stage in tracer.stages for c in stage.columns]:
        uses[column.source].append(column)
    names = list(getattr(first, "feature_names_in_", ()))
    n_sources = n_inputs + sum(len(stage.outputs) for stage in tracer.stages)
    names += [f"x{source}" for source in range(len(names), n_sources)]
    fields = [_field(name, uses[source]) for source, name in enumerate(names)]
    return Model(fields, n_inputs, tracer.stages, columns, network, threshold)


def _cell(network: Description, j: int, column: Column) -> Column:
    """Read a column as the network does."""
    if j in network.schema.categories:
        names, codes = network.schema.categories[j], network.schema.codes[j]
        return looked_up(column, Lookup(0, names, partial(code_of, known=codes), codes))
    if not isinstance(column, Curve):
        return column
    gap, marker = number(column.gap), number(column.marker)
    return column._replace(gap=gap, marker=nan if marker is None else marker)


def _field(name: str, uses: list[Column]) -> Field:
    lookups = [column for column in uses if isinstance(column, Lookup)]
    choices = list(dict.fromkeys(c for lookup in lookups for c in lookup.choices))
    spellings = {str(choice): place for place, choice in enumerate(choices)}
    ignores_case = all(lookup.spellings is not None for lookup in lookups)
    if ignores_case and lookups:
        spellings = (lookups[0].spellings or {}) | spellings
    # A network keeps every category as text, also those that came as numbers.
    numbers = [
        number(choice) if ignores_case or not isinstance(choice, str) else None
        for choice in choices
    ]
    is_text = bool(pd.isna(numbers).any()) or len(set(numbers)) < len(numbers)
    values = None if is_text else np.array(numbers, float)
    return Field(name, bool(uses), choices, values, spellings, ignores_case)
