"""Five widely copied tutorial networks, as settings of the general estimators.

Each trains plainly: one member, a constant rate, no penalty, no built-in
standardising and no early stopping. Each is an unfitted Pipeline whose last step is
named "net".
"""

from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet._networks import BreastCancerMLP, ScratchNetClassifier

__all__ = [
    "deep_rmsprop",
    "dropout_adam",
    "pixel_softmax",
    "shallow_adam",
    "sigmoid_backprop",
]

_PLAIN: dict[str, Any] = {
    "alpha": 0.0,
    "init": "glorot_uniform",
    "learning_rate": 0.001,
    "learning_rate_schedule": "constant",
    "n_estimators": 1,
    "standardize": False,
}


def _scaled(network: type, **settings: Any) -> Pipeline:
    return Pipeline(
        [("scale", StandardScaler()), ("net", network(**_PLAIN | settings))]
    )


def deep_rmsprop(random_state: int | None = None) -> Pipeline:
    """Build 30-16-8-8-1, trained row by row with RMSprop on the squared error.

    Parameters
    ----------
    random_state : int, default=None
        The network's seed.

    Returns
    -------
    Pipeline
        A `StandardScaler` and a :class:`~skbcnet.BreastCancerMLP`.
    """
    return _scaled(
        BreastCancerMLP,
        hidden_layer_sizes=(16, 8, 8),
        optimizer="rmsprop",
        loss="squared_error",
        batch_size=1,
        epochs=50,
        random_state=random_state,
    )


def dropout_adam(random_state: int | None = None) -> Pipeline:
    """Build 30-16-16-1 with dropout, trained by Adam from small weights.

    Parameters
    ----------
    random_state : int, default=None
        The network's seed.

    Returns
    -------
    Pipeline
        A `StandardScaler` and a :class:`~skbcnet.BreastCancerMLP`.
    """
    return _scaled(
        BreastCancerMLP,
        hidden_layer_sizes=(16, 16),
        dropout=0.1,
        init=0.05,
        batch_size=100,
        epochs=150,
        random_state=random_state,
    )


def shallow_adam(random_state: int | None = None) -> Pipeline:
    """Build 30-20-1, trained by Adam.

    Parameters
    ----------
    random_state : int, default=None
        The network's seed.

    Returns
    -------
    Pipeline
        A `StandardScaler` and a :class:`~skbcnet.BreastCancerMLP`.
    """
    return _scaled(
        BreastCancerMLP,
        hidden_layer_sizes=(20,),
        batch_size=32,
        epochs=50,
        random_state=random_state,
    )


def sigmoid_backprop(random_state: int | None = None) -> Pipeline:
    """Build 30-12-1 of sigmoids without biases, trained by full-batch descent.

    Parameters
    ----------
    random_state : int, default=None
        The network's seed.

    Returns
    -------
    Pipeline
        A `StandardScaler` and a :class:`~skbcnet.ScratchNetClassifier`.
    """
    return _scaled(
        ScratchNetClassifier,
        hidden_layer_sizes=(12,),
        activation="sigmoid",
        fit_intercept=False,
        init=1.0,
        optimizer="sgd",
        loss="squared_error",
        # The tutorial's 0.1 applies to half the error summed over its 398 rows.
        learning_rate=0.1 * 398 / 2,
        batch_size=None,
        epochs=5000,
        random_state=random_state,
    )


def pixel_softmax(random_state: int | None = None) -> Pipeline:
    """Build softmax regression on every pixel of a film, trained by plain descent.

    On the tutorial's 272 films it takes 999 steps.

    Parameters
    ----------
    random_state : int, default=None
        The network's seed.

    Returns
    -------
    Pipeline
        A :class:`~skbcnet.PGMImageVectorizer` and a :class:`~skbcnet.BreastCancerMLP`.
    """
    from skbcnet._images import PGMImageVectorizer

    net = BreastCancerMLP(**_PLAIN, random_state=random_state).set_params(
        hidden_layer_sizes=(),
        init="zeros",
        optimizer="sgd",
        learning_rate=0.5,
        batch_size=100,
        epochs=333,
    )
    return Pipeline([("pixels", PGMImageVectorizer()), ("net", net)])
