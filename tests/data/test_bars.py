"""The bar that each row is given: sound, complete, and merged by --every."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from evofx.data import align, load
from evofx.errors import InputError
from tests.data.histories import bars_of, currency_hours, kinds, on_server, walk

BARS = bars_of(walk(0))
HOURS = currency_hours("2024-02-25 22:00", "2024-03-29 20:00")  # America's clocks change on 10 March
HOURLY = bars_of(walk(1, len(HOURS), 0.001).set_axis(HOURS))


def test_a_close_has_its_own_bar_and_deals_at_the_next_open():
    panel = align(load(BARS))
    assert_array_equal(panel.bar.high, BARS.high)
    assert_array_equal(panel.bar_close, BARS.close)
    assert_array_equal(panel.next_open, BARS.open.shift(-1))


def test_an_open_has_the_bar_before():
    panel = align(load(BARS, name="open"))
    for ours, theirs in ((panel.bar.low, BARS.low), (panel.bar.volume, BARS.volume), (panel.bar_close, BARS.close)):
        assert_array_equal(ours, theirs.shift())


def test_closes_that_become_opens_part_of_the_way_through_get_the_bar_before_from_then():
    bars = BARS.assign(close=BARS.close.where(np.arange(500) < 300, BARS.open))
    panel = align(load(bars))
    assert_array_equal(panel.bar.high[:295], bars.high[:295])
    assert_array_equal(panel.bar.high[303:], bars.high.shift()[303:])
    assert kinds(panel) == ["close_is_open"]


@pytest.mark.parametrize(("column", "factor"), [("high", 10), ("high", 0.9), ("low", 0.05), ("open", 100)])
def test_an_impossible_bar_is_missing_and_its_close_stays(column, factor):
    bars = BARS.copy()
    bars.loc[bars.index[200], column] *= factor
    panel = align(load(bars))
    assert np.flatnonzero(np.isnan(panel.bar.high)).tolist() == [200]
    assert_array_equal(panel.prices, BARS.close)


def test_a_flash_crash_keeps_its_low():
    bars = BARS.copy()
    bars.loc[bars.index[200], "low"] *= 0.88
    assert_array_equal(align(load(bars)).bar.low, bars.low)


@pytest.mark.parametrize("clock", ["UTC", "Asia/Tokyo", "NY+7"])
def test_a_currencys_day_ends_at_five_in_new_york_on_any_clock(clock):
    stamps = on_server(HOURS) if clock == "NY+7" else HOURS.tz_convert(clock).tz_localize(None)
    panel = align(load(HOURLY.set_axis(stamps), when=clock), every="day")
    days = on_server(HOURS).normalize()
    expected = HOURLY.groupby(days).agg(
        {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}
    )
    assert panel.times.tolist() == pd.bdate_range("2024-02-26", "2024-03-29").tolist()
    assert_array_equal(np.c_[panel.bar.open, panel.bar.high, panel.bar.low, panel.prices, panel.bar.volume], expected)
    assert_allclose(panel.bar.variance[1:], (np.log(HOURLY.close).diff() ** 2).groupby(days).sum()[1:])
    assert set(panel.market_times.hour) == {17}


def test_without_a_zone_sunday_evening_is_still_no_day():
    assert (align(load(HOURLY.tz_localize(None)), every="day").times.day_of_week < 5).all()


def test_a_market_that_never_shuts_keeps_its_own_dates():
    closes = walk(0, 24 * 14, freq="h").tz_localize("UTC")
    assert_array_equal(align(load(closes), every="day").prices, closes.resample("D").last())


def test_hours_make_longer_bars_on_the_files_own_clock():
    panel = align(load(HOURLY), every="4h")
    expected = HOURLY.close.resample("4h").last().dropna()
    assert list(panel.times) == list(expected.index)
    assert_array_equal(panel.prices, expected)
    assert panel.price_label(panel.times[1]) == "2024-02-26T04:00:00+00:00"
    server = align(load(HOURLY.set_axis(on_server(HOURS)), when="NY+7"), every="4h")
    assert set(server.market_times.hour) == {1, 5, 9, 13, 17, 21}


@pytest.mark.parametrize(("every", "rule", "finished"), [("quarter", "QE", 7), ("year", "YE", 1)])
def test_quarters_and_years(every, rule, finished):
    assert_array_equal(align(load(BARS), every=every).prices, BARS.close.resample(rule).last()[:finished])


def test_a_change_of_units_is_no_step_of_a_longer_period_either():
    closes = BARS.close.where(BARS.index > "2001-03-14", BARS.close * 100)
    assert np.flatnonzero(np.isnan(align(load(closes), every="month").returns)).tolist() == [0, 2]


@pytest.mark.parametrize(("every", "message"), [("7h", "divide a day"), ("4h", "has a step of one day")])
def test_periods_that_cannot_be_made(every, message):
    with pytest.raises(InputError, match=message):
        align(load(BARS), every=every)
