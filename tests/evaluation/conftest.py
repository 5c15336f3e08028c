import numpy as np
import pytest
from scipy.special import expit


@pytest.fixture
def study():
    rng = np.random.default_rng(0)
    z = rng.normal(-0.5, 2, 400)
    y = (rng.random(400) < expit(0.7 * z + 0.3)).astype(int)
    return y, expit(z).round(2).clip(0.01, 0.99)  # Rounded, so that scores tie.
