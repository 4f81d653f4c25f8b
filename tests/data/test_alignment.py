"""What an input shows at each of the target's rows. Inputs count 1, 2, 3, ..., so a level names the row in use."""

import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from evofx.data import align, load
from evofx.errors import InputError

NAN = np.nan
WEEK = pd.bdate_range("2024-03-04", periods=5)
HOURS = pd.date_range("2024-03-04 09:00", periods=4, freq="h", tz="UTC")


def counting(times, when=None, kind="level"):
    return load(pd.Series(np.arange(1.0, len(times) + 1), pd.DatetimeIndex(times)), when=when, kind=kind)


def seen(target, series, **options):
    return align(target, [series], **options).inputs[0].values


@pytest.mark.parametrize(
    ("target", "series", "rows"),
    [
        (None, None, [NAN, 1, 2, 3, 4]),
        ("17:00,America/New_York", None, [NAN, 1, 2, 3, 4]),
        (None, "00:00,UTC", [NAN, 1, 2, 3, 4]),
        ("17:00", "16:00", [NAN, 1, 2, 3, 4]),
        ("17:00,America/New_York", "16:00,America/New_York", [1, 2, 3, 4, 5]),
        ("16:00,America/New_York", "21:00,UTC", [1, 2, 3, 4, 5]),
        ("14:15,Europe/Berlin", "16:00,America/New_York", [NAN, 1, 2, 3, 4]),
        ("05:00,Asia/Tokyo", "16:00,America/New_York", [NAN, NAN, 1, 2, 3]),
        ("05:00,Asia/Tokyo", None, [NAN, NAN, 1, 2, 3]),
        ("-1d", None, [NAN, NAN, 1, 2, 3]),
        (None, "+2d", [NAN, NAN, NAN, 1, 2]),
    ],
)
def test_daily_series(target, series, rows):
    assert_array_equal(seen(counting(WEEK, target), counting(WEEK, series)), rows)


def test_the_weeks_when_only_america_has_changed_its_clocks():
    days = ["2024-03-08", "2024-03-11"]
    assert_array_equal(seen(counting(days, "17:30,Europe/Berlin"), counting(days, "12:00,America/New_York")), [NAN, 2])


def test_the_ecb_is_observed_before_it_is_published():
    def same_day(target, series):
        return align(target, [series], start=WEEK[0], end=WEEK[-1]).inputs[0].values[-1] == series.values[row(series)]

    def row(series):
        return series.times.get_loc(WEEK[-1])

    assert same_day(load("EURUSD"), counting(WEEK, "14:10,Europe/Berlin"))
    assert not same_day(load("EURUSD"), counting(WEEK, "14:11,Europe/Berlin"))
    assert same_day(counting(WEEK, "16:00,Europe/Berlin"), load("EURUSD=level"))
    assert not same_day(counting(WEEK, "15:59,Europe/Berlin"), load("EURUSD=level"))


def test_an_hourly_bar_is_invisible_until_it_closes():
    minutes = pd.DatetimeIndex(["2024-03-04 10:00", "2024-03-04 10:59", "2024-03-04 11:00"], tz="UTC")
    assert_array_equal(seen(counting(minutes, "close"), counting(HOURS)), [1, 1, 2])
    assert_array_equal(seen(counting(minutes, "close"), counting(HOURS, "close")), [2, 2, 3])
    assert_array_equal(seen(counting(minutes.rename("Close time")), counting(HOURS)), [1, 1, 2])


def test_bars_without_a_zone_wait_until_no_zone_could_make_it_too_soon():
    hours = pd.date_range("2024-03-04 22:00", periods=29, freq="h")
    panel = align(counting(hours), [counting(hours)])
    assert_array_equal(panel.inputs[0].values, [*[NAN] * 26, 1, 2, 3])
    assert 'such as load(..., when="UTC")' in panel.notices[-1]
    assert_array_equal(seen(counting(hours, "UTC+2"), counting(hours, "Europe/Athens")), np.arange(1, 30))


def test_an_open_does_not_see_its_own_bars_close():
    bars = pd.DataFrame({"open": 1.0, "high": 9.0, "low": 1.0, "close": [1.0, 2, 3, 4]}, HOURS)
    for opens in (load(bars, name="open"), load(bars["open"])):
        assert_array_equal(seen(opens, load(bars, kind="level")), [NAN, 1, 2, 3])


def test_a_tick_sees_nothing_after_its_stamp():
    ticks = HOURS[0] + pd.to_timedelta(np.cumsum([0, 7, 11, 13, 17, 19]), unit="s")
    seconds = pd.date_range(HOURS[0], periods=99, freq="s")
    assert_array_equal(seen(counting(ticks), counting(seconds, "close")), [1, 8, 19, 32, 49, 68])


@pytest.mark.parametrize(
    ("dated", "when", "first_use"),
    [
        ("MS", None, "2024-05-01"),
        ("ME", None, "2024-05-01"),
        ("MS", "08:30,America/New_York", "2024-04-30"),
        ("MS", "+42d", "2024-04-13"),
        ("MS", "+42d,08:30,America/New_York", "2024-04-12"),
        ("ME", "close", "2024-04-01"),
    ],
)
def test_the_figure_for_march(dated, when, first_use):
    days = pd.date_range("2024-03-01", "2024-05-31")
    rows = seen(counting(days, "17:00,America/New_York"), counting(pd.date_range("2024", periods=6, freq=dated), when))
    assert days[rows == 3][0] == pd.Timestamp(first_use)


def test_a_weekly_bar_dated_monday_is_known_when_its_week_ends():
    days = pd.bdate_range("2024-03-04", periods=6)
    assert_array_equal(seen(counting(days), counting(pd.date_range(days[0], periods=4, freq="7D"))), [*[NAN] * 5, 1])


def test_calendars_that_differ_lose_no_row_and_no_move():
    target = counting(WEEK.delete(2), "17:00,UTC")
    panel = align(target, [counting(WEEK.delete(1), "16:00,UTC", "return")])
    assert panel.times.equals(target.times)
    assert_allclose(panel.inputs[0].values, np.log([NAN, 1, 3, 4 / 3]))


def test_closed_days_are_one_step_and_a_long_hole_is_none():
    days = ["2024-03-27", "2024-03-28", "2024-04-02", "2024-04-03", "2024-06-03", "2024-06-04"]
    assert_allclose(align(counting(days)).returns, np.log([NAN, 2, 3 / 2, 4 / 3, NAN, 6 / 5]))


@pytest.mark.parametrize("missing", [11, 40])
def test_an_inputs_move_across_its_own_hole_is_not_a_step(missing):
    days = pd.date_range("2024-01-01", periods=80)
    doubled = pd.Series(np.where(np.arange(80) < 20, 1.0, 2.0), days).drop(days[20 : 20 + missing])
    assert np.nanmax(seen(counting(days), load(doubled))) == 0


def test_an_input_that_has_stopped_is_not_carried_on():
    days = pd.date_range("2024-01-01", periods=60)
    panel = align(counting(days), [counting(days[:20])])
    assert panel.inputs[0].values[25] == 20
    assert np.isnan(panel.inputs[0].values[31:]).all()
    assert any("stops on 2024-01-20" in notice for notice in panel.notices)


def test_kinds():
    months = pd.date_range("2020-01-01", periods=16, freq="MS")
    target, figures = counting(months[-3:]), pd.Series(np.arange(1.0, 17) ** 2, months)
    expected = {"level": [144, 169, 196], "change": [NAN, 25, 27], "yoy": [NAN, 168, 48]}
    for kind, values in (expected | {"return": np.log([NAN, 169 / 144, 196 / 169])}).items():
        assert_allclose(seen(target, load(figures, kind=kind)), values)


def test_rates_may_be_negative_and_may_list_only_their_changes():
    changes = pd.Series([-0.5, 0, 0.75, 1.5], pd.to_datetime(["2019-09-18", "2022-07-27", "2022-09-14", "2024-03-06"]))
    panel = align(counting(WEEK), rates=(load(changes, kind="level"), load(-changes, kind="level")))
    assert_array_equal(panel.rates, np.outer([0.75, 0.75, 0.75, 1.5, 1.5], [1, -1]))


def test_series_that_never_overlap_are_refused():
    with pytest.raises(InputError, match="Use series that overlap"):
        align(counting(WEEK), [counting(WEEK + pd.Timedelta(days=700))])


@pytest.mark.parametrize(
    ("start", "end"),
    [("2024-03", "2024-03"), ("2024-03-01", "31/03/2024"), (date(2024, 3, 1), pd.Timestamp("2024-03-31"))],
)
def test_a_period_includes_both_its_ends(start, end):
    times = align(
        counting(pd.date_range("2024-02-27", "2024-04-02", freq="h", tz="Asia/Tokyo")), start=start, end=end
    ).times
    assert (times[0], len(times)) == (pd.Timestamp("2024-03-01", tz="Asia/Tokyo"), 31 * 24)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "03/04/2024"}, "Cannot read '03/04/2024' as a date for `start`"),
        ({"end": "2024-13"}, "Cannot read '2024-13' as a date for `end`"),
        ({"start": "2030"}, "runs from 2024-03-04 to 2024-03-08"),
        ({"every": "fortnight"}, "Choose from: day, week, month"),
    ],
)
def test_bad_periods(options, message):
    with pytest.raises(InputError, match=message):
        align(counting(WEEK), **options)


def test_every_takes_last_values_and_moves_over_the_longer_step():
    days = pd.bdate_range("2024-01-01", "2024-03-13")
    panel = align(counting(days), [counting(days, kind="return")], every="month")
    assert [panel.label(time) for time in panel.times] == ["2024-01-31", "2024-02-29"]
    assert_allclose(panel.inputs[0].values, np.log([NAN, 43 / 22]))
    assert (panel.step, panel.steps_per_year) == ("month", 12)
    assert any("last month is unfinished" in notice for notice in panel.warnings)
    assert align(counting(days), every="week").prices[:3].tolist() == [5, 10, 15]
    assert align(counting(pd.date_range("2024-03-04", periods=48, freq="h")), every="day").prices.tolist() == [24, 48]


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (WEEK, "2024-03-11"),
        (pd.date_range(end="2024-03-08", periods=30), "2024-03-09"),
        (pd.date_range(end="2024-02-29", periods=9, freq="BME"), "2024-03-29"),
        (pd.date_range(end="2024-03-01", periods=9, freq="MS"), "2024-04-01"),
        (pd.date_range("2024-02-26 09:00", periods=80, freq="bh"), "2024-03-11T09:00:00"),
    ],
)
def test_the_next_stamp_skips_closed_times(times, following):
    panel = align(counting(times))
    assert panel.label(panel.time_after(1)) == following


def random_series(rng):
    """A series with holidays, and for each row the instant at which it really held. Not all of that is told."""
    zone = ZoneInfo(rng.choice(["UTC", "Europe/Berlin", "America/New_York", "Asia/Tokyo", "Australia/Sydney"]))
    told = rng.random() < 0.6
    start = rng.choice([datetime(2024, 3, 4), datetime(2024, 3, 5)])  # the clocks change three times from here
    if rng.random() < 0.5:
        clock, shift = rng.choice([time(0), time(9, 55), time(16), time(18, 30)]), rng.randint(0, 2)
        stamps = [start + timedelta(days=day) for day in range(40) if day % 7 != 3]
        instants = [datetime.combine(stamp + timedelta(days=shift), clock, zone) for stamp in stamps]
        return counting(stamps, f"{clock:%H:%M},{shift:+}d" + f",{zone}" * told), instants, told
    length, end = timedelta(hours=rng.choice([4, 6])), rng.choice(["open", "close"])
    bars = [bar for bar in range(timedelta(days=40) // length) if rng.random() < 0.9]
    stamps = [(start + bar * length).replace(tzinfo=UTC) for bar in bars]
    local = [stamp.astimezone(zone).replace(tzinfo=zone if told else None) for stamp in stamps]
    return counting(local, end), [stamp + length * (end == "open") for stamp in stamps], told


@pytest.mark.parametrize("seed", range(60))
def test_no_value_is_seen_too_soon_and_none_is_late_if_the_clocks_are_known(seed):
    rng = random.Random(seed)
    (target, observed, target_told), (series, known, series_told) = random_series(rng), random_series(rng)
    expected = np.array([sum(then.timestamp() <= now.timestamp() for then in known) for now in observed])
    found = np.nan_to_num(seen(target, series))
    assert (found <= expected).all()
    # At the very end the input may count as stopped.
    late = (expected - found)[: len(found) * 3 // 4]
    assert late.max() <= (0 if target_told and series_told else timedelta(days=2) / series.step.length + 1)
