from .keras import build_model as build_model
from .onnx import to_onnx as to_onnx
