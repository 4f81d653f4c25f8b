"""The compiled market against a slow one that reads like docs/simulator.md, and what any market must conserve."""

from math import exp, log, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import evofx
from evofx.market.state import PRIVATE_SHOCKS, draw_shocks, open_accounts, stream


class Contrarian:
    def fit(self, window, rng):
        return self

    def predict(self, history):
        return -history.returns


def slow_market(scenario):
    """Log prices, cash and positions. The forecasters, if any, are one group of `Contrarian`s."""
    accounts, shocks, private = open_accounts(scenario), draw_shocks(scenario), stream(scenario.seed, PRIVATE_SHOCKS)
    maker, followers, noise = scenario.market_maker, scenario.rule_followers, scenario.noise_traders
    value, chart = scenario.fundamentalists, scenario.chartists
    cash, limit, position, depth = accounts.cash, accounts.limit, accounts.position, accounts.limit.sum()
    holds_model = np.arange(len(cash)) >= followers.count + noise.count
    path, trend = [log(scenario.fundamental.start)], 0.0
    fundamental, (last_advice, mean, square) = path[0], np.zeros((3, 2))
    for row in range(1, scenario.steps):
        e, p = shocks.shared[row], path[-1]
        gap = fundamental - p if abs(fundamental - p) > value.band else 0
        advice = np.array([value.strength * gap + value.noise * e[1], chart.strength * trend + chart.noise * e[2]])
        score = mean - followers.risk_aversion * (square - mean**2)
        log_odds = followers.bias + accounts.eagerness * followers.intensity * (score[0] - score[1])
        charts = shocks.preferences[shocks.offsets[row] :][: followers.count] > log_odds
        moods = sqrt(noise.herding) * e[3] + sqrt(1 - noise.herding) * private.standard_normal(noise.count)
        side = -np.sign(p - path[-2]) if row >= scenario.forecasters[0].start else 0
        wishes = np.r_[followers.pace * advice[charts.astype(int)], noise.pace * moods, np.zeros(holds_model.sum())]
        order = np.clip(np.where(holds_model, side * limit, position + wishes * limit), -limit, limit) - position
        news = scenario.fundamental.drift + scenario.fundamental.volatility * e[0]
        for dealing, jump in ((holds_model, 0), (~holds_model, maker.news * news)):
            before = p + jump
            p = before + maker.impact * order[dealing].sum() / depth
            along = np.exp(before + (p - before) * (np.arange(2000) + 0.5) / 2000)
            fill = exp(p) if maker.fill == "last" else along.mean()
            cash[dealing] -= (order * fill * (1 + np.sign(order) * maker.spread_bp / 2e4))[dealing]
        position += order
        limit[cash + position * exp(p) <= 0] = 0
        profit = last_advice * (p - path[-1])
        mean = followers.memory * mean + (1 - followers.memory) * profit
        square = followers.memory * square + (1 - followers.memory) * profit**2
        trend = chart.memory * trend + (1 - chart.memory) * (p - path[-1])
        last_advice, fundamental = advice, fundamental + news
        path.append(p)
    return np.array(path), cash, position


@pytest.mark.parametrize("fill", ["mean", "last"])
def test_the_market_follows_its_formulas(fill):
    scenario = {
        "steps": 300,
        "fundamental": {"start": 130, "drift": 1e-4},
        "market_maker": {"impact": 0.3, "spread_bp": 30, "news": 0.7, "fill": fill},
        "rule_followers": {"count": 30, "pace": 0.1, "intensity": 300, "risk_aversion": 5, "bias": 0.5},
        "fundamentalists": {"band": 0.02, "strength": 3},
        "noise_traders": {"count": 10, "pace": 0.2, "cash": 1e5},
        "forecasters": [{"model": Contrarian(), "count": 3, "limit": 1e5, "cash": 1e6, "start": 50}],
    }
    market = evofx.simulate(scenario)
    path, cash, position = slow_market(market.scenario)
    assert 0 < market.traders.ruined.sum() < 43
    assert_allclose(np.log(market.prices.price), path, rtol=1e-9)
    assert_allclose(market.traders.cash, cash, rtol=1e-6)
    assert_allclose(market.traders.position, position, atol=1e-2)


def group(**more):
    sizes = {"count": st.integers(1, 40), "cash": st.floats(1e2, 1e7), "limit": st.floats(1e2, 1e7)}
    return st.fixed_dictionaries(sizes | {"variety": st.floats(0, 3)} | more)


scenarios = st.fixed_dictionaries(
    {
        "steps": st.just(100),
        "seed": st.integers(0, 2**32),
        "fundamental": st.fixed_dictionaries({"start": st.floats(1e-3, 1e3), "volatility": st.floats(0, 0.05)}),
        "market_maker": st.fixed_dictionaries(
            {
                "impact": st.floats(0, 6),
                "spread_bp": st.floats(0, 1000),
                "news": st.floats(0, 1),
                "fill": st.sampled_from(["mean", "last"]),
            }
        ),
        "rule_followers": group(pace=st.floats(0, 1)),
        "noise_traders": group(pace=st.floats(0, 1), count=st.integers(0, 40)),
        "forecasters": st.lists(group(model=st.just(Contrarian()), start=st.integers(42, 99)), max_size=2),
    }
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(scenarios)
def test_cash_and_currency_are_conserved_and_limits_hold(scenario):
    market = evofx.simulate(scenario)
    traders, maker, start = market.traders, market.to_dict()["market_maker"], scenario["fundamental"]["start"]
    groups = [scenario["rule_followers"], scenario["noise_traders"], *scenario["forecasters"]]
    opening = start * sum(each["count"] * each["cash"] for each in groups)
    rounding = 1e-10 * (traders.limit.sum() * market.prices.price.max() + opening)
    assert traders.cash.sum() + maker["cash"] == pytest.approx(opening, abs=rounding)
    assert traders.position.sum() + maker["inventory"] == pytest.approx(0, abs=1e-10 * traders.limit.sum())
    assert (traders.position.abs() <= traders.limit * (1 + 1e-12)).all()

    # The reported wealth comes from running totals, which must agree with the separate accounts.
    close, wealth = market.prices.price.iloc[-1], market.wealth.iloc[-1]
    owned = (traders.cash + close * traders.position).groupby(traders.group, observed=True).sum()
    assert_allclose(owned[wealth.index[:-1]], wealth.iloc[:-1], atol=rounding)
    assert maker["profit"] == pytest.approx(maker["cash"] + close * maker["inventory"], abs=rounding)


@pytest.mark.parametrize(("fill", "pays_for_impact"), [("mean", False), ("last", True)])
def test_a_lone_trader_cannot_profit_from_moving_the_price(fill, pays_for_impact):
    empty = {"count": 0}
    scenario = {"steps": 200, "fundamental": {"volatility": 0}, "rule_followers": empty}
    scenario |= {"market_maker": {"spread_bp": 0, "impact": 0.5, "fill": fill}}
    market = evofx.simulate(scenario | {"noise_traders": {"count": 1, "pace": 0.2, "limit": 1, "cash": 100}})
    (trader,) = market.traders.itertuples()
    selling_out = (exp(0.5 * trader.position) - 1) / 0.5
    if pays_for_impact:
        assert trader.cash + selling_out < 99
    else:
        assert trader.cash + selling_out == pytest.approx(100, abs=1e-9)


def test_rule_followers_choose_with_the_stated_odds():
    market = evofx.simulate({"steps": 2000, "rule_followers": {"intensity": 0, "bias": 1}})
    chartists, expected = market.shares.chartists.dropna(), 1 / (1 + exp(1))
    assert chartists.mean() == pytest.approx(expected, abs=0.006)
    assert chartists.std() == pytest.approx(sqrt(expected * (1 - expected) / 900), rel=0.2)


def test_independent_noise_traders_leave_no_drift():
    crowd = {"count": 20_000, "herding": 0, "variety": 0}
    quiet = {"fundamental": {"volatility": 0}, "rule_followers": {"count": 0}}
    returns = evofx.simulate(quiet | {"noise_traders": crowd}, steps=500).returns
    assert returns.std() == pytest.approx(0.01 / sqrt(20_000), rel=0.1)
    assert abs(returns.mean()) < 3 * returns.std() / sqrt(len(returns))


def test_a_ruined_trader_closes_out_and_stays_out():
    market = evofx.simulate(
        {"noise_traders": {"cash": 1e5, "pace": 0.5}, "market_maker": {"spread_bp": 200}}, steps=500
    )
    assert market.groups.ruined.to_dict() == {"rule followers": 0, "noise traders": 100}
    assert market.traders.query("ruined").position.abs().max() == 0
    assert market.tape.traded[-10:, 1].sum() == 0
