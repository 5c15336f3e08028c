"""The network trained by Keras."""

from typing import TYPE_CHECKING

from sklearn.utils.validation import check_is_fitted

from skbcnet._networks.docstring import with_network_sections
from skbcnet._networks.network import BaseNetwork
from skbcnet._networks.training.trainer import Trainer
from skbcnet._shared.keras_startup import start_keras

if TYPE_CHECKING:
    import keras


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

    def to_keras(self) -> "keras.Model":
        """Build an ordinary Keras model of the fitted network.

        Returns
        -------
        keras.Model
            It maps unscaled rows to the columns of `predict_proba`, in float32, and
            loads from a `.keras` file without skbcnet. A table of numbers goes in as
            one matrix. A table with text goes in as a dict of its columns, with "_"
            for any "/" in a name. A gap is NaN, or "" in text.
        """
        check_is_fitted(self)
        start_keras()
        from skbcnet._export import build_model

        return build_model(self)
