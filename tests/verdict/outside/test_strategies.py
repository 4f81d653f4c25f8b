import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import evofx
from benchmarks.planted import as_rate
from benchmarks.strategies import earned, skill_free, with_edge
from evofx.cli import app

RATE, POSITIONS, _ = skill_free("gaussian", 0, days=300, count=4)
PNL = pd.DataFrame(np.expm1(earned(POSITIONS, RATE)), RATE.index, POSITIONS.columns)
EQUITY = 10_000 * (1 + PNL).cumprod()


def test_one_good_strategy_among_200_is_found_and_the_table_is_cut_to_the_top(tmp_path):
    rate, positions, _ = skill_free("gaussian", 1, days=1500)
    assert not evofx.judge(rate, positions, units="positions").verdict.skill
    result = evofx.judge(rate, positions.assign(s77=with_edge(rate, 3, 1)), units="positions")
    assert (result.verdict.tradable, result.verdict.best, result.scores.index[0]) == (True, "s77", "s77")
    assert result.verdict.text.startswith("A Sharpe ratio of")
    assert result.scores.sharpe.is_monotonic_decreasing
    assert result.selection.overfitting_probability < 0.1
    assert len(result.selection.best_set) < 100
    assert "190 more are not shown" in str(result)
    result.save(tmp_path)
    assert len(pd.read_csv(tmp_path / "strategies.csv")) == 200
    assert json.loads((tmp_path / "result.json").read_text())["selection"]["count"] == 200
    assert pd.read_csv(tmp_path / "equity.csv").s77.iloc[-1] == pytest.approx(1 + result.scores.total_return["s77"])


def test_the_command_takes_strategies(tmp_path):
    RATE.to_csv(tmp_path / "rate.csv")
    POSITIONS.to_csv(tmp_path / "rules.csv")
    words = ["judge", tmp_path / "rate.csv", tmp_path / "rules.csv", "--as", "positions", "--cost-bp", "2", "--json"]
    printed = json.loads(CliRunner().invoke(app, list(map(str, words))).stdout)
    expected = evofx.judge(RATE, POSITIONS, units="positions", cost_bp=2).scores.sharpe.to_dict()
    assert {name: row["sharpe"] for name, row in printed["models"].items()} == pytest.approx(expected)


def test_sized_positions_pay_for_each_change():
    flat = pd.Series(1.25, RATE.index[:40])
    sizes = pd.DataFrame({"mine": [0, 0, 0.5, -1] + [0] * 36}, flat.index)
    result = evofx.judge(flat, sizes, units="positions", cost_bp=2)
    assert result.scores.total_return["mine"] == pytest.approx(-3 * 2e-4, rel=1e-3)


def test_positions_returns_and_account_values_agree():
    long_or_flat = POSITIONS.clip(lower=0)
    long_or_flat.iloc[0] = 0
    pnl = long_or_flat.shift().mul(RATE.pct_change(), axis="index").set_axis(RATE.index)
    results = [
        evofx.judge(RATE, long_or_flat, units="positions", cost_bp=0),
        evofx.judge(RATE, pnl, units="pnl"),
        evofx.judge(RATE, pnl.shift(-1).rename_axis("origin"), units="pnl"),
        evofx.judge(RATE, 500 * (1 + pnl.fillna(0)).cumprod(), units="equity"),
    ]
    for result in results:
        np.testing.assert_allclose(result.scores.total_return[pnl.columns], (1 + pnl).prod() - 1)
        np.testing.assert_allclose(result.returns[pnl.columns].iloc[-298:], np.log1p(pnl[2:]), atol=1e-12)


def test_no_loss_is_dropped_for_falling_on_a_day_without_a_price():
    result = evofx.judge(RATE.drop(RATE.index[5:-1:7]), EQUITY, units="equity")
    np.testing.assert_allclose(result.scores.total_return[EQUITY.columns], EQUITY.iloc[-1] / 10_000 - 1)


def test_monthly_returns_are_annualised_as_months():
    rate = as_rate(np.random.default_rng(0).normal(0, 0.005, 600))
    pnl = pd.Series([0.02, 0] * 12, pd.date_range("2005-02-28", periods=24, freq="ME"), name="fund")
    assert evofx.judge(rate, pnl, units="pnl").scores.sharpe["fund"] == pytest.approx(3.391, abs=1e-3)


def test_a_log_of_changes_is_held_until_the_next():
    held = skill_free("persistent", 0, days=300, count=1)[1].s0
    changes = held[(held.diff() != 0) | (held.index == held.index[-1])]
    whole, log = (evofx.judge(RATE, each, units="positions").scores for each in (held, changes))
    pd.testing.assert_frame_equal(log, whole)


def test_the_equity_curve_of_backtesting_py_needs_no_option(tmp_path):
    drawdown = 1 - EQUITY.s0 / EQUITY.s0.cummax()
    lasted = pd.Series(pd.Timedelta(days=3), RATE.index).where(drawdown == 0)
    curve = pd.DataFrame({"Equity": EQUITY.s0, "DrawdownPct": drawdown, "DrawdownDuration": lasted}).rename_axis(None)
    curve.to_csv(tmp_path / "equity.csv")
    for source in (curve, tmp_path / "equity.csv"):
        assert evofx.judge(RATE, source).scores.max_drawdown.to_dict() == {"Equity": pytest.approx(drawdown.max())}


def test_vectorbt_s_stacked_headers_and_a_long_table(tmp_path):
    windows = pd.MultiIndex.from_product([(10, 20), (50, 100)], names=["fast_window", "slow_window"])
    grid = EQUITY.set_axis(windows, axis="columns").rename_axis("Date")
    grid.to_csv(tmp_path / "value.csv")
    long = EQUITY.reset_index().melt("date")
    sharpes = evofx.judge(RATE, long, units="equity").scores.sharpe[EQUITY.columns]
    expected = dict(zip(["10 50", "10 100", "20 50", "20 100"], sharpes, strict=True))
    for source in (grid, tmp_path / "value.csv"):
        assert evofx.judge(RATE, source, units="equity").scores.sharpe.to_dict() == pytest.approx(expected)


def test_positions_that_saw_their_own_return_get_no_verdict():
    above = np.sign(RATE - RATE.rolling(10).mean()).rename("rule")
    assert evofx.judge(RATE, above, units="positions").verdict.text.startswith("No evidence")
    verdict = evofx.judge(RATE, above.shift(-1), units="positions").verdict
    assert (verdict.skill, verdict.tradable, "look-ahead" in verdict.text) == (False, False, True)


def test_a_slow_rule_dated_too_early_leads_with_that_doubt():
    rate = skill_free("gaussian", 0, days=2500, count=1)[0]
    crossing = np.sign(rate.rolling(3).mean() - rate.rolling(60).mean()).rename("rule")
    verdict = evofx.judge(rate, crossing.shift(-1), units="positions").verdict
    assert verdict.doubtful
    assert "look-ahead" in verdict.headline


def test_prices_beside_the_positions_are_no_strategies_and_must_be_the_series():
    bars = POSITIONS.assign(Close=RATE, High=RATE * 1.004, Volume=900.0, quote=RATE + 1e-4)
    assert set(evofx.judge(RATE, bars, units="positions").scores.index) == set(POSITIONS)
    with pytest.raises(evofx.InputError, match="give the series that the strategy used"):
        evofx.judge(RATE, bars.assign(Close=RATE.rolling(2).mean().shift(-1)), units="positions")


def test_our_own_backtest_is_read_as_it_is(tmp_path):
    ours = evofx.evaluate(RATE, models=["linear"], plain=True)
    ours.save(tmp_path)
    for units in ("positions", "equity"):
        judged = evofx.judge(RATE, tmp_path / "backtest.csv", units=units)
        np.testing.assert_allclose(judged.returns["linear"][-50:], np.log(ours.backtest["linear equity"]).diff()[-50:])


@pytest.mark.parametrize("units", ["positions", "pnl"])
def test_riding_a_drift_is_not_tradable(units):
    rate = as_rate(np.random.default_rng(0).normal(0.002, 0.006, 600))
    held = pd.DataFrame({"long": 1.0, "half": 0.5, "mostly": np.arange(600) % 9 > 0}, rate.index).astype(float)
    table = held if units == "positions" else held.shift().mul(rate.pct_change(), axis="index")
    verdict = evofx.judge(rate, table, units=units).verdict
    assert (verdict.skill, verdict.drift, verdict.tradable) == (True, True, False)


def test_a_drift_that_is_booked_late_is_not_tradable():
    rate = as_rate(np.random.default_rng(0).normal(0.001, 0.006, 1000))
    booked = {f"every {days}": rate.iloc[::days].reindex(rate.index).ffill() for days in (3, 10, 30)}
    verdict = evofx.judge(rate, pd.DataFrame(booked | {"smoothed": rate.rolling(8).mean()}), units="equity").verdict
    assert (verdict.skill, verdict.tradable) == (True, False)


def test_following_a_drift_that_changes_is_not_tradable_without_interest_rates():
    drift = np.repeat([0, 0, 0.002, 0, -0.001, 0.003], 261)
    rate = as_rate(drift + np.random.default_rng(0).normal(0, 0.006, len(drift)))
    held = pd.Series(np.sign(drift), rate.index, name="carry")
    verdict = evofx.judge(rate, held, units="positions").verdict
    assert (verdict.skill, verdict.drift, verdict.tradable) == (True, True, False)
    assert evofx.judge(rate, held, units="positions", rates=(2, 2)).verdict.tradable


def test_buying_the_dip_of_a_bid_at_the_rollover_is_no_skill():
    hours = pd.date_range("2024-01-08", periods=2400, freq="h", tz="America/New_York")
    at_rollover = hours.hour == 17
    bid = pd.Series(1.1 * np.exp(np.random.default_rng(0).normal(0, 5e-4, 2400).cumsum() - 1e-3 * at_rollover), hours)
    result = evofx.judge(bid, pd.Series(at_rollover * 1.0, hours, name="dip"), units="positions")
    assert result.scores.sharpe["dip"] > 5
    assert (result.verdict.skill, "rollover" in result.verdict.text) == (False, True)


def test_a_ruined_account_has_lost_everything():
    result = evofx.judge(RATE, EQUITY.s0.where(np.arange(300) < 200, 0), units="equity")
    assert result.scores.total_return["s0"] == pytest.approx(-1, abs=1e-5)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (POSITIONS.rename_axis("time"), {"units": "positions"}, "Head them `origin`"),
        (POSITIONS[::5], {"units": "positions"}, "how that bar ends"),
        (100 * POSITIONS, {"units": "positions"}, "share of the capital"),
        (100 * PNL, {"units": "pnl"}, "Divide percentages"),
        (PNL.cumsum() / 5, {"units": "pnl"}, "running total"),
        (EQUITY, {"units": "pnl"}, 'units="equity"'),
        (EQUITY - 10_000, {"units": "equity"}, "starting capital"),
        (PNL, {"units": "pnl", "cost_bp": 2}, 'needs units="positions"'),
        (PNL, {"units": "pnl", "horizon": 5}, "`horizon` is for forecasts"),
        (PNL[:10], {"units": "pnl"}, "Too little data"),
    ],
)
def test_unclear_strategies_are_refused(table, options, message):
    with pytest.raises(evofx.InputError, match=message):
        evofx.judge(RATE, table, **options)
