import numpy as np
import pytest
from scipy import stats

from evofx.distribution import Distribution, Moves, Scale, drift, support
from evofx.distribution.moves import totals_after
from evofx.stats.ranges import score_ranges

PROBABILITIES = [0.0005, 0.005, 0.01, 0.03, 0.05, 0.25, 0.4, 0.5, 0.6, 0.75, 0.95, 0.99, 0.9995]


def noise(rows, seed=0, size=0.005):
    return size * np.random.default_rng(seed).standard_normal(rows)


def forecast(returns, horizon=1, variance=None, **moves):
    scale = Scale.of(Moves(returns, **moves))
    return Distribution.around(drift(scale, horizon), scale, horizon, variance)


def table(distribution):
    return np.array([distribution.quantile(each) for each in PROBABILITIES])


def width(distribution, level=0.9):
    low, high = distribution.range(level)
    return high - low


def record(returns, distribution, level=0.9, start=1000):
    actual = totals_after(returns, distribution.horizon)[start:]
    return score_ranges(actual, *distribution[start:].range(level), level, distribution.horizon)


def hours(rows):
    times = np.datetime64("2020-01-06T00") + np.arange(rows)
    busy = np.where(np.arange(rows) % 24 < 6, 3.0, 1.0)
    return times, busy, busy * noise(rows, size=0.001)


@pytest.mark.parametrize("horizon", [1, 5, 63])
def test_later_rows_change_no_earlier_quantile(horizon):
    times, _, returns = hours(900)
    returns += 0.0005
    returns[[0, 300]], returns[500] = np.nan, 0.3
    extras = {"high_low": np.abs(noise(900, 1)), "realised": noise(900, 2) ** 2, "variance": noise(900, 3) ** 2}

    def until(end):
        known = {name: values[:end] for name, values in extras.items()}
        return table(forecast(returns[:end], horizon, times=times[:end], steps_per_day=24, **known))

    for end in 40, 301, 501, 777:
        assert np.array_equal(until(end), until(900)[:, :end])


def test_each_tail_of_skewed_returns_gets_its_share():
    returns = 0.001 * (np.random.default_rng(0).gamma(8, size=30_000) - 8)
    held = record(returns, forecast(returns), level=0.9)
    assert (held.below, held.above) == pytest.approx((0.05, 0.05), abs=0.012)


@pytest.mark.parametrize(("horizon", "level", "slack"), [(1, 0.98, 0.003), (1, 0.5, 0.01), (21, 0.9, 0.02)])
def test_ranges_hold_as_often_as_they_say_while_volatility_wanders(horizon, level, slack):
    returns = noise(40_000) * np.exp(0.5 * np.sin(np.arange(40_000) / 80))
    assert record(returns, forecast(returns, horizon), level).coverage == pytest.approx(level, abs=slack)


@pytest.mark.parametrize("horizon", [1, 63, 252])
@pytest.mark.parametrize(
    "returns",
    [
        np.concatenate([noise(1000, size=1e-6), [-0.2], noise(1000, size=0.01)]),
        np.concatenate([np.zeros(1000), [0.7], np.zeros(1000)]),
        np.where(np.arange(1500) % 200 == 0, np.nan, noise(1500)),
        np.full(1200, 0.001),
        noise(100),
    ],
    ids=["broken peg", "devaluation", "holes", "crawl", "short"],
)
def test_levels_nest_and_stay_sane(returns, horizon):
    quantiles = table(forecast(returns, horizon))
    assert (np.diff(quantiles, axis=0) >= 0).all()
    assert np.abs(quantiles[:, 20:]).max() < 1.5


def test_a_rate_that_never_moves_is_forecast_at_its_level():
    still = forecast(np.zeros(300), 21)[-1:]
    assert not table(still).any()
    assert [still.chance_above(each)[0] for each in (-0.01, 0, 0.01)] == [1, 0.5, 0]
    assert still.chance_of_touching(0.01) == 0


@pytest.mark.parametrize("horizon", [1, 63, 252])
@pytest.mark.parametrize("wild", [[2.3, -2.3], [-6.9]], ids=["bad print", "redenomination"])
def test_an_old_wild_value_is_forgotten(wild, horizon):
    clean = noise(2000)
    broken = clean.copy()
    broken[1700 : 1700 + len(wild)] += wild
    for level in 0.9, 0.99:
        assert width(forecast(broken, horizon), level)[-1] == pytest.approx(
            width(forecast(clean, horizon), level)[-1], rel=0.1
        )


def test_a_crash_widens_the_range_and_then_fades():
    calm = noise(1300)
    ratio = width(forecast(np.where(np.arange(1300) == 1000, -0.15, calm))) / width(forecast(calm))
    assert ratio[1000] > 2.5 > ratio[1020] > 1.1 > ratio[1200]


def test_the_range_follows_the_clock_and_sums_it_over_the_horizon():
    times, busy, returns = hours(12_000)
    for horizon in 1, 4:
        relative = width(forecast(returns, horizon, times=times, steps_per_day=24)) / np.sqrt(
            totals_after(busy**2, horizon)
        )
        by_hour = np.nanmean(relative[2400:].reshape(-1, 24), axis=0)
        assert by_hour.max() / by_hour.min() < 1.25  # against 3 with no clock


@pytest.mark.parametrize("source", ["high_low", "realised", "variance"])
def test_a_better_measure_of_volatility_helps_and_a_useless_forecast_does_no_harm(source):
    deviation = np.exp(0.7 * np.sin(np.arange(8000) / 6))
    returns = deviation * noise(8000)
    known = {"high_low": 0.008 * deviation, "realised": deviation**2, "variance": np.roll(deviation, -1) ** 2}
    plain = record(returns, forecast(returns)).pinball
    assert record(returns, forecast(returns, **{source: known[source]})).pinball < 0.99 * plain
    assert record(returns, forecast(returns, variance=noise(8000, 5) ** 2)).pinball < 1.002 * plain


def test_a_wild_high_that_the_close_does_not_bear_out_leaves_the_range_alone():
    returns = noise(1000)
    widths = np.abs(returns) + np.abs(noise(1000, 1))
    clean, wild = (forecast(returns, high_low=np.append(widths[:-1], last)) for last in (widths[-1], 0.15))
    assert wild.quantile(0.95)[-1] == pytest.approx(clean.quantile(0.95)[-1], rel=0.1)


def test_chances_and_quantiles_are_one_distribution():
    last = forecast(0.005 * (np.random.default_rng(0).exponential(size=3000) - 0.8), 5)[-1:]
    chances = [1 - last.chance_above(last.quantile(each)[0])[0] for each in PROBABILITIES]
    assert chances == pytest.approx(PROBABILITIES, abs=1e-9)


@pytest.mark.parametrize(("trend", "barrier"), [(0, 0.03), (0, -0.02), (0.0005, 0.04), (0.0005, -0.01), (0.001, 0.01)])
def test_the_chance_of_touching_is_that_of_simulated_paths(trend, barrier):
    paths = (trend / 40 + noise((3000, 21 * 40), 1) / np.sqrt(40)).cumsum(axis=1)
    reaches = stats.norm.isf([0.25, 0.05, 0.01]) * 0.005 * np.sqrt(21)
    known = Distribution(21, np.array([21 * trend]), np.array([[reaches, reaches]]))
    assert known.chance_of_touching(barrier) == pytest.approx((paths / barrier >= 1).any(axis=1).mean(), abs=0.03)


def test_the_tail_mean_is_that_of_students_t():
    t = stats.t(5, scale=0.004)
    reaches = t.isf([0.25, 0.05, 0.01])
    known = Distribution(1, np.zeros(1), np.array([[reaches, reaches]]))
    assert known.tail_mean(0.05, upper=False) == pytest.approx(
        t.expect(np.expm1, lb=-1, ub=t.ppf(0.05)) / 0.05, rel=2e-3
    )
    assert known.tail_mean(0.05, upper=True) == pytest.approx(t.expect(np.expm1, lb=t.isf(0.05), ub=1) / 0.05, rel=2e-3)


def test_only_a_drift_with_a_record_moves_the_centre():
    assert np.mean([forecast(noise(2000, seed), 63).centre[-1] != 0 for seed in range(100)]) <= 0.05
    assert forecast(noise(5000) + 0.001, 63).centre[-1] == pytest.approx(0.063, rel=0.25)


def test_a_forecast_is_supported_as_far_as_it_came_true():
    cause = np.repeat(noise(200, 1, 0.002), 50)
    scale = Scale.of(Moves(cause + noise(10_000)))
    shares = [support(times * 5 * cause, scale, 5)[-1] for times in (1, 2, -1)]
    assert shares == pytest.approx([1, 0.5, 0], abs=0.1)
