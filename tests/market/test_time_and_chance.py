"""A seed repeats, and nobody sees a price before it is set."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyRegressor

import evofx
from evofx.market import running

SMALL = {"plain": True, "evaluations": 200, "start": 60, "refit": 50, "train": 80, "fits": 2}
EVERY_KIND = {"forecasters": [{"model": name} | SMALL for name in ("binary-elman", "elman", "rbf", "macd", "mean")]}


@pytest.fixture(scope="module")
def market():
    return evofx.simulate(EVERY_KIND, steps=200, seed=5)


def test_a_seed_repeats_exactly_and_another_differs(market):
    again, other = (evofx.simulate(EVERY_KIND, steps=200, seed=seed) for seed in (5, 6))
    assert (market.groups.volume_share > 0).all()
    assert again.to_dict() == market.to_dict()
    pd.testing.assert_frame_equal(again.traders, market.traders, check_exact=True)
    assert_array_equal(again.prices, market.prices)
    assert (other.prices.price != market.prices.price).iloc[1:].all()


def test_a_longer_run_starts_with_the_shorter(market):
    assert_array_equal(evofx.simulate(EVERY_KIND, steps=130, seed=5).prices, market.prices[:130])


def test_trading_in_batches_changes_nothing(monkeypatch):
    batched = evofx.simulate({}, steps=300)
    monkeypatch.setattr(running, "_TRADER_STEPS_AT_ONCE", 1000)
    assert_array_equal(evofx.simulate({}, steps=300).prices, batched.prices)


@pytest.mark.parametrize(("limit", "blows_up"), [(1e4, False), (3e5, False), (2e7, True)])
def test_trading_ahead_on_trial_gives_the_market_that_goes_a_step_at_a_time(monkeypatch, limit, blows_up):
    """Committees see every feature. The larger the forecasters, the more a wrong guess moves the trial prices."""
    groups = [*EVERY_KIND["forecasters"], SMALL | {"model": "elman", "plain": False, "refit": 70, "fits": 1}]
    groups += [{"model": "linear", "start": 75, "train": 60, "refit": 40, "threshold_bp": 0.1}]
    scenario = {
        "market_maker": {"impact": 8 if blows_up else 1},
        "chartists": {"strength": 30, "memory": 0},
        "forecasters": [group | {"limit": limit, "cash": 100 * limit} for group in groups],
    }
    ahead = evofx.simulate(scenario, steps=200, jobs=2)
    monkeypatch.setattr(running, "_MOST_AHEAD", 0)
    singly = evofx.simulate(scenario, steps=200, jobs=1)
    assert bool(ahead.blow_up) == blows_up
    assert len(ahead.prices) > SMALL["start"] - 1
    assert ahead.to_dict() == singly.to_dict()
    assert_array_equal(ahead.prices, singly.prices)
    pd.testing.assert_frame_equal(ahead.traders, singly.traders, check_exact=True)


def test_no_order_depends_on_the_news_of_its_own_step(market, monkeypatch):
    row, draw = 150, running.draw_shocks

    def with_other_news(scenario):
        shocks = draw(scenario)
        shocks.shared[row:, 0] += 20
        return shocks

    monkeypatch.setattr(running, "draw_shocks", with_other_news)
    other = evofx.simulate(EVERY_KIND, steps=200, seed=5).tape
    assert other.price[row] > 1.03 * market.tape.price[row]
    assert_array_equal(other.position[: row + 1], market.tape.position[: row + 1])
    assert (other.position[row + 1] != market.tape.position[row + 1]).any()


def test_a_forecaster_is_shown_the_closes_so_far_and_trades_on_the_next():
    windows, histories = [], []

    class Spy:
        def fit(self, window, rng):
            windows.append(window)
            return self

        def predict(self, history):
            histories.append(history)
            return history.returns

    group = {"model": Spy(), "start": 50, "train": 60, "refit": 30}
    market = evofx.simulate({}, steps=150, forecasters=[group])
    closes = market.prices.price
    assert len(histories) == 100
    for known, history in enumerate(histories, start=50):
        assert history.times[-1] == closes.index[known - 1]
        assert history.times[0] == windows[(known - 50) // 30].times[0]
        assert_array_equal(history.prices, closes[history.times])
        assert "next_returns" not in [each.name for each in fields(history)]
    assert [len(window) for window in windows] == [48, 60, 60, 60]
    for known, window in zip(range(50, 150, 30), windows, strict=True):
        assert_allclose(window.next_returns, market.returns[: known - 1][-len(window) :])
    assert_allclose(market.tape.position[50:, 2], 1e5 * np.sign(market.returns[48:-1]))
    assert not market.tape.position[:50, 2].any()


def test_a_regressor_that_reads_later_rows_gains_nothing_from_the_trial_prices(monkeypatch):
    class Peeker(DummyRegressor):
        def predict(self, x):
            return np.append(x[1:, 0], -x[-1, 0])

    scenario = {"forecasters": [{"model": Peeker(), "plain": True, "start": 60}]}
    ahead = evofx.simulate(scenario, steps=100)
    monkeypatch.setattr(running, "_MOST_AHEAD", 0)
    assert_array_equal(ahead.tape.position, evofx.simulate(scenario, steps=100).tape.position)
    assert ahead.tape.position[60:, 2].all()
