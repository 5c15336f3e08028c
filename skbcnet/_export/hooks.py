"""The methods by which skl2onnx finds out how to convert an estimator."""

from collections.abc import Callable


class Skl2onnxHooks:
    """Lets `skl2onnx.to_onnx` take the estimator, with no import or call before."""

    def onnx_parser(self) -> None:
        """Tell skl2onnx which options this estimator takes; its own parser will do."""
        from skbcnet._export.onnx.plugin import register

        register(type(self))

    def onnx_shape_calculator(self) -> Callable:
        """Give skl2onnx the function that declares the outputs.

        Returns
        -------
        callable
            It takes an operator.
        """
        from skbcnet._export.onnx.plugin import declare_outputs

        return declare_outputs

    def onnx_converter(self) -> Callable:
        """Give skl2onnx the function that writes the graph.

        Returns
        -------
        callable
            It takes a scope, an operator and a container.
        """
        from skbcnet._export.onnx.plugin import convert

        return convert
