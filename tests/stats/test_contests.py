import numpy as np
import pytest
from scipy import signal

from benchmarks.calibration import persistent
from evofx import InputError
from evofx.stats.contests import accuracy_tests, bets_on, information_tests
from evofx.stats.losses import qlike
from evofx.stats.significance import clark_west

ROWS, FIRST = 1200, 400


def judged(returns, forecast, horizon=1, every=1):
    """`forecast[t]` is made at row t."""
    origins = np.arange(FIRST, len(returns) - horizon, every)
    return information_tests(bets_on(returns, [forecast[origins]], origins, origins + horizon))


def alarms(draw, trials=400):
    rng = np.random.default_rng(7)
    return np.mean([draw(rng).p_value[0] < 0.05 for _ in range(trials)])


@pytest.mark.parametrize(("horizon", "every"), [(1, 1), (21, 1), (63, 1), (63, 21), (5, 10)])
def test_a_pull_toward_the_past_mean_is_no_skill_on_a_random_walk(horizon, every):
    def draw(rng):
        prices = np.cumsum(returns := rng.normal(size=ROWS))
        return judged(returns, np.cumsum(prices) / np.arange(1, ROWS + 1) - prices, horizon, every)

    assert 0.02 <= alarms(draw) <= 0.07


@pytest.mark.parametrize(("chance", "size"), [(0.01, 10), (0.004, 25), (0.002, 20)])
def test_a_steady_gain_between_rare_crashes_is_no_skill(chance, size):
    def draw(rng):
        return judged(rng.normal(size=ROWS) - size * ((rng.random(ROWS) < chance) - chance), np.ones(ROWS))

    assert alarms(draw) <= 0.06


@pytest.mark.parametrize("horizon", [1, 21, 63])
def test_a_slow_cause_is_found(horizon):
    def draw(rng):
        cause = persistent(rng, 0.99, ROWS)
        return judged(0.25 * np.roll(cause, 1) + rng.normal(size=ROWS), cause, horizon)

    assert alarms(draw, 50) >= 0.8


def test_weighting_by_volatility_finds_more_than_the_textbook_test():
    rng, ours, textbook = np.random.default_rng(0), [], []
    for _ in range(100):
        volatility, cause = np.exp(0.6 * persistent(rng, 0.995, ROWS)), rng.normal(size=ROWS)
        returns, forecast = volatility * (0.1 * np.roll(cause, 1) + rng.normal(size=ROWS)), volatility * cause
        ours.append(judged(returns, forecast).statistic[0])
        textbook.append(clark_west(returns[FIRST + 1 :], forecast[FIRST:-1]).statistic)
    assert np.mean(ours) > 1.1 * np.mean(textbook)


def test_each_step_meets_the_forecasts_that_cover_it():
    returns = np.array([np.nan, 1, -1, 1, -1, np.nan, 1, -1, 1])  # so the volatility is always 1
    bets = bets_on(returns, [np.array([2.0, -5, 1])], np.array([1, 2, 7]), np.array([3, 5, 8]))
    assert bets.steps.tolist() == [2, 3, 4, 8]
    stakes, weights = np.array([2, -3, -5, 1]), np.tril(0.9 ** np.subtract.outer(range(4), range(4)))
    sizes = np.sqrt(weights @ stakes**2 / weights.sum(axis=1))
    np.testing.assert_allclose(bets.gains[:, 0], stakes / sizes * returns[bets.steps])


def test_the_units_of_forecasts_and_returns_change_nothing():
    returns, forecast = np.random.default_rng(0).normal(size=(2, ROWS))
    assert judged(1e-3 * returns, 1e-9 * forecast, 5).statistic == pytest.approx(judged(returns, forecast, 5).statistic)


@pytest.mark.parametrize(("decay", "horizon"), [(0, 1), (0.98, 1), (0.98, 21), (0.98, 63)])
def test_equally_good_lasting_variance_forecasts_tie(decay, horizon):
    def draw(rng):
        realised = np.convolve(rng.standard_t(7, 800 + horizon - 1) ** 2 / 1.4, np.ones(horizon) / horizon, "valid")
        one, other = (qlike(realised, np.exp(0.5 * persistent(rng, decay, 800))) for _ in range(2))
        return accuracy_tests(one, [other], horizon)

    assert 0.005 <= alarms(draw) <= 0.06


def test_an_average_of_a_twins_squares_is_no_better_than_of_the_rates_own():
    def draw(rng):
        squares = (np.exp(0.5 * persistent(rng, 0.995, ROWS)) * rng.normal(size=(2, ROWS))) ** 2
        realised = np.convolve(squares[0], np.ones(5) / 5, "valid")[FIRST + 1 :]
        own, twin = qlike(realised, signal.lfilter([0.06], [1, -0.94], squares)[:, FIRST:-5])
        return accuracy_tests(own, [twin], 5)

    assert alarms(draw, 600) <= 0.065


def test_a_real_lead_in_accuracy_is_found():
    assert alarms(lambda rng: accuracy_tests(rng.normal(size=800) + 0.125, [np.zeros(800)]), 100) >= 0.85


def test_matching_the_rival_is_never_significant():
    losses = np.random.default_rng(0).random(ROWS)
    assert accuracy_tests(losses, [losses]).p_adjusted == 1
    assert judged(losses, np.zeros(ROWS)).p_adjusted == 1
    assert judged(np.zeros(ROWS), losses).p_adjusted == 1


def test_one_row_is_too_little_data():
    with pytest.raises(InputError, match="too little data"):
        accuracy_tests(np.ones(1), [np.zeros(1)])
    with pytest.raises(InputError, match="too little data"):
        judged(np.ones(FIRST + 2), np.ones(FIRST + 2))
