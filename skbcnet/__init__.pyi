from . import datasets as datasets
from . import evaluation as evaluation
from . import plotting as plotting
from . import recipes as recipes
from ._export import to_html as to_html
from ._export import to_onnx as to_onnx
from ._images import LesionDetector as LesionDetector
from ._images import PGMImageVectorizer as PGMImageVectorizer
from ._networks import BreastCancerMLP as BreastCancerMLP
from ._networks import ScratchNetClassifier as ScratchNetClassifier
from ._own_keras import SciKerasClassifier as SciKerasClassifier
from ._threshold import SensitivityThresholdClassifier as SensitivityThresholdClassifier

__version__: str
