"""Whole tables with every column typed."""

import numpy as np
import pandas as pd
import pytest

from evofx.data import read_frame
from evofx.errors import InputError

LONG = """,unique_id,ds,cutoff,y,Naive,gain,long,held
0,GBP,2020-01-15,2020-01-13,1.3,,1.5%,True,3 days
1,EUR,2020-01-15,2020-01-13,1.1,1e-05,-2%,False,
0,EUR,2020-01-14,2020-01-13,1.2,-2,0%,True,1 days
Source: a backtest
"""


def test_rows_keep_their_order_repeats_and_line_numbers(file):
    table = read_frame(file(LONG))
    expected = pd.DataFrame(
        {
            "unique_id": pd.Categorical(["GBP", "EUR", "EUR"], ["GBP", "EUR"]),
            "ds": pd.to_datetime(["2020-01-15", "2020-01-15", "2020-01-14"]).as_unit("us"),
            "cutoff": pd.to_datetime(["2020-01-13"] * 3).as_unit("us"),
            "y": [1.3, 1.1, 1.2],
            "Naive": [np.nan, 1e-5, -2],
            "gain": [0.015, -0.02, 0],
            "long": [1.0, 0, 1],
            "held": pd.Categorical(["3 days", "", "1 days"], ["3 days", "", "1 days"]),
        },
        [2, 3, 4],
    )
    pd.testing.assert_frame_equal(table.frame, expected)
    assert table.percent == ("gain",)
    pd.testing.assert_frame_equal(read_frame(expected).frame, expected.set_axis([1, 2, 3]))


def test_a_long_table_of_exponents_is_read_exactly_in_every_block(file, monkeypatch):
    monkeypatch.setattr("evofx.data.reader.grid._BLOCK", 64)
    monkeypatch.setattr("evofx.data.reader.delimited._CHUNK_CHARACTERS", 1000)
    days, values = pd.date_range("2020", periods=300), 1e-5 * np.random.default_rng(0).normal(size=300)
    text = pd.DataFrame({"origin": days, "mine": values}).to_csv(index=False, float_format="%.17e")
    frame = read_frame(file(text)).frame
    assert (frame.origin.tolist(), frame.mine.tolist()) == (days.tolist(), values.tolist())


def test_a_zone_is_applied_and_row_numbers_are_left_out(file):
    text = "index,origin,mine\n" + "".join(f"{hour},2020-01-13 {hour}:00,0.5\n" for hour in (10, 11, 12))
    frame = read_frame(file(text) + "@Europe/Berlin").frame
    assert (list(frame), frame["origin"].iloc[0]) == (["origin", "mine"], pd.Timestamp("2020-01-13 09:00Z"))


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("time,a,b\n,USD,USD", ["time", "a", "b"]),
        ("Forecasts of the euro\ntime,a,b", ["time", "a", "b"]),
        (",models,models\ntime,a,b", ["time", "a", "b"]),
        (",a,b", ["column 1", "a", "b"]),
        ("fast,10,20\nslow,30,50\nDate,,", ["Date", "10 30", "20 50"]),
    ],
)
def test_names_under_a_title_over_units_or_in_several_rows(file, top, names):
    assert list(read_frame(file(f"{top}\n2020-01-13,1.1,1.2\n2020-01-14,1.3,1.4\n")).frame) == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,a,a\n2020-01-13,1,2\n", "two columns headed a"),
        ("origin,time,a\n2020-01-13,2020-01-14,1\n2020-01-14,2020-01-35,2\n", "line 3: '2020-01-35' is not a date"),
        ("time,a\n2020-01-13,1\n2020-01-14,2\n2020-01-15,x2\n", "line 4: 'x2' in column 2"),
    ],
)
def test_refusals(file, text, message):
    with pytest.raises(InputError, match=message):
        read_frame(file(text))
