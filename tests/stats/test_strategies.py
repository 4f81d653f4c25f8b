from itertools import combinations

import numpy as np
import pytest
from arch.bootstrap import MCS, SPA
from scipy import signal, stats
from statsmodels.emplike.descriptive import DescStatUV

from evofx.stats.significance import adjusted_by
from evofx.stats.strategies import (
    best_set,
    deflated_sharpe,
    luckiest_sharpe,
    luckiest_statistics,
    overfitting_probability,
    profit_statistics,
)


def noise(steps, count, seed=0, shared=0.7):
    rng = np.random.default_rng(seed)
    return shared * rng.normal(size=(steps, 1)) + np.sqrt(1 - shared**2) * rng.normal(size=(steps, count))


def corrected(returns, statistics):
    return adjusted_by(*luckiest_statistics(returns), stats.norm.sf(statistics))


def least_p_value(returns):
    return corrected(returns, profit_statistics(returns, np.zeros(len(returns)))).min()


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_statistic_is_the_empirical_likelihood_ratio_with_one_more_crash():
    returns = 0.6 + noise(300, 1)[:, 0]
    returns[:3] = -12
    with_crash = np.append(returns, returns.min() + returns.max())
    expected = np.sqrt(DescStatUV(with_crash).test_mean(0)[0])
    assert profit_statistics(returns[:, None], np.zeros(300)) == pytest.approx([expected], rel=1e-4)


def test_missing_the_market_s_only_crash_is_no_evidence():
    market = np.append(np.full(199, 0.001), -0.199)
    dodger = np.maximum(market, 0)[:, None]
    assert profit_statistics(dodger, market)[0] < 1


def test_the_correction_agrees_with_arch_s_test_of_superior_predictive_ability():
    returns = noise(1500, 20)
    returns += 0.06 - returns.mean(axis=0).max()
    reference = SPA(np.zeros(1500), -returns, block_size=1, reps=1500, seed=0)
    reference.compute()
    assert least_p_value(returns) == pytest.approx(reference.pvalues["upper"], abs=0.025)


def test_copies_count_once_and_independent_strategies_count_in_full():
    one, apart = noise(2000, 1), noise(2000, 10, shared=0)
    assert corrected(one * np.arange(1, 11), np.full(10, 2.0)) == pytest.approx(stats.norm.sf(2), abs=0.004)
    assert corrected(apart, np.full(10, 2.0)) == pytest.approx(1 - stats.norm.cdf(2) ** 10, abs=0.012)


@pytest.mark.parametrize("kind", ["crashes", "smoothed"])
def test_returns_that_fool_a_t_test_raise_few_false_alarms(kind):
    alarms = fooled = 0
    for seed in range(40):
        returns = noise(400, 30, seed)
        if kind == "crashes":
            returns -= 30 * ((np.random.default_rng(seed + 100).random(returns.shape) < 0.01) - 0.01)
        else:
            returns = signal.lfilter(np.ones(4), 1, returns, axis=0)
        alarms += stats.norm.sf(profit_statistics(returns, np.zeros(400)).max()) < 0.05 / 30
        fooled += stats.ttest_1samp(returns, 0, alternative="greater").pvalue.min() < 0.05 / 30
    assert alarms <= 5 < 12 <= fooled


def test_idle_strategies_are_never_significant():
    returns = np.column_stack([np.zeros(500), 0.3 + noise(500, 2)])
    p_values = corrected(returns, profit_statistics(returns, np.zeros(500)))
    assert p_values[0] == 1 > 0.001 > p_values[1]
    assert least_p_value(np.zeros((50, 3))) == 1


def test_the_best_set_agrees_with_arch_s_model_confidence_set_and_ignores_leverage():
    returns = noise(1000, 8)
    returns += np.array([0.2, 0.19, 0.17, 0, 0, 0.02, -0.1, 0.2]) - returns.mean(axis=0)
    reference = MCS(-returns, 0.05, reps=300, block_size=10, seed=0)
    reference.compute()
    assert np.flatnonzero(best_set(returns)).tolist() == reference.included == [0, 1, 2, 7]
    assert (best_set(returns * np.arange(1, 9)) == best_set(returns)).all()


def test_the_truly_best_is_in_the_set_19_times_in_20():
    kept = [best_set(noise(300, 12, seed) + 1e-3 * (np.arange(12) == 0))[0] for seed in range(150)]
    assert 0.91 <= np.mean(kept) < 1


def test_the_deflated_sharpe_ratio_by_hand():
    """100 trials whose yearly Sharpe ratios have a variance of 1/2, over 1,250 days; the best has 2.5."""
    hurdle = luckiest_sharpe(stats.zscore(np.arange(100.0), ddof=1) * np.sqrt(0.5 / 250))
    assert hurdle == pytest.approx(0.1132, abs=1e-4)
    best = 2.5 / np.sqrt(250) + stats.zscore(noise(1250, 1)[:, 0], ddof=1)
    assert deflated_sharpe(best, hurdle) == pytest.approx(stats.norm.cdf(0.0449 * 35.34 / 1.0062), abs=0.005)


def test_the_probability_of_overfitting_follows_its_definition():
    returns = noise(64, 4) + np.array([0.2, 0, 0, 0])
    periods, below = returns.reshape(16, 4, 4), []
    halves = np.array(list(combinations(range(16), 8)))
    for chosen in (halves, halves[::-1]):  # in reverse order, each is the other half
        rows = periods[chosen].reshape(len(halves), 32, 4)
        below.append(rows.mean(axis=1) / rows.std(axis=1))
    ranks = stats.rankdata(below[1], axis=1)[np.arange(len(halves)), below[0].argmax(axis=1)]
    assert overfitting_probability(returns) == pytest.approx(np.mean(ranks / 5 < 0.5))
    assert overfitting_probability(returns + np.array([5, 0, 0, 0])) == 0
