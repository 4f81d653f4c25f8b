import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge

import evofx
from tests.rates import patterned, random_walk


class Rule:
    def __init__(self, forecast, name="mine"):
        self.forecast, self.name = forecast, name

    def fit(self, window, rng):
        return self

    def predict(self, history):
        return self.forecast(history)


def test_repeating_the_last_price_is_no_change():
    result = evofx.evaluate(patterned().rate, models=[Rule(lambda history: history.expecting(0))])
    assert result.scores.rmse_ratio["mine"] == 1
    assert not result.verdict.skill


def test_a_forecaster_and_a_regressor_enter_the_contest():
    result = evofx.evaluate(
        patterned(days=900).rate, models=[Rule(lambda history: 0.4 * history.returns), LinearRegression()]
    )
    assert (result.scores.p_adjusted[["mine", "LinearRegression"]] < 0.01).all()
    assert not any("Look-ahead" in notice for notice in result.notices)


def test_models_are_named_by_a_dictionary_and_two_of_a_class_are_numbered():
    rate, light, heavy = patterned().rate, Ridge(1), Ridge(1e9)
    named = evofx.evaluate(rate, models={"light": light, "heavy": heavy, "mean": "mean", "ridge": "linear"}).forecasts
    listed = evofx.evaluate(rate, models=[light, heavy, "mean", "linear"]).forecasts
    np.testing.assert_array_equal(named[["light", "heavy", "mean"]], listed[["Ridge", "Ridge_2", "mean"]])
    assert named.light.std() > 3 * named.heavy.std()
    assert named.ridge.corr(listed.linear) > 0.9


def test_a_random_regressor_follows_the_seed():
    def forecasts(seed):
        return evofx.evaluate(random_walk(200), models=[RandomForestRegressor(3)], seed=seed).forecasts

    assert forecasts(0).equals(forecasts(0))
    assert not forecasts(0).equals(forecasts(1))


@pytest.mark.parametrize(
    "peek",
    [lambda history: np.append(history.returns[1:], 0), lambda history: np.log(history.prices.mean() / history.prices)],
    ids=["next row", "mean of all rows"],
)
def test_reading_later_rows_is_reported_and_gains_nothing(peek):
    result = evofx.evaluate(random_walk(300), models=[Rule(peek)])
    assert any("Look-ahead" in notice and "mine" in notice for notice in result.notices)
    assert not result.verdict.skill


def test_a_rare_look_ahead_is_stopped_in_every_window():
    def turning_points(history):
        prices = pd.Series(history.prices)
        around = prices.rolling(21, center=True)
        return 0.001 * ((prices == around.min()).to_numpy(float) - (prices == around.max()).to_numpy(float))

    result = evofx.evaluate(random_walk(400), models=[Rule(turning_points)], train=100, test=60)
    assert not result.forecasts.mine.any()


def test_a_model_that_writes_to_its_rows_harms_no_other():
    class Vandal(Rule):
        def fit(self, window, rng):
            window.next_returns[:] = window.inputs[:] = 1
            return self

    rate, vandal = random_walk(), Vandal(lambda history: np.multiply(history.inputs, 0, out=history.inputs)[:, 0])
    alone, beside = (evofx.evaluate(rate, models=["linear", *others]).forecasts for others in ([], [vandal]))
    assert beside.linear.equals(alone.linear)


def test_forecasts_of_prices_are_queried_and_do_not_wreck_the_ensemble():
    result = evofx.evaluate(random_walk(), models=[Rule(lambda history: history.prices)])
    assert any("in log returns" in notice for notice in result.notices)
    assert result.scores.rmse_ratio["ensemble"] < 1.01


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Rule(lambda history: np.zeros(3)), "one forecast for each row"),
        (Rule(lambda history: history.returns * np.nan), "NaN"),
        (Rule(lambda history: history.returns, name="mean"), "is taken"),
        (Rule, "not its class"),
        ("rfb", "Did you mean rbf"),
    ],
)
def test_a_faulty_model_is_named(model, message):
    with pytest.raises(evofx.InputError, match=message):
        evofx.evaluate(random_walk(200), models=[model])
