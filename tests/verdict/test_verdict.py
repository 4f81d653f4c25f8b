import json
import re

import numpy as np
import pandas as pd
import pytest

import evofx
from benchmarks.planted import NOISES, as_rate, skill_free
from tests.rates import QUICK, constant, patterned, random_walk

SIMPLE = ["mean", "majority", "macd", "linear"]


def test_about_one_skill_free_series_in_twenty_is_called_skilful():
    series = [skill_free(kind, seed, 500) for kind in NOISES for seed in range(20)]
    table = evofx.screen(series, models=["elman", *SIMPLE], train=200, test=300, evaluations=128).table
    assert (table.p_value < 0.05).sum() <= 10  # a true rate of 5% exceeds this once in ninety
    assert (table.p_value < 0.5).sum() >= 25
    assert not table.skill.any()


def test_a_planted_pattern_is_skilful_tradable_and_suspicious():
    verdict = evofx.evaluate(patterned("echo", days=700).rate, **QUICK).verdict
    assert (verdict.skill, verdict.tradable, verdict.drift) == (True, True, False)
    assert "implausibly good" in verdict.text


def test_costs_can_eat_a_real_pattern():
    verdict = evofx.evaluate(patterned("echo", days=900).rate, models=["linear"], cost_bp=100).verdict
    assert (verdict.skill, verdict.tradable) == (True, False)
    assert "Direction is predictable" in verdict.text
    assert "costs of 100 bp eat it" in verdict.text


def test_a_network_is_credited_where_only_it_can_see_the_pattern():
    result = evofx.evaluate(patterned("parity", days=900).rate, models=["binary-elman", "linear"], train=400)
    assert "binary-elman network beat the best simple baseline" in result.verdict.text


def test_no_skill_says_what_edge_the_data_could_have_shown():
    verdict = evofx.evaluate(random_walk(), models=SIMPLE).verdict
    assert not verdict.skill
    assert "would have shown an edge of about" in verdict.text


def test_the_moving_mean_of_the_euro_needs_no_model():
    result = evofx.evaluate("EURUSD", target="mean5", models=SIMPLE, end="2025-12-31")
    prices = np.log(result.panel.prices[-result.test_steps - 5 :])
    agreement = (prices[5:] - prices[:-5]) * (prices[4:-1] - prices[:-5])
    right = np.mean(agreement[agreement != 0] > 0)
    assert not result.verdict.skill
    stated = re.search(r"no model is needed to get (.*)% of its signs", result.verdict.text)
    assert float(stated[1]) / 100 == pytest.approx(right, abs=0.003)
    assert 0.85 < right < 0.87


def test_the_lira_drifts_and_is_not_tradable():
    verdict = evofx.evaluate("EURTRY", models=SIMPLE).verdict
    assert (verdict.skill, verdict.drift, verdict.tradable) == (True, True, False)


def test_a_drift_that_interest_offsets_earns_nothing():
    rate = as_rate(0.001 + 0.004 * np.random.default_rng(0).normal(size=1500))
    rates = constant(0.0, rate), constant(0.1 * 360 * 5 / 7, rate)
    result = evofx.evaluate(rate, models=["mean", "uip"], rates=rates, train=300)
    assert (result.verdict.skill, result.verdict.tradable) == (True, False)
    assert abs(result.scores.annual_return["mean"]) < 0.06


def test_monthly_averages_are_named_and_month_ends_are_not():
    euro = evofx.load("EURUSD")
    months = pd.Series(euro.values, euro.times, name="euro").resample("ME")

    def notices(rate):
        return " ".join(evofx.evaluate(rate, models=["linear"]).notices)

    assert "averaged prices" in notices(months.mean())
    assert "averaged prices" not in notices(months.last())


def test_bounce_is_named():
    bouncing = random_walk(800) * (1 + 0.004 * np.random.default_rng(1).choice([-1, 1], 800))
    assert any("bid-ask bounce" in notice for notice in evofx.evaluate(bouncing, models=["mean"]).notices)


@pytest.mark.parametrize("target", ["return", "mean5", "volatility"])
def test_a_peg_is_forecast_at_its_level(target):
    result = evofx.evaluate(constant(1.95583, random_walk(300)), target=target, evaluations=100)
    assert [result.forecast.low, result.forecast.rate, result.forecast.high] == pytest.approx([1.95583] * 3)
    assert "ratios to its error are undefined" in result.verdict.text
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["models"]["ensemble"]["rmse_ratio"] is None


@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_scale_of_prices_changes_nothing(factor):
    rate = patterned(days=450).rate
    plain, scaled = (evofx.evaluate(each, **QUICK) for each in (rate, rate * factor))
    assert scaled.verdict.text == plain.verdict.text
    assert scaled.forecast.high / factor == pytest.approx(plain.forecast.high)


def test_volatility_has_no_direction_or_trades():
    result = evofx.evaluate(random_walk(), target="volatility", **QUICK)
    assert not result.verdict.skill
    assert "cluster" not in result.verdict.text
    assert result.verdict.tradable is result.backtest is result.forecast.p_up is None
    assert result.scores[["hit_rate", "sharpe"]].isna().all(axis=None)


def test_the_backtest_can_be_checked_by_hand():
    result = evofx.evaluate(patterned().rate, models=["linear"], cost_pips=2)
    steps, position = result.backtest, result.backtest["linear position"]
    costs = position.diff().fillna(position).abs() * 0.0002 / steps.price
    np.testing.assert_allclose(steps["linear costs"], costs)
    np.testing.assert_allclose(steps["linear equity"], np.exp((position * steps["return"] - costs).cumsum()))
    assert result.scores.total_return["linear"] == pytest.approx(steps["linear equity"].iloc[-1] - 1)
    assert any("carry is left out" in notice for notice in result.notices)


def test_a_pip_of_any_yen_cross_is_a_hundredth():
    steps = evofx.evaluate("ZARJPY", start="2024", models=["linear"], cost_pips=1).backtest
    assert steps["buy-and-hold costs"][0] == pytest.approx(0.01 / steps.price[0])


def test_a_long_range_follows_a_drift_and_otherwise_stays_put():
    noise = 0.004 * np.random.default_rng(0).normal(size=3000)
    drifting, still = (evofx.forecast(as_rate(noise + each), models=["mean"], horizon=100) for each in (0.001, 0))
    assert np.log(drifting.forecast.rate / drifting.forecast.last) == pytest.approx(0.1, abs=0.02)
    assert drifting.forecast.p_up > 0.95
    assert still.forecast.p_up == pytest.approx(0.5, abs=0.1)


def test_too_many_inputs_are_refused_before_they_are_built():
    minutes = pd.date_range("2024", periods=200_000, freq="min")
    rate = pd.Series(1 + 0.001 * np.random.default_rng(0).random(len(minutes)), minutes, name="rate")
    with pytest.raises(evofx.InputError, match="200,000 steps of 2,141 inputs"):
        evofx.evaluate(rate, inputs=[evofx.load(rate)] * 9, lags=100)
