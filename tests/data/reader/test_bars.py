"""The rest of the bar, the spread, the side and the zone that come with a price."""

import numpy as np
import pandas as pd
import pytest

from evofx.data import load

METATRADER = """<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>
2024.03.04\t10:00:00\t150.120\t150.310\t150.050\t150.253\t900\t0\t8
2024.03.04\t11:00:00\t150.253\t150.400\t150.200\t150.301\t700\t0\t12
"""
TWO_SIDES = """Time,BidOpen,BidHigh,BidLow,BidClose,AskOpen,AskHigh,AskLow,AskClose
2024-03-04 10:00,1.10,1.14,1.08,1.12,1.12,1.16,1.10,1.14
2024-03-04 11:00,1.12,1.18,1.10,1.16,1.14,1.20,1.12,1.20
"""


def columns(series):
    return {name: pytest.approx(values.tolist(), nan_ok=True) for name, values in series.reading.bar.columns.items()}


def test_metatrader_gives_bids_with_tick_volume_and_a_least_spread_in_points(file):
    series = load(file(METATRADER))
    assert columns(series) == {
        "open": [150.12, 150.253],
        "high": [150.31, 150.4],
        "low": [150.05, 150.2],
        "volume": [900, 700],
        "spread": [0.008, 0.012],
    }
    assert series.reading.bar.least_spread
    assert series.reading.side == "bid"


def test_another_part_of_the_bar_comes_with_the_close(file):
    assert columns(load(file(METATRADER) + "#Open"))["close"] == [150.253, 150.301]
    assert columns(load(file(METATRADER) + "#TICKVOL")) == {}


def test_bid_and_ask_bars_give_the_middle_bar_and_the_closing_spread(file):
    middle, ask = load(file(TWO_SIDES)), load(file(TWO_SIDES) + "#AskClose")
    assert columns(middle) == {"open": [1.11, 1.13], "high": [1.15, 1.19], "low": [1.09, 1.11], "spread": [0.02, 0.04]}
    assert columns(ask) == {"open": [1.12, 1.14], "high": [1.16, 1.2], "low": [1.1, 1.12], "spread": [0.02, 0.04]}
    assert (middle.reading.side, ask.reading.side, middle.reading.bar.least_spread) == ("mid", "ask", False)


def test_a_series_takes_only_its_own_bar():
    headers = pd.MultiIndex.from_product([["Close", "High", "Low", "Volume"], ["EURUSD", "GBPUSD"]])
    frame = pd.DataFrame([[2, 20, 3, 30, 1, 10, 7, 70]] * 2, pd.bdate_range("2024-03-04", periods=2), headers)
    for name in ("GBPUSD", "GBPUSD,Close"):
        assert columns(load(frame, name=name)) == {"high": [30, 30], "low": [10, 10], "volume": [70, 70]}


def test_a_fault_beside_the_prices_is_only_a_missing_value(file):
    text = "Date,Open,High,Low,Close,Volume\n2024-03-04,1.1,oops,0,1.2,-5\n2024-03-05,1.2,1.4,1.1,1.3,9\n"
    expected = {"open": [1.1, 1.2], "high": [np.nan, 1.4], "low": [np.nan, 1.1], "volume": [np.nan, 9]}
    assert columns(load(file(text))) == expected


@pytest.mark.parametrize(("spread", "expected"), [("0.0002", [0.0002] * 2), ("1.5", None), ("15", None)])
def test_a_spread_of_unknown_unit_is_left_out(file, spread, expected):
    text = f"Date,Close,Spread\n2024-03-04,1.1012,{spread}\n2024-03-05,1.1034,{spread}\n"
    assert columns(load(file(text))).get("spread") == expected


@pytest.mark.parametrize(
    ("header", "zone"),
    [
        ("Gmt time", "UTC"),
        ("Time (UTC)", "UTC"),
        ("timestamp_utc", "UTC"),
        ("Time (UTC+2)", "UTC+02:00"),
        ("Time (America/New_York)", "America/New_York"),
        ("Time (EST)", None),
        ("Date/Time", None),
        ("Local time", None),
    ],
)
def test_a_header_gives_the_zone_only_if_it_is_certain(file, header, zone):
    assert load(file(f"{header},Close\n2024-03-04 10:00,1.1\n2024-03-04 11:00,1.2\n")).reading.zone == zone
