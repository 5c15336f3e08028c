"""Give Keras's metrics of right and wrong calls the shapes that they assume."""

import re
from typing import Any

import keras
from keras import metrics, ops

_OF_ONE_CLASS = (
    metrics.AUC,
    metrics.Precision,
    metrics.Recall,
    metrics.TruePositives,
    metrics.TrueNegatives,
    metrics.FalsePositives,
    metrics.FalseNegatives,
    metrics.PrecisionAtRecall,
    metrics.RecallAtPrecision,
    metrics.SensitivityAtSpecificity,
    metrics.SpecificityAtSensitivity,
)


def adapt_metrics(made: Any, given: Any, logits: bool) -> Any:
    """Wrap those of the metrics that SciKeras `made` from the `given` that need it."""
    names = {getattr(metric, "name", None) for metric in keras.tree.flatten(given)}

    def adapt(metric: Any) -> Any:
        if not isinstance(metric, (*_OF_ONE_CLASS, metrics.FBetaScore)):
            return metric
        # Keras would call "AUC" auc_1 in the second fit, where no callback finds it.
        name = (
            metric.name if metric.name in names else re.sub(r"_\d+$", "", metric.name)
        )
        return _Adapted(metric, name, logits)

    return keras.tree.map_structure(adapt, made)


class _Adapted(keras.Metric):
    """Left alone, most would pool both columns of two classes, and give accuracy."""

    def __init__(self, metric: keras.Metric, name: str, logits: bool) -> None:
        super().__init__(name=name)
        self.metric, self.logits = metric, logits
        self._direction = getattr(metric, "_direction", None)  # for EarlyStopping
        config = metric.get_config()
        self.by_class = (
            config.get("class_id") is not None
            or config.get("top_k")
            or config.get("multi_label")
            or (isinstance(metric, metrics.FBetaScore) and config["threshold"] is None)
        )

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        n = y_pred.shape[-1]
        if n > 1 and tuple(y_true.shape[1:]) != (n,):
            y_true = ops.one_hot(ops.cast(ops.reshape(y_true, (-1,)), "int32"), n)
        if self.logits and n > 1:
            y_pred = ops.softmax(y_pred)
        elif self.logits and self.metric.get_config().get("thresholds") != 0:
            y_pred = ops.sigmoid(y_pred)  # unless its cut is already meant for logits
        if n == 1 and self.by_class and isinstance(self.metric, metrics.FBetaScore):
            y_true, y_pred = (ops.hstack([1 - y, y]) for y in (y_true, y_pred))
        elif n == 2 and not self.by_class:
            y_true, y_pred = y_true[:, 1:], y_pred[:, 1:]
        if getattr(self.metric, "_from_logits", False):
            y_pred = ops.log(y_pred) - ops.log1p(-y_pred)
        self.metric.update_state(y_true, y_pred, sample_weight)

    def result(self) -> Any:
        return self.metric.result()

    def reset_state(self) -> None:
        self.metric.reset_state()
