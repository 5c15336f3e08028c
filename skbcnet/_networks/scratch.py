"""The network trained in NumPy."""

from skbcnet._networks.docstring import with_network_sections
from skbcnet._networks.network import BaseNetwork
from skbcnet._networks.training.numpy_trainer import NumpyTrainer
from skbcnet._networks.training.trainer import Trainer


@with_network_sections
class ScratchNetClassifier(BaseNetwork, public=True):
    """A multi-layer perceptron trained by hand-derived backpropagation in NumPy.

    The same model as :class:`BreastCancerMLP`, with nothing to compile. It takes a
    table as it comes: numbers, text, categories and gaps, from pandas or polars.

    {sections}

    Examples
    --------
    >>> from skbcnet import ScratchNetClassifier, datasets
    >>> X, y = datasets.load_wdbc(return_X_y=True)
    >>> net = ScratchNetClassifier(random_state=0).fit(X[:400], y[:400])
    >>> net.score(X[400:], y[400:]) > 0.95
    True
    """

    def _trainer(self) -> type[Trainer]:
        return NumpyTrainer
