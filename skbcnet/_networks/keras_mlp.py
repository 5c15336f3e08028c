"""The network trained by Keras."""

from skbcnet._networks.docstring import with_network_sections
from skbcnet._networks.network import BaseNetwork
from skbcnet._networks.training.trainer import Trainer
from skbcnet._shared.keras_startup import start_keras


@with_network_sections
class BreastCancerMLP(BaseNetwork, public=True):
    """A multi-layer perceptron trained by Keras, in one loop compiled by XLA.

    The same model as :class:`ScratchNetClassifier`. The first fit of an architecture
    compiles its loop, and later fits reuse it. Training uses a GPU where Keras's
    backend, TensorFlow or JAX, sees one; prediction needs neither.

    {sections}

    Examples
    --------
    >>> from skbcnet import BreastCancerMLP, datasets
    >>> X, y = datasets.load_wdbc(return_X_y=True)
    >>> net = BreastCancerMLP(random_state=0).fit(X[:400], y[:400])
    >>> net.score(X[400:], y[400:]) > 0.95
    True
    """

    def _trainer(self) -> type[Trainer]:
        start_keras()
        from skbcnet._networks.training.keras_trainer import KerasTrainer

        return KerasTrainer
