from .hooks import Skl2onnxHooks as Skl2onnxHooks
from .keras.model import build_model as build_model
from .onnx.export import to_onnx as to_onnx
from .preparation.model import describe as describe
