"""The ranking and the sentence for the forecast as a whole, where the truth is planted."""

import numpy as np
import pandas as pd
import pytest

import evofx

DAYS = pd.bdate_range("2020-01-01", periods=700)
SIMPLE = {"train": 400, "test": 300, "models": ["linear", "shapes"]}


def rate_of(returns, times=DAYS):
    return pd.Series(np.exp(np.cumsum(returns)), times, name="rate")


def driven(seed=0):
    """Each return follows the day before's `signal`, and has nothing to do with `noise`."""
    signal, noise, shocks = np.random.default_rng(seed).normal(size=(3, len(DAYS)))
    signal[-1] = 2
    table = pd.DataFrame({"noise": noise, "signal": signal}, DAYS)
    return rate_of(0.004 * np.roll(signal, 1) + 0.004 * shocks), table


def explained(rate, table=None, **options):
    inputs = [] if table is None else [evofx.load(column.dropna(), when="same") for _, column in table.items()]
    return evofx.evaluate(rate, inputs=inputs, **SIMPLE | options).explain()


def test_a_baseline_s_input_leads_and_its_part_is_the_planted_one():
    why = explained(*driven())
    inputs = why.headline.inputs
    assert inputs.index[0] == "signal"
    assert inputs.influence["signal"] > 0.9
    assert inputs.part["signal"] == pytest.approx(2 * 0.004, rel=0.3)
    assert inputs.part.sum() == pytest.approx(np.log(why.forecast.rate / why.forecast.last))
    assert "comes chiefly from signal (+" in why.headline.text
    assert f"the {why.ensemble.contribution.abs().idxmax()} model supplies" in why.headline.text
    assert why.to_dict()["headline"]["inputs"][0]["input"] == "signal"


def test_an_input_that_has_stopped_gets_no_credit():
    rate, table = driven()
    table.loc[DAYS[-60] :, "signal"] = np.nan
    headline = explained(rate, table).headline
    assert headline.stopped == ("signal",)
    assert "signal" not in [*headline.inputs.index, *headline.text.split()]


def test_the_lag_that_matters_is_named():
    returns = np.random.default_rng(0).normal(0, 0.005, len(DAYS))
    for day in range(3, len(DAYS)):
        returns[day] -= 0.5 * returns[day - 3]
    assert explained(rate_of(returns)).headline.inputs.lag.iloc[:1].to_dict() == {"rate's own moves": 3}


@pytest.mark.parametrize(("target", "model"), [("return", "shapes"), ("volatility", "har")])
def test_the_clock_is_named_when_it_matters(target, model):
    hours = pd.date_range("2024-01-01", periods=24 * 120 + 9, freq="h")
    shocks, busy = np.random.default_rng(0).normal(0, 0.001, len(hours)), hours.hour.isin([8, 9, 10, 11])
    returns = shocks + 0.002 * busy if target == "return" else shocks * (1 + 3 * busy)
    headline = explained(rate_of(returns, hours), target=target, models=[model], train=2400).headline
    assert "hour of the day" in headline.inputs.index[0]
    assert f"chiefly from {headline.inputs.index[0]} (+" in headline.text


def test_the_clock_s_influence_on_volatility_is_the_share_of_the_forecasts_that_follows_the_hour():
    hours = pd.date_range("2024-01-01", periods=24 * 60, freq="h")
    returns = np.random.default_rng(1).normal(0, 0.001, len(hours)) * (1 + 3 * hours.hour.isin([8, 9, 10, 11]))
    result = evofx.evaluate(rate_of(returns, hours), target="volatility", models=["har"], train=900, test=600)
    logs = np.log(result.forecasts.ensemble)
    share = logs.groupby(result.forecasts.origin.dt.hour).transform("mean").var() / logs.var()
    assert result.explain().headline.inputs.influence.filter(like="hour").item() == pytest.approx(share, abs=0.12)


def test_formulas_on_the_rate_alone_credit_nothing_else():
    why = explained(*driven(), target="volatility", models=["garch"])
    assert list(why.headline.inputs.index) == ["rate's own moves"]


def test_interest_is_named_when_it_makes_the_forecast():
    daily = 0.3 * 1.4 / 360
    rate = rate_of(np.random.default_rng(0).normal(daily, 0.003, len(DAYS)))
    part = explained(rate, models=["uip"], rates=(1.0, 31.0)).headline.inputs.part
    assert part["the gap between the interest rates"] == pytest.approx(daily, rel=0.02)


def test_the_parts_are_of_the_forecast_as_given_at_a_longer_horizon():
    why = explained(*driven(), horizon=10)
    assert why.forecast.support < 1
    assert why.headline.total == pytest.approx(np.log(why.forecast.rate / why.forecast.last))


def test_a_user_s_forecaster_is_never_shown_made_up_rows():
    rate, table = driven()

    class Lookup:
        def fit(self, window, rng):
            return self

        def predict(self, history):
            assert history.times.is_monotonic_increasing
            return 0.004 * table.signal[history.times].to_numpy()

    inputs = explained(rate, models=[Lookup()]).headline.inputs
    assert inputs.index[0] == "your model Lookup"
    assert inputs.part.iloc[0] == pytest.approx(2 * 0.004, rel=0.1)
