import numpy as np
import pytest

from evofx.stats.backtest import carry, drawdown, performance, positions, trade


def held(returns, steps_per_year):
    return performance(trade(np.ones(len(returns)), np.array(returns), 0.0), steps_per_year)


def test_every_change_of_position_is_charged():
    ledger = trade(np.array([0.0, 1, -1, 0]), np.zeros(4), 1e-4)
    assert ledger.costs == pytest.approx([0, 1e-4, 2e-4, 1e-4])
    assert ledger.net.sum() == pytest.approx(-4e-4)


@pytest.mark.parametrize("side", [1.0, -1.0])
def test_a_week_of_carry(side):
    ledger = trade(np.array([side]), np.zeros(1), 0.0, carry(np.array([5.0]), np.array([1.0]), np.array([7.0])))
    assert ledger.net[0] == pytest.approx(side * 7.78e-4, abs=1e-6)


def test_sharpe_is_annualised_by_the_sampling_rate():
    assert held([0.02, 0.0] * 12, 12).sharpe == pytest.approx(3.391, abs=1e-3)


@pytest.mark.parametrize("steps", [12, 52, 6240])
def test_doubling_in_a_year_is_100_percent(steps):
    assert held([np.log(2) / steps] * steps, steps).annual_return == pytest.approx(1)


def test_drawdown_counts_the_first_loss():
    assert drawdown(np.log([0.9, 1.05])).max() == pytest.approx(0.10)


def test_the_profit_vanishes_at_the_break_even_cost():
    returns = np.random.default_rng(0).normal(0, 0.01, 200)
    position = np.sign(returns + np.roll(returns, 1))
    break_even = performance(trade(position, returns, 1e-4), 252).break_even_bp
    assert trade(position, returns, break_even * 1e-4).net.sum() == pytest.approx(0, abs=1e-12)


def test_small_forecasts_stay_flat():
    assert positions(np.array([2e-4, 5e-5, 0, -3e-4]), 1e-4).tolist() == [1, 0, 0, -1]


def test_the_sharpe_interval_covers_the_truth_95_times_in_100():
    runs = [held(returns, 1) for returns in 0.1 + np.random.default_rng(0).standard_t(8, (1000, 300)) * 0.75**0.5]
    assert np.mean([run.sharpe_low < 0.1 < run.sharpe_high for run in runs]) == pytest.approx(0.95, abs=0.02)
