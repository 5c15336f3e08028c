"""The labels, patients and options that all models of a study share."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from skbcnet._shared.checks import Seed, check_number, make_rng
from skbcnet._shared.labels import check_labels, positive_index
from skbcnet._shared.patients import study_patients
from skbcnet.evaluation._inputs import Prediction, check_predictions, naming
from skbcnet.evaluation._outcomes import OneAgainstRest, Outcome, Overall
from skbcnet.evaluation._subgroups import subgroup_rows

# By model, then by positive class.
Outcomes = dict[Any, dict[Any, Outcome]]

USUAL_THRESHOLD = 0.5
# Risks that fall with the disease by so many standard errors are another class's.
_PLAINLY_BACKWARDS = 4


class Study:
    """Checked inputs, so that a bad one is refused before any time is spent."""

    def __init__(
        self,
        y: ArrayLike,
        *,
        pos_label: Any = None,
        groups: ArrayLike | None = None,
        by: Any = None,
        prevalence: float | None = None,
        net_benefit_at: Any = (),
        confidence: float = 0.95,
        n_resamples: int = 2000,
        random_state: Seed = 0,
    ) -> None:
        self.prevalence = check_number("prevalence", prevalence, Real, "(0, 1)", [None])
        self.risks = [
            check_number("net_benefit_at", risk, Real, "(0, 1)")
            for risk in np.ravel(net_benefit_at).tolist()
        ]
        self.confidence = check_number("confidence", confidence, Real, "(0, 1)")
        self.n_resamples = check_number(
            "n_resamples", n_resamples, Integral, "[100, 1e6)"
        )
        self.rng = make_rng(random_state)
        self.y, self.classes = check_labels(y)
        self.column = getattr(y, "name", None)
        self._index = (
            y.index if isinstance(y, pd.Series) else pd.RangeIndex(len(self.y))
        )
        self.codes = np.searchsorted(self.classes, self.y)
        self.patients = study_patients(groups, len(self.y))
        self.subgroups = subgroup_rows(by, len(self.y))
        # `labels` leaves this, and pandas keeps it even on labels that were recoded.
        earlier = y.attrs.get("pos_label") if isinstance(y, pd.Series) else None
        if pos_label is None and earlier in self.classes.tolist():
            pos_label = earlier
        self.is_told_positive = pos_label is not None
        # The positive class's number; None where each class takes its turn.
        self.positive: int | None = None
        if len(self.classes) == 2 or self.is_told_positive:
            self.positive = positive_index(self.classes, pos_label)
        elif "overall" in self.classes.tolist():
            raise ValueError("Rename the class 'overall': the report uses that name.")
        self.check_one_class_option("prevalence", prevalence)

    @property
    def pos_label(self) -> Any:
        return None if self.positive is None else self.classes.tolist()[self.positive]

    def labels(self, rows: NDArray) -> NDArray | pd.Series:
        """Give some labels: as a Series if they must name their rows or disease."""
        if len(rows) == len(self.y) and not self.is_told_positive:
            return self.y
        labels = pd.Series(self.y[rows], self._index[rows], name=self.column)
        if self.is_told_positive:
            labels.attrs["pos_label"] = self.pos_label
        return labels

    def check_one_class_option(self, name: str, value: Any) -> None:
        if self.positive is None and value is not None:
            raise ValueError(
                f"y holds {len(self.classes)} classes, so threshold and prevalence "
                f"need pos_label= to say which class they are for; got {name}={value}."
            )

    def given_outcomes(
        self, y_scores: Mapping[Any, Any], y_pred: Any, threshold: Any, marker: Any
    ) -> Outcomes:
        """Check the user's predictions for all rows, and set them beside the truth."""
        models = check_predictions(
            self.y, self.classes, y_scores, y_pred, threshold, marker
        )
        outcomes = self.outcomes(models, np.arange(len(self.y)))
        for name, model in models.items():
            if model.scores.ndim == 1 and not model.marker and self._fall(model.scores):
                warn(
                    f"The risks in y_score{'' if name is None else [name]} fall with "
                    f"{self.pos_label!r}. Are they the other class's? Give both "
                    "columns of predict_proba, and the right one is taken.",
                    stacklevel=4,
                )
        return outcomes

    def outcomes(self, models: Mapping[Any, Prediction], rows: NDArray) -> Outcomes:
        """Set each model's predictions for `rows` beside the truth."""
        outcomes = {}
        for name, prediction in models.items():
            with naming(name):
                outcomes[name] = self._by_class(prediction, self.codes[rows])
        return outcomes

    def _by_class(self, prediction: Prediction, codes: NDArray) -> dict[Any, Outcome]:
        scores, labels, threshold, marker = prediction
        self.check_one_class_option("threshold", threshold)
        decided = None if labels is None else np.searchsorted(self.classes, labels)
        if self.positive is not None:
            own = self._positive_scores(scores)
            flagged = None if decided is None else decided == self.positive
            if flagged is None and not (marker and threshold is None):
                flagged = own >= (USUAL_THRESHOLD if threshold is None else threshold)
            truth = codes == self.positive
            return {self.pos_label: OneAgainstRest(truth, own, flagged, marker)}
        if decided is None:
            decided = scores.argmax(axis=1)
        return {
            label: OneAgainstRest(codes == k, scores[:, k], decided == k, marker)
            for k, label in enumerate(self.classes.tolist())
        } | {"overall": Overall(codes, decided)}

    def _fall(self, risks: NDArray) -> bool:
        truth = self.codes == self.positive
        deviations = (truth - truth.mean()) * (risks - risks.mean())
        error = np.linalg.norm(np.bincount(self.patients, deviations))
        return bool(deviations.sum() < -_PLAINLY_BACKWARDS * error - 1e-9)

    def _positive_scores(self, scores: NDArray) -> NDArray:
        if scores.ndim == 2:
            return scores[:, self.positive]
        if self.positive == 0 and not self.is_told_positive:
            label = self.pos_label
            raise ValueError(
                f"Does y_score rise with {label!r}? Then pass pos_label={label!r}; "
                "or give both columns of predict_proba."
            )
        return scores
