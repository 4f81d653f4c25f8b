import numpy as np
import pytest

import evofx
from evofx.backtest.prediction import predict
from evofx.models.ensemble import ensemble_weights
from evofx.stats.smoothing import ewma_variance
from tests.rates import patterned, table_of


def test_weight_moves_to_the_model_that_has_been_right():
    data = patterned(days=1000)
    rows, oracle = table_of(data), data.oracle.to_numpy()[2:]
    weights = ensemble_weights(rows, {"no-change": 0 * oracle, "right": oracle, "wrong": -oracle}, plain=False)
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert weights[0].argmax() == 0
    assert weights[-1, 1] > 0.95


@pytest.mark.parametrize(("horizon", "level", "slack"), [(1, 0.9, 0.01), (1, 0.5, 0.015), (21, 0.95, 0.02)])
def test_ranges_hold_as_often_as_they_say(horizon, level, slack):
    table = table_of(patterned("noise", days=12_000))
    variance = ewma_variance(table.returns)[1000:]
    assert predict(table, 0 * variance, variance, horizon, level).coverage == pytest.approx(level, abs=slack)


def test_the_chance_of_a_rise_is_calibrated():
    data = patterned(days=12_000, strength=0.3)
    table = table_of(data)
    found = predict(table, data.oracle.to_numpy()[1002:], ewma_variance(table.returns)[1000:])
    for likely in (found.p_up > 0.6, found.p_up < 0.4):
        assert np.mean(found.actual[likely] > 0) == pytest.approx(found.p_up[likely].mean(), abs=0.03)


def test_a_range_widens_with_about_the_root_of_the_horizon():
    day, quarter = (evofx.forecast("EURGBP", models=["mean"], horizon=steps).forecast for steps in (1, 63))
    assert 5 < (quarter.high - quarter.low) / (day.high - day.low) < 12
    assert 88 <= (np.datetime64(quarter.time) - np.datetime64(quarter.origin)).astype(int) <= 96
