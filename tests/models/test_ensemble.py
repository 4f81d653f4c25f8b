import numpy as np

from evofx.models.ensemble import ensemble_weights
from tests.rates import patterned, table_of


def test_weight_moves_to_the_model_that_has_been_right():
    data = patterned(days=1000)
    rows, oracle = table_of(data), data.oracle.to_numpy()[2:]
    weights = ensemble_weights(
        rows, {"no-change": 0 * oracle, "right": oracle, "wrong": -oracle}, plain=False, growing=False
    )
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert weights[0].argmax() == 0
    assert weights[-1, 1] > 0.95
