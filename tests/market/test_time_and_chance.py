"""A seed repeats, and nobody sees a price before it is set."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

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


def test_trading_in_batches_changes_nothing():
    """A forecaster, even one that never trades, has the market go a step at a time."""
    idle = {"model": "no-change", "count": 1, "limit": 1e-6}
    singly, batched = evofx.simulate({}, steps=300, forecasters=[idle]), evofx.simulate({}, steps=300)
    assert_allclose(singly.prices, batched.prices, rtol=1e-10)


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
