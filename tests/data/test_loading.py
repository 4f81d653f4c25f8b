"""A series for each column, and arrays of records."""

import numpy as np
import pandas as pd
import pytest

import evofx
from evofx.data import align
from evofx.errors import InputError

HOURS = pd.date_range("2024-03-04 09:00", periods=4, freq="h", name="time")
INDICATORS = pd.DataFrame(
    {
        "sma": [np.nan, np.nan, 1.5, 1.75],
        "macd": [-0.5, 0, 0.25, -1],
        "up": [True, False, True, True],
        "hour": HOURS.hour,
        "note": "x",
    },
    HOURS,
)


@pytest.mark.parametrize("saved", [False, True])
def test_every_column_of_numbers_is_a_series(file, saved):
    found = evofx.load_columns(file(INDICATORS.to_csv()) if saved else INDICATORS, kind="level")
    assert {series.name: series.values.tolist() for series in found} == {
        "sma": [1.5, 1.75],
        "macd": [-0.5, 0, 0.25, -1],
        "up": [1, 0, 1, 1],
        "hour": [9, 10, 11, 12],
    }
    assert found[0].times.tolist() == HOURS[2:].tolist()
    assert not any("no value" in notice for notice in found[0].notices)
    if saved:
        assert [evofx.load(series.spec).values.tolist() for series in found] == [s.values.tolist() for s in found]


def test_indicators_are_seen_at_the_origin_with_their_own_stamp():
    prices = pd.Series([1.1, 1.2, 1.3, 1.2], HOURS)
    panel = align(evofx.load(prices), evofx.load_columns(INDICATORS, when="same"))
    for seen in panel.inputs:
        np.testing.assert_array_equal(seen.values, INDICATORS[seen.name].astype(float))
    assert len(panel.inputs) == 4


def test_a_table_without_numbers_is_refused():
    with pytest.raises(InputError, match="no column of numbers"):
        evofx.load_columns(INDICATORS[["note"]])


def test_metatraders_array_of_bars_keeps_the_servers_clock():
    fields = [("time", "<i8"), *((part, "<f8") for part in ("open", "high", "low", "close"))]
    fields += [("tick_volume", "<u8"), ("spread", "<i4"), ("real_volume", "<u8")]
    rates = np.array([(hour.timestamp(), 1.1, 1.2, 1.0, 1.10125, 500, 7, 0) for hour in HOURS], fields)
    series = evofx.load(rates)
    assert series.times.tolist() == HOURS.tolist()
    assert series.reading.bar.spread == pytest.approx(0.00007)
    assert (series.values[0], series.reading.bar.volume[0], series.reading.side) == (1.10125, 500, "bid")
