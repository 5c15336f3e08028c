"""Export to ONNX."""

from typing import TYPE_CHECKING, Any

from sklearn.utils.validation import check_is_fitted

from skbcnet._shared.nesting import unwrap

if TYPE_CHECKING:
    from onnx import ModelProto


def to_onnx(fitted_model: Any) -> "ModelProto":
    """Export a fitted network, alone or at the end of a Pipeline.

    It needs the `onnx` extra.

    Parameters
    ----------
    fitted_model : estimator
        A :class:`ScratchNetClassifier` or :class:`BreastCancerMLP`, which may stand in
        a Pipeline, a search and a :class:`SensitivityThresholdClassifier`.

    Returns
    -------
    onnx.ModelProto
        Its input "X" is a float32 matrix with the columns in their training order.
        Its outputs are the labels, then the matrix of probabilities.

    Examples
    --------
    >>> from skbcnet import ScratchNetClassifier, datasets, to_onnx
    >>> net = ScratchNetClassifier().fit(*datasets.load_wdbc(return_X_y=True))
    >>> [output.name for output in to_onnx(net).graph.output]
    ['label', 'probabilities']
    """
    try:
        from skbcnet._export.onnx_converters import convert
    except ImportError as error:
        raise ImportError(
            "to_onnx needs skl2onnx and a scikit-learn that it supports: install "
            "skbcnet with its [onnx] extra."
        ) from error

    check_is_fitted(fitted_model)
    steps, threshold = unwrap(fitted_model)
    name, network = steps[-1]
    if not hasattr(network, "_describe"):
        raise ValueError(
            f"Step {name!r} ({type(network).__name__}) cannot be exported: the last "
            "step must be a ScratchNetClassifier or a BreastCancerMLP."
        )
    # One step more each time, so that a failure has a name.
    for count, (name, step) in enumerate(steps, 1):
        try:
            exported = convert([step for _, step in steps[:count]], threshold)
        except Exception as error:
            raise ValueError(
                f"Step {name!r} ({type(step).__name__}) cannot be exported to ONNX: "
                f"{str(error).partition('. ')[0]}"
            ) from error
    return exported
