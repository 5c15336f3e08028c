from .classes import shown_class as shown_class
from .hooks import Skl2onnxHooks as Skl2onnxHooks
from .keras.model import build_model as build_model
from .onnx.export import to_onnx as to_onnx
from .page.export import to_html as to_html
from .preparation.model import describe as describe
