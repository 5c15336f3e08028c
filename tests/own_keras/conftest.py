import pytest

from skbcnet._shared.keras_startup import start_keras


@pytest.fixture
def keras():
    start_keras()
    import keras

    return keras
