import numpy as np
import pandas as pd
import pytest

import evofx
from benchmarks.planted import as_rate
from evofx.backtest import statements, trading
from evofx.backtest.costs import costs_of
from evofx.backtest.positions import Positions
from evofx.backtest.trading import TradingTerms
from evofx.data import align
from evofx.options import settings_of
from tests.rates import QUICK, patterned, random_walk

BP = 1e-4
DAYS = pd.bdate_range("2023-12-26", periods=8)
BARS = pd.DataFrame(
    {
        "open": [1.00, 1.00, 1.011, 1.021, 1.002, 0.991, 1.009, 1.031],
        "close": [1.00, 1.01, 1.020, 1.000, 0.990, 1.010, 1.030, 1.020],
    },
    DAYS,
).pipe(lambda bars: bars.assign(high=bars.max(axis=1) + 0.002, low=bars.min(axis=1) - 0.002))


def terms_of(series, horizon=1, rates=None, rows=slice(-1), **options):
    panel = align(evofx.load(series), rates=rates)
    return TradingTerms.of(panel, np.arange(1, len(panel.times))[rows], settings_of(options), horizon)


def held(forecasts_bp, deviation_bp=10, **options):
    """The positions for these forecasts, on a rate that moves by the same amount each day."""
    count = len(forecasts_bp) + 2
    rate = pd.Series(np.exp(deviation_bp * BP * (np.arange(count) % 2)), pd.bdate_range("2020", periods=count))
    return terms_of(rate, **options).positions("mine", BP * np.array(forecasts_bp, float)).held.tolist()


def test_a_position_changes_only_for_a_forecast_that_pays_for_it():
    forecasts = [0.9, 1.1, 0.2, -0.5, 0.6, -1.1, 0.4, 3]
    assert held(forecasts) == [0, 1, 1, 1, 1, -1, -1, 1]
    assert held(forecasts, plain=True) == held(forecasts, cost_bp=0) == np.sign(forecasts).tolist()
    assert held(forecasts, threshold_bp=1.5) == [0, 0, 0, 0, 0, 0, 0, 1]


def test_a_position_that_nothing_backs_is_closed_once_its_risk_has_outweighed_the_cost():
    # A deviation of 60 bp is a variance of 0.36 bp a day.
    assert held([2, 0, 0, 0, 0], deviation_bp=60) == [1, 1, 1, 0, 0]
    assert held([2, 0.4, 0.4, 0.4, 0.4], deviation_bp=60) == [1] * 5


def test_carry_counts_toward_the_gain():
    # 9% a year is 2.5 bp a calendar day.
    assert held([-1, -1, -1, -9], rates=(10.0, 1.0)) == [1, 1, 1, -1]
    assert held([-1, -1, -1, -9], rates=(10.0, 1.0), plain=True) == [-1] * 4


def test_a_position_is_held_over_its_horizon():
    assert held([5, -5, -5, -5, 5, 5, 5], horizon=3) == [1, 1, 1, -1, -1, -1, 1]


def test_sparse_forecasts_are_held_for_their_horizon_and_no_longer():
    terms = terms_of(random_walk(20), horizon=2, rows=np.array([0, 4, 8]))
    assert terms.positions("mine", np.array([0.01, -0.01, 0.01])).held.tolist() == [1, 1, 0, 0, -1, -1, 0, 0, 1, 1]


def test_sized_positions_filled_at_the_next_open_by_hand():
    terms = terms_of(BARS, cost_bp=10)
    ledger = terms.trade(Positions(np.array([0.5, 1, -1, -1, 0, 2])))
    log = np.log
    by_hand = [
        0.5 * log(1.020 / 1.011),
        0.5 * log(1.021 / 1.020) + log(1.000 / 1.021),
        log(1.002 / 1.000) - log(0.990 / 1.002),
        -log(1.010 / 0.990),
        -log(1.009 / 1.010),
        log(1 + 2 * (1.020 / 1.031 - 1)),
    ]
    np.testing.assert_allclose(ledger.spot, by_hand, atol=1e-15)
    trades = statements.trades(terms, ledger)
    assert trades.side.tolist() == ["long", "short", "long"]
    assert trades.opened.tolist() == list(DAYS[[1, 3, 6]])
    assert trades.closed.tolist() == [DAYS[3], DAYS[5], pd.NaT]
    np.testing.assert_allclose(trades[["entry", "exit"]], [[1.011, 1.002], [1.002, 1.009], [1.031, 1.020]])
    np.testing.assert_allclose(trades.costs, [20 * BP, 20 * BP, 20 * BP])
    gross = [0.5 * log(1.021 / 1.011) + log(1.002 / 1.021), -log(1.009 / 1.002), by_hand[-1]]
    np.testing.assert_allclose(trades.gross, gross)
    years = statements.years(terms, ledger)
    assert years[["year", "steps", "trades"]].to_numpy().tolist() == [[2023, 2, 1], [2024, 4, 2]]
    assert years["return"][0] == pytest.approx(np.expm1(sum(by_hand[:2]) - 10 * BP))


def test_the_worst_drawdown_and_its_dates():
    terms = terms_of(BARS.close, cost_bp=0)
    assert statements.worst_drawdown(terms.hold().net, terms.boundaries) == (
        pytest.approx(1 - 0.99 / 1.02),
        *DAYS[[2, 4, 6]],
    )
    flat = terms.trade(Positions(np.zeros(6)))
    assert statements.worst_drawdown(flat.net, terms.boundaries).peak is pd.NaT
    assert statements.trades(terms, flat).empty


def test_trades_and_years_add_up_to_the_total():
    result = evofx.evaluate(patterned(days=900).rate, models=["linear"], rates=(3.0, 1.0))
    total = np.log1p(result.scores.total_return["linear"])
    for table in (result.trades, result.years):
        assert np.log1p(table["return"][table.model == "linear"]).sum() == pytest.approx(total)


def test_an_account_is_the_same_in_stretches(monkeypatch):
    result = evofx.evaluate(patterned().rate, models=["linear"], rates=(3.0, 1.0))
    whole = result.backtest
    monkeypatch.setattr(trading, "_STRETCH", 7)
    pd.testing.assert_frame_equal(result.backtest, whole, check_exact=True)


def test_carry_earned_against_a_model_s_own_forecast_is_not_its_profit():
    rising = as_rate(0.0006 + 0.004 * np.random.default_rng(0).normal(size=1500))  # 16% a year
    dear, cheap = (evofx.evaluate(rising, models=["mean"], rates=(0.0, quote)) for quote in (45.0, 2.0))
    assert dear.scores.sharpe["mean"] > 3
    assert (dear.verdict.skill, dear.verdict.tradable, cheap.verdict.tradable) == (True, False, True)


def test_half_of_a_quoted_spread_is_paid_unless_a_cost_is_given():
    quotes = pd.DataFrame({"bid": BARS.close - 0.00002, "ask": BARS.close + 0.00002})
    np.testing.assert_allclose(terms_of(quotes).cost, 0.00002 / BARS.close[1:-1])
    np.testing.assert_allclose(terms_of(quotes, cost_bp=3).cost, 3 * BP)


def test_a_metatrader_spread_only_raises_the_cost_and_its_daily_bids_fill_at_the_close(tmp_path):
    points = [0, 0, 5, 60, 0, 0, 0, 0]
    lines = [
        f"{day:%Y.%m.%d}\t{bar.open:.5f}\t{bar.high:.5f}\t{bar.low:.5f}\t{bar.close + 1e-5:.5f}\t900\t0\t{spread}"
        for day, bar, spread in zip(DAYS, BARS.itertuples(), points, strict=True)
    ]
    header = "<DATE>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>"
    (path := tmp_path / "EURUSD_Daily.csv").write_text("\n".join([header, *lines, ""]))
    terms = terms_of(path)
    np.testing.assert_allclose(terms.cost, [BP, BP, 0.0003 / 1.00001, BP, BP, BP])
    assert not terms.gaps.any()


def test_a_dip_of_the_bid_at_the_rollover_earns_nothing():
    hours = pd.date_range("2024-01-08", periods=96, freq="h", tz="America/New_York")
    dips = pd.Series(np.where(hours.hour == 16, 1.0995, 1.1), hours)  # the 16:00 bar closes at 17:00
    terms = terms_of(dips, cost_bp=0)
    assert terms.trade(Positions(np.sign(terms.returns))).net.sum() > 30 * BP
    assert terms.follow("mine", terms.returns).net.sum() == pytest.approx(0, abs=1e-15)
    assert terms.trade(Positions(np.sign(terms.returns)).frozen(terms.rollover)).net.sum() == pytest.approx(0)


@pytest.mark.parametrize(
    ("name", "price", "pip"),
    [
        ("EURUSD_H1", 1.1, 0.0001),
        ("zar-jpy", 8, 0.01),
        ("USDTHB", 33, 0.01),
        ("USDTRY", 80, 0.0001),
        ("mine", 1, 0.0001),
    ],
)
def test_a_pip_follows_the_pair_and_not_its_price(name, price, pip):
    panel = align(evofx.load(price * BARS.close.rename(name)))
    np.testing.assert_allclose(costs_of(panel, settings_of({"cost_pips": 2}))[0], 2 * pip / panel.prices)


@pytest.mark.parametrize(
    ("name", "price"), [("USDINR", 65), ("XAUUSD", 1800), ("XRPUSD", 1), ("JPYUSD", 0.007), ("mine", 9)]
)
def test_an_unknown_pip_is_asked_for(name, price):
    rate = price * random_walk(150).rename(name)
    with pytest.raises(evofx.InputError, match="Add `pip`"):
        evofx.evaluate(rate, models=["mean"], cost_pips=1)
    steps = evofx.evaluate(rate, models=["mean"], cost_pips=1, pip=0.1).backtest
    assert steps["buy-and-hold costs"][0] == pytest.approx(0.1 / steps.price[0])


@pytest.mark.parametrize(
    "options",
    [{}, {"horizon": 3}, {"objective": "profit", "models": ["elman"], "cost_bp": 5}, {"rates": (6.0, 1.0)}],
    ids=str,
)
def test_the_live_positions_are_those_that_the_backtest_later_records(options, tmp_path):
    rate, options = patterned().rate, QUICK | {"models": ["linear", "arima"], "cost_bp": 15} | options
    trader = evofx.train(rate[:420], tmp_path / "model", **options).verdict.trader
    later = evofx.evaluate(rate, **options)
    steps, forecasts, seen = later.backtest.set_index("origin"), later.forecasts.set_index("origin"), set()
    for end in range(420, 440):
        live = evofx.forecast(rate[:end], using=tmp_path / "model", horizon=options.get("horizon")).forecast
        origin = rate.index[end - 1]
        assert live.position == steps.loc[origin, f"{trader} position"]
        for name, model in live.models.items():
            assert model["position"] == steps.loc[origin, f"{name} position"]
            assert model["rate"] == pytest.approx(live.last * np.exp(forecasts.loc[origin, name]), rel=1e-14)
        seen.add(live.position)
    assert len(seen) > 1


@pytest.mark.parametrize("plain", [False, True])
def test_networks_evolved_for_profit_trade_less_as_costs_rise(plain):
    rate = patterned("linear", days=1300, strength=-0.3).rate
    options = {"models": ["elman"], "objective": "profit", "plain": plain, "test": 500, "evaluations": 1500}
    free, dear = (evofx.evaluate(rate, cost_bp=cost, **options).scores.loc["elman"] for cost in (0, 60))
    assert free.sharpe > 2
    assert dear.turnover < free.turnover / 4


def test_a_committee_evolved_for_profit_stays_out_of_noise():
    result = evofx.evaluate(random_walk(1300), models=["elman", "rbf"], objective="profit", test=500)
    assert not result.backtest[["elman position", "rbf position"]].any(axis=None)
