"""When a value counts as observed and known, and how a history's end stands to the present."""

import os

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from evofx.data import align, freshness, load
from evofx.data.series import build_series
from evofx.data.spec import Parts
from evofx.errors import InputError
from tests.data.histories import bars_of, currency_hours, kinds, on_server, walk

HOURS = currency_hours("2023-01-01", "2023-06-30")
CLOSES = walk(0, len(HOURS), 0.001).set_axis(HOURS)
DAYS = pd.bdate_range("2024-01-01", "2024-06-28")


def numbered(times, when=None):
    """Each value is its own row's number, from 1."""
    return load(
        pd.Series(np.arange(1.0, len(times) + 1), pd.DatetimeIndex(times), name="close"), when=when, kind="level"
    )


def seen(target, series):
    panel = align(target, [series])
    return pd.Series(panel.inputs[0].values, panel.times)


def from_service(series, source):
    return build_series(series.reading, Parts(kind="level"), source)


@pytest.mark.parametrize("padding", ["D", "4h", "2h"])
def test_longer_bars_among_hourly_ones_are_known_when_they_close(padding):
    longer = HOURS[HOURS < "2023-02"].floor(padding).unique()
    rows = seen(load(CLOSES), numbered(longer.append(HOURS[HOURS >= "2023-02"])))[:"2023-01-30"].dropna()
    closes = longer[rows.astype(int) - 1] + pd.Timedelta(1 if padding == "D" else int(padding[0]), padding[-1])
    assert len(rows) > 400
    assert (closes <= rows.index + pd.Timedelta(hours=1)).all()


@pytest.mark.parametrize("months", [12, 16, 60])
def test_a_quarter_among_months_is_known_only_after_it_has_ended(months):
    dates = pd.date_range("2016", periods=16, freq="QS").append(pd.date_range("2020", periods=months, freq="MS"))
    rows = seen(load(walk(0, 1500).set_axis(pd.bdate_range("2016", periods=1500))), numbered(dates)).dropna()
    quarters = rows[rows <= 16]
    assert len(quarters) > 500
    assert (dates[quarters.astype(int) - 1] + pd.DateOffset(months=3) < quarters.index).all()


@pytest.mark.parametrize(("coarse", "fine"), [("MS", "B"), ("QS", "D"), ("W-MON", "B"), ("D", "h")])
def test_a_value_copied_through_its_period_is_not_known_until_that_has_ended(coarse, fine):
    starts = pd.date_range("2021-01-04", periods=14, freq=coarse, tz="UTC")
    stamps = pd.date_range(starts[0], starts[-1], freq=fine)
    copied = pd.Series(np.arange(14.0), starts).reindex(stamps, method="ffill")
    rows = align(numbered(stamps), [load(copied, kind="level")]).inputs[0].values
    known = ~np.isnan(rows)
    assert known.mean() > 0.7
    assert (starts[rows[known].astype(int) + 1] <= stamps[known]).all()


def test_weeks_among_days_are_known_when_they_end():
    dates = DAYS[:50:5].append(DAYS[50:])
    assert seen(numbered(DAYS), numbered(dates))[3:7].tolist() == pytest.approx([np.nan, np.nan, 1, 1], nan_ok=True)


def test_a_daily_close_is_not_seen_by_a_clock_that_could_be_tokyos():
    stamps = HOURS[:200].tz_convert("Asia/Tokyo").tz_localize(None)
    rows = seen(numbered(stamps), numbered(pd.bdate_range("2023-01-02", periods=9)))
    assert rows.index[rows == 1][0] == pd.Timestamp("2023-01-03 13:00")  # closes at 14:00: midnight UTC, at worst


@pytest.mark.parametrize("clock", ["UTC", "Asia/Tokyo", "America/New_York", "Europe/Berlin", "Europe/London"])
def test_the_hours_of_the_week_show_the_zone(clock):
    series = load(CLOSES.set_axis(HOURS.tz_convert(clock).tz_localize(None)))
    assert_array_equal(seen(series, numbered(HOURS)), np.arange(1, len(HOURS) + 1))


def test_weeks_that_several_zones_could_make_show_none():
    cut_to_shape = pd.date_range("2023-01-02", "2023-12-29", freq="h")
    for stamps in (HOURS[:900].tz_localize(None), cut_to_shape[cut_to_shape.day_of_week < 5]):
        assert not align(numbered(stamps)).zoned


def test_the_hours_of_the_week_overrule_a_header():
    series = load(CLOSES.set_axis(HOURS.tz_convert("America/New_York").tz_localize(None).rename("time_utc")))
    assert series.timing.zone == "America/New_York"


@pytest.mark.parametrize("hours", [2, 4, 12])
def test_a_longer_bars_close_copied_to_each_of_its_hours_waits_for_its_end(hours):
    numbers = pd.Series(np.arange(1.0, len(HOURS) + 1), HOURS)
    copied = numbers.groupby(HOURS.floor(f"{hours}h")).transform("last")
    assert not (seen(load(CLOSES), load(copied, kind="level")) > numbers).any()


def test_a_rate_that_changes_at_even_intervals_is_not_held_back():
    rate = pd.Series(np.arange(600) // 30 / 4, pd.bdate_range("2020-01-01", periods=600))
    assert "repeated" not in load(rate, kind="level").description


def test_a_header_names_the_zone(file):
    series = load(file(CLOSES[:99].tz_localize(None).rename_axis("Gmt time").rename("Close").to_csv()))
    assert_array_equal(seen(series, numbered(HOURS)), np.arange(1, 100))


def test_prices_that_may_have_held_at_their_stamps_do_not_see_the_bar_that_starts_then():
    bars = load(bars_of(CLOSES), kind="level")
    assert_array_equal(seen(load(CLOSES.rename("rate")), bars), CLOSES.shift())
    for target in (load(CLOSES.rename("close")), load(CLOSES.rename("rate"), when="open")):
        assert_array_equal(seen(target, bars), CLOSES)


def test_the_rollover_is_found_from_the_weekends_where_the_zone_is_unknown():
    hours = HOURS[1100:1500]  # America's clocks change on 12 March
    for stamps in (on_server(hours), hours.tz_localize(None)):
        panel = align(numbered(stamps))
        assert not panel.zoned
        assert_array_equal(panel.rollover[120:], align(numbered(hours)).rollover[120:])


@pytest.mark.parametrize(("freq", "due"), [("W-MON", "2024-03-08"), ("MS", "2024-03-29")])
def test_a_bar_dated_at_its_start_has_a_price_for_its_end(freq, due):
    panel = align(load(bars_of(walk(0, 60).set_axis(pd.date_range(end="2024-03-04", periods=60, freq=freq)))))
    assert panel.price_label(panel.times[-1]) == due


def test_a_metatrader_clock():
    server = CLOSES.set_axis(on_server(HOURS))
    right = np.arange(1, len(HOURS) + 1)
    assert_array_equal(seen(load(server, when="NY+7"), numbered(HOURS)), right)
    assert_array_equal(seen(load(server.tz_localize("UTC"), when="ny+7"), numbered(HOURS)), right)
    assert_array_equal(seen(load(server, when="Europe/Athens"), numbered(HOURS)), right)
    assert len(align(load(server, when="NY+7"), start="2023-03-14", end="2023-03-14").times) == 24
    daily = numbered(DAYS, "NY+7")
    assert seen(daily, numbered(DAYS, "17:00,America/New_York")).iloc[-1] == len(DAYS)
    assert seen(daily, numbered(DAYS, "17:01,America/New_York")).iloc[-1] == len(DAYS) - 1


@pytest.mark.parametrize("when", [None, "UTC", "NY+7"])
def test_same_joins_by_stamp_and_gives_levels(when):
    stamps = on_server(HOURS)
    indicator = load(pd.Series(np.arange(len(stamps)) - 50.0, stamps), when="same")
    assert indicator.kind == "level"
    assert_array_equal(seen(numbered(stamps, when), indicator), indicator.values)


def test_same_cannot_put_a_days_value_on_its_first_hour():
    with pytest.raises(InputError, match="before its own period had ended"):
        seen(load(CLOSES), numbered(pd.bdate_range("2023", periods=99), "same"))


def test_federal_reserve_rates_are_fixed_at_noon_and_published_the_next_week():
    fed = from_service(numbered(DAYS), "fred:DEXUSEU")
    rows = seen(numbered(DAYS, "17:00,America/New_York"), fed)
    # 15 January is a holiday.
    assert rows[["2024-01-08", "2024-01-12", "2024-01-15", "2024-01-16"]].tolist() == [5, 5, 5, 10]
    assert set(align(fed).market_times.hour) == {12}
    yields = seen(numbered(DAYS, "12:00,America/New_York"), from_service(numbered(DAYS), "fred:DGS10"))
    assert yields["2024-01-10"] == 6


def test_yahoos_currency_closes_are_from_the_start_of_their_day():
    yahoo = from_service(numbered(DAYS), "yahoo:EURUSD=X")
    late = seen(yahoo, numbered(DAYS, "23:30,UTC"))
    assert late[["2024-01-10", "2024-06-12"]].tolist() == [7, 116]  # in summer London's day starts at 23:00 UTC


def test_a_rate_dated_the_day_after_it_was_set_sees_nothing_of_that_day():
    closes = numbered(DAYS, "16:00,America/New_York")
    tuesday_to_saturday = numbered(DAYS + pd.Timedelta(days=1))
    assert_array_equal(seen(tuesday_to_saturday, closes)[1:], np.arange(1, len(DAYS)))
    assert_array_equal(seen(numbered(DAYS, "-1d"), closes)[2:], np.arange(1, len(DAYS) - 1))


def test_the_trade_balance_comes_later_than_other_monthly_figures():
    months = pd.Series(np.arange(1.0, 7), pd.date_range("2024", periods=6, freq="MS"))
    for name, first_use in (("UNRATE", "2024-03-01"), ("BOPGSTB", "2024-03-13")):
        assert seen(numbered(DAYS), load(months.rename(name), kind="level")).first_valid_index() == pd.Timestamp(
            first_use
        )


@pytest.fixture
def at(monkeypatch):
    """Set the present, in UTC."""
    return lambda moment: monkeypatch.setattr(freshness, "now", lambda: pd.Timestamp(moment))


@pytest.mark.parametrize(
    ("now", "last", "found"),
    [("13:41", 12, ["unfinished"]), ("14:00", 13, []), ("14:59", 13, []), ("15:01", 13, ["past"])],
)
def test_an_hourly_file_that_ends_with_the_bar_of_one_oclock(at, now, last, found):
    at(f"2023-03-01 {now}")
    panel = align(load(CLOSES[:"2023-03-01 13:00"]))
    assert panel.times[-1].hour == last
    assert [each.kind for each in panel.findings] == found
    assert panel.warnings == panel.notices


def test_a_bar_that_was_forming_when_its_file_was_saved_stays_unfinished(file):
    path = file(CLOSES[:"2023-03-01 13:00"].to_csv())
    os.utime(path, (0, pd.Timestamp("2023-03-01 13:41", tz="UTC").timestamp()))
    assert align(load(path)).times[-1].hour == 12


@pytest.mark.parametrize(
    ("freq", "last", "forming", "finished"),
    [
        ("B", "2024-03-06", "2024-03-06 21:59", "2024-03-06 22:00"),
        ("W-MON", "2024-03-04", "2024-03-08 12:00", "2024-03-09 12:00"),
        ("MS", "2024-02-01", "2024-02-20 12:00", "2024-03-01 12:00"),
    ],
)
def test_a_longer_bar_is_unfinished_until_new_york_closes(at, freq, last, forming, finished):
    bars = bars_of(walk(0, 60).set_axis(pd.date_range(end=last, periods=60, freq=freq)))
    at(forming)
    assert len(align(load(bars)).times) == 59
    at(finished)
    assert (len(align(load(bars)).times), align(load(bars)).warnings) == (60, ())


@pytest.mark.parametrize(
    ("now", "words"), [("2024-07-01 23:00", None), ("2024-07-02 01:00", "already past"), ("2024-06-01", "the future")]
)
def test_a_daily_file_that_ends_on_a_friday(at, now, words):
    at(now)
    warnings = align(load(walk(0, len(DAYS)).set_axis(DAYS))).warnings
    assert [words in warning for warning in warnings] == [True] * bool(words)


@pytest.mark.parametrize(("missing", "words"), [(1, None), (6, "overdue"), (60, "made without it")])
def test_an_input_that_has_stopped_is_named_beside_the_forecast(at, missing, words):
    at("2024-06-29")
    panel = align(load(walk(0, len(DAYS)).set_axis(DAYS)), [numbered(DAYS[:-missing])])
    assert [words in warning for warning in panel.warnings] == [True] * bool(words)
    assert ("stopped" in kinds(panel)) == bool(words)
