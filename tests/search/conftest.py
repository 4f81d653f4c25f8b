import numpy as np
import pytest


@pytest.fixture
def series():
    """Two inputs, and a noisy target that depends on both."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 2))
    return x, np.tanh(x[:, 0]) - 0.5 * x[:, 1] + 0.1 * rng.normal(size=200)
