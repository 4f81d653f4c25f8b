import numpy as np
import pandas as pd
import pytest

import evofx
from evofx.data import Input, align
from evofx.data.reading import Bar
from evofx.features.bars import bar_features, step_variance, tamed
from evofx.features.calendar import HOUR, MONTH_DAY, MONTH_END, TIMETABLE, WEEKDAY, calendar_features, timetable
from evofx.features.feature import Sources
from evofx.targets import tabulate, target_named
from tests.rates import bars_of


def sources_of(close, **parts):
    close, times = np.array(close), pd.bdate_range("2024-01-29", periods=len(close))
    bar = Bar(close=close, **{name: np.array(values, float) for name, values in parts.items()})
    return Sources(times, Input("rate", "return", np.append(np.nan, np.diff(np.log(close)))), clock=times, bar=bar)


def test_the_calendar_by_hand():
    sources = sources_of(np.ones(5))  # from Monday 29 January to Friday 2 February
    columns = dict(calendar_features(sources)) | dict(timetable(sources))
    assert columns[WEEKDAY].tolist() == [0, 1, 2, 3, 4]
    assert columns[MONTH_DAY].tolist() == [29, 30, 31, 1, 2]
    assert columns[MONTH_END].tolist() == [2, 1, 0, 20, 19]
    assert columns[TIMETABLE].tolist() == [21, 22, 3, 4, 0]  # Thursday leads into the first Friday
    assert HOUR not in columns


def test_the_hour_is_new_yorks_in_winter_and_in_summer():
    times = pd.date_range("2024-03-04", periods=300, freq="h", tz="UTC")
    rate = pd.Series(1.1 + 0.001 * np.random.default_rng(0).normal(size=300).cumsum(), times, name="rate")
    table = tabulate(align(evofx.load(rate)), target_named())
    hours = pd.Series(table.inputs[:, table.features.index(HOUR)], table.times)
    assert hours[["2024-03-05 15:00Z", "2024-03-12 15:00Z"]].tolist() == [11, 12]  # a bar closes an hour on


def test_a_bar_by_hand():
    sources = sources_of([1.0, 1.02, 1.01], high=[1.01, 1.02, 1.04], low=[0.99, 1.01, 1.0], volume=[10, 10, 30])
    columns = {feature.form: values for feature, values in bar_features(sources)}
    np.testing.assert_allclose(columns["close in range"], [0, 1, -0.5], atol=1e-12)
    np.testing.assert_allclose(columns["volume"], [0, 0, np.log(3)], atol=1e-12)
    # The second bar opened above the first one's close, and its range is stretched to reach it.
    assert step_variance(sources)[1] == pytest.approx((1.5 - 2 * np.log(2)) * np.log(1.02) ** 2)


def test_a_bar_without_a_range_falls_back_on_its_squared_return():
    sources = sources_of([1.0, 1.02, 1.01], high=[1.0, 1.02, np.nan], low=[1.0, 1.02, 1.0])
    np.testing.assert_array_equal(step_variance(sources), sources.own.values**2)


def test_one_wild_variance_is_limited_and_leaves_the_limit_low():
    variances = np.ones(200)
    variances[[100, 101]] = 1e6
    assert tamed(variances)[100] == pytest.approx(10)
    assert tamed(variances)[101] < 15


@pytest.mark.parametrize("target", ["return", "volatility"])
def test_no_feature_reads_a_later_bar(target):
    bars = bars_of(300)
    whole, part = (tabulate(align(evofx.load(each)), target_named(target)) for each in (bars, bars[:200]))
    assert {"range", "close in range", "gap", "cycle"} <= {feature.form for feature in whole.features}
    np.testing.assert_array_equal(whole.inputs[: len(part)], part.inputs)
