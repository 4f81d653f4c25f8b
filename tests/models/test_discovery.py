"""What the default models find in a whole walk, and what they must not."""

import numpy as np
import pandas as pd
import pytest

import evofx
from benchmarks.planted import planted, slow_cause
from evofx.features.calendar import HOUR
from evofx.stats.losses import r_squared
from tests.rates import NOON, bars_of, patterned

PAIR = {"models": ["rbf", "shapes"], "jobs": 1}


def hourly(rows, edge, dip):
    """A rate that falls in New York's morning and rises in its evening, and whose 16:00 bar closes on a dip."""
    times = pd.date_range("2020-01-06", periods=rows, freq="h", tz="America/New_York")
    drift = -edge * np.sin(2 * np.pi * times.hour.to_numpy() / 24)
    logs = np.cumsum(drift + np.random.default_rng(0).normal(size=rows)) - dip * (times.hour == 16)
    return pd.Series(1.2 * np.exp(0.001 * logs), times, name="rate").tz_convert("UTC"), 0.001 * drift


def test_an_edge_too_faint_for_recent_rows_is_learnt_from_all_and_named_despite_the_dip():
    rate, drift = hourly(12_000, edge=0.08, dip=2)
    results = [evofx.evaluate(rate, **PAIR, train=train) for train in (None, 1000)]
    late = results[0].walk.rows.counted[:-1] & (np.arange(len(results[0].forecasts)) > 5000)
    whole, recent = (r_squared(drift[1002:][late], each.forecasts.rbf.to_numpy()[late]) for each in results)
    assert whole > max(0.5, recent + 0.2)
    assert results[0].explain().networks["rbf"].drivers[0].name == HOUR.name


def test_the_dip_alone_is_not_learnt():
    forecasts = evofx.evaluate(hourly(4000, edge=0, dip=2)[0], **PAIR).forecasts
    assert forecasts[["rbf", "shapes"]].abs().quantile(0.99).max() < 0.1 * 0.001


def test_a_rule_that_reverses_is_relearnt_from_recent_rows():
    data = planted(lambda z, x: z[-2] * (1 if len(z) < 2500 else -1), seed=0, days=4200)
    forecasts = evofx.evaluate(data.rate, **PAIR).forecasts[-600:]
    assert r_squared(data.oracle[forecasts.time].to_numpy(), forecasts.ensemble.to_numpy()) > 0.7


@pytest.mark.parametrize("horizon", [21, 63])
def test_a_slow_cause_is_found_at_a_long_horizon(horizon):
    data = slow_cause(0, horizon, days=3000)
    cause = evofx.load(data.cause, when="same")
    forecasts = evofx.evaluate(data.rate, inputs=[cause], horizon=horizon, models=["elman"], jobs=1).forecasts
    assert r_squared(data.oracle[forecasts.origin].to_numpy(), forecasts.elman.to_numpy()) > 0.3


def test_an_input_that_has_stopped_moves_no_forecast():
    data = patterned("bump", days=900)
    options = {"when": NOON, "inputs": [evofx.load(data["index"][:800], when=NOON)], **PAIR}
    result = evofx.evaluate(data.rate, **options)
    forecasts = result.forecasts[["rbf", "shapes"]].abs()
    assert (forecasts[-50:].max() < 0.3 * forecasts[:150].mean()).all()
    network = result.explain().networks["rbf"]
    assert not network.contributions.iloc[-1].filter(like="index").any()
    assert "index" not in [driver.source for driver in network.drivers]


def test_ranges_forecast_volatility_better_than_closes_and_one_wild_high_does_not_undo_that():
    bars = bars_of(1800)
    spoilt = bars.assign(high=bars.high.mask(bars.index == bars.index[1100], 1.3 * bars.high))
    closes, clean, wild = (
        evofx.evaluate(each, target="volatility", models=["har"]).scores.qlike["har"]
        for each in (bars.close, bars, spoilt)
    )
    assert clean < closes - 0.02
    assert wild < clean + 0.01


@pytest.mark.parametrize("target", ["return", "volatility"])
def test_a_saved_model_with_both_fits_gives_the_later_backtests_forecast_and_its_parts_add_up(target, tmp_path):
    bars, options = bars_of(1760), {"target": target, "evaluations": 200, "jobs": 1}
    evofx.train(bars[:1650], tmp_path / "model.evofx", **options)
    live = evofx.explain(tmp_path / "model.evofx", bars[:1700])
    later = evofx.evaluate(bars, **options).forecasts.set_index("origin").loc[bars.index[1699]]
    assert live.ensemble.forecast.to_dict() == later[live.ensemble.index].to_dict()
    for name, network in live.networks.items():
        total = network.contributions.iloc[-1].sum()
        assert 0.5 <= network.share < 1
        assert (np.exp(total) if target == "volatility" else total) == pytest.approx(later[name], rel=1e-5)
