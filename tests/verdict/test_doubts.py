"""A doubt changes the result, and every output says the same."""

import json

import numpy as np
import pandas as pd
import pytest

import evofx
from benchmarks.calibration import hours, persistent
from benchmarks.planted import as_rate
from tests.rates import patterned, random_walk


def judged(returns, forecast, **options):
    """`forecast[t]` is of `returns[t]`."""
    rate = returns if isinstance(returns, pd.Series) else as_rate(returns)
    return evofx.judge(rate, pd.DataFrame({"time": rate.index, "mine": forecast})[100:], units="returns", **options)


def with_cause(strength, rows=3000, seed=0):
    cause, noise = 0.005 * np.random.default_rng(seed).normal(size=(2, rows))
    return strength * cause + noise, 0.1 * cause


def averaged(name="averaged"):
    return random_walk(3000).rolling(5).mean().iloc[4::5].set_axis(random_walk(600).index).rename(name)


def test_averaged_prices_keep_their_skill_and_are_not_tradable():
    verdict = evofx.evaluate(averaged(), models=["arima"], train=100, test=250).verdict
    assert (verdict.skill, verdict.doubtful, verdict.tradable) == (True, True, False)
    assert "averaged prices" in verdict.headline


@pytest.mark.parametrize(("step", "doubtful"), [("h", True), ("ME", False)])
def test_what_is_plausible_for_a_month_is_not_for_an_hour(step, doubtful):
    returns, forecast = with_cause(0.15, rows=1500)
    rate = as_rate(returns).set_axis(pd.date_range("1900-01-01", periods=len(returns), freq=step))
    verdict = judged(rate, forecast, cost_bp=100).verdict
    assert verdict.skill
    assert verdict.doubtful == ("implausibly good" in verdict.headline) == doubtful


def test_a_leak_on_a_drifting_rate_is_no_drift():
    moves = 0.002 + 0.002 * np.random.default_rng(0).standard_t(3, 160)
    rate, ahead = as_rate(moves), as_rate(np.roll(moves, -2)).rename("market")
    verdict = evofx.evaluate(rate, inputs=[ahead], models=["mean", "linear"]).verdict
    assert (verdict.skill, verdict.drift) == (True, False)
    assert "check that market was really known" in verdict.headline


def test_a_leak_is_named_even_where_the_prices_are_suspect_too():
    rate = averaged()
    ahead = rate.shift(-2).dropna().rename("market")
    verdict = evofx.evaluate(rate, inputs=[ahead], models=["linear"]).verdict
    assert "check that market was really known" in verdict.headline
    assert "averaged prices" in verdict.text


def test_a_variance_forecast_that_knows_the_outcome_is_doubted():
    returns = 0.005 * np.random.default_rng(0).normal(size=600)
    table = pd.DataFrame(
        {"time": as_rate(returns).index, "mine": 0.6 * returns**2 + 1e-5 * np.random.default_rng(1).random(600)}
    )
    assert evofx.judge(as_rate(returns), table[100:], target="volatility").verdict.doubtful


def test_a_dip_at_the_rollover_is_named_and_is_no_skill():
    rate = hours(0, 3000)
    dip = -0.003 * (rate.index.tz_convert("America/New_York").hour == 17)
    forecast = np.diff(dip, prepend=0)
    at_rollover = judged(rate * np.exp(dip), forecast)
    assert not at_rollover.verdict.skill
    assert at_rollover.scores.rmse_ratio["mine"] == 1
    assert "dips by about" in at_rollover.verdict.text
    assert judged(rate * np.exp(np.roll(dip, 6)), np.roll(forecast, 6)).verdict.skill
    assert "dips" not in judged(rate, forecast).verdict.text


def test_skill_from_one_stretch_is_dated_and_shows_in_the_periods():
    result = judged(*with_cause(0.3 * (np.arange(3000) < 1060)))
    start, end = result.verdict.stretch
    assert start == result.periods.start[0]
    assert abs(pd.Timestamp(end) - result.panel.times[1060]).days < 100
    assert f"one stretch only, {start} to {end}" in result.verdict.text
    periods = json.loads(json.dumps(result.to_dict(), allow_nan=False))["periods"]
    assert [each["models"]["mine"]["r_squared"] > 0.02 for each in periods] == [True] * 2 + [False] * 4
    assert sum(each["steps"] for each in periods) == result.test_steps
    first = result.forecasts[: periods[0]["steps"]]
    by_hand = np.sqrt(((first.actual - first.mine) ** 2).sum() / (first.actual**2).sum())
    assert periods[0]["models"]["mine"]["rmse_ratio"] == pytest.approx(by_hand)


def test_steady_skill_is_seldom_put_down_to_one_stretch():
    verdicts = [judged(*with_cause(0.12, rows=1000, seed=seed)).verdict for seed in range(25)]
    assert sum(each.skill for each in verdicts) >= 20
    assert sum(each.stretch is not None for each in verdicts) <= 3


def test_forecasts_of_the_detectable_size_are_found_four_times_in_five():
    stated = judged(*with_cause(0, rows=500)).verdict.detectable_r_squared
    strength = np.sqrt(stated / (1 - stated))
    assert 0.68 <= np.mean([judged(*with_cause(strength, 500, seed)).verdict.skill for seed in range(80)]) <= 0.9


def test_a_slow_cause_is_found_at_a_horizon_and_overlap_widens_the_hit_rates_interval():
    rng = np.random.default_rng(0)
    cause = persistent(rng, 0.99, 2500)
    rate = as_rate(0.005 * (0.2 * np.roll(cause, 1) + rng.normal(size=2500)))
    known = evofx.load(pd.Series(cause, rate.index, name="cause"), when="same")
    result = evofx.evaluate(rate, inputs=[known], models=["linear"], horizon=21)
    assert (result.verdict.skill, result.verdict.horizon) == (True, 21)
    assert f"21 days ahead (about {result.test_steps // 21} that do not overlap)" in result.verdict.text
    assert result.scores.hit_high["linear"] - result.scores.hit_low["linear"] > 0.2


def test_a_bad_print_is_counted():
    rate = random_walk()
    rate.iloc[400] *= 10
    result = evofx.evaluate(rate, models=["mean"])
    assert result.to_dict()["impossible_moves"] == result.panel.impossible_moves > 0
    assert "impossible move" in result.verdict.text


def test_a_screen_says_all_that_evaluate_says(tmp_path):
    options = {"models": ["arima"], "train": 100, "test": 250}
    screened, alone = evofx.screen([random_walk(), averaged()], **options), evofx.evaluate(averaged(), **options)
    screened.save(tmp_path)
    saved = pd.read_csv(tmp_path / "screen.csv", index_col="series").loc["averaged"]
    record = screened.to_dict()["series"][0]
    assert saved.text == record["text"] == alone.verdict.text
    assert saved.notices == " ".join(record["notices"]) == " ".join(alone.notices)
    printed = " ".join(str(screened).split())
    assert all(sentence in printed for sentence in (alone.verdict.text, *alone.notices))
    assert not screened.verdict.tradable
    assert "nobody could have dealt at" in screened.verdict.headline


def test_skill_that_the_other_series_explain_is_withdrawn_from_the_text_too():
    candidates = (patterned("echo", seed=seed, strength=0.2).rate for seed in range(40))
    lucky = next(each for each in candidates if 0.015 < evofx.evaluate(each, models=["linear"]).verdict.p_value < 0.05)
    others = [random_walk(seed=seed).rename(f"noise {seed}") for seed in range(3)]
    row = evofx.screen([lucky, *others], models=["linear"]).table.set_index("series").loc["rate"]
    assert not (row.skill or row.tradable)
    assert row.text.startswith("No evidence of skill after allowing for the 4 series")


def test_one_pair_of_interest_rates_serves_one_pair():
    rates = [pd.Series(2.0, random_walk().index, name=name) for name in ("euro", "dollar")]

    def screen(*names):
        return evofx.screen([random_walk().rename(name) for name in names], models=["mean"], rates=rates)

    with pytest.raises(evofx.InputError, match="cannot serve both EURUSD and USDTRY"):
        screen("EURUSD", "USDTRY")
    assert screen("EUR/USD", "eurusd_noon").table.error.isna().all()
