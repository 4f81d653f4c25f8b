"""The stamps that follow a history, and the steps to a horizon."""

from datetime import date

import pandas as pd
import pytest

from evofx.data import align, load
from evofx.errors import InputError
from tests.data.histories import currency_hours, walk


def panel_on(times):
    return align(load(walk(0, len(times)).set_axis(times)))


WEEKDAYS = pd.bdate_range(end="2024-03-08", periods=60)


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin", "America/New_York"])
def test_a_currencys_hours_follow_new_yorks_clocks(zone):
    hours = currency_hours("2022-09-01", "2024-06-01").tz_convert(zone)
    panel = panel_on(hours[: -10_000 + 3000])
    assert list(panel.times_after(7000)) == list(hours[-7000:])
    closes = (hours[-7000:] + pd.Timedelta(hours=1)).tz_convert("America/New_York").tz_localize(None)
    assert panel.market_times_after(7000).equals(closes)


def test_a_market_that_never_shuts_gets_no_stamp_twice():
    hours = pd.date_range("2023-12-01", periods=9000, freq="h", tz="Europe/Berlin", unit="us")
    assert panel_on(hours[:900]).times_after(8100).equals(hours[900:])


def test_a_horizon_of_too_many_steps_is_refused():
    with pytest.raises(InputError, match="over 1,000,000 steps"):
        panel_on(pd.date_range("2024-03-04", periods=60, freq="s")).steps_to("1y")


def test_the_ecbs_calendar_is_foreseen_with_or_without_its_name():
    days = load("EURUSD").times
    for series in (load("EURUSD"), load(load("EURUSD").to_pandas())):
        assert align(series, end="2019").times_after(1000).equals(days[days.year > 2019][:1000])


@pytest.mark.parametrize(
    ("horizon", "steps"),
    [(63, 63), ("63", 63), ("2w", 10), ("3M", 65), ("1y", 260), ("2024-03-15", 5), (date(2024, 3, 16), 5)],
)
def test_steps_to_a_horizon(horizon, steps):
    assert panel_on(WEEKDAYS).steps_to(horizon) == steps


def test_steps_to_a_horizon_of_hours_and_of_months():
    hours = panel_on(currency_hours("2024-01-01", "2024-02-07 11:00"))
    assert [hours.steps_to(each) for each in ("4h", "1w", "2024-02-07", "2024-02-07T15:00+01:00")] == [4, 120, 12, 2]
    months = panel_on(pd.date_range(end="2023-02-28", periods=30, freq="BME"))
    assert [months.steps_to(each) for each in ("1m", "3m", "1y", "2023-12-31")] == [1, 3, 12, 10]


@pytest.mark.parametrize(
    ("times", "steps"),
    [
        (WEEKDAYS, [10, 63, 252]),
        (pd.date_range("2024", periods=60), [14, 91, 365]),
        (currency_hours("2024-01-01", "2024-03-01"), [240, 1512, 6048]),
        (pd.date_range("2024", periods=60, freq="W-FRI"), [2, 13, 52]),
    ],
)
def test_the_usual_steps_in_a_tenor(times, steps):
    assert [panel_on(times).steps_in(each) for each in ("2w", "3m", "1y")] == steps


@pytest.mark.parametrize(
    ("horizon", "message"),
    [
        ("2024-03-08", "not after the last price"),
        ("2024-02-30", "as a date for `horizon`"),
        ("4h", "shorter than a step"),
        *((each, "Cannot read") for each in (0, -1, 2.5, True, "soon", "0w", "")),
    ],
)
def test_horizons_that_are_refused(horizon, message):
    with pytest.raises(InputError, match=message):
        panel_on(WEEKDAYS).steps_to(horizon)
