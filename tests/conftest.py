import pytest
from sklearn.preprocessing import scale

from skbcnet import BreastCancerMLP, ScratchNetClassifier, datasets


@pytest.fixture(scope="session")
def wdbc():
    """The scaled Wisconsin table, read-only so that no fit can change it."""
    X, y = datasets.load_wdbc(return_X_y=True)
    X, y = scale(X), y.to_numpy().copy()
    X.flags.writeable = y.flags.writeable = False
    return X, y


@pytest.fixture(params=[ScratchNetClassifier, BreastCancerMLP], ids=["numpy", "keras"])
def network(request):
    return request.param
