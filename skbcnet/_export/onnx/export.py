"""The public way in, which imports without the `onnx` extra."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from skbcnet._export.preparation.model import describe
from skbcnet._shared.checks import check_choice, check_flag

if TYPE_CHECKING:
    from onnx import ModelProto


def to_onnx(
    fitted_model: Any, *, dtype: DTypeLike = np.float32, named: bool = False
) -> "ModelProto":
    """Export a fitted network, alone or at the end of a Pipeline.

    It needs the `onnx` extra.

    Parameters
    ----------
    fitted_model : estimator
        A :class:`ScratchNetClassifier` or :class:`BreastCancerMLP`, which may stand in
        a Pipeline, a search and a :class:`SensitivityThresholdClassifier`.
    dtype : {np.float32, np.float64}, default=np.float32
        The type of the numbers that go in and come out. A column that float32 is too
        coarse for is refused by name.
    named : bool, default=False
        Whether a table of numbers alone also gets one input for each column.

    Returns
    -------
    onnx.ModelProto
        A table of numbers goes in as the matrix "X", with the columns in their
        training order. A table with text goes in column by column, each by its name
        and of shape (n_samples, 1). A gap is NaN, or "" in text. The outputs are
        "label" and "probabilities". The metadata hold "feature_names", "categories",
        "classes" and any "threshold" and "pos_label", as JSON.

    Examples
    --------
    >>> from skbcnet import ScratchNetClassifier, datasets, to_onnx
    >>> net = ScratchNetClassifier().fit(*datasets.load_wdbc(return_X_y=True))
    >>> [output.name for output in to_onnx(net).graph.output]
    ['label', 'probabilities']
    """
    try:
        from skbcnet._export.onnx.whole import build
    except ImportError as error:
        raise ImportError(
            "to_onnx needs skl2onnx and a scikit-learn that it supports: install "
            "skbcnet with its [onnx] extra."
        ) from error

    check_choice("dtype", np.dtype(dtype).name, ["float32", "float64"])
    return build(describe(fitted_model), np.dtype(dtype), check_flag("named", named))
