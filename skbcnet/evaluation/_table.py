"""The one table behind every report: models, subgroups, classes and metrics."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skbcnet._shared.splits import Split
from skbcnet.evaluation._bootstrap import resample_losses
from skbcnet.evaluation._differences import Difference, paired_difference
from skbcnet.evaluation._metric import Metric
from skbcnet.evaluation._proportions import UNDEFINED
from skbcnet.evaluation._retraining import added_variance, reliance, widen
from skbcnet.evaluation._study import Outcomes, Study
from skbcnet.evaluation._subgroups import sizes


class Tested(NamedTuple):
    """The rows that were predicted, some perhaps several times, and the results."""

    rows: NDArray
    outcomes: Outcomes

    def within(self, members: NDArray) -> "Tested":
        """Keep the rows of a mask."""
        if (kept := members[self.rows]).all():
            return self
        outcomes = {
            model: {label: outcome.take(kept) for label, outcome in by_class.items()}
            for model, by_class in self.outcomes.items()
        }
        return Tested(self.rows[kept], outcomes)


class Refits(NamedTuple):
    """The further fits of a cross-validation, as `_retraining` lays them out."""

    tested: Tested
    cells: NDArray
    n_blocks: int
    splits: Sequence[Split]  # those of the estimates


def tabulate(
    study: Study, tested: Tested, refits: Refits | None = None
) -> pd.DataFrame:
    """Make the table. Its index has a level for each thing that varies."""
    lines: dict[Any, dict[tuple, dict]] = {model: {} for model in tested.outcomes}
    for name, rows in study.subgroups.items():
        members = np.zeros(len(study.y), bool)
        members[rows] = True
        for model, *key, line in _Subgroup(study, tested, refits, members).lines():
            lines[model][model, name, *key] = line
    flat = {key: line for own in lines.values() for key, line in own.items()}
    levels = {
        "model": len(lines) > 1,
        "subgroup": len(study.subgroups) > 1,
        "positive class": study.positive is None,
        "metric": True,
    }
    keys = pd.DataFrame(list(flat), columns=list(levels), dtype=object)
    keys = keys[[level for level, varies in levels.items() if varies]]
    table = pd.DataFrame(list(flat.values()), index=_index(keys, study.pos_label))
    if study.positive is not None:
        table.attrs["pos_label"] = study.pos_label
    table.attrs["confidence"] = study.confidence
    if len(lines) > 1:
        table.attrs["first_model"] = next(iter(lines))
    return table


def _index(keys: pd.DataFrame, pos_label: Any) -> pd.Index:
    if keys.shape[1] == 1:
        return pd.Index(keys.metric.tolist(), name=f"positive class: {pos_label}")
    # Levels in their order of appearance let pandas look up part of a key.
    codes, levels = zip(*(keys[level].factorize() for level in keys), strict=True)
    return pd.MultiIndex([level.tolist() for level in levels], codes, names=[*keys])


class _Subgroup:
    """The lines of the table for the rows of one mask."""

    def __init__(
        self, study: Study, tested: Tested, refits: Refits | None, members: NDArray
    ) -> None:
        self.study, self.tested = study, tested.within(members)
        rows = self.tested.rows
        self.patients = np.unique(study.patients[rows], return_inverse=True)[1]
        self.options = len(np.unique(rows)), study.prevalence, study.risks
        self.refits = refits and refits._replace(
            tested=refits.tested.within(members),
            cells=refits.cells[members[refits.tested.rows]],
        )
        self.reliance = reliance(refits.splits if refits else [], members)

    def lines(self) -> Iterator[tuple[Any, Any, str, dict]]:
        """Yield (model, class, metric, columns)."""
        study, outcomes = self.study, self.tested.outcomes
        first = next(iter(outcomes))
        losses = [
            loss
            for model, label in product(outcomes, outcomes[first])
            for loss in outcomes[model][label].losses.values()
        ]
        resample_losses(losses, self.patients, study.n_resamples, study.rng)
        for label, outcome in outcomes[first].items():
            size = {}
            if len(study.subgroups) > 1:
                size = sizes(outcome, self.tested.rows, self.patients)
            metrics = self._measure(self.tested, label)
            refitted = self._measure(self.refits.tested, label) if self.refits else {}
            for name in metrics[first]:
                columns = self._columns(
                    {model: own[name] for model, own in metrics.items()},
                    {model: own[name] for model, own in refitted.items()},
                )
                for model, line in columns.items():
                    yield model, label, name, line | size

    def _measure(self, tested: Tested, label: Any) -> dict[Any, dict[str, Metric]]:
        return {
            model: by_class[label].measure(*self.options)
            for model, by_class in tested.outcomes.items()
        }

    def _columns(
        self, metrics: dict[Any, Metric], refitted: dict[Any, Metric]
    ) -> dict[Any, dict]:
        """Give each model's interval for one metric, and its difference."""
        confidence, first = self.study.confidence, next(iter(metrics))
        influences = {
            model: metric.influence()
            for model, metric in refitted.items()
            if np.isfinite(metric.estimate)
        }
        columns: dict[Any, dict] = {}
        for model, metric in metrics.items():
            interval = UNDEFINED
            if np.isfinite(metric.estimate):
                interval = metric.interval(self.patients, confidence)
            if model in influences and np.isfinite(interval.estimate):
                added = self._added(influences[model])
                interval = widen(interval, refitted[model], added, confidence)
            columns[model] = dict(
                zip(interval._fields, map(float, interval), strict=True)
            )
            if len(metrics) == 1:
                continue
            difference = Difference()
            if model != first and np.isfinite(
                interval.estimate + columns[first]["estimate"]
            ):
                added = 0.0
                if {model, first} <= influences.keys():
                    added = self._added(influences[model] - influences[first])
                difference = paired_difference(
                    metric, metrics[first], self.patients, added, confidence
                )
            columns[model] |= difference._asdict()
        return columns

    def _added(self, influence: NDArray) -> float:
        assert self.refits
        _, cells, n_blocks, _ = self.refits
        return added_variance(
            influence, cells, n_blocks, self.reliance, self.study.confidence
        )
